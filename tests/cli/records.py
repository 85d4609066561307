"""Stored history for the commands to work on, written by the app's own queries."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from pydantic import SecretStr
from sqlalchemy import func, select

from conversation.decision import Decision
from conversation.entries import STORED, Option, Text
from conversation.turn import Outcome, Pick, Turn
from persistence.logins import Customer, Login
from persistence.schema import migrate
from persistence.store import open_store
from persistence.turns import Limits, Piece, Turns
from settings import StoreSettings
from tests.support.agent import offer
from ui.brand import Brand
from ui.html import Templates
from ui.language import language_for
from ui.receipts import Receipts

ALICE, BOB = "a11ce000-sub", "b0b00000-sub"
ACCEPT = Option(label="Accept", binding=True)
ROOMY = Limits(per_minute=10_000, at_once=100, lease_seconds=600)


def receipts(secret="the first secret key"):
    return Receipts(SecretStr(secret), Templates(Brand()))


def decision(**changes):
    now = datetime.now(UTC)
    facts = {
        "id": uuid4(),
        "conversation_id": uuid4(),
        "customer_id": ALICE,
        "customer_name": "Alice Kim",
        "authenticated_at": now,
        "decided_at": now,
        "question": "Take this loan?",
        "options": (ACCEPT, Option(label="Decline")),
        "answer": ACCEPT,
        "shown": STORED.validate_python([offer(months=2)]),
    }
    return Decision(**facts | changes)


def receipt_of(decided, secret="the first secret key"):
    return receipts(secret).issue(decided, language_for("en-US"))


class Records:
    def __init__(self, url):
        self.settings = {"FRONTDESK_DATABASE_URL": url}
        asyncio.run(migrate(url))
        self.sign_in(ALICE, "Alice Kim", "alice", "Alice@Example.com")
        self.sign_in(BOB, "Bob Lee", "bob", "bob@example.com")

    def opened(self):
        return open_store(StoreSettings.read(self.settings))

    def do(self, work):
        async def run():
            async with self.opened() as store:
                return await work(store)

        return asyncio.run(run())

    def count(self, table):
        return self.do(lambda s: s.database.run(select(func.count()).select_from(table)))[0][0]

    def sign_in(self, sub, *names):
        now = datetime.now(UTC)
        login = Login(f"cookie-hash-{uuid4()}", sub, "a-session", "sealed-tokens", now, now, now)
        self.do(lambda store: store.logins.add(Customer(sub, *names), login))

    def thread(self, owner, prompt="Hello", *, days_ago=0, running=False, decided=False):
        """Returns its one turn."""
        began = datetime.now(UTC) - timedelta(days=days_ago)
        pick = Pick(turn=0, option=0, label="Accept", binding=True) if decided else None
        turn = Turn(uuid4(), uuid4(), 1, uuid4(), began, prompt, pick)
        record = decision(id=turn.id, conversation_id=turn.thread_id, customer_id=owner)
        answer = (Text(text=f"You said {prompt}."),)

        async def write(store):
            turns = Turns(store.database, ROOMY)
            await turns.begin(owner, turn, (record, receipt_of(record)) if decided else None)
            if running:
                await turns.checkpoint({turn.id: [Piece(0, answer)]})
            else:
                await turns.finish(replace(turn, entries=answer, outcome=Outcome.COMPLETED))

        self.do(write)
        return turn

    def delete_as(self, owner, turn):
        self.do(lambda store: store.threads.delete(owner, turn.thread_id))


def listed(result):
    """The conversation ids that a command printed."""
    assert result.returncode == 0, result.stderr
    return sorted(result.stdout.splitlines())


def ids(*turns):
    return sorted(str(turn.thread_id) for turn in turns)
