"""From one SSE event's data to one of the makers' models. No I/O.

What a later version may have added is dropped and reported. A known thing that is malformed is
a breach, and ends the turn.
"""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, get_args

from ag_ui.core import PROTOCOL_VERSION, BaseEvent, Event, EventType, RunStartedEvent
from pydantic import BaseModel, ValidationError

from agent.reply import parse_json
from conversation.errors import TurnError, failed

Report = Callable[[str], None]

MODELS: dict[str, type[BaseEvent]] = {
    model.model_fields["type"].default.value: model for model in get_args(get_args(Event)[0])
}
RAW = re.compile(r'\{\s*"type":\s*"RAW"')  # most of what LangGraph sends, and none of it for us
NESTED = {EventType.MESSAGES_SNAPSHOT, EventType.TOOL_CALL_RESULT, EventType.RUN_FINISHED}


def breach(cause: str) -> TurnError:
    return failed(f"the agent broke the AG-UI protocol: {cause}")


def decode(data: str, report: Report) -> BaseEvent | None:
    if not data or RAW.match(data):
        return None
    try:
        value = parse_finite(data)
        model = MODELS.get(value["type"])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise breach("an event is not a JSON object with a type") from None
    if model is None:
        report(f"skipped an event of unknown type {str(value['type'])[:60]!r}")
        return None
    event = validated(model, value, report)
    if event.__pydantic_extra__ or event.type in NESTED:
        strip(event, value["type"], report)
    if type(event) is RunStartedEvent and event.protocol_version not in (None, PROTOCOL_VERSION):
        report(f"the agent speaks AG-UI {event.protocol_version!r:.20}, not {PROTOCOL_VERSION}")
    return event


def parse_finite(text: str) -> Any:
    """Python writes NaN and Infinity, which JSON does not have. They are read as null."""
    value = parse_json(text)
    return finite(value) if "NaN" in text or "Infinity" in text else value


def finite(value: Any) -> Any:
    match value:
        case list():
            return list(map(finite, value))
        case dict():
            return {key: finite(item) for key, item in value.items()}
        case _:
            return None if isinstance(value, Decimal) and not value.is_finite() else value


def validated(model: type[BaseEvent], value: dict[str, Any], report: Report) -> BaseEvent:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        faults = error.errors()
    unknown = [fault for fault in faults if fault["type"] == "union_tag_invalid"]
    pruned = without({id(fault["input"]) for fault in unknown}, value)
    if pruned == value:
        raise breach(f"{value['type']}/{path(faults[0]['loc'])}: {faults[0]['msg']}")
    report(f"dropped {value['type']}/{path(unknown[0]['loc'])}, which is of an unknown kind")
    return validated(model, pruned, report)


def without(unknown: set[int], value: Any) -> Any:
    """The value less these very objects. A content part goes with its source."""

    def known(item: Any) -> bool:
        source = item.get("source") if isinstance(item, dict) else None
        return unknown.isdisjoint((id(item), id(source)))

    match value:
        case list():
            return [without(unknown, item) for item in value if known(item)]
        case dict():
            return {key: without(unknown, item) for key, item in value.items() if known(item)}
        case _:
            return value


def strip(value: Any, where: str, report: Report) -> None:
    """Remove undescribed members, so that none goes back to the agent as history."""
    if isinstance(value, list):
        for item in value:
            strip(item, where, report)
    elif isinstance(value, BaseModel):
        extra = value.model_extra or {}
        while extra:
            report(f"dropped the unknown member {extra.popitem()[0][:60]!r} of {where}")
        for name, member in value:
            strip(member, f"{where}/{name}", report)


def path(location: tuple[int | str, ...]) -> str:
    return "/".join(map(str, location))[:200]
