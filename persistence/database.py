"""What the queries need of a database. `postgresql.py` and `sqlite.py` each provide it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import ClauseElement, Column, ColumnElement, Double, Table
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncEngine
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

Values = Mapping[str, Any] | list[dict[str, Any]] | None  # a list runs the statement for each


class Row(Protocol):
    def __getattr__(self, column: str) -> Any: ...

    def __iter__(self) -> Iterator[Any]: ...


class Run(Protocol):
    async def __call__(self, statement: ClauseElement, values: Values = None) -> Sequence[Row]: ...


class Database(Protocol):
    """A fault is raised as one of the errors in `outages.py`."""

    url: str
    engine: AsyncEngine  # for Alembic

    @property
    def file(self) -> Path | None:
        """SQLite's."""

    async def run(self, statement: ClauseElement, values: Values = None) -> Sequence[Row]:
        """Run and commit one statement that is safe to repeat, and return its rows."""

    def transaction(self) -> AbstractAsyncContextManager[Run]: ...

    def lock(self, name: str) -> AbstractAsyncContextManager[None]:
        """Exclude other processes."""

    def insert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that can say what to do on a conflict."""

    def among(self, column: Column[Any], parameter: str) -> ColumnElement[bool]:
        """Whether the column's value is in the list that this parameter will be."""

    async def aclose(self) -> None: ...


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
