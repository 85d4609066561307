"""Signing in and out: the authorization code flow with PKCE, state and nonce.

An attempt travels in a sealed cookie named after its state, so two can overlap, and any replica
can finish what another began.
"""

import re
from dataclasses import asdict, dataclass
from typing import Annotated, Any
from urllib.parse import urlencode

import structlog
from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

from auth.cookies import LOGIN, Cookies
from auth.keycloak import (
    CALLBACK_PATH,
    LEEWAY_SECONDS,
    SIGN_IN_PATH,
    Attempt,
    Keycloak,
    KeycloakUnreachableError,
    RejectedError,
)
from auth.logins import Logins, login_id
from auth.sealing import Seal
from persistence.logins import Login
from persistence.outages import StoreUnavailableError

ATTEMPT = "attempt-"
ATTEMPT_SECONDS = 30 * 60
MOST_ATTEMPTS = 5
RETURN_PATH = re.compile(r"/|/decisions|/thread/[0-9a-fA-F-]{36}")

log = structlog.get_logger()


def return_path(wanted: str) -> str:
    """Only a page of ours can be the place to land after signing in."""
    path = wanted.rstrip("/")
    return path if RETURN_PATH.fullmatch(path) else "/"


def login_page(return_to: str, why: str | None = None) -> RedirectResponse:
    query = {"next": return_path(return_to), "why": why}
    query = {name: value for name, value in query.items() if value not in (None, "/")}
    return RedirectResponse("/login" + (f"?{urlencode(query)}" if query else ""), 303)


@dataclass(frozen=True)
class SignIn:
    keycloak: Keycloak
    logins: Logins
    cookies: Cookies
    seal: Seal

    def router(self) -> APIRouter:
        router = APIRouter()
        router.get(SIGN_IN_PATH)(self.begin)
        router.get(CALLBACK_PATH)(self.finish)
        router.post(f"{SIGN_IN_PATH}/backchannel-logout")(self.backchannel_logout)
        router.post("/logout")(self.sign_out)
        return router

    async def begin(
        self, request: Request, next: str = "/", again: bool = False, language: str = "en"
    ) -> Response:
        """`again` asks the signed-in customer for their password, and takes nobody else's."""
        login = await self.login_of(request) if again else None
        attempt = Attempt(return_path(next), confirms=login.customer_id if login else None)
        response = RedirectResponse(self.keycloak.form_url(attempt, language[:8]), 303)
        abandoned = [name for name in self.cookies.all(request) if name.startswith(ATTEMPT)]
        for name in abandoned[: 1 - MOST_ATTEMPTS]:
            self.cookies.delete(response, name)
        sealed = self.seal.close(asdict(attempt))
        self.cookies.set(response, ATTEMPT + attempt.state[:12], sealed, ATTEMPT_SECONDS)
        return response

    async def finish(self, request: Request, state: str = "") -> Response:
        name = ATTEMPT + state[:12]
        values = self.seal.open(self.cookies.get(request, name) or "", ATTEMPT_SECONDS)
        if not values or values["state"] != state:
            if await self.login_of(request):  # an old form, reached by the back button
                return RedirectResponse("/", 303)
            log.warning("sign-in failed", cause="no attempt in this browser has that state")
            return login_page("/", "failed")
        attempt = Attempt(**values)
        try:
            response = await self._sign_in(request, attempt)
        except RejectedError as error:
            log.warning("sign-in failed", cause=str(error))
            response = login_page(
                attempt.return_to, "unconfirmed" if attempt.confirms else "failed"
            )
        except (KeycloakUnreachableError, StoreUnavailableError) as error:
            log.error("sign-in failed", cause=getattr(error, "detail", str(error)))
            response = login_page(attempt.return_to, "unavailable")
        self.cookies.delete(response, name)
        return response

    async def sign_out(self, request: Request) -> Response:
        if cookie := self.cookies.get(request, LOGIN):
            await self.logins.sign_out(login_id(cookie))
        response = JSONResponse({"success": True})
        self.cookies.delete(response, LOGIN)
        return response

    async def backchannel_logout(self, logout_token: Annotated[str, Form()] = "") -> Response:
        try:
            claims = await self.keycloak.logout_claims(logout_token)
        except (RejectedError, KeycloakUnreachableError) as error:
            log.warning("back-channel logout refused", cause=str(error))
            return JSONResponse({"error": "invalid_request"}, 400)
        await self.logins.ended_by_keycloak(claims)
        return Response()

    async def login_of(self, request: Request) -> Login | None:
        cookie = self.cookies.get(request, LOGIN)
        return await self.logins.find(login_id(cookie), active=True) if cookie else None

    async def _sign_in(self, request: Request, attempt: Attempt) -> Response:
        query = request.query_params
        if "code" not in query:
            raise RejectedError(f"Keycloak answered {query.get('error', 'with no code')[:60]}")
        if query.get("iss", self.keycloak.issuer) != self.keycloak.issuer:
            raise RejectedError(f"the issuer is not {self.keycloak.issuer}")
        tokens, claims = await self.keycloak.redeem(query["code"], attempt)
        if attempt.confirms and not confirmed(attempt, claims):
            if claims["sub"] != attempt.confirms:
                await self.keycloak.end_session(tokens)
            raise RejectedError("the password was not given again by the same customer")
        cookie = await self.logins.begin(tokens, claims, self.cookies.get(request, LOGIN))
        response = RedirectResponse(attempt.return_to, 303)
        self.cookies.set(response, LOGIN, cookie)
        return response


def confirmed(attempt: Attempt, claims: dict[str, Any]) -> bool:
    recent: bool = claims["auth_time"] >= attempt.began - LEEWAY_SECONDS
    return recent and claims["sub"] == attempt.confirms
