"""Server-side logins. The browser holds a random cookie; its hash finds the row with the tokens."""

import asyncio
import hashlib
import secrets
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, cast

import structlog
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_exponential

from auth.keycloak import Keycloak, KeycloakUnreachableError, Tokens
from auth.sealing import Seal
from conversation.values import storable
from persistence.logins import Customer, Login
from persistence.outages import StoreUnavailableError
from persistence.store import Store
from settings import Settings

SWEEP_SECONDS = 5
SIGNAL_SECONDS = 0.5  # for a signal that is on its way to arrive: it has the true reason
SIGN_OUT_WAIT_SECONDS = 3

# `refused`: Keycloak will not refresh it. `replaced`: this browser has signed in anew.
Ending = Literal["signed_out", "expired", "refused", "replaced"]
log = structlog.get_logger()

through_outages = retry(
    retry=retry_if_exception_type((StoreUnavailableError, KeycloakUnreachableError)),
    wait=wait_exponential(0.25, max=10),
    stop=stop_after_delay(30 * 60),
    reraise=True,
)


def login_id(cookie: str) -> str:
    return hashlib.sha256(cookie.encode()).hexdigest()


def customer_of(claims: dict[str, Any]) -> Customer:
    username, email = claims.get("preferred_username"), claims.get("email")
    name = storable(claims.get("name") or username or email or claims["sub"])
    return Customer(claims["sub"], name, username, email)


class Logins:
    def __init__(self, settings: Settings, store: Store, keycloak: Keycloak) -> None:
        self._idle = timedelta(seconds=settings.login_idle_seconds)
        self._longest = timedelta(seconds=settings.login_seconds)
        self._rows = store.logins
        self._signals = store.signals
        self._keycloak = keycloak
        self._seal = Seal(settings, "tokens")
        self._watchers: dict[str, set[Callable[[Ending], None]]] = {}
        self._errands: set[asyncio.Task[None]] = set()
        self._sweep_now = asyncio.Event()
        store.signals.listen("login", self._heard, self._sweep_now.set)

    async def begin(self, tokens: Tokens, claims: dict[str, Any], old_cookie: str | None) -> str:
        """Store a login in place of the one that this browser had, and return its cookie."""
        cookie, now, customer = secrets.token_urlsafe(32), datetime.now(UTC), customer_of(claims)
        login = Login(
            id=login_id(cookie),
            customer_id=customer.id,
            session_id=claims.get("sid"),
            tokens=self.sealed(tokens),
            authenticated_at=min(now, datetime.fromtimestamp(claims.get("auth_time", 0), UTC)),
            created_at=now,
            active_at=now,
        )
        await self._rows.add(customer, login)
        log.info("signed in", customer=customer.id)
        for old in await self._rows.remove(login_id(old_cookie)) if old_cookie else ():
            self._ended([old], "replaced" if old.customer_id == customer.id else "signed_out")
            if old.session_id != login.session_id:
                self._errand(self._end_session(old))
        return cookie

    async def find(self, id: str, *, active: bool) -> Login | None:
        """A live login. `active` says that the customer did something, so it is not idle."""
        login, now = await self._rows.find(id), datetime.now(UTC)
        if (
            login is None
            or now - login.active_at > self._idle
            or now - login.created_at > self._longest
        ):
            return None
        if active and now - login.active_at > self._idle / 100:  # spares a write on most turns
            await self._rows.touch(id, now)
        return login

    def sealed(self, tokens: Tokens) -> str:
        return self._seal.close(asdict(tokens))

    def tokens_of(self, login: Login) -> Tokens | None:
        """None if they were sealed under a key that has been retired."""
        values = self._seal.open(login.tokens)
        return Tokens(**values) if values else None

    async def sign_out(self, id: str) -> None:
        """End a login and its Keycloak session. An outage delays the rest, but not the browser."""
        self._tell(id, "signed_out")
        await asyncio.wait([self._errand(self._sign_out(id))], timeout=SIGN_OUT_WAIT_SECONDS)

    async def sign_out_customer(self, customer_id: str) -> tuple[int, int]:
        """Returns how many logins ended, and how many Keycloak sessions could not be."""
        logins = await self._rows.remove_customer(customer_id)
        self._ended(logins, "signed_out")
        left = len(logins)
        for tokens in filter(None, map(self.tokens_of, logins)):
            with suppress(KeycloakUnreachableError):
                await self._keycloak.end_session(tokens)
                left -= 1
        return len(logins), left

    async def ended_by_keycloak(self, claims: dict[str, Any]) -> None:
        if session_id := claims.get("sid"):
            self._ended(await self._rows.remove_session(session_id), "signed_out")
        else:
            self._ended(await self._rows.remove_customer(claims["sub"]), "signed_out")

    async def refused(self, id: str) -> None:
        self._ended(await self._rows.remove(id), "refused")

    @contextmanager
    def watching(self, id: str, ended: Callable[[Ending], None]) -> Iterator[None]:
        """Call `ended`, once, when this login ends on whichever replica."""
        watchers = self._watchers.setdefault(id, set())
        watchers.add(ended)
        try:
            yield
        finally:
            watchers.discard(ended)
            if not watchers and self._watchers.get(id) is watchers:
                del self._watchers[id]

    async def sweep(self) -> None:
        """End the logins that have run out, and catch any ending whose signal was missed."""
        while True:
            self._sweep_now.clear()
            with suppress(StoreUnavailableError):
                now = datetime.now(UTC)
                expired = await self._rows.remove_expired(now - self._idle, now - self._longest)
                self._ended(expired, "expired")
                if expired:
                    self._errand(self._end_sessions(expired))
                if missing := await self._rows.missing(self._watchers):
                    await asyncio.sleep(SIGNAL_SECONDS)
                for id in missing:
                    self._tell(id, "signed_out")
            with suppress(TimeoutError):
                async with asyncio.timeout(min(SWEEP_SECONDS, self._idle.total_seconds() / 4)):
                    await self._sweep_now.wait()

    @through_outages
    async def _sign_out(self, id: str) -> None:
        logins = await self._rows.remove(id)
        self._ended(logins, "signed_out")
        await self._end_sessions(logins)

    async def _end_sessions(self, logins: list[Login]) -> None:
        for login in logins:
            await self._end_session(login)

    @through_outages
    async def _end_session(self, login: Login) -> None:
        if tokens := self.tokens_of(login):
            await self._keycloak.end_session(tokens)

    def _errand(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._errands.add(task)
        task.add_done_callback(self._errands.discard)
        return task

    def _ended(self, logins: Iterable[Login], why: Ending) -> None:
        for login in logins:
            log.info("login ended", customer=login.customer_id, why=why)
            self._tell(login.id, why)
            self._signals.send("login", f"{login.id} {why}")

    def _heard(self, signal: str) -> None:
        id, why = signal.split()
        self._tell(id, cast(Ending, why))

    def _tell(self, id: str, why: Ending) -> None:
        for ended in self._watchers.pop(id, ()):
            ended(why)
