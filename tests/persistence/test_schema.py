import asyncio
import subprocess
from contextlib import aclosing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import inspect, text

from persistence.schema import VERSION_TABLE, SchemaError, known_versions, migrate
from persistence.store import open_database
from persistence.tables import PREFIX, metadata
from tests.support.processes import FRONTDESK, environment_with, frontdesk


async def look(url, function):
    async with aclosing(open_database(url)) as database, database.engine.connect() as connection:
        return await connection.run_sync(function)


async def sql(url, statement):
    async with aclosing(open_database(url)) as database:
        return await database.run(text(statement))


def drift(connection):
    options = {"version_table": VERSION_TABLE, "compare_server_default": True}
    return compare_metadata(MigrationContext.configure(connection, opts=options), metadata)


def table_names(connection):
    return set(inspect(connection).get_table_names())


async def test_the_migrations_build_the_tables_that_the_code_uses(empty_database):
    assert await migrate(empty_database) is None
    assert await migrate(empty_database) == known_versions()[-1]
    assert await look(empty_database, drift) == []


def test_three_processes_can_migrate_at_once(empty_database):
    environment = environment_with({"FRONTDESK_DATABASE_URL": empty_database})
    runs = [
        subprocess.Popen([FRONTDESK, "migrate"], env=environment, stdout=subprocess.PIPE, text=True)
        for _ in range(3)
    ]
    said = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0, 0]
    assert sum("up from nothing" in line for line in said) == 1
    assert asyncio.run(look(empty_database, drift)) == []


async def test_a_failed_migration_changes_nothing(empty_database):
    await sql(empty_database, "create table frontdesk_decisions (someone_elses text)")
    with pytest.raises(SchemaError, match=r"unchanged.*frontdesk_decisions"):
        await migrate(empty_database)
    assert await look(empty_database, table_names) == {"frontdesk_decisions"}


def test_a_newer_schema_is_refused_in_plain_words(empty_database):
    asyncio.run(migrate(empty_database))
    asyncio.run(sql(empty_database, f"update {VERSION_TABLE} set version_num = '9999'"))
    run = frontdesk("migrate", settings={"FRONTDESK_DATABASE_URL": empty_database})
    assert run.returncode == 1
    assert run.stderr.startswith("The database's schema (9999) is newer than this Frontdesk")


async def test_stock_chainlits_tables_are_left_alone(empty_database):
    theirs = ["users", "threads", "steps", "elements", "feedbacks", '"Thread"', "alembic_version"]
    for name in theirs:
        await sql(empty_database, f"create table {name} (id text)")
        await sql(empty_database, f"insert into {name} values ('theirs')")
    await migrate(empty_database)
    for name in theirs:
        assert await sql(empty_database, f"select * from {name}") == [("theirs",)]


def test_every_table_has_our_prefix_and_every_foreign_key_an_index():
    for table in metadata.tables.values():
        assert table.name.startswith(PREFIX)
        whole = [i for i in table.indexes if i.dialect_options["postgresql"]["where"] is None]
        unique = [c for c in table.constraints if c not in table.foreign_key_constraints]
        leading = {next(iter(index.columns)).name for index in [*whole, *unique]}
        assert {key.parent.name for key in table.foreign_keys} <= leading
