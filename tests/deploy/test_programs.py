import asyncpg
import pytest

from tests.support import programs
from tests.support.postgres import Postgres


@pytest.mark.parametrize(
    ("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)]
)
def test_a_missing_program_skips_or_in_ci_fails_and_names_its_installer(monkeypatch, ci, outcome):
    monkeypatch.setitem(programs.PROGRAMS, "absent", programs.Program(("absent",), apt="absent"))
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("CI", ci)

    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as raised:
        programs.require("absent")

    assert raised.type is outcome
    assert raised.match("absent is missing.*apt-get install .* absent")


async def test_postgres_comes_back_from_an_outage_at_the_same_address_with_its_data():
    with Postgres() as postgres:
        url = postgres.create_database()
        connection = await asyncpg.connect(url)
        await connection.execute("create table kept as select 42 as answer")
        await connection.close()

        postgres.stop()
        with pytest.raises(ConnectionRefusedError):
            await asyncpg.connect(url)
        postgres.start()

        connection = await asyncpg.connect(url)
        assert await connection.fetchval("select answer from kept") == 42
        await connection.close()
