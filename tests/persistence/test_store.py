"""One suite for both databases."""

import asyncio
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from sqlalchemy import func, select, update
from sqlalchemy.dialects import sqlite

from conversation.entries import STORED, Text
from conversation.errors import RefusedError
from conversation.turn import Feedback, Outcome, Pick
from persistence import tables
from persistence.logins import Customer, Login
from persistence.schema import migrate
from persistence.store import open_store
from persistence.turns import OTHERS_RUNNING, Limits, Piece, Turns
from settings import StoreSettings
from tests.support.agent import choices, offer
from tests.support.calls import a_turn

NOW = datetime.now(UTC)
CHART = {"type": "chart", "figure": {"data": [{"type": "bar", "x": ["a"], "y": ["1.10"]}]}}
ENTRIES = STORED.validate_python([{"type": "text", "text": "연 💶"}, offer(), CHART, choices("a")])


@pytest.fixture
async def store(empty_database):
    await migrate(empty_database)
    async with open_store(StoreSettings.read({"FRONTDESK_DATABASE_URL": empty_database})) as store:
        for name in ("alice", "bob"):
            login = Login(f"login-{name}", name, f"sid-{name}", "sealed", NOW, NOW, NOW)
            await store.logins.add(Customer(name, name.title()), login)
        yield store


@pytest.fixture
def turns(store):
    return Turns(store.database, Limits(per_minute=1000, at_once=100, lease_seconds=30))


async def said(turns, prompt="hello", answer="Hi", owner="alice", **fields):
    turn = await turns.begin(owner, a_turn(prompt, **fields))
    entries = (Text(text=answer),) if isinstance(answer, str) else answer
    turn = replace(turn, entries=entries, outcome=Outcome.COMPLETED)
    assert await turns.finish(turn)
    return turn


async def reason(attempt):
    try:
        await attempt
    except RefusedError as refusal:
        return refusal.reason


async def count(store, table):
    return (await store.database.run(select(func.count()).select_from(table)))[0][0]


async def test_a_turn_comes_back_as_it_was_stored(store, turns):
    turn = await said(turns, answer=ENTRIES, pick=Pick(turn=1, option=0, label="A"))
    assert await store.threads.turns("alice", turn.thread_id) == [turn]
    assert await store.threads.turn("alice", turn.id) == turn


async def test_order_does_not_depend_on_the_clock(store, turns):
    first = await said(turns, "first")
    await said(turns, "second", thread_id=first.thread_id, number=0, started_at=NOW - timedelta(1))
    stored = await store.threads.all_turns("alice", first.thread_id)
    assert [turn.prompt for turn in stored] == ["first", "second"]


async def test_another_customer_finds_and_changes_nothing(store, turns):
    turn, threads = await said(turns), store.threads
    attempts = [
        threads.get("bob", turn.thread_id),
        threads.turns("bob", turn.thread_id),
        threads.turn("bob", turn.id),
        threads.rename("bob", turn.thread_id, "mine"),
        threads.rate("bob", turn.id, Feedback(True)),
        threads.delete("bob", turn.thread_id),
        turns.begin("bob", a_turn(thread_id=turn.thread_id, number=0)),
    ]
    assert {await reason(attempt) for attempt in attempts} == {"not_found"}
    assert await threads.page("bob", 10, search="hello") == []
    assert await threads.turns("alice", turn.thread_id) == [turn]


async def test_a_thread_runs_one_turn_at_a_time(turns):
    first = await said(turns)
    racers = [turns.begin("alice", a_turn(thread_id=first.thread_id, number=0)) for _ in range(8)]
    assert sorted(await asyncio.gather(*map(reason, racers)), key=bool) == [None] + ["busy"] * 7


async def test_a_pick_is_refused_once_the_thread_has_moved_on(turns):
    first = await said(turns)
    await said(turns, thread_id=first.thread_id, number=2)
    assert await reason(said(turns, thread_id=first.thread_id, number=2)) == "picker_closed"


async def test_a_message_id_counts_once_and_leaves_no_empty_thread(store, turns):
    first = await said(turns)
    assert await reason(said(turns, message_id=first.message_id)) == "duplicate"
    assert await count(store, tables.threads) == 1
    await said(turns, owner="bob", message_id=first.message_id)


async def test_the_limits_hold_for_turns_that_begin_together(store):
    turns = Turns(store.database, Limits(per_minute=1000, at_once=5, lease_seconds=30))
    reasons = await asyncio.gather(*(reason(turns.begin("alice", a_turn())) for _ in range(12)))
    assert sorted(reasons, key=bool) == [None] * 5 + ["too_many_at_once"] * 7
    await turns.begin("bob", a_turn())


async def test_the_limit_a_minute_lifts_when_the_minute_is_over(store):
    turns = Turns(store.database, Limits(per_minute=2, at_once=5, lease_seconds=30))
    assert [await reason(said(turns)) for _ in range(3)] == [None, None, "too_fast"]
    began = tables.customers.c.minute_began
    await store.database.run(update(tables.customers).values(minute_began=began - 61))
    await said(turns)


