"""What a protocol keeps for a thread between turns, such as the history that it must send again.

It never reaches the browser. It is written with the turn's ending, so a crash leaves it behind
by some turns: those are handed over beside it.
"""

from dataclasses import dataclass

from conversation.turn import Turn


@dataclass(frozen=True, slots=True)
class Recollection:
    content: str | None = None
    missed: tuple[Turn, ...] = ()  # ended since, in order, that may have reached the agent
