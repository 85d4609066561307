"""A turn while this process runs it. It belongs to its thread: no tab needs to be watching.

Text is shown at once and checkpointed soon after. Every other entry, and the ending, is
committed before it is shown.
"""

import asyncio
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import aclosing
from dataclasses import replace
from functools import partial, reduce
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeVar

import structlog

from conversation.call import Agent, Call, Caller, Said
from conversation.entries import Entry, Notice, Text, apply, says_something
from conversation.errors import TurnError, empty, failed, interrupted, too_long
from conversation.frames import FrameClock
from conversation.turn import Outcome, Turn
from persistence.outages import StoreUnavailableError, to_the_end
from persistence.turns import Piece, Turns
from telemetry import AGENT_ERRORS, FAILED_WRITES, FIRST_TOKEN, TURNS

RETRY_SECONDS = 0.5
PATIENCE_SECONDS = 10  # after this long the customer is told that the turn is not saved
MOST_REPORTS = 20
T = TypeVar("T")


class RunningTurn:
    def __init__(
        self,
        turn: Turn,
        caller: Caller,
        store: Turns,
        clock: FrameClock,
        changed: Callable[[], None],
    ) -> None:
        self.id = turn.id
        self.caller = caller
        self.began = time.monotonic()
        self.lost = False  # its row was ended or deleted by someone else
        self.ended = asyncio.Event()
        self._turn = turn
        self._store = store
        self._clock = clock
        self._changed = changed
        self._log = structlog.get_logger(reference=turn.reference, thread=str(turn.thread_id))
        self._tokens: list[str] = []  # joined once a frame
        self._held: list[Entry] = []  # an entry that is not committed yet, and all that followed it
        self._committing: asyncio.Task[None] | None = None
        self._unsealed: list[Entry] = []
        self._unsaved: list[Piece] = []
        self._failing_since: float | None = None
        self._sealed = 0
        self._characters = 0
        self._has_spoken = False
        self._reported: set[str] = set()
        self._halt: TurnError | None = None
        self._deadline: asyncio.Timeout | None = None

    @property
    def turn(self) -> Turn:
        """What a page should show now."""
        self._join_tokens()
        return self._turn

    def halt(self, why: TurnError) -> None:
        """Close the agent's connection, and end the turn with what has arrived."""
        self._halt = self._halt or why
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(0)

    def stop(self) -> None:
        self.halt(TurnError(Outcome.STOPPED, "stopped", ""))

    def unsaved_pieces(self) -> list[Piece]:
        """Seal what has arrived into a numbered piece, so that writing it twice is harmless."""
        self._join_tokens()
        if entries := tuple(joined(self._unsealed)):
            self._unsaved.append(Piece(self._sealed, entries))
            self._sealed += 1
            self._unsealed.clear()
        return list(self._unsaved)

    def checkpointed(self, pieces: list[Piece], stop_requested: bool | None) -> None:
        """`stop_requested` is None if the store says that this turn is not running."""
        self._failing_since = None
        if self._turn.unsaved:
            self._show(replace(self.turn, unsaved=False))
        if pieces:
            self._unsaved = [p for p in self._unsaved if p.position > pieces[-1].position]
        if stop_requested is None:
            self.halt(interrupted("its lease was lost, or its thread was deleted"))
        elif stop_requested:
            self.stop()

    def write_failed(self, error: StoreUnavailableError) -> None:
        """Say so on the page, once this has gone on for long."""
        self._failing_since = self._failing_since or time.monotonic()
        if time.monotonic() - self._failing_since > PATIENCE_SECONDS and not self._turn.unsaved:
            self._log.error("turn not saved; still trying", cause=error.detail)
            self._show(replace(self.turn, unsaved=True))

    async def run(self, agent: Agent, seconds: float) -> None:
        turn = self._turn
        recall = partial(self._persist, partial(self._store.recall, turn))
        call = Call(turn, self.caller, self._next_frame, self._report, recall)
        try:
            await self._listen(agent, call, seconds)
            error = None
        except TurnError as ending:
            error = ending
        except Exception:  # noqa: BLE001 - the turn's boundary: it must end visibly
            self._log.exception("turn crashed")
            error = failed("a fault in Frontdesk")
        await self._finish(error, call.memory)

    async def _listen(self, agent: Agent, call: Call, seconds: float) -> None:
        try:
            async with asyncio.timeout(0 if self._halt else seconds) as self._deadline:
                async with aclosing(agent.answer(call)) as answer:
                    async for said in answer:
                        self._add(said)
        except TimeoutError:
            raise self._halt or too_long(seconds) from None
        finally:
            self._deadline = None
        if not any(map(says_something, (*self.turn.entries, *self._held))):
            raise empty()

    def _add(self, said: Said) -> None:
        if not self._has_spoken and said:
            self._has_spoken = True
            FIRST_TOKEN.observe(time.monotonic() - self.began)
        if not isinstance(said, str):
            self._hold(said)
            return
        if not self._tokens:
            self._changed()
        self._tokens.append(said)

    def _join_tokens(self) -> None:
        words = "".join(self._tokens)
        self._tokens.clear()
        if not words:
            return
        text = Text(text=words)
        self._characters += len(words)
        self._unsealed.append(text)
        if self._held:
            self._held.append(text)
        else:
            self._turn = replace(self._turn, entries=apply(self._turn.entries, text))

    def _hold(self, entry: Entry) -> None:
        self._join_tokens()
        if isinstance(entry, Notice) and entry in (self._held or self._turn.entries)[-1:]:
            return  # one notice serves a whole run of unreadable events
        if not self._held:
            self._committing = asyncio.create_task(self._commit_held())
        self._held.append(entry)
        self._unsealed.append(entry)

    async def _commit_held(self) -> None:
        """Commit, and then show. Entries that arrive together share one write."""
        while self._held:
            count, pieces = len(self._held), self.unsaved_pieces()
            alive = await self._persist(partial(self._store.checkpoint, {self.id: pieces}))
            self.checkpointed(pieces, alive.get(self.id))
            if self.id not in alive:
                return
            self._join_tokens()
            while count < len(self._held) and isinstance(self._held[count], Text):
                count += 1  # text waits only for what came before it
            self._show(with_entries(self.turn, self._held[:count]))
            del self._held[:count]

    async def _finish(self, error: TurnError | None, memory: str | None) -> None:
        if self._committing:
            self._committing.cancel()  # the ending's own write takes what is still held
        outcome = error.outcome if error else Outcome.COMPLETED
        ended = with_entries(self.turn, [*self._held, *([error.notice] if error else [])])
        ended = replace(ended, outcome=outcome, pieces=self._sealed, unsaved=False)
        self._unsealed.clear()
        self._log_ending(outcome, error)
        self.lost = not await self._persist(partial(self._store.finish, ended, memory))
        self._show(replace(self.turn, unsaved=False) if self.lost else ended)
        self.ended.set()

    async def _persist(self, write: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Try until the database is back. Stop ends the waiting, but never a write half-way."""
        while True:
            try:
                return await to_the_end(write())
            except StoreUnavailableError as error:
                FAILED_WRITES.inc()
                self.write_failed(error)
                await asyncio.sleep(RETRY_SECONDS)

    async def _next_frame(self) -> None:
        self._join_tokens()
        if self._characters:  # the first token waits for nothing
            await self._clock.wait(self._characters)

    def _show(self, turn: Turn) -> None:
        self._turn = turn
        self._changed()

    def _report(self, breach: str) -> None:
        if breach not in self._reported and len(self._reported) < MOST_REPORTS:
            self._reported.add(breach)
            AGENT_ERRORS.labels("contract").inc()
            self._log.warning("the agent broke the contract", cause=breach)

    def _log_ending(self, outcome: Outcome, error: TurnError | None) -> None:
        TURNS.labels(outcome).inc()
        facts = {"outcome": outcome, "seconds": round(time.monotonic() - self.began, 3)}
        if error and error.detail:
            if error is not self._halt:
                AGENT_ERRORS.labels(error.notice.code).inc()
            self._log.warning("turn ended", cause=error.detail, **facts)
        else:
            self._log.info("turn ended", **facts)


def joined(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Each run of text as one entry, so that a long answer is not copied for each of its frames."""
    for kind, run in groupby(entries, type):
        if kind is Text:
            yield Text(text="".join(map(attrgetter("text"), run)))
        else:
            yield from run


def with_entries(turn: Turn, more: Iterable[Entry]) -> Turn:
    return replace(turn, entries=reduce(apply, joined(more), turn.entries))
