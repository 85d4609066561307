"""What one tab shows, as Chainlit's steps and elements, and the events that update it. No I/O.

Opening a thread and following it use the same drawing, so a live page equals a reloaded one.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, assert_never

import structlog

from conversation.entries import Notice, Surface
from conversation.turn import Outcome, Turn
from ui.dispatch import views_of
from ui.items import Ending, Item, items_of, may_change, with_later
from ui.language import Language
from ui.markdown import GrowingText, for_page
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

FIRST_ROWS = 50
Event = tuple[str, Any]


class Bubble(NamedTuple):
    step: dict[str, Any]
    elements: tuple[dict[str, Any], ...] = ()


@dataclass(slots=True)
class Drawn:
    """One turn as the tab has it."""

    turn: Turn
    opening: Sequence[Bubble] = ()
    items: dict[int, tuple[Item, list[Bubble]]] = field(default_factory=dict)
    growing: dict[int, GrowingText] = field(default_factory=dict)

    @property
    def bubbles(self) -> list[Bubble]:
        return [*self.opening, *(bubble for _, drawn in self.items.values() for bubble in drawn)]

    @property
    def in_use(self) -> bool:
        return any(may_change(item) for item, _ in self.items.values())

    def lacks_only_text(self, turn: Turn) -> bool:
        """Whether this is the same turn, with nothing new but more of the text that it ends in."""
        before = self.turn
        return (
            turn.number == before.number
            and not (turn.outcome or turn.unsaved or before.unsaved)
            and len(turn.entries) - 1 in self.growing
            and turn.entries[:-1] == before.entries[:-1]
        )


class Screen:
    def __init__(self, language: Language, assistant: str) -> None:
        self._language = language
        self._assistant = assistant
        # The turns that can still change their look: from the last that reached the agent, or from
        # the first with a surface or view in use.
        self._tail: list[Drawn] = []

    def open(self, turns: Sequence[Turn]) -> dict[str, Any]:
        """The payload of `resume_thread`, which replaces all that the page has."""
        self._tail = [Drawn(turn) for turn in turns]
        bubbles = [earlier_button(turns[0])] if turns[0].number > 1 else []
        for drawn, (_, later) in zip(self._tail, with_later(turns), strict=True):
            self._draw(drawn, later)
            bubbles += drawn.bubbles
        self._forget_settled()
        return {
            "id": str(turns[0].thread_id),
            "steps": [bubble.step for bubble in bubbles],
            "elements": [element for bubble in bubbles for element in bubble.elements],
        }

    def update(self, changed: Sequence[Turn]) -> list[Event]:
        if len(changed) == 1 and self._tail and self._tail[-1].lacks_only_text(changed[0]):
            return self._redraw_text(self._tail[-1], changed[0])  # as in most frames
        by_number = {drawn.turn.number: drawn for drawn in self._tail}
        # Earlier turns keep their look while one streams, unless it carries out their tool calls.
        only_grew = all(t.number in by_number and not (t.outcome or t.binding) for t in changed)
        for turn in changed:
            by_number.setdefault(turn.number, Drawn(turn)).turn = turn
        self._tail = list(by_number.values())
        turns = [drawn.turn for drawn in self._tail]
        events: list[Event] = []
        replacing = any(isinstance(entry, Surface) for entry in turns[-1].entries)
        for index, drawn in enumerate(self._tail):
            if only_grew and drawn is not self._tail[-1] and not (replacing and drawn.in_use):
                continue
            before = drawn.bubbles
            self._draw(drawn, turns[index + 1 :])
            events += differences(before, drawn.bubbles)
        self._forget_settled()
        return events

    def _redraw_text(self, drawn: Drawn, turn: Turn) -> list[Event]:
        item = Item(len(turn.entries) - 1, turn.entries[-1], growing=True)
        before, after = drawn.items[item.place][1], self._of(item, drawn)
        drawn.turn, drawn.items[item.place] = turn, (item, after)
        return list(differences(before, after))

    def _forget_settled(self) -> None:
        for index in range(len(self._tail) - 1, 0, -1):
            if self._tail[index].turn.delivery in ("answered", "unknown"):
                in_use = (n for n in range(index) if self._tail[n].in_use)
                del self._tail[: next(in_use, index)]
                return

    def _draw(self, drawn: Drawn, later: Sequence[Turn]) -> None:
        turn = drawn.turn
        if turn.outcome is Outcome.WITHDRAWN:
            drawn.opening, drawn.items = (), {}
            return
        items = {}
        for item in items_of(turn, later):
            known = drawn.items.get(item.place)
            items[item.place] = (
                known if known and known[0] == item else (item, self._of(item, drawn))
            )
        drawn.opening, drawn.items = opening_bubbles(turn), items

    def _of(self, item: Item, drawn: Drawn) -> list[Bubble]:
        try:
            return self._bubbles(item, drawn)
        except Exception:  # noqa: BLE001 - one entry must not cost a customer their whole thread
            structlog.get_logger().exception("entry not drawn", reference=drawn.turn.reference)
            ending = Ending(drawn.turn.reference)
            return self._bubbles(Item(item.place, Notice(code="unreadable"), ending=ending), drawn)

    def _bubbles(self, item: Item, drawn: Drawn) -> list[Bubble]:
        turn_id, bubbles = str(drawn.turn.id), []
        for part, view in enumerate(views_of(item, self._language)):
            # The type is in the id, as the notice of an unsaved turn gives way to the next entry.
            step_id = f"{turn_id}_{item.place}_{item.entry.type}{part}"
            step = {"id": step_id, "parentId": turn_id, "name": self._assistant}
            if isinstance(view, Prose):
                text = {"output": escaped(view, item.place, drawn), "streaming": view.growing}
                bubbles.append(Bubble(step | {"type": "assistant_message"} | text))
            else:
                elements = elements_of(view, f"/turns/{turn_id}/{item.place}", self._language)
                bubbles.append(component(step, elements))
        return bubbles


def escaped(prose: Prose, place: int, drawn: Drawn) -> str:
    if prose.growing:
        drawn.growing[place] = drawn.growing.get(place) or GrowingText()
        return drawn.growing[place].show(prose.markdown, final=False)
    grown = drawn.growing.pop(place, None)
    return grown.show(prose.markdown, final=True) if grown else for_page(prose.markdown)


def opening_bubbles(turn: Turn) -> tuple[Bubble, Bubble]:
    """The customer's message, and the run that Chainlit hangs its copy and feedback buttons on."""
    said = {"id": str(turn.message_id), "type": "user_message", "name": "", "output": turn.said}
    run: dict[str, Any] = {"id": str(turn.id), "type": "run", "name": "on_message", "output": ""}
    run["end"] = turn.outcome and turn.started_at.isoformat()
    if feedback := turn.feedback:
        run["feedback"] = {
            "id": run["id"],
            "value": int(feedback.helpful),
            "comment": feedback.comment,
        }
    return Bubble(said), Bubble(run)


