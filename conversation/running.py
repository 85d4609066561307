"""A turn while this process runs it. It belongs to its thread: no tab needs to be watching.

Text is shown at once and checkpointed soon after. Every other entry, and the ending, is
committed before it is shown.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import TypeVar

import structlog

from conversation.call import Agent, Call, Caller
from conversation.entries import Entry, Notice, Text, apply, says_something
from conversation.errors import TurnError, failed, interrupted
from conversation.frames import FrameClock
from conversation.turn import Outcome, Turn
from persistence.database import StoreUnavailableError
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
        self._turn = turn
        self._store = store
        self._clock = clock
        self._changed = changed
        self._log = structlog.get_logger(reference=turn.reference, thread=str(turn.thread_id))
        self._unshown: list[str] = []  # joined once a frame, not once a token
        self._unsealed: list[str] = []
        self._unsaved: list[Piece] = []
        self._sealed = 0
        self._characters = 0
        self._reported: set[str] = set()
        self._halt: TurnError | None = None
        self._deadline: asyncio.Timeout | None = None

    @property
    def turn(self) -> Turn:
        """What a page should show now."""
        if self._unshown:
            text = Text(text="".join(self._unshown))
            self._unshown.clear()
            self._turn = replace(self._turn, entries=apply(self._turn.entries, text))
        return self._turn

    def halt(self, why: TurnError) -> None:
        """Close the agent's connection, and end the turn with what has arrived."""
        self._halt = self._halt or why
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(0)

    def stop(self) -> None:
        self.halt(TurnError(Outcome.STOPPED, "stopped", ""))

    def unsaved_pieces(self, *more: Entry) -> list[Piece]:
        """Seal what has arrived into a numbered piece, so that writing it twice is harmless."""
        text = [Text(text="".join(self._unsealed))] if self._unsealed else []
        if entries := (*text, *more):
            self._unsaved.append(Piece(self._sealed, entries))
            self._sealed += 1
            self._unsealed.clear()
        return list(self._unsaved)

    def checkpointed(self, pieces: list[Piece], stop_requested: bool | None) -> None:
        """`stop_requested` is None if the store says that this turn is not running."""
        if pieces:
            self._unsaved = [p for p in self._unsaved if p.position > pieces[-1].position]
        if stop_requested is None:
            self.halt(interrupted("its lease was lost, or its thread was deleted"))
        elif stop_requested:
            self.stop()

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
                async with aclosing(agent.answer(call)) as entries:
                    async for entry in entries:
                        if isinstance(entry, Text):
                            self._add_text(entry.text)
                        else:
                            await self._add_entry(entry)
        except TimeoutError:
            detail = "the turn passed FRONTDESK_TURN_SECONDS"
            too_long = TurnError(Outcome.INTERRUPTED, "turn_too_long", detail, limit=f"{seconds:g}")
            raise self._halt or too_long from None
        finally:
            self._deadline = None
        if not any(map(says_something, self.turn.entries)):
            raise TurnError(Outcome.FAILED, "empty", "the agent sent nothing to show")

    def _add_text(self, text: str) -> None:
        if not text:
            return
        if not self._unshown:
            self._time_first_token()
            self._changed()
        self._unshown.append(text)
        self._unsealed.append(text)
        self._characters += len(text)

    async def _add_entry(self, entry: Entry) -> None:
        if isinstance(entry, Notice) and self.turn.entries[-1:] == (entry,):
            return  # one notice serves a whole run of unreadable events
        self._time_first_token()
        pieces = self.unsaved_pieces(entry)
        alive = await self._persist(lambda: self._store.checkpoint({self.id: pieces}))
        self.checkpointed(pieces, alive.get(self.id))
        if self.id in alive:
            self._show(replace(self.turn, entries=apply(self.turn.entries, entry), unsaved=False))

    async def _finish(self, error: TurnError | None, memory: str | None) -> None:
        entries = apply(self.turn.entries, error.notice) if error else self.turn.entries
        outcome = error.outcome if error else Outcome.COMPLETED
        self._unsealed.clear()
        ended = replace(
            self.turn, entries=entries, outcome=outcome, pieces=self._sealed, unsaved=False
        )
        self._log_ending(outcome, error)
        self.lost = not await self._persist(lambda: self._store.finish(ended, memory))
        self._show(replace(self.turn, unsaved=False) if self.lost else ended)

    async def _persist(self, write: Callable[[], Awaitable[T]]) -> T:
        """Try until the database is back, and say so on the page if that takes long."""
        first_try = time.monotonic()
        while True:
            try:
                return await write()
            except StoreUnavailableError as error:
                FAILED_WRITES.inc()
                if time.monotonic() - first_try > PATIENCE_SECONDS and not self._turn.unsaved:
                    self._log.error("turn not saved; still trying", cause=error.detail)
                    self._show(replace(self.turn, unsaved=True))
                await asyncio.sleep(RETRY_SECONDS)

    async def _next_frame(self) -> None:
        if self._characters:  # the first token waits for nothing
            await self._clock.wait(self._characters)

    def _show(self, turn: Turn) -> None:
        self._turn = turn
        self._changed()

    def _time_first_token(self) -> None:
        if not self._turn.entries:
            FIRST_TOKEN.observe(time.monotonic() - self.began)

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
