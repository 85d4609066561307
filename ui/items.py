"""A turn's entries, each with what later turns have made of it: answered, closed, finished. No I/O.

An ended turn is never rewritten, so all of that is worked out here, the same way live and resumed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from conversation.actions import VIEW_CALL, Stage, actions_on, stage_of
from conversation.approvals import Approval
from conversation.entries import (
    Activity,
    Entry,
    GeneratedView,
    Notice,
    Picker,
    Surface,
    Text,
    place_of,
    says_something,
)
from conversation.turn import (
    MOST_UNSENT_TURNS,
    Delivery,
    Outcome,
    Pick,
    Turn,
    Typed,
    offered_at,
    open_question,
    reply_to,
)

UNDER_WAY = ("streaming", "ready")


@dataclass(frozen=True, slots=True)
class Fate:
    """What has become of a picker or an approval."""

    turn: int = 0
    turn_id: UUID | None = None
    open: bool = False
    pick: Pick | None = None
    pick_id: UUID | None = None
    delivery: Delivery | None = None


@dataclass(frozen=True, slots=True)
class Use:
    """What has become of a surface or a view, and of the last action taken in it."""

    turn: int = 0
    place: int = 0
    stage: Stage = "closed"
    requests: int = 0
    delivery: Delivery | None = None
    values: dict[str, Typed] = field(default_factory=dict)
    result: str | None = None


@dataclass(frozen=True, slots=True)
class Ending:
    """What a notice needs to know of its turn."""

    reference: str = ""
    undecided: bool = False  # a decision whose outcome is unknown
    resend: str | None = None
    may_ask: bool = False


class Item(NamedTuple):
    """An entry with all else that decides its look, so that equal items look the same."""

    place: int
    entry: Entry
    growing: bool = False
    fate: Fate = Fate()
    use: Use = Use()
    ending: Ending = Ending()
    unfinished: bool = False  # work that will never report how it ended


def with_later(turns: Sequence[Turn]) -> Iterator[tuple[Turn, Sequence[Turn]]]:
    """Each turn, with those after it that are near enough to change its look."""
    return ((turn, turns[n : n + MOST_UNSENT_TURNS]) for n, turn in enumerate(turns, 1))


def items_of(turn: Turn, later: Sequence[Turn]) -> Iterator[Item]:
    last = len(turn.entries) - 1
    for place, entry in enumerate(turn.entries):
        match entry:
            case Picker() | Approval() if place == offered_at(turn):
                yield Item(place, entry, fate=fate_of(turn, later))
            case Surface() | GeneratedView():
                yield Item(place, entry, use=use_of(turn, place, later))
            case Notice() if place == last and turn.outcome not in (None, Outcome.COMPLETED):
                yield Item(place, entry, ending=ending_of(turn, later))
            case Notice():
                yield Item(place, entry, ending=Ending(turn.reference))
            case Text() if says_something(entry):
                yield Item(place, entry, growing=place == last and not turn.outcome)
            case Activity(kind="step" | "subagent") if (
                entry.state in UNDER_WAY and not turn.outcome
            ):
                yield Item(place, entry)
            case Activity(resumed=False) if says_something(entry):
                yield activity_item(place, entry, turn, later)
            case Text() | Activity():
                continue
            case _:
                yield Item(place, entry)
    if turn.unsaved:
        yield Item(last + 1, Notice(code="unsaved"), ending=Ending(turn.reference))


def fate_of(turn: Turn, later: Sequence[Turn]) -> Fate:
    is_open, reply = open_question(turn, later) is not None, reply_to(turn, later)
    if reply and reply.answers(turn):
        return Fate(turn.number, turn.id, is_open, reply.pick, reply.id, reply.delivery)
    return Fate(turn.number, turn.id, is_open)


def use_of(turn: Turn, place: int, later: Sequence[Turn]) -> Use:
    stage, actions = stage_of(turn, place, later), actions_on(turn, place, later)
    if not actions:
        return Use(turn.number, place, stage)
    action, last = actions[-1]
    cards = (e for e in last.entries if isinstance(e, Activity) and e.key == VIEW_CALL)
    result = next((card.result for card in cards), None) if last.outcome else None
    values = action.values if stage == "sent" else {}
    return Use(turn.number, place, stage, len(actions), last.delivery, values, result)


def may_change(item: Item) -> bool:
    """Whether this is a surface or a view that turns still to come can change."""
    return item.use.stage in ("drawing", "open") or item.use.delivery == "sending"


def ending_of(turn: Turn, later: Sequence[Turn]) -> Ending:
    latest = all(other.outcome is Outcome.WITHDRAWN for other in later)
    undecided = turn.binding and turn.delivery == "unknown"
    # A pick that was not sent needs no button: its picker is open again.
    may_resend = latest and turn.outcome is Outcome.UNDELIVERED and not turn.pick
    may_ask = latest and (undecided or turn.outcome is Outcome.INTERRUPTED)
    return Ending(turn.reference, undecided, turn.prompt if may_resend else None, may_ask)


def activity_item(place: int, activity: Activity, turn: Turn, later: Sequence[Turn]) -> Item:
    """A tool call that waited for approval keeps its one card when the next turn carries it out."""
    if turn.outcome is None or activity.state != "asked":
        return Item(place, activity, unfinished=bool(turn.outcome) and activity.state in UNDER_WAY)
    reply = reply_to(turn, later)
    if reply is None or reply.delivery == "not_sent":
        return Item(place, activity, unfinished=open_question(turn, later) is None)
    if not was_approved(activity, turn, reply):
        return Item(place, activity.model_copy(update={"state": "denied"}))
    news = None if (at := place_of(activity.key, reply.entries)) is None else reply.entries[at]
    if isinstance(news, Activity) and news.resumed:
        activity = activity.model_copy(update={"state": news.state, "result": news.result})
    if activity.state not in ("done", "error"):
        waiting = activity.model_copy(update={"state": "answered"})
        return Item(place, waiting, unfinished=reply.delivery == "unknown")
    return Item(place, activity)


def was_approved(activity: Activity, turn: Turn, reply: Turn) -> bool:
    asks = [ask for entry in turn.entries if isinstance(entry, Approval) for ask in entry.asks]
    verdicts = zip(asks, reply.pick.verdicts if reply.pick else (), strict=False)
    return any(ask.activity == activity.key and verdict.approved for ask, verdict in verdicts)
