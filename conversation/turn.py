"""A turn: one message or pick, what the agent showed in reply, and how it ended. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal
from uuid import UUID

from conversation.approvals import Approval, Verdict
from conversation.entries import Entries, Notice, Picker
from conversation.values import Frozen


class Outcome(StrEnum):
    COMPLETED = "completed"
    BLOCKED = "blocked"
    FAILED = "failed"
    STOPPED = "stopped"
    INTERRUPTED = "interrupted"
    UNDELIVERED = "undelivered"  # the agent cannot have acted on it
    WITHDRAWN = "withdrawn"  # undelivered because the login ended: the text goes back to be resent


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


class Pick(Frozen):
    """The answer, to an earlier turn's picker or approval, that began a turn."""

    turn: int
    option: int
    label: str
    binding: bool = False
    verdicts: tuple[Verdict, ...] = ()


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
    def delivery(self) -> Delivery:
        return delivery_of(self.outcome)


def offered_at(turn: Turn) -> int | None:
    """The place of the one question in this turn that can ever be answered."""
    if turn.outcome is not Outcome.COMPLETED:
        return None
    if any(isinstance(entry, Notice) and entry.code == "unreadable" for entry in turn.entries):
        return None  # nobody should choose on an answer that they could not read in full
    places = [place for place, entry in enumerate(turn.entries) if isinstance(entry, Question)]
    return places[-1] if places else None


def reply_to(turn: Turn, later: Sequence[Turn]) -> Turn | None:
    """The turn that closed this one's question or, while it is open, the last pick not sent."""
    attempt = None
    for candidate in later:
        if candidate.delivery != "not_sent":
            return candidate
        if candidate.pick and candidate.pick.turn == turn.number:
            attempt = candidate
    return attempt


def open_question(turn: Turn, later: Sequence[Turn]) -> Question | None:
    place, reply = offered_at(turn), reply_to(turn, later)
    if place is None or (reply and reply.delivery != "not_sent"):
        return None
    question = turn.entries[place]
    return question if isinstance(question, Question) else None
