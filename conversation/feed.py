"""Following one thread, wherever its turns run.

A feed hands out the latest state of the turns that changed, never a queue of changes. So a slow
reader skips frames instead of piling them up, and nothing can arrive twice or out of order.
"""

import asyncio
from contextlib import suppress
from uuid import UUID

from conversation.running import RunningTurn
from conversation.turn import Turn
from persistence.outages import StoreUnavailableError
from persistence.threads import LAST_NUMBER, Threads

OUTAGE_SECONDS = 0.25
RECHECK_SECONDS = 2  # in case a signal was lost with its sender


class Feed:
    def __init__(self, store: Threads, owner: str, thread_id: UUID, stored_turns: int) -> None:
        self.owner = owner
        self.thread_id = thread_id
        self._store = store
        self._opening_turns = stored_turns
        self._stale = stored_turns > 0
        self._latest: Turn | None = None
        self._local: dict[int, RunningTurn] = {}
        self._wake = asyncio.Event()
        self._wake.set()

    def follow(self, running: RunningTurn) -> None:
        """Take this turn from the process's own memory, which is ahead of the store."""
        if running.caller.customer_id == self.owner:
            self._local[running.turn.number] = running
            self._wake.set()

    def changed_here(self) -> None:
        self._wake.set()

    def changed_in_store(self) -> None:
        self._stale = True
        self._wake.set()

    async def changes(self) -> list[Turn]:
        """Wait for turns to change, and return them in order. Refuses once the thread is gone."""
        while True:
            await self._woken()
            turns = {}
            if self._stale or self._missed_some():
                try:
                    turns = await self._read()
                except StoreUnavailableError:
                    self._stale = True
                    await asyncio.sleep(OUTAGE_SECONDS)
                    if self._latest is None:
                        continue
            turns |= self._take_local()
            if changed := self._news(turns):
                return changed

    async def rest(self, seconds: float) -> None:
        """Let changes gather. The ending of a turn that runs here does not wait."""
        running = self._latest and self._local.get(self._latest.number)
        if not running:
            await asyncio.sleep(seconds)
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await running.ended.wait()

    async def _woken(self) -> None:
        latest = self._latest
        elsewhere = latest and latest.outcome is None and latest.number not in self._local
        if not (elsewhere or self._stale):
            await self._wake.wait()
        else:
            with suppress(TimeoutError):
                async with asyncio.timeout(RECHECK_SECONDS):
                    await self._wake.wait()
            self._stale = True
        self._wake.clear()

    def _missed_some(self) -> bool:
        """Whether a turn ran elsewhere between the last one seen and the one running here."""
        expected = self._latest.number + 1 if self._latest else 1
        return bool(self._local) and min(self._local) > expected

    async def _read(self) -> dict[int, Turn]:
        self._stale = False
        latest = self._latest
        turns = await self._store.turns(
            self.owner,
            self.thread_id,
            first=latest.number if latest else 1,
            most=LAST_NUMBER if latest else self._opening_turns or LAST_NUMBER,
            following=latest if latest and latest.pieces else None,
        )
        return {turn.number: turn for turn in turns}

    def _take_local(self) -> dict[int, Turn]:
        if any(running.lost for running in self._local.values()):
            self.changed_in_store()
        self._local = {n: running for n, running in self._local.items() if not running.lost}
        turns = {number: running.turn for number, running in self._local.items()}
        self._local = {n: running for n, running in self._local.items() if not turns[n].outcome}
        return turns

    def _news(self, turns: dict[int, Turn]) -> list[Turn]:
        news = []
        for _, turn in sorted(turns.items()):
            if self._latest and self._latest.outcome is None and turn.number > self._latest.number:
                self._stale = True  # the earlier turn has ended since it was read: that comes first
                self._wake.set()
                break
            if self._latest is None or is_later(turn, self._latest):
                news.append(turn)
                self._latest = turn
        return news


def is_later(turn: Turn, than: Turn) -> bool:
    if turn.number != than.number:
        return turn.number > than.number
    return (
        than.outcome is None
        and turn is not than
        and (bool(turn.outcome) or turn.pieces >= than.pieces)
    )
