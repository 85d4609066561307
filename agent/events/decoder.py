"""From one SSE event's data to what it means, in the dialects that real agents speak. No I/O."""

import re
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from agent.events.models import EVENT, TYPES, A2ui, Blocked, Chunk, Done, Error
from agent.reply import parse_json
from conversation.call import Said
from conversation.entries import Notice
from conversation.errors import TurnError, failed
from conversation.turn import Outcome

OUR_TYPES = "|".join(sorted(TYPES))
PYTHON_REPR = re.compile(rf"\{{(?='.*\}}\Z).*?'type': '(?:{OUR_TYPES})'", re.DOTALL)
SSE_FRAME = re.compile(
    rf'event: ?(?:{OUR_TYPES})\s+data:|data: ?\{{.*"type": ?"(?:{OUR_TYPES})"', re.DOTALL
)
STRANDS_KEYS = {"event", "init_event_loop", "start", "start_event_loop"}
NOT_JSON = object()

Decoded = Said | A2ui | Done | None


class Decoder:
    """Reads one turn. Raises TurnError for an event that ends it badly."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._strings_are_text = False
        self._strings_are_events = False
        self._strands = False

    def decode(self, name: str, data: str) -> Decoded:
        try:
            value = parse_json(data or "{}")
        except ValueError:
            if data.strip() == "[DONE]":
                return Done(type="done")
            value = NOT_JSON if data.strip() else None
        match value:
            case dict():
                return self._object(name, value)
            case None if name not in ("error", "done"):
                return None
            case str() if name in ("message", "chunk"):
                return self._string(value)
            case _ if name == "error":
                raise failed(f"the agent sent an error: {data}")
            case _ if name == "done":
                return Done(type="done")
            case _ if name != "message" and name not in TYPES:
                return self._skip(name)  # a heartbeat, say
            case _:
                return self.unreadable("data is not a JSON object or string")

    def whole_answer(self, value: Any) -> Decoded:
        """A reply that is one JSON value, and not a stream."""
        match value:
            case str(text) | {"result": str(text)}:
                return text
            case {"result": {"content": list(parts)}}:
                return text_of(parts)
            case {"type": _} | {"error": _}:
                return self._object("message", value)
            case _:
                return self.unreadable('a JSON reply must be a string or {"result": ...}')

    def unreadable(self, cause: str) -> Notice:
        self._report(f"unreadable event: {cause}")
        return Notice(code="unreadable")

    def _object(self, name: str, value: dict[str, Any]) -> Decoded:
        kind = value.get("type")
        kind = name if kind is None else kind
        if kind == "chunk" and isinstance(content := value.get("content"), str):
            return content  # once a token, so not through the slower match
        match kind, value:
            case str(), _ if "type" not in value and value.get("error") is not None:
                raise failed(f"the agent raised: {value['error']}")
            case str(), _ if kind in TYPES:
                return self._ours(value | {"type": kind})
            case "AIMessageChunk", {"content": str(text)}:
                return text
            case "AIMessageChunk", {"content": list(parts)}:
                return text_of(parts)
            case "message", _ if self._strands or not STRANDS_KEYS.isdisjoint(value):
                return self._strands_frame(value)
            case _:
                return self._skip(kind)

    def _ours(self, value: dict[str, Any]) -> Decoded:
        try:
            event = EVENT.validate_python(value)
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
            if value["type"] == "error":  # however it is worded, this turn did not go well
                raise failed(f"the agent sent an unreadable error event: {cause}") from None
            return self.unreadable(cause)
        match event:
            case Chunk():
                return event.content
            case Blocked():
                raise TurnError(Outcome.BLOCKED, "blocked", "", message=event.message)
            case Error():
                raise failed(f"the agent sent an error: {event.detail}", event.message)
            case _:
                return event

    def _string(self, text: str) -> Decoded:
        event = None if self._strings_are_text else embedded_object(text)
        if event and (self._strings_are_events or str(event.get("type")) in TYPES):
            self._strings_are_events = True
            return self._object("message", event)
        if PYTHON_REPR.match(text):
            return self.unreadable(
                'a Python repr of an event; yield model_dump(mode="json"), with no Decimal or date'
            )
        if SSE_FRAME.match(text):
            return self.unreadable("an SSE frame in a string; yield the event itself, as a dict")
        if self._strands and text.startswith("{'"):
            return None  # Strands says each word again, in a repr of its own state
        if text.strip() and not self._strings_are_events:
            self._strings_are_text = True
        return text

    def _strands_frame(self, value: dict[str, Any]) -> str | None:
        self._strands = True
        match value:
            case {"event": {"contentBlockDelta": {"delta": {"text": str(text)}}}}:
                return text
            case _:
                return None

    def _skip(self, kind: object) -> Decoded:
        self._report(f"skipped an event of unknown type {str(kind)[:60]!r}")
        return None


def embedded_object(text: str) -> dict[str, Any] | None:
    """An object in a string: the agent may have yielded `json.dumps(event)`."""
    try:
        value = parse_json(text) if text.lstrip().startswith("{") else None
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def text_of(parts: list[Any]) -> str:
    """The text among a message's content parts. Reasoning and tool calls are left out."""
    return "".join(map(part_text, parts))


def part_text(part: Any) -> str:
    match part:
        case str():
            return part
        case {"text": str(text)} if part.get("type", "text") in ("text", "text_delta"):
            return text
        case _:
            return ""
