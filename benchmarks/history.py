"""Past conversations, written in bulk into each app's own tables, as the app would write them."""

import random
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

import asyncpg
from sqlalchemy import insert, text

from benchmarks.script import WORDS, prose
from conversation.entries import Text
from persistence import tables
from persistence.store import open_database
from persistence.threads import searchable, titled
from persistence.turns import as_json

RARE_WORD = "remortgage"
BATCH_THREADS = 1000
Record = dict[str, Any]


@dataclass(frozen=True)
class Exchange:
    at: datetime
    question: str
    answer: str


@dataclass(frozen=True)
class PastThread:
    id: UUID
    owner: str
    exchanges: list[Exchange]


def past_threads(owner: str, count: int, turns: int, days_ago: int = 1) -> list[PastThread]:
    """The oldest first. Only its last answer has RARE_WORD, so a search must read them all."""
    rng = random.Random(f"{owner} {count} {turns}")
    began = datetime.now(UTC) - timedelta(days=days_ago, minutes=count * turns)

    def exchange(number: int) -> Exchange:
        question = " ".join(rng.choices(WORDS, k=rng.randint(5, 20))).capitalize() + "?"
        ending = RARE_WORD if number == turns - 1 else "today"
        answer = "".join(prose(rng, rng.randint(30, 130))) + f"{ending}."
        return Exchange(began + timedelta(minutes=number), question, answer)

    return [
        PastThread(uuid4(), owner, [exchange(thread * turns + turn) for turn in range(turns)])
        for thread in range(count)
    ]


async def seed_frontdesk(url: str, threads: Sequence[PastThread]) -> None:
    owners = [{"id": owner, "name": owner} for owner in {thread.owner for thread in threads}]
    async with aclosing(open_database(url, statement_seconds=None)) as database:
        async with database.transaction() as run:
            new_customers = database.insert(tables.customers).on_conflict_do_nothing()
            await run(new_customers, owners)
            for start in range(0, len(threads), BATCH_THREADS):
                batch = threads[start : start + BATCH_THREADS]
                turns = [row for thread in batch for row in frontdesk_turns(thread)]
                await run(insert(tables.threads), list(map(frontdesk_thread, batch)))
                await run(insert(tables.turns), turns)
        if not database.file:  # as autovacuum would have by now; nothing analyses SQLite
            await database.run(text("VACUUM ANALYZE"))


def frontdesk_thread(thread: PastThread) -> Record:
    return {
        "id": thread.id,
        "customer_id": thread.owner,
        "turn_count": len(thread.exchanges),
        "created_at": thread.exchanges[0].at,
        "active_at": thread.exchanges[-1].at,
        **titled(thread.exchanges[0].question),
    }


def frontdesk_turns(thread: PastThread) -> Iterator[Record]:
    for number, exchange in enumerate(thread.exchanges, 1):
        yield {
            "id": uuid4(),
            "thread_id": thread.id,
            "customer_id": thread.owner,
            "number": number,
            "message_id": uuid4(),
            "started_at": exchange.at,
            "prompt": exchange.question,
            "outcome": "completed",
            "lease_ends": 0,
            "search_text": searchable(f"{exchange.question}\n{exchange.answer}"),
            "entries": as_json((Text(text=exchange.answer),)),
        }


async def seed_stock(url: str, threads: Sequence[PastThread]) -> None:
    connection = await asyncpg.connect(url)
    try:
        users = {r["identifier"]: r["id"] for r in await connection.fetch("SELECT * FROM users")}
        contents = {
            "threads": [stock_thread(thread, users[thread.owner]) for thread in threads],
            "steps": [step for thread in threads for step in stock_steps(thread)],
        }
        for table, rows in contents.items():
            records = [tuple(row.values()) for row in rows]
            await connection.copy_records_to_table(table, records=records, columns=list(rows[0]))
        await connection.execute("VACUUM ANALYZE")
    finally:
        await connection.close()


def stock_thread(thread: PastThread, user_id: UUID) -> Record:
    return {
        "id": thread.id,
        "createdAt": thread.exchanges[0].at.isoformat(),
        "name": thread.exchanges[0].question,
        "userId": user_id,
        "userIdentifier": thread.owner,
        "metadata": "{}",
    }


def stock_steps(thread: PastThread) -> Iterator[Record]:
    """Chainlit stores three steps a turn: the message, the run of its handler, and the answer."""
    for exchange in thread.exchanges:
        message_id = uuid4()
        steps = [
            (message_id, None, thread.owner, "user_message", exchange.question),
            (uuid4(), message_id, "on_message", "run", ""),
            (uuid4(), None, "Assistant", "assistant_message", exchange.answer),
        ]
        for order, step in enumerate(steps):
            at = (exchange.at + timedelta(seconds=order)).isoformat()
            yield dict(zip(("id", "parentId", "name", "type", "output"), step, strict=True)) | {
                "threadId": thread.id,
                "streaming": False,
                "metadata": "{}",
                "createdAt": at,
                "start": at,
                "end": at,
            }
