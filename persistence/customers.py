"""Customers as an operator sees them: found by any of their names, with hidden threads too."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from sqlalchemy import func, select

from conversation.turn import Turn
from persistence.database import Database, Row
from persistence.tables import customers, decisions, logins, memories, threads, turns
from persistence.threads import THREADS, TURNS, Thread, Threads, searchable, turn_of

ROWS_A_FETCH = 5000
ACCOUNTS = select(*customers.c["id", "name", "username", "email", "held_since"])


@dataclass(frozen=True, slots=True)
class Account:
    """After an erasure that kept decisions, the id is all that is left."""

    id: str
    name: str = ""
    username: str | None = None
    email: str | None = None
    held_since: datetime | None = None


@dataclass(frozen=True, slots=True)
class Conversation:
    thread: Thread
    hidden: bool
    turns: list[Turn]
    memory: str | None


class Customers:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def named(self, name: str) -> list[Account]:
        """Everyone with this sub, username or email. An exact sub always names one."""
        if exact := await self._database.run(ACCOUNTS.where(customers.c.id == name)):
            return [Account(*exact[0])]
        deciders = select(decisions.c.customer_id).distinct()
        erased = deciders.where(func.lower(decisions.c.customer_id) == func.lower(name))
        found = {sub: Account(sub) for (sub,) in await self._database.run(erased)}
        if name in found:
            return [found[name]]
        found |= {account.id: account async for account in self._resembling(name)}
        return [found[sub] for sub in sorted(found)]

    async def _resembling(self, name: str) -> AsyncIterator[Account]:
        """Compared here, because SQL's own folding of letter case may stop at ASCII."""
        wanted = searchable(name)
        query = rest = ACCOUNTS.order_by(customers.c.id).limit(ROWS_A_FETCH)
        while batch := [Account(*row) for row in await self._database.run(rest)]:
            for each in batch:
                if wanted in map(searchable, filter(None, (each.id, each.username, each.email))):
                    yield each
            rest = query.where(customers.c.id > batch[-1].id)

    async def held(self) -> list[Account]:
        query = ACCOUNTS.where(customers.c.held_since.is_not(None)).order_by(customers.c.held_since)
        return [Account(*row) for row in await self._database.run(query)]

    async def thread_ids(self, owner: str, *, only_hidden: bool = False) -> list[UUID]:
        """The oldest first."""
        query = select(threads.c.id).where(threads.c.customer_id == owner)
        query = query.where(threads.c.hidden) if only_hidden else query
        return [row.id for row in await self._database.run(query.order_by(threads.c.created_at))]

    async def conversation(self, thread_id: UUID) -> Conversation | None:
        """None if it has been deleted since it was listed."""
        its_turns = TURNS.where(turns.c.thread_id == thread_id).order_by(turns.c.number)
        found = [turn_of(row) for row in await self._database.run(its_turns)]
        if found and found[-1].outcome is None:
            found[-1] = await Threads(self._database).caught_up(found[-1])
        itself = THREADS.add_columns(threads.c.hidden, memories.c.content).outerjoin(memories)
        for *thread, hidden, memory in await self._database.run(
            itself.where(threads.c.id == thread_id)
        ):
            return Conversation(Thread(*thread), hidden, found, memory)
        return None

    async def logins(self, owner: str) -> list[dict[str, object]]:
        """When and in which Keycloak session. Never the tokens, nor the cookie's hash."""
        names = ("session_id", "authenticated_at", "created_at", "active_at")
        query = select(*logins.c[names]).where(logins.c.customer_id == owner)
        rows = await self._database.run(query.order_by(logins.c.created_at))
        return [dict(zip(names, row, strict=True)) for row in rows]

    async def decisions(self, owner: str) -> AsyncIterator[Row]:
        """One at a time, the oldest first: a receipt holds all that its turn showed."""
        ids = select(decisions.c.id).where(decisions.c.customer_id == owner)
        whole = select(*decisions.c["record", "delivery", "receipt"])
        for (id,) in await self._database.run(ids.order_by(decisions.c.decided_at)):
            for row in await self._database.run(whole.where(decisions.c.id == id)):
                yield row
