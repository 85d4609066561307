"""One clock for every stream.

Waking for each token is what a relay spends its time on, and redrawing for each is what a browser
does. So tokens travel in frames, which widen as an answer grows and as the process gets busy.
"""

import asyncio
from collections.abc import Callable

from conversation.entries import Text
from conversation.turn import Turn

TICK_SECONDS = 0.05
WIDEST_TICKS = 4
CHARACTERS_A_TICK = 600  # the page parses the whole message again for each frame
STREAMS_A_TICK = 40
REDRAWN_CHARACTERS_A_SECOND = 15_000
LONGEST_WAIT_SECONDS = 2


class FrameClock:
    def __init__(self, streams: Callable[[], int]) -> None:
        self._streams = streams

    async def wait(self, characters: int) -> None:
        """Sleep until the next frame of an answer this long. Streams wake on the same ticks."""
        for_length = 1 + characters // CHARACTERS_A_TICK
        for_load = 1 + self._streams() // STREAMS_A_TICK
        ticks = min(max(for_length, for_load), WIDEST_TICKS)
        now = asyncio.get_running_loop().time()
        await asyncio.sleep(ticks * TICK_SECONDS - now % TICK_SECONDS)


async def spare_the_page(turn: Turn) -> None:
    """A very long answer goes to a tab in fewer frames still. It is stored as often as ever."""
    if turn.entries and not turn.outcome and isinstance(last := turn.entries[-1], Text):
        seconds = len(last.text) / REDRAWN_CHARACTERS_A_SECOND
        if seconds > WIDEST_TICKS * TICK_SECONDS:
            await asyncio.sleep(min(seconds, LONGEST_WAIT_SECONDS))
