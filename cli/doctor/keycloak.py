"""Keycloak is the same issuer on both of its hostnames, and knows our client. Nobody signs in."""

from collections.abc import AsyncIterator
from contextlib import aclosing

import httpx

from cli.doctor.findings import WAIT_SECONDS, Finding, certificate_fault, fault, no_answer, note, ok
from settings import Settings
from ui import chainlit_root

chainlit_root.prepare()
from auth.keycloak import CALLBACK_PATH, Attempt, Keycloak, json_of  # noqa: E402

BASE, INTERNAL = "OAUTH_KEYCLOAK_BASE_URL", "OAUTH_KEYCLOAK_INTERNAL_URL"


async def check(settings: Settings) -> AsyncIterator[Finding]:
    async with (
        httpx.AsyncClient(verify=settings.trust(), timeout=WAIT_SECONDS) as http,
        aclosing(Keycloak(settings)) as keycloak,
    ):
        probe = Probe(settings, keycloak, http)
        yield (ours := await probe.hostname(BASE, settings.keycloak_base_url))
        if probe.root != settings.keycloak_base_url:
            yield (ours := await probe.hostname(INTERNAL, probe.root))
        if ours.verdict == "ok":
            try:
                yield await probe.client_secret()
                yield await probe.sign_in_form()
            except httpx.HTTPError as error:
                yield fault("Keycloak client", no_answer(probe.root, error), "See Keycloak's log.")


class Probe:
    def __init__(self, settings: Settings, keycloak: Keycloak, http: httpx.AsyncClient) -> None:
        self.root = settings.keycloak_internal_url or settings.keycloak_base_url
        self._realm = keycloak.issuer.removeprefix(settings.keycloak_base_url)
        self._settings = settings
        self._keycloak = keycloak
        self._http = http

    async def hostname(self, variable: str, root: str) -> Finding:
        subject, expected = f"Keycloak at {root}", self._keycloak.issuer
        try:
            response = await self._http.get(f"{root}{self._realm}/.well-known/openid-configuration")
        except httpx.HTTPError as error:
            return certificate_fault(subject, root, error) or self._silent(variable, root, error)
        issuer = json_of(response).get("issuer")
        if issuer is None:
            found = f"there is no {self._realm} (it answers {response.status_code})"
            return fault(subject, found, f"Check OAUTH_KEYCLOAK_REALM and {variable}.")
        if issuer != expected:
            fix = f"Make {BASE} the same as Keycloak's KC_HOSTNAME, which must be a full URL."
            return fault(subject, f"its issuer is {issuer}, not {expected}", fix)
        trusted = ", and its certificate is trusted" if root.startswith("https:") else ""
        return ok(subject, f"its issuer is {issuer}{trusted}")

    def _silent(self, variable: str, root: str, error: Exception) -> Finding:
        subject, found = f"Keycloak at {root}", no_answer(root, error)
        if root != self.root:
            return note(subject, found, "Only browsers use this address. Open it in one.")
        return fault(subject, found, f"Check {variable}, and that Keycloak is up.")

    async def client_secret(self) -> Finding:
        """Keycloak checks the client before the grant, so a grant that is refused is a pass."""
        form = {
            "grant_type": "refresh_token",
            "refresh_token": "frontdesk-doctor",
            "client_id": self._keycloak.client_id,
            "client_secret": self._settings.keycloak_client_secret.get_secret_value(),
        }
        token_url = f"{self.root}{self._realm}/protocol/openid-connect/token"
        response = await self._http.post(token_url, data=form)
        error = json_of(response).get("error", "")
        if error == "invalid_grant":
            return ok("Keycloak client", "its id and secret are accepted")
        fix = "Copy OAUTH_KEYCLOAK_CLIENT_SECRET from the client's Credentials tab."
        if error != "unauthorized_client":
            fix = f"Check OAUTH_KEYCLOAK_CLIENT_ID, and that the client is enabled. {fix}"
        return fault("Keycloak client", f"refused with {response.status_code} {error}", fix)

    async def sign_in_form(self) -> Finding:
        form_url = self._keycloak.form_url(Attempt("/"), "en")
        path = form_url.removeprefix(self._settings.keycloak_base_url)
        response = await self._http.get(self.root + path)
        callback = self._settings.public_url + CALLBACK_PATH
        # A realm may send customers on to another provider; a refusal comes back to us.
        if response.is_error or response.headers.get("location", "").startswith(callback):
            fix = f"The client needs the standard flow, and the valid redirect URI {callback}."
            return fault("Sign-in form", f"refused with {response.status_code}", fix)
        return ok("Sign-in form", f"opens, and may return to {callback}")
