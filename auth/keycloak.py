"""Keycloak, as one OpenID Connect client sees it. It holds nothing of any one login.

The browser goes to the base URL, and we go to the internal one. The issuer is always the former.
"""

import secrets
import time
from dataclasses import dataclass, field
from typing import Any, Never
from urllib.parse import quote

import httpx
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from chainlit.oauth_providers import KeycloakOAuthProvider
from joserfc import jwt
from joserfc.errors import InvalidKeyIdError, JoseError
from joserfc.jwk import KeySet

from settings import Settings

SIGN_IN_PATH = "/auth/oauth/keycloak"
CALLBACK_PATH = f"{SIGN_IN_PATH}/callback"
LOGOUT_EVENT = "http://schemas.openid.net/event/backchannel-logout"
ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512"]
LEEWAY_SECONDS = 60
KEYS_SECONDS = 600
REFETCH_SECONDS = 5  # anyone can post a logout token with an unknown key id


class KeycloakUnreachableError(Exception):
    """No verdict: a timeout, a 5xx or a fault in our settings. That never ends a login."""


class RejectedError(Exception):
    """Keycloak refused a grant, or a token failed our checks."""


@dataclass(frozen=True, slots=True, repr=False)
class Tokens:
    access: str
    refresh: str
    lifetime: float
    expires_at: float


@dataclass(frozen=True, slots=True)
class Attempt:
    """One trip to the sign-in form. `confirms` is the customer whose password is asked again."""

    return_to: str
    confirms: str | None = None
    began: float = field(default_factory=time.time)
    state: str = field(default_factory=secrets.token_urlsafe)
    nonce: str = field(default_factory=secrets.token_urlsafe)
    verifier: str = field(default_factory=lambda: secrets.token_urlsafe(48), repr=False)


