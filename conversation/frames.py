"""One clock for every stream.

Waking for each token is what a relay spends its time on, and redrawing for each is what a browser
does. So tokens travel in frames, which widen as an answer grows and as the process gets busy.
"""

import asyncio
from collections.abc import Callable

from conversation.entries import Text
from conversation.turn import Turn

TICK_SECONDS = 0.045
NARROW_TICKS, WIDE_TICKS = 2, 4
SHORT_CHARACTERS = 300  # the page parses the whole message again for each frame
MANY_STREAMS = 50
REDRAWN_CHARACTERS_A_SECOND = 75_000
REDRAWN_TURNS_A_SECOND, MOST_TURNS_DRAWN = 330, 100
LONGEST_WAIT_SECONDS = 1


class FrameClock:
    def __init__(self, streams: Callable[[], int]) -> None:
        self._streams = streams
        self._ticks: dict[int, asyncio.Event] = {}

    async def wait(self, characters: int) -> None:
        """Sleep until the next frame of an answer this long."""
        loop, busy = asyncio.get_running_loop(), self._streams() > MANY_STREAMS
        width = WIDE_TICKS if busy or characters > SHORT_CHARACTERS else NARROW_TICKS
        tick = int(loop.time() / TICK_SECONDS + 0.1) + width  # a timer can fire a little early
        if not busy:
            tick -= tick % width  # a few streams wake together; many would queue behind each other
        if tick not in self._ticks:
            self._ticks[tick] = asyncio.Event()
            loop.call_at(tick * TICK_SECONDS, lambda: self._ticks.pop(tick).set())
        await self._ticks[tick].wait()


def seconds_to_redraw(turn: Turn) -> float:
    """A very long answer or thread gets fewer frames still. It is stored as often as ever."""
    if not turn.entries or turn.outcome or not isinstance(last := turn.entries[-1], Text):
        return 0
    seconds = len(last.text) / REDRAWN_CHARACTERS_A_SECOND
    seconds += min(turn.number, MOST_TURNS_DRAWN) / REDRAWN_TURNS_A_SECOND
    return min(seconds, LONGEST_WAIT_SECONDS) if seconds > WIDE_TICKS * TICK_SECONDS else 0
