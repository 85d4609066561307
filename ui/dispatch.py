"""From entries to views. Live pages, resumed pages, downloads and receipts all use this."""

from typing import assert_never

from conversation.approvals import Approval
from conversation.entries import (
    Activity,
    Card,
    Chart,
    Entries,
    GeneratedView,
    Notice,
    Offer,
    Picker,
    Surface,
    Table,
    Text,
    says_something,
)
from conversation.turn import Question
from ui import charts, loans
from ui.items import Ending, Fate, Item
from ui.language import Language
from ui.surfaces import frame_view, surface_views
from ui.views import (
    ActivityView,
    ApprovalView,
    CardView,
    NoticeView,
    PickerView,
    Prose,
    Standing,
    TableView,
    View,
)


def views_of(item: Item, language: Language) -> list[View]:
    match entry := item.entry:
        case Text():
            return [Prose(entry.text, item.growing)]
        case Picker():
            return [picker_view(entry, item.fate, language)]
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
        case Surface():
            return surface_views(entry, item.use, language)
        case GeneratedView():
            return [frame_view(entry, item.use, language)]
        case Approval():
            return [approval_view(entry, item.fate, language)]
        case Activity():
            return [activity_view(entry, item.unfinished, language)]
        case Notice():
            return [notice_view(entry, item.ending, language)]
        case _:
            assert_never(entry)


def content_of(entries: Entries, language: Language) -> list[View]:
    """What a turn said, without its pickers and workings: the things that a decision is about."""
    items = (Item(n, e) for n, e in enumerate(entries) if not isinstance(e, Picker | Activity))
    said = (item for item in items if says_something(item.entry))
    return [view for item in said for view in views_of(item, language)]


def standing_of(question: Question, fate: Fate, language: Language) -> Standing:
    binding = fate.pick is not None and fate.pick.binding
    tell = binding or fate.delivery == "not_sent"
    return Standing(
        turn=fate.turn,
        turn_id=str(fate.turn_id or ""),
        open=fate.open,
        expires_at=question.expires_at.isoformat() if question.expires_at else None,
        chosen=fate.pick.label if fate.pick else None,
        delivery=language(f"delivery.{fate.delivery}") if tell else None,
        receipt_url=f"/decisions/{fate.pick_id}/receipt.html" if binding else None,
    )


def picker_view(picker: Picker, fate: Fate, language: Language) -> PickerView:
    options = [{"label": o.label, "description": o.description} for o in picker.options]
    picked = fate.pick.option if fate.pick else None
    return PickerView(picker.prompt, options, picked, standing_of(picker, fate, language))


def approval_view(approval: Approval, fate: Fate, language: Language) -> ApprovalView:
    asks = [ask.model_dump(mode="json", exclude={"id", "activity"}) for ask in approval.asks]
    return ApprovalView(language("activity.approval"), asks, standing_of(approval, fate, language))


def activity_view(activity: Activity, unfinished: bool, language: Language) -> ActivityView:
    named = activity.kind in ("reasoning", "state")
    name = language(f"activity.{activity.kind}") if named else activity.name
    state = "unfinished" if unfinished else activity.state
    parts = {"arguments": activity.arguments, "result": activity.result}
    details = [(language(f"activity.{part}"), text) for part, text in parts.items() if text]
    return ActivityView(name, state, language(f"activity.{state}"), details)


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
