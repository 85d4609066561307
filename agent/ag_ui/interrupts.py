"""Interrupts: from the end of a run to an approval, and from its verdicts to the next run. No I/O.

LangGraph hands a node whatever resumes it, and many nodes only ask whether that is truthy. Its
own mark for a cancellation is truthy, and so is {"approved": false}. So it is never sent a
cancellation, and a refusal is falsy unless the interrupt's schema says what else to send.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from itertools import starmap, zip_longest
from typing import Any, Literal

from ag_ui.core import CustomEvent, Interrupt

from agent.ag_ui.decoder import breach, parse_finite
from agent.ag_ui.forms import Form, in_words
from agent.ag_ui.history import History, Json
from agent.ag_ui.tools import COMPONENTS
from agent.reply import parse_json
from conversation.approvals import Approval, Ask, Verdict
from conversation.values import Fact, as_text

DENIED = Verdict(approved=False)
UNREADABLE = (ValueError, LookupError, TypeError, ArithmeticError)  # what a faulty schema raises
STOCK_REASONS = {"tool_call", "input_required", "confirmation"}  # kinds, which say nothing
NOT_ARGUMENTS = {
    "review_configs",
    *("toolCallId", "responseSchema", "expiresAt"),
    *("tool_call_id", "response_schema", "expires_at"),
}


@dataclass(frozen=True, slots=True)
class Pause:
    """An open interrupt, whichever way it came."""

    id: str
    message: str = ""
    call_id: str = ""
    schema: Json | None = None
    expires_at: str | None = None
    dialect: Literal["ag-ui", "langgraph", "langgraph-default"] = "ag-ui"
    value: Any = None  # what a LangGraph node gave to `interrupt`, or a reason that is not stock

    @property
    def from_langgraph(self) -> bool:
        return self.dialect != "ag-ui"


def from_outcome(interrupt: Interrupt, announced: Sequence[Pause]) -> Pause:
    """LangGraph may have `announced` it already, and then only there with the node's schema."""
    schemas = (pause.schema for pause in announced if pause.id == interrupt.id)
    pause = Pause(
        interrupt.id,
        interrupt.message or "",
        interrupt.tool_call_id or "",
        interrupt.response_schema or next(schemas, None),
        interrupt.expires_at,
    )
    match interrupt.metadata:
        case {"langgraph": {"raw": value}}:
            return replace(pause, dialect="langgraph", value=value)
        case _ if pause.message or interrupt.reason in STOCK_REASONS:
            return pause
        case _:
            return replace(pause, value=interrupt.reason)


def from_custom(event: CustomEvent) -> Pause:
    """LangGraph's default: an `on_interrupt` event, in a run that then seems to succeed."""
    value = json_or_text(event.value, parse_finite)
    raw = event.raw_event if isinstance(event.raw_event, dict) else {}
    members = value if isinstance(value, dict) else {"message": value}
    members = {"response_schema": raw.get("response_schema")} | members

    def member(kind: type, *names: str) -> Any:
        return next((members[name] for name in names if isinstance(members.get(name), kind)), None)

    return Pause(
        str(raw.get("id", "")),
        member(str, "message") or "",
        member(str, "toolCallId", "tool_call_id") or "",
        member(dict, "responseSchema", "response_schema"),
        member(str, "expiresAt", "expires_at"),
        "langgraph-default",
        value,
    )


def with_their_calls(pauses: Sequence[Pause], history: History) -> tuple[Pause, ...]:
    """An interrupt need not say which tool it paused in, but one call alone may be waiting."""
    waiting = [
        call_id for call_id in history.unanswered if history.tool_of(call_id) not in COMPONENTS
    ]
    match pauses, waiting:
        case [pause], [call_id] if not pause.call_id:
            return (replace(pause, call_id=call_id),)
        case _:
            return tuple(pauses)


def approval_of(pauses: Sequence[Pause], history: History) -> Approval:
    try:
        if len(pauses) > 1 and not all(pause.id for pause in pauses):
            raise ValueError("each of several needs an id, for its verdict to reach it")
        asks = tuple(ask_of(pause, history.calls.get(pause.call_id)) for pause in pauses)
        ends = [moment(pause.expires_at) for pause in pauses if pause.expires_at]
    except UNREADABLE as error:
        raise breach(f"an interrupt cannot be put to the customer: {error}") from None
    return Approval(asks=asks, expires_at=min(ends, default=None))


