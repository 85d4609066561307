"""What an earlier version wrote is whole after an upgrade, and after a backup is restored.

The rows are frozen as each version wrote them. When a test here fails, change the code, not them.
A version that stores something new adds its own rows to WRITTEN_SINCE, and a check for them.
"""

import json
import subprocess
from contextlib import aclosing
from datetime import UTC, datetime
from uuid import UUID

import pytest

from conversation.entries import STORED, Text
from conversation.turn import Feedback, Outcome, Pick
from persistence.customers import Customers
from persistence.logins import Login
from persistence.schema import current_version, known_versions, migrate
from persistence.store import open_database, open_store
from persistence.threads import Thread
from settings import StoreSettings
from tests.support.agent import offer
from tests.support.programs import reserved_port

THREAD, HIDDEN, ASKED, PICKED, RUNNING = (UUID(int=0xA << 124 | n) for n in range(5))
THEN = datetime(2026, 3, 1, 9, 30, 0, 250000, UTC)
AT = "'2026-03-01 09:30:00.250000'"
ENTRIES = """[
{"type": "text", "text": "**대출** at 7.50% a year"},
{"type": "card", "title": "Terms", "fields": [{"label": "Fee", "value": "0.10"}]},
{"type": "disbursement_details", "title": "", "fields": [{"label": "To", "value": "**34"}]},
{"type": "table", "title": "Rates", "columns": ["Term", "Rate"], "rows": [["24", "7.50"], ["36"]]},
{"type": "chart", "title": "Cost", "figure": {
  "data": [{"type": "bar", "name": "Interest", "x": ["24"], "y": ["799.90"], "labels": [],
            "values": [], "mode": "", "orientation": "v", "yaxis": "y"}],
  "layout": {"title": "", "barmode": "stack", "xaxis": {"title": "Term"},
             "yaxis": {"title": ""}, "yaxis2": {"title": ""}}}},
{"type": "simulation_snapshot", "currency": "USD", "principal": "10000.00", "annual_rate": "7.50",
 "term_months": 1, "monthly_payment": "10062.50", "total_interest": "62.50", "schedule": [
  {"period": "1", "payment": "10062.50", "principal": "10000.00", "interest": "62.50",
   "balance": "0.00"}]},
{"type": "notice", "code": "event_too_large", "message": "", "limit": "2 MiB"},
{"type": "choices", "prompt": "Take it?", "expires_at": "2026-03-02T09:30:00Z", "options": [
  {"label": "Accept", "value": "yes", "description": "Now", "binding": true, "fresh_login": true}]}
]"""
PICK = '{"turn":1,"option":0,"label":"Accept","binding":true}'
RECORD = f"""{{"id":"{PICKED}","conversation_id":"{THREAD}","customer_id":"sub-1",
"customer_name":"Alice Kim","authenticated_at":"2026-03-01T09:30:00Z",
"decided_at":"2026-03-01T09:30:00.250000Z","question":"Take it?","options":[{{"label":"Accept"}}],
"answer":{{"label":"Accept"}},"shown":{ENTRIES}}}"""

WRITTEN_SINCE = {
    "0001": [
        f"""insert into frontdesk_customers (id, name, username, email, held_since)
        values ('sub-1', 'Alice Kim', 'alice', 'alice@example.com', {AT})""",
        f"""insert into frontdesk_logins
        (id, customer_id, session_id, tokens, authenticated_at, created_at, active_at)
        values ('login-1', 'sub-1', 'session-1', 'sealed', {AT}, {AT}, {AT})""",
        f"""insert into frontdesk_threads
        (id, customer_id, title, search_title, turn_count, hidden, created_at, active_at)
        values ('{THREAD.hex}', 'sub-1', 'A car', 'a car', 3, false, {AT}, {AT}),
               ('{HIDDEN.hex}', 'sub-1', 'Deleted', 'deleted', 0, true, {AT}, {AT})""",
        f"""insert into frontdesk_turns
        (id, thread_id, customer_id, number, message_id, started_at, prompt, pick, outcome,
         lease_ends, helpful, comment, search_text, entries)
        values ('{ASKED.hex}', '{THREAD.hex}', 'sub-1', 1, '{ASKED.hex}', {AT}, 'A car', null,
                'completed', 0, false, 'Too dear', 'a car take it?', '{ENTRIES}'),
               ('{PICKED.hex}', '{THREAD.hex}', 'sub-1', 2, '{PICKED.hex}', {AT}, 'yes', '{PICK}',
                'interrupted', 0, null, null, 'accept', '[]'),
               ('{RUNNING.hex}', '{THREAD.hex}', 'sub-1', 3, '{RUNNING.hex}', {AT}, 'So?', null,
                null, 0, null, null, 'so?', '[]')""",
        f"""insert into frontdesk_pieces (turn_id, position, entries)
        values ('{RUNNING.hex}', 0, '[{{"type":"text","text":"So far"}}]')""",
    ],
    "0002": [
        f"""insert into frontdesk_decisions
        (id, customer_id, thread_id, decided_at, question, answer, delivery, record, receipt)
        values ('{PICKED.hex}', 'sub-1', '{THREAD.hex}', {AT}, 'Take it?', 'Accept', 'unknown',
                '{RECORD}', '<p>Signed</p>')""",
        """insert into frontdesk_receipt_keys (id, public_key) values ('k', '{"kid":"k"}')""",
    ],
}


