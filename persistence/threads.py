"""A customer's history. Every query names its owner; anyone else's thread is simply not found."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import reduce
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    and_,
    bindparam,
    delete,
    exists,
    literal,
    or_,
    select,
    tuple_,
    update,
)

from conversation.entries import STORED, Entries, apply
from conversation.errors import RefusedError
from conversation.turn import Feedback, Outcome, Pick, Turn
from persistence.database import Database, Row
from persistence.tables import Moment, customers, decisions, pieces, threads, turns

TITLE_CHARACTERS = 200
SEARCH_WORDS = 12
BATCH_TURNS = 200
LAST_NUMBER = 2**31 - 1

OWNED = and_(threads.c.customer_id == bindparam("owner"), ~threads.c.hidden)
THIS_THREAD = and_(threads.c.id == bindparam("thread"), OWNED)
THIS_TURN = and_(
    turns.c.id == bindparam("turn"), exists().where(threads.c.id == turns.c.thread_id, OWNED)
)
THREADS = select(threads.c.id, threads.c.title, threads.c.created_at, threads.c.active_at)
TURNS = select(*(column for column in turns.c if column is not turns.c.search_text))
ONE_THREAD = THREADS.where(THIS_THREAD)
LATEST_THREADS = (
    THREADS.where(OWNED)
    .order_by(threads.c.active_at.desc(), threads.c.id.desc())
    .limit(bindparam("most"))
)
ONE_TURN = TURNS.where(THIS_TURN)
LATEST_TURNS = (
    TURNS.where(turns.c.thread_id == bindparam("thread"), exists().where(THIS_THREAD))
    .where(turns.c.number.between(bindparam("first"), bindparam("last")))
    .order_by(turns.c.number.desc())
    .limit(bindparam("most"))
)
PIECES = (
    select(pieces.c.entries)
    .where(pieces.c.turn_id == bindparam("turn"), pieces.c.position >= bindparam("first"))
    .order_by(pieces.c.position)
)


@dataclass(frozen=True, slots=True)
class Thread:
    id: UUID
    title: str
    created_at: datetime
    active_at: datetime


def searchable(text: str) -> str:
    """One form for every script and letter case. SQL's own folding differs between databases."""
    return unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")


def titled(text: str) -> dict[str, str]:
    title = " ".join(text.split())[:TITLE_CHARACTERS]
    return {"title": title, "search_title": searchable(title)}


def turn_of(row: Row) -> Turn:
    return Turn(
        id=row.id,
        thread_id=row.thread_id,
        number=row.number,
        message_id=row.message_id,
        started_at=row.started_at,
        prompt=row.prompt,
        pick=row.pick and Pick.model_validate_json(row.pick),
        entries=STORED.validate_json(row.entries),
        outcome=row.outcome and Outcome(row.outcome),
        feedback=None if row.helpful is None else Feedback(row.helpful, row.comment),
    )


def matching(search: str) -> ColumnElement[bool]:
    """Threads with all of these words in their title, or in one turn."""
    words = searchable(search).split()[:SEARCH_WORDS]
    in_title = (threads.c.search_title.contains(word, autoescape=True) for word in words)
    in_text = (turns.c.search_text.contains(word, autoescape=True) for word in words)
    # A scalar subquery goes thread by thread. For EXISTS, PostgreSQL may scan everyone's turns.
    found = select(literal(1)).where(turns.c.thread_id == threads.c.id, *in_text).limit(1)
    return or_(and_(*in_title), found.scalar_subquery().is_not(None))


