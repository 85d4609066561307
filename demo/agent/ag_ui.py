"""The same dialogue over AG-UI.

It draws by calling the frontend's tools. An offer is a call to its own `Payout`, behind an
interrupt whose id names that offer, so an approval accepts that offer and no other.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from demo.agent.application import component, surface
from demo.agent.events import Event

TOOLS = {
    "choices": "show_picker",
    "card": "show_card",
    "disbursement_details": "show_card",
    "table": "show_table",
    "chart": "show_chart",
    "simulation_snapshot": "show_repayment_schedule",
}
YES_OR_NO = {
    "type": "object",
    "properties": {"approved": {"type": "boolean"}},
    "required": ["approved"],
}


class Wire(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class Message(Wire):
    role: str
    content: Any = None


class Resume(Wire):
    interrupt_id: str  # also the id of the call to `Payout`
    status: str
    payload: Any = None

    @property
    def approved(self) -> bool:
        return self.status == "resolved" and self.payload == {"approved": True}


class Context(Wire):
    description: str
    value: str


class RunInput(Wire):
    """As much of a RunAgentInput as this agent reads."""

    thread_id: str = Field(min_length=1, max_length=100)
    run_id: str
    messages: list[Message] = Field(min_length=1)
    context: list[Context] = []
    resume: list[Resume] = []

    @property
    def customer_name(self) -> str:
        return next((c.value for c in self.context if c.description == "The customer's name"), "")

    @property
    def prompt(self) -> str:
        """What the customer did, in the dialogue's words. Empty if the frontend only drew."""
        match self.resume, self.messages[-1]:
            case [Resume(status="resolved") as answer], _:
                return answer.interrupt_id.partition("#")[0] if answer.approved else "No, thanks"
            case _, Message(role="user", content=str(text)):
                return text
            case _, Message(role="tool", content=str(result)):
                return picked(result)
            case _:
                return ""


def picked(result: str) -> str:
    try:
        return str(json.loads(result)["picked"])
    except (ValueError, LookupError, TypeError):
        return ""


def run(request: RunInput, answer: Iterable[Event]) -> Iterator[Event]:
    events = list(answer)
    ids = {"threadId": request.thread_id, "runId": request.run_id}
    yield {"type": "RUN_STARTED", **ids}
    paid = any(event["type"] == "disbursement_details" for event in events)
    for resume in request.resume:
        result = {"toolCallId": resume.interrupt_id, "content": "Paid" if paid else "Not paid"}
        yield {"type": "TOOL_CALL_RESULT", "messageId": str(uuid4()), **result}
    message_id, outcome = str(uuid4()), {}
    for event in events:
        match event:
            case {"type": "chunk", "content": text} | {"type": "blocked", "message": text}:
                yield {"type": "TEXT_MESSAGE_CHUNK", "messageId": message_id, "delta": text}
            case {"type": "error"}:
                yield {"type": "RUN_ERROR", "message": event["detail"]}
                return
            case {"type": "choices", "options": [{"binding": True, "value": acceptance}, *_]}:
                call_id = f"{acceptance}#{request.run_id}"
                yield call("Payout", call_id, message_id, {"Offer": acceptance.split()[-1]})
                outcome = {"outcome": {"type": "interrupt", "interrupts": [asking(call_id, event)]}}
            case {"type": "a2ui"}:
                yield activity(event)
            case {"type": "generated_view", **view}:
                yield activity(
                    surface(message_id, [component("root", "GeneratedView", **view)], {})
                )
            case {"type": kind, **arguments} if kind in TOOLS:
                yield call(TOOLS[kind], str(uuid4()), message_id, arguments)
    yield {"type": "RUN_FINISHED", **ids, **outcome}


def activity(a2ui: Event) -> Event:
    return {
        "type": "ACTIVITY_SNAPSHOT",
        "messageId": str(uuid4()),
        "activityType": "a2ui-surface",
        "content": {"a2ui_operations": a2ui["operations"]},
    }


def call(tool: str, call_id: str, message_id: str, arguments: dict[str, Any]) -> Event:
    return {
        "type": "TOOL_CALL_CHUNK",
        "toolCallId": call_id,
        "toolCallName": tool,
        "parentMessageId": message_id,
        "delta": json.dumps(arguments),
    }


def asking(call_id: str, picker: Event) -> Event:
    return {
        "id": call_id,
        "reason": "tool_call",
        "toolCallId": call_id,
        "message": picker["prompt"],
        "responseSchema": YES_OR_NO,
        "expiresAt": picker["expires_at"],
    }