def ask_of(pause: Pause, call: Json | None) -> Ask:
    arguments = list(facts(json_or_text(call["function"]["arguments"]))) if call else []
    already = set(arguments)
    tool = call["function"]["name"] if call else ""
    message, more = wording(pause, tool)
    ask = Ask(
        id=pause.id,
        message=message,
        tool=tool,
        activity=card_key(pause.call_id) if call else "",
        arguments=(*arguments, *(fact for fact in facts(more) if fact not in already)),
        inputs=Form(pause.schema).inputs,
    )
    if not (message.strip() or tool or ask.arguments or any(i.required for i in ask.inputs)):
        raise ValueError("it does not say what is to be approved")
    return ask


def card_key(call_id: str) -> str:
    return f"tool:{call_id}"


def wording(pause: Pause, tool: str) -> tuple[str, Any]:
    """The question, and all else that the interrupt's value says."""
    match pause.value:
        case None:
            return pause.message, {}
        case str(text) if pause.message in ("", text):
            return text, {}
        case {"action_requests": [{"name": name, "args": dict(arguments)} as action], **rest} if (
            name == tool and not pause.message
        ):
            return in_words(action.get("description") or ""), details(rest, "") | arguments
        case dict(members):
            return pause.message, details(members, pause.message)
        case other:
            return pause.message, other


def details(members: dict[Any, Any], message: str) -> Json:
    left_out = NOT_ARGUMENTS | ({"message"} if members.get("message") in (message, None) else set())
    return {name: value for name, value in members.items() if name not in left_out}


def facts(value: Any, label: str = "") -> Iterator[Fact]:
    match value:
        case dict() if value or not label:
            for name, member in value.items():
                yield from facts(member, f"{label}.{name}" if label else name)
        case list() if value:
            for number, item in enumerate(value, start=1):
                yield from facts(item, f"{label} {number}".lstrip())
        case _:
            yield Fact(label=label, value=written_out(value))


def written_out(value: Any) -> str:
    with suppress(ValueError):  # too long to write without an exponent
        if isinstance(value, Decimal):
            return str(as_text(value))
    return in_words(value)


def json_or_text(value: Any, parse: Callable[[str], Any] = parse_json) -> Any:
    try:
        return parse(value) if isinstance(value, str) else value
    except ValueError:
        return value


def moment(text: str) -> datetime:
    parsed = datetime.fromisoformat(text)
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def resumption(pauses: Sequence[Pause], verdicts: Sequence[Verdict]) -> Json:
    """The members of the run input that answer these. With no verdicts, all are cancelled."""
    if any(pause.from_langgraph for pause in pauses):
        return langgraph_resumption(pauses, verdicts or [DENIED] * len(pauses))
    return {"resume": list(starmap(resume_entry, zip_longest(pauses, verdicts)))} if pauses else {}


def resume_entry(pause: Pause, verdict: Verdict | None) -> Json:
    if verdict and (verdict.approved or Form(pause.schema).can_say_no):
        payload = Form(pause.schema).payload(verdict)
        return {"interruptId": pause.id, "status": "resolved", "payload": payload}
    return {"interruptId": pause.id, "status": "cancelled"}


def langgraph_resumption(pauses: Sequence[Pause], verdicts: Sequence[Verdict]) -> Json:
    first, answers = pauses[0], list(map(langgraph_answer, pauses, verdicts))
    # Unless it is filed under its id, {} resumes nothing, and a string is parsed as JSON.
    stands_alone = len(pauses) == 1 and answers[0] != {} and not isinstance(answers[0], str)
    if stands_alone or not first.id:
        value = False if answers[0] == {} else answers[0]
    else:
        value = {pause.id: answer for pause, answer in zip(pauses, answers, strict=True)}
    if first.dialect == "langgraph" and len(pauses) == 1:  # its `resume` cannot route several
        return {"resume": [{"interruptId": first.id, "status": "resolved", "payload": value}]}
    return {"forwardedProps": {"command": {"resume": value}}}


def langgraph_answer(pause: Pause, verdict: Verdict) -> Any:
    match pause.value:
        case {"action_requests": list(actions)}:  # LangChain's HumanInTheLoopMiddleware
            decision = {"type": "approve" if verdict.approved else "reject"}
            return {"decisions": [decision] * len(actions)}
    if verdict.approved:
        payload = Form(pause.schema).payload(verdict)
        return {"approved": True} if payload == {} else payload  # a blank form is not a denial
    with suppress(*UNREADABLE):  # even that must be refused
        if pause.schema:
            return Form(pause.schema).refusal()
    return {}
