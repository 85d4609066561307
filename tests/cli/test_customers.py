"""export, erase and hold, on both databases."""

import asyncio
import json
import stat
from pathlib import Path

from sqlalchemy import text

from conversation.turn import Feedback
from persistence import tables
from persistence.retention import Retention
from persistence.schema import known_versions, migrate
from tests.cli.records import ALICE, BOB, ids, listed, receipts
from ui.receipts import verify


def exported(command, name):
    result = command("export", name)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_an_export_has_all_of_one_customer_and_no_secret(records, command):
    rated, deleted = records.thread(ALICE, "대출 ₩"), records.thread(ALICE)
    running, decided = records.thread(ALICE, running=True), records.thread(ALICE, decided=True)
    records.thread(BOB, "Bob's own", decided=True)
    records.do(lambda store: store.threads.rate(ALICE, rated.id, Feedback(False, "Too dear")))
    command("hold", "alice")
    records.delete_as(ALICE, deleted)

    export = exported(command, "alice")

    threads = export["conversations"]
    assert export["conversation_ids"] == [thread["conversation_id"] for thread in threads]
    assert sorted(export["conversation_ids"]) == ids(rated, deleted, running, decided)
    assert [thread["hidden"] for thread in threads] == [False, True, False, False]
    assert threads[0]["turns"][0]["prompt"] == "대출 ₩"
    assert threads[0]["turns"][0]["feedback"] == {"helpful": False, "comment": "Too dear"}
    assert threads[2]["turns"][0]["entries"] == [{"type": "text", "text": "You said Hello."}]
    assert [login["session_id"] for login in export["logins"]] == ["a-session"]
    [decision] = export["decisions"]
    assert decision["delivery"] == "answered"
    assert verify(decision["receipt"], [receipts().public_key]).id == decided.id
    for private in ("sealed-tokens", "cookie-hash", "Bob", BOB):
        assert private not in json.dumps(export)


def test_an_export_file_is_private_and_never_replaces_another(records, command, tmp_path):
    turn, file = records.thread(ALICE), tmp_path / "alice.json"

    assert listed(command("export", "alice", "-o", file)) == ids(turn)
    again = command("export", "bob", "-o", file)

    assert again.returncode == 1 and "exists already" in again.stderr
    assert json.loads(file.read_bytes())["customer"]["id"] == ALICE
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_customer_is_found_as_people_type_their_name(records, command):
    records.sign_in("emile-sub", "Émile", "Émile", None)

    for name in (ALICE.upper(), " ALICE ", "alice@example.COM\u00a0"):
        assert exported(command, name)["customer"]["id"] == ALICE
    assert exported(command, "e\u0301mile")["customer"]["id"] == "emile-sub"
    for name in ("ali%", "", "Alice Kim"):
        assert "No customer has" in command("export", name).stderr


def test_an_ambiguous_name_is_refused_but_a_sub_never_is(records, command):
    records.sign_in("other-sub", "Mallory\x1b[2J", ALICE, "alice@example.com")

    refused = command("erase", "alice@example.com", "--yes")

    assert refused.returncode == 1
    assert ALICE in refused.stderr and "other-sub" in refused.stderr
    assert "\x1b" not in refused.stderr
    assert records.count(tables.customers) == 3
    assert exported(command, ALICE)["customer"]["name"] == "Alice Kim"


def test_erase_removes_one_customer_and_keeps_decisions_until_told(records, command):
    hers = records.thread(ALICE, running=True), records.thread(ALICE, decided=True)
    his = records.thread(BOB, decided=True)

    erased = command("erase", "alice", typed="y\n")

    assert listed(erased) == ids(*hers)
    assert "Kept 1 decision" in erased.stderr
    assert "Keycloak sessions were not ended" in erased.stderr
    left = (tables.customers, tables.logins, tables.threads, tables.turns, tables.pieces)
    assert [records.count(table) for table in left] == [1, 1, 1, 1, 0]
    assert len(exported(command, ALICE.upper())["decisions"]) == 1

    assert command("erase", ALICE, "--with-decisions", "--yes").returncode == 0

    assert "No customer has" in command("export", ALICE).stderr
    assert [decision["id"] for decision in exported(command, "bob")["decisions"]] == [str(his.id)]


def test_erase_shows_what_it_would_do_and_needs_a_yes(records, command):
    records.thread(ALICE)

    for typed in ("", "\n", "n\n"):
        result = command("erase", "alice", typed=typed)
        assert result.returncode == 1
        assert "1 conversation" in result.stderr and "--yes" in result.stderr
    assert records.count(tables.threads) == 1


def test_erase_waits_for_a_decision_that_is_on_its_way(records, command):
    records.thread(ALICE, running=True, decided=True)

    result = command("erase", "alice", "--yes")

    assert result.returncode == 1 and "on its way" in result.stderr
    assert records.count(tables.threads) == 1


def test_a_hold_placed_while_erase_asks_is_honoured(records, command, monkeypatch):
    records.thread(ALICE)

    async def hold_first(store, account):
        await Retention(store).hold(account.id)

    monkeypatch.setattr("cli.customers.end_sessions_if_set_up", hold_first)
    result = command("erase", "alice", "--yes")

    assert result.returncode == 1 and "under a hold" in result.stderr
    assert (records.count(tables.threads), records.count(tables.logins)) == (1, 2)


def test_a_hold_keeps_deleted_threads_until_its_release(records, command):
    kept, deleted = records.thread(ALICE), records.thread(ALICE)
    command("hold", "alice")
    holds = command("hold", "--list").stdout
    records.delete_as(ALICE, deleted)

    assert ALICE in holds and BOB not in holds
    assert "has been held since" in command("hold", "alice").stderr
    assert "under a hold" in command("erase", "alice", "--yes").stderr
    assert command("hold", "--release", "alice", typed="n\n").returncode == 1
    assert listed(command("hold", "--release", "alice", "--yes")) == ids(deleted)
    assert exported(command, "alice")["conversation_ids"] == ids(kept)
    assert command("hold", "--list").stdout == ""


def test_the_decisions_of_an_erased_customer_can_be_held(records, command):
    records.thread(ALICE, decided=True)
    command("erase", "alice", "--yes")
    command("hold", ALICE)

    assert command("erase", ALICE, "--with-decisions", "--yes").returncode == 1
    assert records.count(tables.decisions) == 1


def test_a_database_with_another_schema_is_refused_and_left_alone(empty_database, command):
    def refusal():
        result = command("hold", "--list", settings={"FRONTDESK_DATABASE_URL": empty_database})
        assert result.returncode == 1
        return result.stderr

    if empty_database.startswith("sqlite"):
        assert "There is no database at" in refusal()
        assert not list(Path(empty_database.removeprefix("sqlite:///")).parent.iterdir())
    else:
        assert "no Frontdesk tables" in refusal()
    asyncio.run(migrate(empty_database, known_versions()[0]))
    assert "older than this Frontdesk" in refusal()


def test_a_newer_schema_is_refused(records, command):
    newer = text("update frontdesk_schema_version set version_num = '9999'")
    records.do(lambda store: store.database.run(newer))

    assert "newer than this Frontdesk" in command("erase", "alice", "--yes").stderr
