"""Writing turns. The database decides every race, so replicas need no word with each other.

- A thread has one running turn (a partial unique index), and a message id counts once.
- A running turn holds a lease on the database's clock. Once it has an outcome it never changes.
- Every write here but `begin` can be repeated safely.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from sqlalchemy import and_, bindparam, case, delete, exists, func, insert, select, update

from conversation.decision import Decision
from conversation.entries import STORED, Entries, words_of
from conversation.errors import RefusedError
from conversation.memory import Recollection
from conversation.turn import Turn
from persistence.database import Database, DatabaseSeconds, Run
from persistence.outages import ConflictError
from persistence.tables import customers, decisions, memories, pieces, threads, turns
from persistence.threads import THIS_THREAD, TURNS, only, searchable, titled, turn_of

NOW = DatabaseSeconds()
RUNNING = turns.c.outcome.is_(None)
NEW_MINUTE = ~(NOW - customers.c.minute_began).between(0, 60)

# This also locks the customer's row, so their turns begin one after another.
COUNT_TURN = (
    update(customers)
    .where(customers.c.id == bindparam("owner"))
    .values(
        minute_began=case((NEW_MINUTE, NOW), else_=customers.c.minute_began),
        turns_this_minute=case((NEW_MINUTE, 1), else_=customers.c.turns_this_minute + 1),
    )
    .returning(customers.c.turns_this_minute)
)
NEXT_NUMBER = (
    update(threads)
    .where(THIS_THREAD)
    .values(turn_count=threads.c.turn_count + 1, active_at=bindparam("now"))
    .returning(threads.c.turn_count)
)
others = turns.alias("others")
OTHERS_RUNNING = (
    select(func.count())
    .where(others.c.outcome.is_(None), others.c.customer_id == bindparam("owner"))
    .where(others.c.id != bindparam("turn"))
    .scalar_subquery()
)
INSERT_THREAD = insert(threads)
INSERT_DECISION = insert(decisions)
INSERT_TURN = insert(turns).values(lease_ends=NOW + bindparam("lease")).returning(OTHERS_RUNNING)
RENEW = (
    update(turns)
    .where(RUNNING)
    .values(lease_ends=NOW + bindparam("lease"))
    .returning(turns.c.id, turns.c.stop_requested)
)
FINISH = update(turns).where(turns.c.id == bindparam("turn"), RUNNING).returning(turns.c.id)
DROP_PIECES = delete(pieces).where(pieces.c.turn_id == bindparam("turn"))
MEMORY = select(memories.c.last_turn, memories.c.content).where(
    memories.c.thread_id == bindparam("thread")
)
LAPSED = turns.c.lease_ends < NOW
FINISH_LAPSED = FINISH.where(LAPSED)
ABANDONED = TURNS.where(RUNNING, LAPSED).limit(200)


@dataclass(frozen=True, slots=True)
class Limits:
    per_minute: int
    at_once: int
    lease_seconds: float


@dataclass(frozen=True, slots=True)
class Piece:
    position: int
    entries: Entries


def as_json(entries: Entries) -> str:
    return STORED.dump_json(entries).decode()


class Turns:
    def __init__(self, database: Database, limits: Limits) -> None:
        self._database = database
        self._limits = limits
        self._renew = RENEW.where(database.among(turns.c.id, "ids"))
        self._append = database.insert(pieces).on_conflict_do_nothing()
        remember = database.insert(memories)
        latest = {name: remember.excluded[name] for name in ("last_turn", "content")}
        self._remember = remember.on_conflict_do_update(index_elements=["thread_id"], set_=latest)

    async def begin(
        self, owner: str, turn: Turn, decision: tuple[Decision, str] | None = None
    ) -> Turn:
        """Commit a turn, with its decision and receipt if it has them, or refuse it.

        Number 1 makes the thread, and 0 takes the next number. Any other must be the next, which
        is how a pick counts once: it is refused if the thread has moved on since it was checked.
        """
        try:
            async with self._database.transaction() as run:
                await self._count(run, owner)
                turn = replace(turn, number=await take_number(run, owner, turn))
                await self._insert(run, owner, turn)
                if decision:
                    await record(run, *decision)
        except ConflictError:
            seen = exists().where(
                turns.c.customer_id == owner, turns.c.message_id == turn.message_id
            )
            [(duplicate,)] = await self._database.run(select(seen))
            raise RefusedError("duplicate" if duplicate else "busy") from None
        return turn

    async def _count(self, run: Run, owner: str) -> None:
        counted = await run(COUNT_TURN, {"owner": owner})
        if not counted:
            raise RefusedError("signed_out")  # erased a moment ago
        if counted[0].turns_this_minute > self._limits.per_minute:
            raise RefusedError("too_fast", self._limits.per_minute)

    async def _insert(self, run: Run, owner: str, turn: Turn) -> None:
        values = {
            "id": turn.id,
            "thread_id": turn.thread_id,
            "customer_id": owner,
            "number": turn.number,
            "message_id": turn.message_id,
            "started_at": turn.started_at,
            "prompt": turn.prompt,
            "pick": turn.pick and turn.pick.model_dump_json(),
            "search_text": searchable(turn.said),
        }
        check = {"owner": owner, "turn": turn.id, "lease": self._limits.lease_seconds}
        [(running,)] = await run(INSERT_TURN, values | check)
        if running >= self._limits.at_once:
            raise RefusedError("too_many_at_once", self._limits.at_once)

    async def checkpoint(self, batch: Mapping[UUID, Sequence[Piece]]) -> dict[UUID, bool]:
        """Renew leases and append pieces. Says, of each turn still ours, if it should stop."""
        async with self._database.transaction() as run:
            values = {"ids": list(batch), "lease": self._limits.lease_seconds}
            alive = {row.id: row.stop_requested for row in await run(self._renew, values)}
            if rows := [
                {"turn_id": id, "position": piece.position, "entries": as_json(piece.entries)}
                for id in alive
                for piece in batch[id]
            ]:
                await run(self._append, rows)
        return alive

    async def finish(
        self, turn: Turn, memory: str | None = None, *, abandoned: bool = False
    ) -> bool:
        """Store a turn's ending. False if it has one already, or its thread is gone."""
        words = [turn.said, *(word for entry in turn.entries for word in words_of(entry))]
        values = {
            "turn": turn.id,
            "outcome": turn.outcome,
            "entries": as_json(turn.entries),
            "search_text": searchable("\n".join(words)),
        }
        finish = FINISH_LAPSED if abandoned else FINISH
        if not (turn.pieces or turn.binding or memory):
            return bool(await self._database.run(finish, values))
        async with self._database.transaction() as run:
            if not await run(finish, values):
                return False
            if turn.pieces:
                await run(DROP_PIECES, {"turn": turn.id})
            if memory:
                kept = {"thread_id": turn.thread_id, "last_turn": turn.number, "content": memory}
                await run(self._remember, kept)
            if turn.binding:
                decision = update(decisions).where(decisions.c.id == turn.id)
                await run(decision.values(delivery=turn.delivery))
        return True

    async def recall(self, turn: Turn) -> Recollection:
        """What was kept for this turn's thread, and the turns that it does not cover."""
        if turn.number == 1:
            return Recollection()
        rows = await self._database.run(MEMORY, {"thread": turn.thread_id})
        last_turn, content = rows[0] if rows else (0, None)
        if last_turn == turn.number - 1:
            return Recollection(content)
        since = TURNS.where(
            turns.c.thread_id == turn.thread_id, turns.c.number > last_turn, ~RUNNING
        )
        missed = map(turn_of, await self._database.run(since.order_by(turns.c.number)))
        return Recollection(content, tuple(t for t in missed if t.delivery != "not_sent"))

    async def request_stop(self, owner: str, thread_id: UUID) -> None:
        """Ask whichever process runs this thread's turn to stop it, at its next checkpoint."""
        mine = and_(turns.c.thread_id == thread_id, turns.c.customer_id == owner, RUNNING)
        binding = exists().where(decisions.c.id == turns.c.id)
        if await self._database.run(select(turns.c.id).where(mine, binding)):
            raise RefusedError("deciding")
        await self._database.run(update(turns).where(mine, ~binding).values(stop_requested=True))

    async def abandoned(self) -> list[Turn]:
        """Turns whose lease has run out, without their entries."""
        return [turn_of(row) for row in await self._database.run(ABANDONED)]

    async def end_all_leases(self) -> None:
        await self._database.run(update(turns).where(RUNNING).values(lease_ends=0))


async def take_number(run: Run, owner: str, turn: Turn) -> int:
    now = turn.started_at
    if turn.number == 1:
        values = {"id": turn.thread_id, "customer_id": owner, "created_at": now, "active_at": now}
        await run(INSERT_THREAD, values | titled(turn.said) | {"turn_count": 1})
        return 1
    values = {"owner": owner, "thread": turn.thread_id, "now": now}
    number: int = only(await run(NEXT_NUMBER, values)).turn_count
    if turn.number not in (0, number):
        raise RefusedError("picker_closed")
    return number


async def record(run: Run, decision: Decision, receipt: str) -> None:
    values = {
        "id": decision.id,
        "customer_id": decision.customer_id,
        "thread_id": decision.conversation_id,
        "decided_at": decision.decided_at,
        "question": decision.question,
        "answer": decision.answer.label,
        "delivery": "sending",
        "record": decision.model_dump_json(),
        "receipt": receipt,
    }
    await run(INSERT_DECISION, values)
