"""From entries to views. Live pages, resumed pages, downloads and receipts all use this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import assert_never
from uuid import UUID

from conversation.entries import (
    Card,
    Chart,
    Entries,
    Entry,
    Notice,
    Offer,
    Picker,
    Table,
    Text,
    says_something,
)
from conversation.turn import Delivery, Outcome, Pick, Turn, offered_at, open_question, reply_to
from ui import charts, loans
from ui.language import Language
from ui.views import CardView, NoticeView, PickerView, Prose, TableView, View


@dataclass(frozen=True, slots=True)
class Answer:
    """What has become of a picker."""

    turn: int = 0
    turn_id: UUID | None = None
    open: bool = False
    pick: Pick | None = None
    pick_id: UUID | None = None
    delivery: Delivery | None = None


@dataclass(frozen=True, slots=True)
class Ending:
    """What a notice needs to know of its turn."""

    reference: str = ""
    undecided: bool = False  # a decision whose outcome is unknown
    resend: str | None = None
    may_ask: bool = False


@dataclass(frozen=True, slots=True)
class Item:
    """An entry with all else that decides its look, so that equal items look the same."""

    place: int
    entry: Entry
    growing: bool = False
    answer: Answer = Answer()
    ending: Ending = Ending()


def items_of(turn: Turn, later: Sequence[Turn]) -> Iterator[Item]:
    last = len(turn.entries) - 1
    for place, entry in enumerate(turn.entries):
        match entry:
            case Picker() if place == offered_at(turn):
                yield Item(place, entry, answer=answer_to(turn, later))
            case Notice() if place == last and turn.outcome not in (None, Outcome.COMPLETED):
                yield Item(place, entry, ending=ending_of(turn, later))
            case Notice():
                yield Item(place, entry, ending=Ending(turn.reference))
            case Text() if says_something(entry):
                yield Item(place, entry, growing=place == last and not turn.outcome)
            case Text():
                continue
            case _:
                yield Item(place, entry)
    if turn.unsaved:
        yield Item(last + 1, Notice(code="unsaved"), ending=Ending(turn.reference))


def answer_to(turn: Turn, later: Sequence[Turn]) -> Answer:
    is_open, reply = open_question(turn, later) is not None, reply_to(turn, later)
    if reply and reply.pick and reply.pick.turn == turn.number:
        return Answer(turn.number, turn.id, is_open, reply.pick, reply.id, reply.delivery)
    return Answer(turn.number, turn.id, is_open)


def ending_of(turn: Turn, later: Sequence[Turn]) -> Ending:
    latest = all(other.outcome is Outcome.WITHDRAWN for other in later)
    undecided = turn.binding and turn.delivery == "unknown"
    # A pick that was not sent needs no button: its picker is open again.
    may_resend = latest and turn.outcome is Outcome.UNDELIVERED and not turn.pick
    may_ask = latest and (undecided or turn.outcome is Outcome.INTERRUPTED)
    return Ending(turn.reference, undecided, turn.prompt if may_resend else None, may_ask)


def views_of(item: Item, language: Language) -> list[View]:
    match entry := item.entry:
        case Text():
            return [Prose(entry.text, item.growing)]
        case Picker():
            return [picker_view(entry, item.answer, language)]
        case Card(type="disbursement_details"):
            return [loans.disbursement(entry, language)]
        case Card():
            return [CardView(entry.title, [(fact.label, fact.value) for fact in entry.fields])]
        case Table():
            return [TableView(entry.title or language("figures.table"), entry.columns, entry.rows)]
        case Chart():
            return charts.agent_chart(entry, language)
        case Offer():
            return loans.offer(entry, language)
        case Notice():
            return [notice_view(entry, item.ending, language)]
        case _:
            assert_never(entry)


def content_of(entries: Entries, language: Language) -> list[View]:
    """What a turn said, without its questions: the things that a decision is about."""
    items = (Item(place, e) for place, e in enumerate(entries) if not isinstance(e, Picker))
    return [
        view for item in items if says_something(item.entry) for view in views_of(item, language)
    ]


def picker_view(picker: Picker, answer: Answer, language: Language) -> PickerView:
    binding = answer.pick is not None and answer.pick.binding
    tell = binding or answer.delivery == "not_sent"
    return PickerView(
        turn=answer.turn,
        turn_id=str(answer.turn_id or ""),
        prompt=picker.prompt,
        options=[{"label": o.label, "description": o.description} for o in picker.options],
        open=answer.open,
        expires_at=picker.expires_at.isoformat() if picker.expires_at else None,
        picked=answer.pick.option if answer.pick else None,
        delivery=language(f"delivery.{answer.delivery}") if tell else None,
        receipt_url=f"/decisions/{answer.pick_id}/receipt.html" if binding else None,
    )


def notice_view(notice: Notice, ending: Ending, language: Language) -> NoticeView:
    ours = language(f"notice.{notice.code}", limit=notice.limit)
    if notice.code in ("blocked", "stopped"):
        return NoticeView("calm", [notice.message.strip() or ours], None, None)
    lines = [notice.message.strip() or ours]
    if ending.undecided:
        lines = [language("notice.unknown"), *filter(None, [notice.message])]
    action = None
    if ending.resend:
        action = language("notice.retry"), ending.resend
    elif ending.may_ask:
        action = language("notice.ask"), language("notice.ask_prompt")
    return NoticeView(
        "problem", lines, language("notice.reference", reference=ending.reference), action
    )
