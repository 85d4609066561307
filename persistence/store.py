"""Everything that is stored, behind one handle."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass

from persistence.address import sqlite_file
from persistence.database import Database
from persistence.decisions import Decisions
from persistence.logins import LoginRows
from persistence.outages import STATEMENT_SECONDS
from persistence.postgresql import PostgreSQL
from persistence.signals import Signals
from persistence.sqlite import SQLite
from persistence.threads import Threads
from settings import StoreSettings


@dataclass(frozen=True)
class Store:
    database: Database
    signals: Signals
    logins: LoginRows
    threads: Threads
    decisions: Decisions


def open_database(
    url: str, pool_size: int = 10, statement_seconds: float | None = STATEMENT_SECONDS
) -> Database:
    file = sqlite_file(url)
    return SQLite(url, file) if file else PostgreSQL(url, pool_size, statement_seconds)


@asynccontextmanager
async def open_store(
    settings: StoreSettings, statement_seconds: float | None = STATEMENT_SECONDS
) -> AsyncIterator[Store]:
    database = open_database(settings.database_url, settings.database_pool_size, statement_seconds)
    signals = Signals(settings.database_listen_url or settings.database_url)
    async with aclosing(database), aclosing(signals):
        yield Store(database, signals, LoginRows(database), Threads(database), Decisions(database))
