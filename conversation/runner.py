"""The turns that this process runs, and the feeds that follow threads from here."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from uuid import UUID

import structlog

from conversation.call import Agent, Caller
from conversation.entries import Notice, apply
from conversation.errors import RefusedError, interrupted
from conversation.feed import Feed
from conversation.frames import FrameClock
from conversation.running import RunningTurn
from conversation.turn import Outcome, Turn
from persistence.outages import StoreUnavailableError
from persistence.store import Store
from persistence.turns import Turns
from settings import Settings
from telemetry import FAILED_WRITES, RUNNING_TURNS, TURNS

CHECKPOINT_SECONDS = 0.5
FIRST_CHECKPOINT_SECONDS = 0.35  # most short turns have ended by then, in one write
REAP_SECONDS = 1
LAST_WRITES_SECONDS = 3
IDLE_LOOK_SECONDS = 0.05

log = structlog.get_logger()


class Runner:
    def __init__(self, settings: Settings, store: Store, turns: Turns, agent: Agent) -> None:
        self.draining = False
        self._beginning = 0
        self._settings = settings
        self._store = store
        self._turns = turns
        self._agent = agent
        self._running: dict[asyncio.Task[None], RunningTurn] = {}
        self._by_thread: dict[UUID, RunningTurn] = {}
        self._feeds: dict[UUID, set[Feed]] = {}
        self._in_doubt: list[Turn] = []
        self._clock = FrameClock(self._running.__len__)
        store.signals.listen("thread", lambda id: self._reread(UUID(id)), self._reread_all)

    @contextmanager
    def admission(self) -> Iterator[None]:
        """Around committing and starting a turn, so that a shutdown waits for that one too."""
        if self.draining:
            raise RefusedError("restarting")
        self._beginning += 1
        try:
            yield
        finally:
            self._beginning -= 1

    def start(self, turn: Turn, caller: Caller) -> None:
        """Run a turn that has been committed."""
        changed = partial(self._wake, turn.thread_id)
        running = RunningTurn(turn, caller, self._turns, self._clock, changed)
        task = asyncio.create_task(running.run(self._agent, self._settings.turn_seconds))
        task.add_done_callback(self._ended)
        self._running[task] = self._by_thread[turn.thread_id] = running
        RUNNING_TURNS.inc()
        for feed in self._feeds.get(turn.thread_id, ()):
            feed.follow(running)
        self._store.signals.send("thread", str(turn.thread_id))

    def withdraw(self, turn: Turn) -> None:
        """A turn whose commit was not confirmed never runs. If it is stored, mark it not sent."""
        self._in_doubt.append(replace(turn, outcome=Outcome.WITHDRAWN))

    def running_in(self, owner: str, thread_id: UUID) -> RunningTurn | None:
        running = self._by_thread.get(thread_id)
        return running if running and running.caller.customer_id == owner else None

    @contextmanager
    def feed(self, owner: str, thread_id: UUID, stored_turns: int) -> Iterator[Feed]:
        """Follow a thread from its latest `stored_turns`: none, if it has only just begun."""
        feed = Feed(self._store.threads, owner, thread_id, stored_turns)
        if running := self._by_thread.get(thread_id):
            feed.follow(running)
        self._feeds.setdefault(thread_id, set()).add(feed)
        try:
            yield feed
        finally:
            self._feeds[thread_id].discard(feed)
            if not self._feeds[thread_id]:
                del self._feeds[thread_id]

    def announce(self, thread_id: UUID) -> None:
        """Tell every feed, here and elsewhere, that the stored thread has changed."""
        self._reread(thread_id)
        self._store.signals.send("thread", str(thread_id))

    async def keep_checkpoints(self) -> None:
        while True:
            began = time.monotonic()
            due = [r for r in self._running.values() if began - r.began > FIRST_CHECKPOINT_SECONDS]
            try:
                await self._checkpoint(due)
            except StoreUnavailableError as error:
                FAILED_WRITES.inc()  # the pieces stay with their turns until the next try
                for running in due:
                    running.write_failed(error)
            await asyncio.sleep(max(0, began + CHECKPOINT_SECONDS - time.monotonic()))

    async def reap(self) -> None:
        """End the turns of processes that died.

        After a start or an outage, wait a full lease first: their owners may be well, and only
        as cut off from the database as we were.
        """
        healthy_since = last_look = time.monotonic()
        lease = 0 if self._store.database.file else self._settings.lease_seconds
        while True:
            try:
                await self._settle_doubts()
                abandoned = await self._turns.abandoned()
                now = time.monotonic()
                if now - last_look > REAP_SECONDS + self._settings.lease_seconds / 4:
                    healthy_since = now  # the database failed or hung in between
                last_look = now
                if now - healthy_since >= lease:
                    await self._interrupt(abandoned)
            except StoreUnavailableError:
                last_look = float("-inf")
            await asyncio.sleep(REAP_SECONDS)

    async def drain(self) -> None:
        """Refuse new turns, give running ones the grace period, and store the rest."""
        self.draining = True
        log.info("waiting for running turns", count=len(self._running) + self._beginning)
        await self._until_idle(self._settings.shutdown_grace_seconds)
        for running in self._running.values():
            running.halt(interrupted("the server shut down"))
        await self._until_idle(LAST_WRITES_SECONDS)
        for task in self._running:
            task.cancel()

    async def _until_idle(self, seconds: float) -> None:
        for _ in range(int(seconds / IDLE_LOOK_SECONDS)):
            if not (self._running or self._beginning):
                return
            await asyncio.sleep(IDLE_LOOK_SECONDS)

    async def _checkpoint(self, due: list[RunningTurn]) -> None:
        if not due:
            return
        batch = {running.id: running.unsaved_pieces() for running in due}
        alive = await self._turns.checkpoint(batch)
        for running in due:
            running.checkpointed(batch[running.id], alive.get(running.id))
            if batch[running.id]:
                self._store.signals.send("thread", str(running.turn.thread_id))

    async def _settle_doubts(self) -> None:
        while self._in_doubt:
            if await self._turns.finish(turn := self._in_doubt[0]):
                self._note_ending(turn, "its commit was not confirmed")
            del self._in_doubt[0]

    async def _interrupt(self, abandoned: list[Turn]) -> None:
        ours = {running.id for running in self._running.values()}
        for turn in abandoned:
            if turn.id in ours:
                continue
            turn = await self._store.threads.caught_up(turn)
            entries = apply(turn.entries, Notice(code="interrupted"))
            ended = replace(turn, entries=entries, outcome=Outcome.INTERRUPTED)
            if await self._turns.finish(ended, abandoned=True):
                self._note_ending(ended, "its process died")

    def _note_ending(self, turn: Turn, cause: str) -> None:
        TURNS.labels(turn.outcome).inc()
        facts = {"outcome": turn.outcome, "cause": cause}
        log.warning("turn ended", reference=turn.reference, thread=turn.thread_id, **facts)
        self.announce(turn.thread_id)

    def _ended(self, task: asyncio.Task[None]) -> None:
        running = self._running.pop(task)
        thread_id = running.turn.thread_id
        if self._by_thread.get(thread_id) is running:
            del self._by_thread[thread_id]
        RUNNING_TURNS.dec()
        self._store.signals.send("thread", str(thread_id))
        if not task.cancelled() and (error := task.exception()):
            log.error("turn left to be reaped", reference=running.turn.reference, exc_info=error)
            running.lost = True
            self._wake(thread_id)

    def _wake(self, thread_id: UUID) -> None:
        for feed in self._feeds.get(thread_id, ()):
            feed.changed_here()

    def _reread(self, thread_id: UUID) -> None:
        for feed in self._feeds.get(thread_id, ()):
            feed.changed_in_store()

    def _reread_all(self) -> None:
        for thread_id in self._feeds:
            self._reread(thread_id)
