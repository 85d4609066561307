"""Connections to PostgreSQL or SQLite, and the few things that differ between them."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Coroutine, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, TypeVar

import asyncpg
from sqlalchemy import URL, Double, Executable, Row, Table, event, func, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from conversation.errors import RefusedError
from persistence.address import sqlite_file

CONNECT_SECONDS = 3
STATEMENT_SECONDS = 10
DRIVER_ERRORS = (
    OSError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)

AnyRow = Row[*tuple[Any, ...]]
T = TypeVar("T")


class StoreUnavailableError(RefusedError):
    def __init__(self, cause: BaseException) -> None:
        super().__init__("store_unavailable")
        # The first line only: PostgreSQL's DETAIL can quote a row.
        self.detail = f"{type(cause).__name__}: {cause}".partition("\n")[0]


class DatabaseSeconds(FunctionElement[float]):
    """The database's clock: the only one that every replica agrees on."""

    type = Double()
    inherit_cache = True


@compiles(DatabaseSeconds, "postgresql")
def _on_postgresql(*_: Any, **__: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


@compiles(DatabaseSeconds, "sqlite")
def _on_sqlite(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


def open_engine(url: str, pool_size: int, statement_seconds: float | None) -> AsyncEngine:
    """Statements commit by themselves, which saves the two round trips of BEGIN and COMMIT."""
    common: dict[str, Any] = {
        "isolation_level": "AUTOCOMMIT",
        "hide_parameters": True,  # or errors would carry chat text
        "max_overflow": 0,
        "pool_timeout": STATEMENT_SECONDS,
    }
    if file := sqlite_file(url):
        address = URL.create("sqlite+aiosqlite", database=str(file))
        engine = create_async_engine(address, pool_size=1, connect_args={"timeout": 10}, **common)
        event.listen(engine.sync_engine, "connect", configure_sqlite)
        return engine
    options = {"dsn": url, "timeout": CONNECT_SECONDS, "command_timeout": statement_seconds}
    return create_async_engine(
        "postgresql+asyncpg://", pool_size=pool_size, connect_args=options, **common
    )


def configure_sqlite(connection: Any, _: object) -> None:
    for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


@contextmanager
def outages() -> Iterator[None]:
    try:
        yield
    except IntegrityError:
        raise
    except (DBAPIError, PoolTimeoutError, *DRIVER_ERRORS) as error:
        raise StoreUnavailableError(getattr(error, "orig", None) or error) from error


async def to_the_end(work: Coroutine[Any, Any, T]) -> T:
    """Cancelling this ends the wait, but not the work.

    A statement that is cancelled half-way can take its connection with it: SQLite's only one.
    `asyncio.shield` would log an outage that comes after the wait has ended as a crash.
    """
    task = asyncio.create_task(work)
    try:
        await asyncio.wait([task])
    except asyncio.CancelledError:
        task.add_done_callback(forgive_an_outage)
        raise
    return task.result()


def forgive_an_outage(task: asyncio.Task[Any]) -> None:
    with suppress(StoreUnavailableError, asyncio.CancelledError):
        task.result()


def lock_key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)


class Database:
    def __init__(
        self, url: str, pool_size: int = 10, statement_seconds: float | None = STATEMENT_SECONDS
    ) -> None:
        self.url = url
        self.file = sqlite_file(url)
        self.engine = open_engine(url, pool_size, statement_seconds)
        isolation = "SERIALIZABLE" if self.file else "READ COMMITTED"
        self._transactions = self.engine.execution_options(isolation_level=isolation)
        # A pool of its own, so that waiting for a slow Keycloak starves no other work.
        self._locks = open_engine(url, pool_size, None).execution_options(isolation_level=isolation)

    async def run(
        self, statement: Executable, values: Mapping[str, Any] | None = None
    ) -> Sequence[AnyRow]:
        """Run one statement that is safe to repeat, and return its rows."""
        return await to_the_end(self._run_or_reconnect(statement, values))

    async def _run_or_reconnect(
        self, statement: Executable, values: Mapping[str, Any] | None
    ) -> Sequence[AnyRow]:
        with outages():
            try:
                return await self._run(statement, values)
            except DBAPIError as error:
                if not error.connection_invalidated:
                    raise
                # The pooled connection died with the last restart; the server may be well.
                return await self._run(statement, values)

    async def _run(
        self, statement: Executable, values: Mapping[str, Any] | None
    ) -> Sequence[AnyRow]:
        async with self.engine.connect() as connection:
            result = await connection.execute(statement, values)
            return result.all() if result.returns_rows else []

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncConnection]:
        with outages():
            async with self._transactions.begin() as connection:
                yield connection

    @asynccontextmanager
    async def lock(self, name: str) -> AsyncIterator[None]:
        """Exclude other processes. SQLite is served by only one."""
        if self.file:
            yield
            return
        with outages():
            async with self._locks.begin() as connection:
                await connection.execute(select(func.pg_advisory_xact_lock(lock_key(name))))
                yield

    def insert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that can say what to do on a conflict."""
        return sqlite.insert(table) if self.file else postgresql.insert(table)

    async def aclose(self) -> None:
        await self.engine.dispose()
        await self._locks.dispose()