async def write_as_of(url, version):
    await migrate(url, version)
    async with aclosing(open_database(url)) as database, database.engine.begin() as connection:
        if not database.file:
            await connection.exec_driver_sql("set local time zone 'UTC'")
        for since, statements in WRITTEN_SINCE.items():
            for statement in statements if since <= version else ():
                await connection.exec_driver_sql(statement)


def holds(now, then):
    """Whether all that was stored is there. A later version may have added members."""
    match then:
        case dict():
            return all(name in now and holds(now[name], value) for name, value in then.items())
        case list():
            return len(now) == len(then) and all(map(holds, now, then))
        case _:
            return now == then


async def check_conversations(store):
    login = Login("login-1", "sub-1", "session-1", "sealed", THEN, THEN, THEN, "Alice Kim")
    assert await store.logins.find("login-1") == login
    [account] = await Customers(store.database).held()
    assert (account.email, account.held_since) == ("alice@example.com", THEN)
    assert await Customers(store.database).thread_ids("sub-1", only_hidden=True) == [HIDDEN]
    for search in ("", "take it"):
        found = await store.threads.page("sub-1", 10, search=search)
        assert found == [Thread(THREAD, "A car", THEN, THEN)]
    asked, picked, running = await store.threads.all_turns("sub-1", THREAD)
    assert holds(STORED.dump_python(asked.entries, mode="json"), json.loads(ENTRIES))
    assert (asked.prompt, asked.feedback) == ("A car", Feedback(False, "Too dear"))
    assert picked.pick == Pick(turn=1, option=0, label="Accept", binding=True)
    assert (picked.outcome, running.outcome) == (Outcome.INTERRUPTED, None)
    assert running.entries == (Text(text="So far"),)


async def check_decisions(store):
    [decision] = await store.decisions.of("sub-1")
    assert (decision.decided_at, decision.answer, decision.delivery) == (THEN, "Accept", "unknown")
    assert await store.decisions.receipt("sub-1", PICKED) == "<p>Signed</p>"
    assert await store.decisions.public_keys() == [{"kid": "k"}]
    assert [row.record async for row in Customers(store.database).decisions("sub-1")] == [RECORD]


@pytest.mark.parametrize("version", known_versions())
@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
async def test_what_any_version_wrote_is_whole_after_an_upgrade(kind, version, postgres, tmp_path):
    url = f"sqlite:///{tmp_path}/old.db" if kind == "sqlite" else postgres.create_database()
    await write_as_of(url, version)

    assert await migrate(url) == version

    async with open_store(StoreSettings.read({"FRONTDESK_DATABASE_URL": url})) as store:
        assert await current_version(store.database) == known_versions()[-1]
        await check_conversations(store)
        if version >= "0002":
            await check_decisions(store)


def test_a_restored_backup_serves_the_same_chart(site, alice, visitor, tmp_path):
    """The commands are those of docs/operations.md."""
    site.agent.on("A loan", offer())
    tab = alice.tab().ask("A loan")
    chart_path = f"/turns/{tab.state['turn']}/0/figure.json"
    chart, turns = alice.http.get(chart_path).json(), alice.stored(tab.thread_id)
    backup, restored = tmp_path / "frontdesk.dump", site.postgres.create_database()

    dump = ["--format=custom", "--table=frontdesk_*", f"--file={backup}", site.database_url]
    subprocess.run([site.postgres.program("pg_dump"), *dump], check=True)
    site.sql("delete from frontdesk_customers")
    restore = ["--no-owner", "--single-transaction", f"--dbname={restored}", backup]
    subprocess.run([site.postgres.program("pg_restore"), *restore], check=True)

    with reserved_port() as port, site.replica(port, FRONTDESK_DATABASE_URL=restored):
        again = visitor(site, f"http://localhost:{port}")
        again.http.cookies = alice.http.cookies
        assert again.stored(tab.thread_id) == turns
        assert again.http.get(chart_path).json() == chart
        assert len(chart["data"][0]["y"]) == 12
        assert again.tab(tab.thread_id).ask("More").text.endswith("You said More.")