def component(step: dict[str, Any], elements: Iterable[dict[str, Any]]) -> Bubble:
    # Not an assistant_message, so that the buttons stay with the turn's last text.
    step = step | {"type": "system_message", "output": ""}
    placed = (
        element | {"id": f"{step['id']}_{index}", "forId": step["id"], "display": "inline"}
        for index, element in enumerate(elements)
    )
    return Bubble(step, tuple(placed))


def custom(name: str, props: dict[str, Any]) -> dict[str, Any]:
    return {"type": "custom", "name": name, "props": props}


def earlier_button(first: Turn) -> Bubble:
    return component({"id": "earlier", "name": ""}, [custom("Earlier", {"before": first.number})])


def elements_of(view: View, url: str, language: Language) -> list[dict[str, Any]]:
    match view:
        case CardView():
            return [
                custom("Card", asdict(view) | {"label": view.title or language("figures.card")})
            ]
        case TableView():
            rows = [] if view.folded else view.worded(stop=FIRST_ROWS)
            table = {"title": view.title, "columns": view.columns, "rows": rows, "url": url}
            return [custom("Table", table | {"count": len(view.rows), "folded": view.folded})]
        case ChartView():
            plot = {"type": "plotly", "name": "Plot", "url": f"{url}/figure.json"}
            return [custom("Caption", {"title": view.title}), plot]
        case PickerView():
            return [custom("Picker", asdict(view))]
        case ApprovalView():
            return [custom("Approval", asdict(view))]
        case ActivityView():
            return [custom("Activity", asdict(view))]
        case NoticeView():
            return [custom("Notice", asdict(view))]
        case SurfaceView():
            return [custom("Generated", {"bundle": "surface", "url": url, **view.props()})]
        case FrameView():
            frame = {"bundle": "view", "url": url, "title": view.title}
            return [custom("Generated", frame | view.standing)]
        case Prose():
            return []
        case _:
            assert_never(view)


def differences(before: list[Bubble], after: list[Bubble]) -> Iterator[Event]:
    gone = {bubble.step["id"]: bubble for bubble in before}
    pairs = [(gone.pop(bubble.step["id"], None), bubble) for bubble in after]
    for step_id, bubble in gone.items():
        yield "delete_message", {"id": step_id}
        yield from (("remove_element", {"id": element["id"]}) for element in bubble.elements)
    for old, bubble in pairs:
        if old is bubble:
            continue
        if old is None or old.elements != bubble.elements:
            yield from (("element", element) for element in bubble.elements)
        if old is None:
            yield "stream_start" if bubble.step.get("streaming") else "new_message", bubble.step
        elif old.step != bubble.step:
            yield step_change(old.step, bubble.step)


def step_change(old: dict[str, Any], new: dict[str, Any]) -> Event:
    if not new.get("streaming"):
        return "update_message", new
    extends = new["output"].startswith(old["output"])
    token = new["output"][len(old["output"]) :] if extends else new["output"]
    return "stream_token", {"id": new["id"], "token": token, "isSequence": not extends}
