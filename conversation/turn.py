"""A turn: one message or pick, what the agent showed in reply, and how it ended. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal
from uuid import UUID

from pydantic import Field, StrictBool, StrictFloat, StrictInt, StrictStr

from conversation.approvals import Approval, Verdict
from conversation.entries import Entries, Entry, Notice, Picker, Surface
from conversation.values import Frozen

MOST_UNSENT_TURNS = 200  # how far back an open picker can be


class Outcome(StrEnum):
    COMPLETED = "completed"
    BLOCKED = "blocked"
    FAILED = "failed"
    STOPPED = "stopped"
    INTERRUPTED = "interrupted"
    UNDELIVERED = "undelivered"  # the agent cannot have acted on it
    WITHDRAWN = "withdrawn"  # undelivered and hidden: the text goes back to the composer


Question = Picker | Approval
Delivery = Literal["sending", "answered", "not_sent", "unknown"]


def delivery_of(outcome: Outcome | None) -> Delivery:
    """What we can truthfully say became of a turn's request."""
    match outcome:
        case None:
            return "sending"
        case Outcome.COMPLETED | Outcome.BLOCKED:
            return "answered"
        case Outcome.UNDELIVERED | Outcome.WITHDRAWN:
            return "not_sent"
        case Outcome.FAILED | Outcome.STOPPED | Outcome.INTERRUPTED:
            return "unknown"


Typed = StrictBool | StrictInt | StrictFloat | StrictStr | list[StrictStr]


class Action(Frozen):
    """What was done in the surface or view at `place`."""

    kind: Literal["press", "message", "tool"]
    place: int
    surface: str = ""
    source: str = ""  # the button's id
    values: dict[str, Typed] = Field(default_factory=dict)  # only those that the agent was sent
    server: dict[str, str] | None = None  # the MCP server that a tool call is for


class Pick(Frozen):
    """What began a turn: an answer to an earlier turn's question, or an action in its surface."""

    turn: int
    option: int
    label: str
    binding: bool = False
    verdicts: tuple[Verdict, ...] = ()
    action: Action | None = Field(None, exclude_if=lambda action: action is None)


@dataclass(frozen=True, slots=True)
class Feedback:
    helpful: bool
    comment: str | None = None


@dataclass(frozen=True, slots=True)
class Turn:
    id: UUID
    thread_id: UUID
    number: int  # orders a thread's turns, whatever the clocks do
    message_id: UUID
    started_at: datetime
    prompt: str
    pick: Pick | None = None
    entries: Entries = ()
    outcome: Outcome | None = None  # None while it runs
    feedback: Feedback | None = None
    pieces: int = 0  # how many checkpoints `entries` was read from, while it runs
    unsaved: bool = False  # the database has been refusing its writes

    @property
    def reference(self) -> str:
        """What a customer quotes, and an operator finds in the log."""
        return self.id.hex[:10].upper()

    @property
    def said(self) -> str:
        """The customer's side, as the transcript shows it."""
        return self.pick.label if self.pick else self.prompt

    @property
    def binding(self) -> bool:
        return self.pick is not None and self.pick.binding

    @property
    def action(self) -> Action | None:
        return self.pick.action if self.pick else None

    def answers(self, asked: "Turn") -> bool:
        """Whether it began with an answer to that turn's question."""
        return self.pick is not None and self.pick.turn == asked.number and not self.action

    @property
    def delivery(self) -> Delivery:
        return delivery_of(self.outcome)


def offered_at(turn: Turn) -> int | None:
    """The place of the one question in this turn that can ever be answered."""
    if turn.outcome is not Outcome.COMPLETED:
        return None
    if any(map(is_unreadable, turn.entries)):
        return None  # nobody should choose on an answer that they could not read in full
    places = [place for place, entry in enumerate(turn.entries) if isinstance(entry, Question)]
    return places[-1] if places else None


def is_unreadable(entry: Entry) -> bool:
    if isinstance(entry, Surface):
        return entry.state in ("failed", "partial") and not entry.fallback.strip()
    return isinstance(entry, Notice) and entry.code == "unreadable"


def reply_to(turn: Turn, later: Sequence[Turn]) -> Turn | None:
    """The turn that closed this one's question or, while it is open, the last pick not sent."""
    attempt = None
    for candidate in later:
        if candidate.delivery != "not_sent":
            return candidate
        if candidate.answers(turn):
            attempt = candidate
    return attempt


def open_question(turn: Turn, later: Sequence[Turn]) -> Question | None:
    place, reply = offered_at(turn), reply_to(turn, later)
    if place is None or (reply and reply.delivery != "not_sent"):
        return None
    question = turn.entries[place]
    return question if isinstance(question, Question) else None