async def test_checkpoints_can_be_repeated_and_go_when_the_turn_ends(store, turns):
    turn = await turns.begin("alice", a_turn())
    pieces = [Piece(0, (Text(text="Hel"),)), Piece(1, (Text(text="lo"), ENTRIES[1]))]
    for batch in (pieces[:1], pieces, pieces):
        assert await turns.checkpoint({turn.id: batch}) == {turn.id: False}
    [running] = await store.threads.turns("alice", turn.thread_id)
    assert running.entries == (Text(text="Hello"), ENTRIES[1])

    assert await turns.finish(replace(running, outcome=Outcome.STOPPED))
    assert not await turns.finish(replace(running, outcome=Outcome.COMPLETED))
    assert await turns.checkpoint({turn.id: pieces}) == {}
    assert await count(store, tables.pieces) == 0
    assert (await store.threads.turn("alice", turn.id)).outcome is Outcome.STOPPED


async def test_a_turn_whose_lease_was_renewed_cannot_be_reaped(turns):
    turn = await turns.begin("alice", a_turn())
    assert await turns.abandoned() == []
    await turns.end_all_leases()
    assert await turns.abandoned() == [turn]
    await turns.checkpoint({turn.id: []})
    assert not await turns.finish(replace(turn, outcome=Outcome.INTERRUPTED), abandoned=True)


async def test_only_its_owner_can_ask_a_turn_to_stop(turns):
    turn = await turns.begin("alice", a_turn())
    await turns.request_stop("bob", turn.thread_id)
    assert await turns.checkpoint({turn.id: []}) == {turn.id: False}
    await turns.request_stop("alice", turn.thread_id)
    assert await turns.checkpoint({turn.id: []}) == {turn.id: True}


async def test_a_deleted_thread_takes_its_rows_and_does_not_come_back(store, turns):
    turn = await turns.begin("alice", a_turn())
    await turns.checkpoint({turn.id: [Piece(0, ENTRIES)]})
    await store.threads.delete("alice", turn.thread_id)
    assert not await turns.finish(replace(turn, outcome=Outcome.COMPLETED))
    assert [await count(store, t) for t in (tables.threads, tables.turns, tables.pieces)] == [
        0,
        0,
        0,
    ]


async def test_under_a_hold_a_deleted_thread_is_hidden_and_kept(store, turns):
    turn = await said(turns)
    await store.database.run(update(tables.customers).values(held_since=NOW))
    await store.threads.delete("alice", turn.thread_id)
    assert await store.threads.page("alice", 10) == []
    assert await reason(store.threads.turn("alice", turn.id)) == "not_found"
    assert await count(store, tables.turns) == 1


async def test_pages_of_history_miss_and_repeat_nothing(store, turns):
    made = [await said(turns, started_at=NOW - timedelta(seconds=n // 3)) for n in range(10)]
    seen, after = [], None
    while page := await store.threads.page("alice", 4, after):
        seen += page
        after = page[-1].active_at, page[-1].id
    assert sorted(thread.id for thread in seen) == sorted(turn.thread_id for turn in made)
    assert [t.active_at for t in seen] == sorted((t.active_at for t in seen), reverse=True)


async def test_search_takes_any_script_and_case_and_no_wildcards(store, turns):
    answers = [
        "Straße ΟΔΟΣ КРЕДИТ",
        "주택 담보 대출",
        "is **50%** off",
        "LOAN_1 a\\b",
        "500 LOANS1",
    ]
    made = [(await said(turns, "question", answer)).thread_id for answer in answers]
    await store.threads.rename("alice", made[0], "Ｃａｒ İstanbul")
    searches = {
        0: ["STRASSE", "οδος", "кредит", " car ", "istanbul"],
        1: ["담보", "\u1103\u1162\u110e\u116e\u11af"],
        2: ["50%", "%", "is 50% off"],
        3: ["loan_1", "_", "\\"],
    }
    for index, words in searches.items():
        for word in words:
            assert [t.id for t in await store.threads.page("alice", 9, search=word)] == [
                made[index]
            ]
    assert await store.threads.page("alice", 9, search="' or 1=1 --") == []


async def test_feedback_is_set_changed_and_removed(store, turns):
    turn = await said(turns)
    for feedback in (Feedback(True), Feedback(False, "Too high"), None):
        await store.threads.rate("alice", turn.id, feedback)
        assert (await store.threads.turn("alice", turn.id)).feedback == feedback


async def test_logins_are_found_until_they_are_removed(store):
    assert (await store.logins.find("login-alice")).name == "Alice"
    await store.logins.touch("login-bob", NOW + timedelta(hours=1))
    idle = await store.logins.remove_expired(NOW + timedelta(minutes=1), NOW - timedelta(1))
    assert [login.id for login in idle] == ["login-alice"]
    assert await store.logins.missing({"login-alice", "login-bob"}) == {"login-alice"}
    assert len(await store.logins.remove_session("sid-bob")) == 1
    assert await reason(store.threads.get("alice", uuid4())) == "not_found"


async def test_sqlite_counts_running_turns_without_reading_a_customers_past(tmp_path):
    await migrate(f"sqlite:///{tmp_path / 'db'}")
    query = OTHERS_RUNNING.element.compile(dialect=sqlite.dialect())
    with closing(sqlite3.connect(tmp_path / "db")) as connection:
        [(*_, plan)] = connection.execute(f"explain query plan {query}", ("alice", "a turn"))
    assert "running" in plan
