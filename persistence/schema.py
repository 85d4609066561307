"""Bringing the schema to the newest version: under a lock, and wholly or not at all."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import Connection, func, select

import migrations
from persistence.database import Database, StoreUnavailableError, lock_key, outages

VERSION_TABLE = "frontdesk_schema_version"


class SchemaError(Exception):
    pass


def alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(migrations.__path__[0])).replace("%", "%%"))
    return config


def known_versions() -> list[str]:
    """Oldest first."""
    scripts = ScriptDirectory.from_config(alembic_config()).walk_revisions()
    return [script.revision for script in scripts][::-1]


def version_of(connection: Connection) -> str | None:
    context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
    version = context.get_current_revision()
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
    database = Database(url, statement_seconds=None)
    try:
        with file_lock(database):
            await current_version(database)  # tells "cannot connect" apart from "failed"
            try:
                async with database.transaction() as connection:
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
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")  # the driver begins none for DDL
    else:
        connection.execute(select(func.pg_advisory_xact_lock(lock_key("frontdesk schema"))))
    before = version_of(connection)
    config = alembic_config()
    config.attributes.update(connection=connection, version_table=VERSION_TABLE)
    command.upgrade(config, target)
    return before
