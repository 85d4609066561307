"""The database answers, has a schema that we can use, and carries signals between replicas."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import aclosing

import asyncpg
from sqlalchemy import func, select

from cli.doctor.findings import Finding, causes, fault, note, ok
from persistence.database import Database
from persistence.outages import CONNECT_SECONDS, DRIVER_ERRORS, StoreUnavailableError
from persistence.schema import SchemaError, current_version, known_versions
from persistence.store import open_database
from settings import StoreSettings

MIGRATES = "`frontdesk serve` or `frontdesk migrate` will"


async def check(settings: StoreSettings) -> AsyncIterator[Finding]:
    async with aclosing(open_database(settings.database_url)) as database:
        if (file := database.file) and not file.exists():  # connecting would create it
            if file.parent.is_dir():
                yield note("Database", f"{file} does not exist yet", f"{MIGRATES} create it.")
            else:
                yield fault("Database", f"there is no folder {file.parent}", "Create it.")
            return
        try:
            if not database.file:
                await repeat_a_statement(database)
            yield await schema(database)
            if not database.file:
                yield await signals(database, settings.database_listen_url or database.url)
        except StoreUnavailableError as error:
            yield fault("Database", error.detail, remedy(error))


async def repeat_a_statement(database: Database) -> None:
    """A pooler that loses prepared statements shows it only when two clients overlap."""
    await database.run(select(1))
    async with database.lock("doctor"):  # a second client takes the server that prepared it
        await database.run(select(1))


async def schema(database: Database) -> Finding:
    try:
        version, newest = await current_version(database), known_versions()[-1]
    except SchemaError as error:
        found, _, fix = str(error).partition(". ")
        return fault("Database", found, fix)
    if version == newest:
        return ok("Database", f"answers, and its schema is the newest ({newest})")
    found = f"its schema is at {version}" if version else "it has no Frontdesk tables"
    return note("Database", f"answers, but {found}", f"{MIGRATES} bring it to {newest}.")


def remedy(error: StoreUnavailableError) -> str:
    for cause in causes(error):
        match cause:
            case asyncpg.InvalidCatalogNameError():
                return "Create that database, or correct its name in FRONTDESK_DATABASE_URL."
            case asyncpg.InvalidAuthorizationSpecificationError():
                return "Check the user and password in FRONTDESK_DATABASE_URL, and pg_hba.conf."
            case asyncpg.DuplicatePreparedStatementError() | asyncpg.InvalidSQLStatementNameError():
                return "Use PgBouncer's session mode, or 1.21+ with max_prepared_statements set."
    return "Check FRONTDESK_DATABASE_URL, and that the database is up and can be reached from here."


async def signals(database: Database, listen_url: str) -> Finding:
    try:
        await hear_one(database, listen_url)
    except DRIVER_ERRORS as error:
        return fault(
            "Signals between replicas",
            f"a NOTIFY was not heard ({str(error) or type(error).__name__})",
            "Set FRONTDESK_DATABASE_LISTEN_URL to the same database, directly and not by a pooler.",
        )
    return ok("Signals between replicas", "a NOTIFY was heard")


async def hear_one(database: Database, listen_url: str) -> None:
    channel, heard = f"frontdesk_doctor_{secrets.token_hex(4)}", asyncio.Event()
    listener = await asyncpg.connect(
        listen_url, timeout=CONNECT_SECONDS, command_timeout=CONNECT_SECONDS
    )
    try:
        await listener.add_listener(channel, lambda *_: heard.set())
        await database.run(select(func.pg_notify(channel, "")))
        await asyncio.wait_for(heard.wait(), CONNECT_SECONDS)
    finally:
        listener.terminate()