class Threads:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def page(
        self, owner: str, most: int, after: tuple[datetime, UUID] | None = None, search: str = ""
    ) -> list[Thread]:
        """The most recently active first."""
        query = LATEST_THREADS
        if after:
            edge = tuple_(literal(after[0], Moment), literal(after[1], threads.c.id.type))
            query = query.where(tuple_(threads.c.active_at, threads.c.id) < edge)
        if search.strip():
            query = query.where(matching(search))
        rows = await self._database.run(query, {"owner": owner, "most": most})
        return [Thread(*row) for row in rows]

    async def get(self, owner: str, thread_id: UUID) -> Thread:
        values = {"owner": owner, "thread": thread_id}
        return Thread(*only(await self._database.run(ONE_THREAD, values)))

    async def turns(
        self,
        owner: str,
        thread_id: UUID,
        *,
        first: int = 1,
        last: int = LAST_NUMBER,
        most: int = LAST_NUMBER,
        following: Turn | None = None,
    ) -> list[Turn]:
        """The latest `most` turns in a range, oldest first. `following` spares rereading it."""
        values = {"owner": owner, "thread": thread_id, "first": first, "last": last, "most": most}
        found = [turn_of(row) for row in reversed(await self._database.run(LATEST_TURNS, values))]
        if not found:
            raise RefusedError("not_found")
        if found[-1].outcome is None:
            known = following if following and following.id == found[-1].id else found[-1]
            found[-1] = await self.caught_up(known)
        return found

    async def all_turns(self, owner: str, thread_id: UUID) -> list[Turn]:
        """A whole thread, read in batches so that other customers get a turn in between."""
        found = await self.turns(owner, thread_id, most=BATCH_TURNS)
        while found[0].number > 1:
            found[:0] = await self.turns(
                owner, thread_id, last=found[0].number - 1, most=BATCH_TURNS
            )
        return found

    async def turn(self, owner: str, turn_id: UUID) -> Turn:
        turn = turn_of(only(await self._database.run(ONE_TURN, {"owner": owner, "turn": turn_id})))
        if turn.outcome is None:
            turn = await self.caught_up(turn)
        if turn.outcome is None and not turn.pieces:  # it may have ended between the two reads
            rows = await self._database.run(ONE_TURN, {"owner": owner, "turn": turn_id})
            return turn_of(only(rows))
        return turn

    async def caught_up(self, turn: Turn) -> Turn:
        """A running turn, with the checkpoints that it does not have yet."""
        rows = await self._database.run(PIECES, {"turn": turn.id, "first": turn.pieces})
        more = (entry for row in rows for entry in STORED.validate_json(row.entries))
        entries: Entries = reduce(apply, more, turn.entries)
        return replace(turn, entries=entries, pieces=turn.pieces + len(rows))

    async def holding(self, owner: str, message_id: UUID) -> UUID:
        """The thread that a message is in."""
        taken = turns.c.outcome.is_distinct_from(Outcome.WITHDRAWN.value)
        mine = and_(turns.c.customer_id == owner, turns.c.message_id == message_id, taken)
        query = select(threads.c.id).join(turns).where(mine, OWNED)
        thread_id: UUID = only(await self._database.run(query, {"owner": owner})).id
        return thread_id

    async def rename(self, owner: str, thread_id: UUID, title: str) -> None:
        rename = update(threads).where(THIS_THREAD).values(titled(title)).returning(threads.c.id)
        only(await self._database.run(rename, {"owner": owner, "thread": thread_id}))

    async def rate(self, owner: str, turn_id: UUID, feedback: Feedback | None) -> None:
        values = {
            "helpful": feedback and feedback.helpful,
            "comment": feedback and feedback.comment,
        }
        rate = update(turns).where(THIS_TURN).values(values).returning(turns.c.id)
        only(await self._database.run(rate, {"owner": owner, "turn": turn_id}))

    async def delete(self, owner: str, thread_id: UUID) -> None:
        """Under a hold the thread is hidden, and its rows are kept."""
        running = and_(turns.c.thread_id == thread_id, turns.c.outcome.is_(None))
        # A write that changes nothing locks the customer on both databases, so no hold is missed.
        held_since = customers.c.held_since
        customer = update(customers).where(customers.c.id == owner).values(held_since=held_since)
        hide = update(threads).where(THIS_THREAD).values(hidden=True).returning(threads.c.id)
        async with self._database.transaction() as run:
            held = only(await run(customer.returning(held_since))).held_since
            only(await run(hide, {"owner": owner, "thread": thread_id}))
            if await run(select(turns.c.id).where(running, decisions.c.id == turns.c.id)):
                raise RefusedError("deciding")
            if held:
                await run(update(turns).where(running).values(stop_requested=True))
            else:
                await run(delete(threads).where(threads.c.id == thread_id))


def only(rows: Sequence[Row]) -> Row:
    if not rows:
        raise RefusedError("not_found")
    return rows[0]
