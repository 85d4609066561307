"""Removing what is stored, and the holds that forbid it.

A removal first locks its customers' rows, as a new turn and a new hold also do. So it sees
whichever came before it, and whichever comes after it waits.
"""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from sqlalchemy import ColumnElement, and_, delete, exists, func, select, text, update

from persistence.database import Row, Run
from persistence.store import Store
from persistence.tables import customers, decisions, logins, threads, turns

BATCH_THREADS = 500
RUNNING = turns.c.outcome.is_(None)


class HeldError(Exception):
    pass


class DecidingError(Exception):
    """A binding decision is on its way to the agent, and its outcome is not yet stored."""


@dataclass(frozen=True, slots=True)
class Erased:
    thread_ids: list[UUID]
    logins: int


def purgeable(idle_since: datetime) -> ColumnElement[bool]:
    # A scalar subquery goes thread by thread. For EXISTS, each batch might scan every customer.
    hold = select(customers.c.held_since).where(customers.c.id == threads.c.customer_id)
    return and_(
        threads.c.active_at < idle_since,
        hold.scalar_subquery().is_(None),
        ~exists().where(turns.c.thread_id == threads.c.id, RUNNING),
    )


class Retention:
    def __init__(self, store: Store) -> None:
        self._database = store.database
        self._signals = store.signals

    async def hold(self, owner: str) -> None:
        """An erased customer gets a row again, so that their decisions can be held."""
        insert = self._database.insert(customers).values(
            id=owner, name="", held_since=datetime.now(UTC)
        )
        earliest = {"held_since": func.coalesce(customers.c.held_since, insert.excluded.held_since)}
        await self._database.run(insert.on_conflict_do_update(index_elements=["id"], set_=earliest))

    async def release(self, owner: str) -> list[UUID]:
        """End a hold, and delete the threads that the customer deleted under it."""
        release = update(customers).where(customers.c.id == owner).values(held_since=None)
        async with self._database.transaction() as run:
            await run(release)
            gone = await remove(run, threads.c.customer_id == owner, threads.c.hidden)
        return self._announced(gone)

    async def check_erasable(self, owner: str) -> None:
        async with self._database.transaction() as run:
            await lock_erasable(run, owner)

    async def erase(self, owner: str, *, with_decisions: bool) -> Erased:
        """All of it or none."""
        sign_out = delete(logins).where(logins.c.customer_id == owner).returning(logins.c.id)
        async with self._database.transaction() as run:
            await lock_erasable(run, owner)
            login_ids = [row.id for row in await run(sign_out)]
            gone = await remove(run, threads.c.customer_id == owner)
            await run(delete(customers).where(customers.c.id == owner))
            if with_decisions:
                await run(delete(decisions).where(decisions.c.customer_id == owner))
        for id in login_ids:
            self._signals.send("login", f"{id} signed_out")
        if self._database.file:  # or the text would stay in the write-ahead log
            await self._database.run(text("PRAGMA wal_checkpoint(TRUNCATE)"))
        return Erased(self._announced(gone), len(login_ids))

    async def count_idle(self, since: datetime) -> int:
        query = select(func.count()).select_from(threads).where(purgeable(since))
        [(count,)] = await self._database.run(query)
        return int(count)

    async def idle(self, since: datetime) -> AsyncIterator[Sequence[Row]]:
        """Batches of thread and customer ids. Each starts where the last ended: one pass in all."""
        query = select(threads.c.id, threads.c.customer_id).where(purgeable(since))
        query = rest = query.order_by(threads.c.id).limit(BATCH_THREADS)
        while batch := await self._database.run(rest):
            yield batch
            rest = query.where(threads.c.id > batch[-1].id)

    async def purge(self, batch: Sequence[Row], since: datetime) -> list[UUID]:
        """Delete those of a batch that may still be deleted."""
        owners = select(customers.c.id).where(customers.c.id.in_({r.customer_id for r in batch}))
        listed = threads.c.id.in_([row.id for row in batch])
        async with self._database.transaction() as run:
            await run(owners.order_by(customers.c.id).with_for_update())
            gone = await remove(run, listed, purgeable(since))
        return self._announced(gone)

    def _announced(self, thread_ids: list[UUID]) -> list[UUID]:
        for id in thread_ids:
            self._signals.send("thread", str(id))
        return thread_ids


async def remove(run: Run, *which: ColumnElement[bool]) -> list[UUID]:
    return [row.id for row in await run(delete(threads).where(*which).returning(threads.c.id))]


async def lock_erasable(run: Run, owner: str) -> None:
    # An update that changes nothing, because SQLite has no FOR UPDATE.
    lock = update(customers).where(customers.c.id == owner).values(name=customers.c.name)
    if any(row.held_since for row in await run(lock.returning(customers.c.held_since))):
        raise HeldError
    deciding = and_(turns.c.customer_id == owner, RUNNING, decisions.c.id == turns.c.id)
    if await run(select(turns.c.id).where(deciding)):
        raise DecidingError
