import asyncio
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from sqlalchemy import text, update
from typer import BadParameter

from cli.durations import duration
from conversation.turn import Turn
from persistence import tables
from persistence.retention import Retention
from persistence.turns import Turns
from tests.cli.records import ALICE, BOB, ROOMY, ids, listed

A_MONTH_AGO = datetime.now(UTC) - timedelta(days=30)


@pytest.mark.parametrize(
    ("typed", "hours"),
    [("90d", 2160), (" 90 Days ", 2160), ("12w", 2016), ("1 week", 168), ("36H", 36)],
)
def test_an_age_is_read_as_people_type_it(typed, hours):
    assert duration(typed) == timedelta(hours=hours)


@pytest.mark.parametrize("typed", ["90", "3m", "7y", "0d", "-1d", "1.5d", "1,000d", "9" * 20 + "d"])
def test_an_age_that_could_be_misread_is_refused(typed):
    with pytest.raises(BadParameter):
        duration(typed)


def test_purge_removes_idle_threads_and_nothing_else(records, command, monkeypatch):
    monkeypatch.setattr("persistence.retention.BATCH_THREADS", 2)
    idle = [records.thread(ALICE, days_ago=91, decided=number == 0) for number in range(5)]
    records.thread(ALICE, days_ago=89)
    records.thread(ALICE, days_ago=91, running=True)
    records.thread(BOB, days_ago=91)
    command("hold", "bob")

    assert command("purge", "--older-than", "90", "--yes").returncode == 2
    assert listed(command("purge", "--older-than", "90d", "--dry-run", "--yes")) == ids(*idle)
    unasked = command("purge", "--older-than", "90d")
    assert unasked.returncode == 1 and "5 conversations" in unasked.stderr
    assert records.count(tables.threads) == 8

    assert listed(command("purge", "--older-than", "90d", "--yes")) == ids(*idle)
    assert [records.count(t) for t in (tables.threads, tables.turns, tables.decisions)] == [3, 3, 1]


def test_a_thread_used_or_held_after_it_was_listed_is_kept(records):
    idle, used, _ = (records.thread(owner, days_ago=91) for owner in (ALICE, ALICE, BOB))

    async def purge_late(store):
        retention, turns = Retention(store), Turns(store.database, ROOMY)
        [batch] = [batch async for batch in retention.idle(A_MONTH_AGO)]
        await retention.hold(BOB)
        await turns.begin(ALICE, Turn(uuid4(), used.thread_id, 0, uuid4(), datetime.now(UTC), "Hi"))
        return len(batch), await retention.purge(batch, A_MONTH_AGO)

    assert records.do(purge_late) == (3, [idle.thread_id])


@pytest.mark.parametrize("empty_database", ["postgresql"], indirect=True)
def test_purge_waits_for_a_hold_that_is_being_placed(records):
    records.thread(ALICE, days_ago=91)
    waiting = text("select 1 from pg_locks where not granted")

    async def race(store):
        retention = Retention(store)
        [batch] = [batch async for batch in retention.idle(A_MONTH_AGO)]
        async with store.database.transaction() as placing:
            await placing(update(tables.customers).values(held_since=A_MONTH_AGO))
            purge = asyncio.create_task(retention.purge(batch, A_MONTH_AGO))
            while not (purge.done() or await store.database.run(waiting)):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        return await purge

    assert records.do(race) == []
