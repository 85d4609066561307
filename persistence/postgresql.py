"""PostgreSQL. SQLAlchemy writes each statement's SQL once, and asyncpg runs it.

SQLAlchemy's own engine would take a quarter of a short turn's time, so only Alembic uses it.
No column's type needs converting on the way: asyncpg knows UUIDs and times.
"""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import lru_cache, partial
from typing import Any, TypeAlias, TypeVar, cast

import asyncpg
from asyncpg.pool import PoolConnectionProxy
from sqlalchemy import (
    ARRAY,
    BigInteger,
    ClauseElement,
    Column,
    ColumnElement,
    NullPool,
    Table,
    any_,
    bindparam,
    func,
    select,
)
from sqlalchemy.dialects import postgresql
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.sql.compiler import SQLCompiler

from persistence.database import Row, Run, Values
from persistence.outages import CONNECT_SECONDS, DRIVER_ERRORS, STATEMENT_SECONDS, outages

DRIVER = "postgresql+asyncpg://"
DIALECT = create_async_engine(DRIVER).dialect
# A pooled connection can die while the server is well, as in a failover.
DIED_UNNOTICED = (asyncpg.ConnectionDoesNotExistError, asyncpg.AdminShutdownError, ConnectionError)
# Without a limit, a replica whose machine vanished would keep its locks until TCP gave up on it.
BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = {}"
IDLE_STATEMENTS = 6  # that limit, in statement timeouts: a refresh's lock must outlast Keycloak
LOCK = select(func.pg_advisory_xact_lock(bindparam("key", type_=BigInteger)))


class Record(asyncpg.Record):
    def __getattr__(self, column: str) -> Any:
        try:
            return self[column]
        except KeyError:
            raise AttributeError(column) from None


class CurtConnection(asyncpg.Connection):
    async def close(self, **_: object) -> None:
        """The pool closes connections in tasks that nobody awaits, and a dead one would raise."""
        self.terminate()


Connection: TypeAlias = "PoolConnectionProxy[Record]"
T = TypeVar("T")
First = Callable[[Connection], Awaitable[T]]  # the first thing done on a connection


class PostgreSQL:
    file = None

    def __init__(self, url: str, pool_size: int, statement_seconds: float | None) -> None:
        self.url = url
        self.engine = create_async_engine(
            DRIVER,
            isolation_level="READ COMMITTED",
            poolclass=NullPool,
            connect_args={"dsn": url, "timeout": CONNECT_SECONDS},
        )
        self._pool = Pool(url, pool_size, statement_seconds)
        # A pool of its own, so that waiting for a slow Keycloak starves no other work.
        self._locks = Pool(url, pool_size, statement_seconds)

    async def run(self, statement: ClauseElement, values: Values = None) -> Sequence[Row]:
        return await self._pool.run(statement, values)

    def transaction(self) -> AbstractAsyncContextManager[Run]:
        return self._pool.transaction()

    @asynccontextmanager
    async def lock(self, name: str) -> AsyncIterator[None]:
        async with self._locks.transaction() as run:
            await run(LOCK, {"key": lock_key(name)})
            yield

    def insert(self, table: Table) -> postgresql.Insert:
        return postgresql.insert(table)

    def among(self, column: Column[Any], parameter: str) -> ColumnElement[bool]:
        return column == any_(bindparam(parameter, type_=ARRAY(column.type)))

    async def aclose(self) -> None:
        await self._pool.aclose()
        await self._locks.aclose()


class Pool:
    """Connects when first needed, so that a server can start, and go on, through an outage."""

    def __init__(self, url: str, size: int, statement_seconds: float | None) -> None:
        self._pool: asyncpg.Pool[Record] = asyncpg.create_pool(
            url,
            min_size=0,
            max_size=size,
            timeout=CONNECT_SECONDS,
            command_timeout=statement_seconds,
            connection_class=CurtConnection,  # type: ignore[arg-type]  # generic only in stubs
            record_class=Record,
            reset=nothing_to_reset,
        )
        self._begin = BEGIN.format(int((statement_seconds or 0) * IDLE_STATEMENTS * 1000))
        self._rollbacks: set[asyncio.Task[None]] = set()

    async def run(self, statement: ClauseElement, values: Values) -> Sequence[Row]:
        with outages():
            connection, rows = await self._start(lambda on: run_on(on, statement, values))
            await self._pool.release(connection)
            return rows

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Run]:
        with outages():
            connection, _ = await self._start(lambda on: on.execute(self._begin))
            try:
                yield partial(run_on, connection)
                await connection.execute("COMMIT")
            except BaseException as error:
                await self._give_up(connection, error)
                raise
            await self._pool.release(connection)

    async def aclose(self) -> None:
        await self._pool
        with suppress(*DRIVER_ERRORS):
            await asyncio.wait_for(self._pool.close(), CONNECT_SECONDS)

    async def _start(self, first: First[T]) -> tuple[Connection, T]:
        try:
            return await self._acquire_and_run(first)
        except DIED_UNNOTICED:
            await self._pool.expire_connections()  # the others are as likely to be dead
            return await self._acquire_and_run(first)

    async def _acquire_and_run(self, first: First[T]) -> tuple[Connection, T]:
        pool = await self._pool  # sets it up, the first time
        async with asyncio.timeout(STATEMENT_SECONDS):
            connection = await pool.acquire()
        try:
            return connection, await first(connection)
        except BaseException as error:
            await self._give_up(connection, error)
            raise

    async def _give_up(self, connection: Connection, error: BaseException) -> None:
        rollback = asyncio.create_task(self._roll_back(connection))
        self._rollbacks.add(rollback)
        rollback.add_done_callback(self._rollbacks.discard)
        if not isinstance(error, asyncio.CancelledError):
            await asyncio.wait([rollback])

    async def _roll_back(self, connection: Connection) -> None:
        """This also waits until the server has cancelled the statement.

        Closing the connection at once would leave the statement running, and it might commit.
        """
        try:
            await asyncio.wait_for(connection.execute("ROLLBACK"), CONNECT_SECONDS)
            await self._pool.release(connection)
        except DRIVER_ERRORS as error:
            with suppress(asyncpg.InterfaceError):  # it has closed by itself
                connection.terminate()
            if isinstance(error, TimeoutError):
                await self._pool.expire_connections()  # or each would take its turn to time out


async def nothing_to_reset(_: object) -> None:
    """We set nothing on a connection, so releasing one needs no round trip."""


async def run_on(
    connection: Connection, statement: ClauseElement, values: Values = None
) -> Sequence[Row]:
    if isinstance(values, list):
        sql = compiled(statement, *values[0])
        await connection.executemany(sql.string, [arguments(sql, each) for each in values])
        return []
    sql = compiled(statement, *(values or ()))
    return await connection.fetch(sql.string, *arguments(sql, values))


@lru_cache(maxsize=128)
def compiled(statement: ClauseElement, *names: str) -> SQLCompiler:
    """Cached by identity, so a statement that runs often is a constant."""
    sql = statement.compile(
        dialect=DIALECT, column_keys=names, compile_kwargs={"render_postcompile": True}
    )
    return cast(SQLCompiler, sql)


def arguments(sql: SQLCompiler, values: Mapping[str, Any] | None) -> list[Any]:
    by_name = sql.construct_params(values, escape_names=False)
    return [by_name[name] for name in sql.positiontup or ()]


def lock_key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
