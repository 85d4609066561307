"""Bringing the schema to the newest version: under a lock, and wholly or not at all."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from filelock import FileLock
from sqlalchemy import Connection, column, func, inspect, select, table

import migrations
from persistence.database import Database
from persistence.outages import StoreUnavailableError, outages
from persistence.postgresql import lock_key
from persistence.store import open_database

MIGRATIONS = Path(migrations.__path__[0])
VERSION_TABLE = "frontdesk_schema_version"


class SchemaError(Exception):
    pass


def known_versions() -> list[str]:
    """Oldest first. A migration's file name starts with its version."""
    return sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def version_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    version: str | None = connection.scalar(select(table(VERSION_TABLE, column("version_num"))))
    if version and version not in known_versions():
        raise SchemaError(
            f"The database's schema ({version}) is newer than this Frontdesk "
            f"({known_versions()[-1]}). Run the newer Frontdesk, or restore a backup."
        )
    return version


async def current_version(database: Database) -> str | None:
    with outages():
        async with database.engine.connect() as connection:
            return await connection.run_sync(version_of)


async def migrate(url: str, target: str = "head") -> str | None:
    """Returns the version that the database had before."""
    database = open_database(url)
    try:
        with file_lock(database):
            if (version := await current_version(database)) == known_versions()[-1]:
                return version
            try:
                with outages():
                    async with database.engine.begin() as connection:
                        return await connection.run_sync(upgrade, target)
            except StoreUnavailableError as error:
                raise SchemaError(
                    f"The migration failed, and the database is unchanged. {error.detail}"
                ) from error
    finally:
        await database.aclose()


def file_lock(database: Database) -> AbstractContextManager[object]:
    return FileLock(f"{database.file}.migrating") if database.file else nullcontext()


def upgrade(connection: Connection, target: str) -> str | None:
    # Imported here: most starts have nothing to migrate, and Alembic takes time and memory.
    from alembic import command
    from alembic.config import Config

    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")  # the driver begins none for DDL
    else:
        connection.execute(select(func.pg_advisory_xact_lock(lock_key("frontdesk schema"))))
    before = version_of(connection)
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    config.attributes.update(connection=connection, version_table=VERSION_TABLE)
    command.upgrade(config, target)
    return before
