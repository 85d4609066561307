"""A fresh access token for each turn.

With rotation on, a refresh token used twice ends the session. So a login has one refresh at a
time, across tabs and replicas (lock, read again, refresh, save), and nothing cancels it.
"""

import asyncio
import time
from functools import partial

import structlog

from auth.keycloak import Keycloak, KeycloakUnreachableError, RejectedError, Tokens
from auth.logins import Logins, through_outages
from conversation.call import Caller
from conversation.errors import RefusedError
from persistence.logins import LoginRows
from telemetry import REFRESHES

DEADLINE_SECONDS = 3
STILL_VALID_SECONDS = 2

log = structlog.get_logger()


class Refresher:
    def __init__(self, margin: float, logins: Logins, rows: LoginRows, keycloak: Keycloak) -> None:
        self._margin = margin
        self._logins = logins
        self._rows = rows
        self._keycloak = keycloak
        self._under_way: dict[str, asyncio.Task[Tokens | RefusedError]] = {}

    async def caller(self, login_id: str) -> Caller:
        login = await self._logins.find(login_id, active=True)
        tokens = login and self._logins.tokens_of(login)
        if not (login and tokens):
            await self._logins.refused(login_id)
            raise RefusedError("signed_out")
        token = tokens.access
        if seconds_left(tokens) < min(self._margin, tokens.lifetime / 2):
            token = await self._refreshed_or_still_valid(login_id, tokens)
        renew = partial(self._instead_of, login_id, token)
        return Caller(login.customer_id, login.name, login.authenticated_at, token, renew)

    async def _refreshed_or_still_valid(self, login_id: str, tokens: Tokens) -> str:
        try:
            return await self._instead_of(login_id, tokens.access)
        except RefusedError as refusal:
            if (
                refusal.reason == "sign_in_unreachable"
                and seconds_left(tokens) > STILL_VALID_SECONDS
            ):
                return tokens.access
            raise

    async def _instead_of(self, login_id: str, stale: str) -> str:
        if login_id not in self._under_way:
            task = self._under_way[login_id] = asyncio.create_task(self._attempt(login_id, stale))
            task.add_done_callback(lambda _: self._under_way.pop(login_id))
        done, _ = await asyncio.wait([self._under_way[login_id]], timeout=DEADLINE_SECONDS)
        result = done.pop().result() if done else RefusedError("sign_in_unreachable")
        if isinstance(result, RefusedError):
            raise RefusedError(result.reason)
        return result.access

    async def _attempt(self, login_id: str, stale: str) -> Tokens | RefusedError:
        """A refusal is returned, not raised: by now there may be nobody left to catch it."""
        try:
            async with self._rows.lock(f"refresh {login_id}"):
                return await self._refresh(login_id, stale)
        except KeycloakUnreachableError as error:
            REFRESHES.labels("unreachable").inc()
            log.warning("token not refreshed", cause=str(error))
            return RefusedError("sign_in_unreachable")
        except RefusedError as refusal:
            return refusal

    async def _refresh(self, login_id: str, stale: str) -> Tokens:
        login = await self._rows.find(login_id)
        tokens = login and self._logins.tokens_of(login)
        if not tokens:
            raise RefusedError("signed_out")
        if tokens.access != stale:
            return tokens  # someone else refreshed it while we waited for the lock
        try:
            tokens = await self._keycloak.refresh(tokens)
        except RejectedError:
            REFRESHES.labels("refused").inc()
            await self._logins.refused(login_id)
            raise RefusedError("signed_out") from None
        REFRESHES.labels("refreshed").inc()
        # The old refresh token is spent, so losing the new one would end the login.
        await through_outages(self._rows.save_tokens)(login_id, self._logins.sealed(tokens))
        return tokens


def seconds_left(tokens: Tokens) -> float:
    return tokens.expires_at - time.time()
