"""The page's views as lines of text. The agent's own lines are marked, so none can pass as ours."""

from collections.abc import Iterator
from typing import assert_never

from conversation.entries import Option
from ui.language import language_for
from ui.views import (
    ActivityView,
    ApprovalView,
    CardView,
    ChartView,
    FrameView,
    NoticeView,
    PickerView,
    Prose,
    SurfaceView,
    TableView,
    View,
)

ENGLISH = language_for("en-US")


def lines_of(view: View) -> Iterator[str]:
    """A heading that names the view, and its content below."""
    match view:
        case Prose():
            yield "Text"
            yield from (f"  > {line}" for line in view.markdown.strip("\r\n").splitlines())
        case CardView():
            yield f"Card: {view.title}"
            yield from (f"  > {label}: {value}" for label, value in view.fields)
        case TableView():
            yield f"Table: {view.title}"
            yield from (f"  > {' | '.join(row)}" for row in [view.columns, *view.worded()])
        case ChartView():
            yield f"Chart: {view.title}"
        case PickerView():
            yield f"Question: {view.prompt}"
        case ApprovalView():
            yield view.title
            for ask in view.asks:
                yield f"  > {ask['tool']} {ask['message']}"
                yield from (f"  > {fact['label']}: {fact['value']}" for fact in ask["arguments"])
        case SurfaceView():
            yield "Surface"
            facts = (": ".join(filter(None, fact)) for fact in view.facts)
            yield from (f"  > {line}" for fact in facts for line in fact.splitlines())
            yield from (f"  {line}" for part in view.parts for line in lines_of(part))
        case FrameView():
            yield f"Generated view: {view.title}"
        case ActivityView():
            yield f"Activity: {view.name} ({view.status})"
            yield from (f"  > {label}: {text}" for label, text in view.details)
        case NoticeView():
            yield "Notice"
            yield from (f"  > {line}" for line in view.lines)
        case _:
            assert_never(view)


def option_line(option: Option) -> str:
    facts = [
        option.description,
        f"sends {option.value!r}" if option.value else "",
        "binding" if option.is_decision else "",
        "needs a fresh login" if option.fresh_login else "",
    ]
    said = "; ".join(filter(None, facts))
    return f"  > {option.label}" + (f" ({said})" if said else "")
