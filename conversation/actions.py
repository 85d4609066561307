"""What a customer does in a surface or a view, and whether they still can. No I/O.

A surface takes one press. An agent that updates it in a later turn draws it anew there, ready for
another. A view may ask any number of times, and each time is confirmed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from conversation.entries import GeneratedView, Surface, place_of
from conversation.errors import RefusedError
from conversation.turn import Action, Outcome, Turn, Typed
from conversation.values import Json, read_exactly, storable, write_exactly

USABLE_TURNS = 100
VIEW_CALL = "view-call"  # the key of the card that holds what a view's tool call returned
Stage = Literal["drawing", "open", "sent", "replaced", "closed"]


@dataclass(frozen=True, slots=True)
class Press:
    """A surface's button, as the browser reports it."""

    turn: int
    place: int
    button: str
    typed: Mapping[str, Typed] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Request:
    """A view's message or tool call, as the browser reports it."""

    turn: int
    place: int
    part: str = ""  # which view, if it is inside a surface
    earlier: int = 0  # how many requests the tab knows of: a repeat has too few
    confirmed: bool = False
    text: str = ""
    tool: str = ""
    arguments: str = "{}"


@dataclass(frozen=True, slots=True)
class Deed:
    prompt: str
    label: str
    action: Action


def actions_on(turn: Turn, place: int, later: Sequence[Turn]) -> list[tuple[Action, Turn]]:
    return [
        (action, other)
        for other in later[:USABLE_TURNS]
        if other.pick and other.pick.turn == turn.number
        if (action := other.pick.action) and action.place == place
    ]


def stage_of(turn: Turn, place: int, later: Sequence[Turn]) -> Stage:
    entry = turn.entries[place]
    if turn.outcome is None:
        return "drawing"
    if isinstance(entry, Surface):
        if entry.state != "whole" or turn.outcome is not Outcome.COMPLETED:
            return "closed"
        actions = actions_on(turn, place, later)
        if any(a.kind == "press" and sent.delivery != "not_sent" for a, sent in actions):
            return "sent"
        if any(place_of(entry.key, t.entries) is not None for t in later[: USABLE_TURNS - 1]):
            return "replaced"
    return "open" if turn.outcome is Outcome.COMPLETED and len(later) < USABLE_TURNS else "closed"


def view_at(turn: Turn, place: int, part: str) -> GeneratedView:
    entry = turn.entries[place] if 0 <= place < len(turn.entries) else None
    view = entry.parts.get(part) if isinstance(entry, Surface) else None if part else entry
    if not isinstance(view, GeneratedView) or not view.html:
        raise RefusedError("not_found")
    return view


def action_prompt(name: str, context: Json) -> str:
    return storable(write_exactly({"action": name, "context": context}))


def pressed(turn: Turn, press: Press) -> Deed:
    """Slow the first time: call it in a thread."""
    from conversation.a2ui import pressing

    if not isinstance(surface := turn.entries[press.place], Surface):
        raise RefusedError("bad_request")
    try:
        return pressing.press(surface, press.place, press.button, press.typed)
    except ValueError:
        raise RefusedError("bad_answer") from None


def requested(turn: Turn, request: Request, later: Sequence[Turn]) -> Deed:
    view = view_at(turn, request.place, request.part)
    if request.earlier != len(actions_on(turn, request.place, later)):
        raise RefusedError("duplicate")
    if not request.confirmed:
        raise RefusedError("confirm")
    if request.tool:
        return tool_call(view, request)
    if not (text := storable(request.text.strip())):
        raise RefusedError("bad_request")
    return Deed(text, text, Action(kind="message", place=request.place))


def tool_call(view: GeneratedView, request: Request) -> Deed:
    try:
        arguments = read_exactly(request.arguments)
    except (ValueError, RecursionError, ArithmeticError):
        raise RefusedError("bad_request") from None
    app = view.app
    forbidden = app and app.tools is not None and request.tool not in app.tools
    if forbidden or not isinstance(arguments, dict):
        raise RefusedError("bad_request")
    lines = (f"{k}: {v if isinstance(v, str) else write_exactly(v)}" for k, v in arguments.items())
    label = storable("\n".join([f"{view.title} · {request.tool}".removeprefix(" · "), *lines]))
    action = Action(kind="tool", place=request.place, server=app.server if app else None)
    return Deed(action_prompt(request.tool, arguments), label, action)
