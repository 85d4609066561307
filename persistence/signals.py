"""Telling other replicas that something changed, over PostgreSQL's LISTEN and NOTIFY.

A signal only says where to look. The tables hold the truth, so after a lost connection the
listeners look at everything again. With SQLite there is nobody to tell.
"""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import asyncpg
import structlog

from persistence.address import sqlite_file
from persistence.outages import CONNECT_SECONDS, DRIVER_ERRORS

CHANNEL = "frontdesk"
BATCH_SECONDS = 0.1  # NOTIFY serialises commits, so it stays out of the turns' own transactions
PROBE_SECONDS = 2
RETRY_SECONDS = 0.5
NOTIFY = f"SELECT pg_notify('{CHANNEL}', signal) FROM unnest($1::text[]) AS signal"

Topic = Literal["thread", "login"]
log = structlog.get_logger()


class Signals:
    def __init__(self, url: str) -> None:
        self._url = None if sqlite_file(url) else url
        self._sender = secrets.token_hex(6)
        self._outbox: set[str] = set()
        self._wake = asyncio.Event()
        self._listeners: dict[str, Callable[[str], None]] = {}
        self._after_a_gap: list[Callable[[], None]] = []

    def listen(self, topic: Topic, heard: Callable[[str], None], gap: Callable[[], None]) -> None:
        self._listeners[topic] = heard
        self._after_a_gap.append(gap)

    def send(self, topic: Topic, text: str) -> None:
        if self._url:
            self._outbox.add(f"{self._sender} {topic} {text}")
            self._wake.set()

    async def run(self) -> None:
        warned = False
        while self._url:
            try:
                connection = await self._connect()
                warned = False
                try:
                    await self._serve(connection)
                finally:
                    connection.terminate()
            except DRIVER_ERRORS as error:
                if not warned:
                    log.warning("listen connection lost", cause=repr(error))
                warned = True
                await asyncio.sleep(RETRY_SECONDS)

    async def aclose(self) -> None:
        """Send what is left. If that fails, the other replicas find out on their next sweep."""
        if self._outbox:
            with suppress(*DRIVER_ERRORS):
                connection = await self._connect()
                await connection.execute(NOTIFY, list(self._outbox))
                await connection.close()

    async def _connect(self) -> "asyncpg.Connection[asyncpg.Record]":
        return await asyncpg.connect(
            self._url,
            timeout=CONNECT_SECONDS,
            command_timeout=CONNECT_SECONDS,
            server_settings={"application_name": "frontdesk signals"},
        )

    async def _serve(self, connection: "asyncpg.Connection[asyncpg.Record]") -> None:
        connection.add_termination_listener(lambda _: self._wake.set())
        await connection.add_listener(CHANNEL, self._heard)
        for look_again in self._after_a_gap:
            look_again()
        while True:
            self._wake.clear()
            batch, self._outbox = self._outbox, set()
            try:
                await connection.execute(
                    NOTIFY, list(batch)
                )  # when empty, it probes the connection
            except BaseException:
                self._outbox |= batch
                raise
            await asyncio.sleep(BATCH_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(PROBE_SECONDS):
                    await self._wake.wait()

    def _heard(self, _connection: object, _pid: int, _channel: str, signal: object) -> None:
        sender, topic, text = str(signal).split(" ", 2)
        if sender != self._sender and topic in self._listeners:
            self._listeners[topic](text)
