"""What a conversation needs from the two outside parties: the customer's login, and the agent."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from conversation.entries import Entry
from conversation.memory import Recollection
from conversation.turn import Turn


@dataclass(frozen=True, slots=True)
class Caller:
    """A signed-in customer, with an access token that is good for a turn."""

    customer_id: str
    name: str
    authenticated_at: datetime
    token: str
    renew_token: Callable[[], Awaitable[str]]

    def __repr__(self) -> str:
        return f"Caller({self.customer_id})"


async def nothing_kept() -> Recollection:
    return Recollection()


@dataclass(slots=True)
class Call:
    turn: Turn
    caller: Caller
    between_reads: Callable[[], Awaitable[None]]  # waits for the next frame
    report: Callable[[str], None]  # takes a breach of the contract that the turn survives
    recall: Callable[[], Awaitable[Recollection]] = nothing_kept
    memory: str | None = None  # what the protocol sets here is stored with the turn's ending


# A token is a plain string: a model for each would cost more than reading it does.
Said = str | Entry


class Agent(Protocol):
    def answer(self, call: Call) -> AsyncGenerator[Said, None]:
        """Yield the answer as it arrives. Raise TurnError for any ending but a complete one."""