class Keycloak(KeycloakOAuthProvider):
    id = "keycloak"

    def __init__(self, settings: Settings) -> None:
        # Not the parent's: it reads the environment, and keeps a refresh token for everyone.
        realm = f"/realms/{quote(settings.keycloak_realm)}"
        internal = (settings.keycloak_internal_url or settings.keycloak_base_url) + realm
        self.issuer = settings.keycloak_base_url + realm
        self.client_id: str = settings.keycloak_client_id
        self.authorize_url = f"{self.issuer}/protocol/openid-connect/auth"
        self.authorize_params = {"scope": "openid profile email", "prompt": "login"}
        self._redirect_uri = settings.public_url + CALLBACK_PATH
        self._client = {
            "client_id": self.client_id,
            "client_secret": settings.keycloak_client_secret.get_secret_value(),
        }
        self._http = httpx.AsyncClient(
            base_url=f"{internal}/protocol/openid-connect/",
            verify=settings.trust(),
            timeout=httpx.Timeout(30, connect=3),
        )
        self._keys = KeySet([])
        self._keys_fetched = float("-inf")

    def is_configured(self) -> bool:
        return True

    async def get_token(self, code: str, url: str) -> Never:
        raise RejectedError("Chainlit's own callback has no PKCE verifier or nonce")

    def form_url(self, attempt: Attempt, language: str) -> str:
        extra = {
            "nonce": attempt.nonce,
            "code_challenge": create_s256_code_challenge(attempt.verifier),
            "code_challenge_method": "S256",
            "ui_locales": language,
            **({"max_age": "0"} if attempt.confirms else {}),
        }
        return prepare_grant_uri(
            self.authorize_url,
            self.client_id,
            "code",
            self._redirect_uri,
            state=attempt.state,
            **self.authorize_params,
            **extra,
        )

    async def redeem(self, code: str, attempt: Attempt) -> tuple[Tokens, dict[str, Any]]:
        """The tokens for a code, and the verified claims of the ID token."""
        tokens, id_token = await self._grant(
            "authorization_code",
            code=code,
            redirect_uri=self._redirect_uri,
            code_verifier=attempt.verifier,
        )
        token = await self._signed(id_token)
        expected = {
            "nonce": attempt.nonce,
            "client_id": self.client_id,
            "access_token": tokens.access,
            "max_age": bool(attempt.confirms),
        }
        issuer: dict[str, Any] = {"iss": {"essential": True, "value": self.issuer}}
        try:
            CodeIDToken(token.claims, token.header, issuer, expected).validate(
                leeway=LEEWAY_SECONDS
            )
        except JoseError as error:
            raise RejectedError(f"the ID token: {error}") from None
        return tokens, token.claims

    async def refresh(self, tokens: Tokens) -> Tokens:
        return (await self._grant("refresh_token", refresh_token=tokens.refresh))[0]

    async def end_session(self, tokens: Tokens) -> None:
        response = await self._request("POST", "logout", refresh_token=tokens.refresh)
        if response.status_code not in (204, 400):  # 400: it has ended already
            raise KeycloakUnreachableError(f"logout answered {response.status_code}")

    async def logout_claims(self, logout_token: str) -> dict[str, Any]:
        """Check a token as OpenID Connect Back-Channel Logout 1.0, section 2.6, asks."""
        token = await self._signed(logout_token)
        claims = token.claims
        rules = jwt.JWTClaimsRegistry(
            leeway=LEEWAY_SECONDS,
            iss={"essential": True, "value": self.issuer},
            aud={"essential": True, "value": self.client_id},
            iat={"essential": True},
            exp={"essential": True},
        )
        try:
            rules.validate(claims)
        except JoseError as error:
            raise RejectedError(f"the logout token: {error}") from None
        typed = token.header.get("typ") == "logout+jwt" and LOGOUT_EVENT in claims.get("events", ())
        if not typed or "nonce" in claims or not (claims.get("sid") or claims.get("sub")):
            raise RejectedError("not a logout token")
        return claims

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _grant(self, grant_type: str, **form: str) -> tuple[Tokens, str]:
        asked_at = time.time()
        response = await self._request("POST", "token", grant_type=grant_type, **form)
        match json_of(response):
            case {"access_token": access, "refresh_token": refresh, "expires_in": seconds} as body:
                return Tokens(access, refresh, seconds, asked_at + seconds), body.get(
                    "id_token", ""
                )
            case {"error": "invalid_grant"} if response.status_code == 400:
                raise RejectedError("invalid_grant")
            case body:
                status = f"{response.status_code} {body.get('error', '')}"
                raise KeycloakUnreachableError(f"the token endpoint answered {status}")

    async def _signed(self, text: str) -> jwt.Token:
        if time.monotonic() - self._keys_fetched > KEYS_SECONDS:
            await self._fetch_keys()
        try:
            try:
                return jwt.decode(text, self._keys, ALGORITHMS)
            except InvalidKeyIdError:
                if time.monotonic() - self._keys_fetched > REFETCH_SECONDS:
                    await self._fetch_keys()  # the realm may have a new key
                return jwt.decode(text, self._keys, ALGORITHMS)
        except (JoseError, ValueError) as error:
            raise RejectedError(f"a token's signature: {type(error).__name__}") from None

    async def _fetch_keys(self) -> None:
        response = await self._request("GET", "certs")
        keys = [key for key in json_of(response).get("keys", ()) if key.get("use") != "enc"]
        if not keys:
            raise KeycloakUnreachableError(f"the key endpoint answered {response.status_code}")
        self._keys = KeySet.import_key_set({"keys": keys})
        self._keys_fetched = time.monotonic()

    async def _request(self, method: str, path: str, **form: str) -> httpx.Response:
        try:
            return await self._http.request(
                method, path, data=form | self._client if form else None
            )
        except httpx.HTTPError as error:
            raise KeycloakUnreachableError(repr(error)) from None
        finally:
            self._http.cookies.clear()  # or one customer's would go with another's request


def json_of(response: httpx.Response) -> dict[str, Any]:
    """A proxy's error page counts as an empty answer."""
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}
