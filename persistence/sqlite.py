"""SQLite, for one process, on one connection."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, ClauseElement, Column, ColumnElement, Table, bindparam, event
from sqlalchemy.dialects import sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from persistence.database import Row, Run, Values
from persistence.outages import STATEMENT_SECONDS, outages, to_the_end


class SQLite:
    def __init__(self, url: str, file: Path) -> None:
        self.url = url
        self.file = file
        self.engine = create_async_engine(
            URL.create("sqlite+aiosqlite", database=str(file)),
            hide_parameters=True,  # or errors would carry chat text
            pool_size=1,
            max_overflow=0,
            pool_timeout=STATEMENT_SECONDS,
            connect_args={"timeout": STATEMENT_SECONDS},
        )
        event.listen(self.engine.sync_engine, "connect", configure)
        self._autocommit = self.engine.execution_options(isolation_level="AUTOCOMMIT")

    async def run(self, statement: ClauseElement, values: Values = None) -> Sequence[Row]:
        # A statement that is cancelled half-way can take the only connection with it.
        return await to_the_end(self._run(statement, values))

    async def _run(self, statement: ClauseElement, values: Values) -> Sequence[Row]:
        with outages():
            async with self._autocommit.connect() as connection:
                return await run_on(connection, statement, values)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Run]:
        with outages():
            async with self.engine.begin() as connection:
                yield partial(run_on, connection)

    def lock(self, name: str) -> AbstractAsyncContextManager[None]:
        return nullcontext()  # there is no other process

    def insert(self, table: Table) -> sqlite.Insert:
        return sqlite.insert(table)

    def among(self, column: Column[Any], parameter: str) -> ColumnElement[bool]:
        return column.in_(bindparam(parameter, expanding=True))

    async def aclose(self) -> None:
        await self.engine.dispose()


def configure(connection: Any, _: object) -> None:
    for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


async def run_on(
    connection: AsyncConnection, statement: Any, values: Values = None
) -> Sequence[Row]:
    result = await connection.execute(statement, values)
    return result.all() if result.returns_rows else []
