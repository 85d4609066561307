"""The *_CHUNK shorthand, written out as start, content and end. No I/O.

The agent and each of its subagents has at most one chunked item open. Its next other event
closes that item, and an event of the whole run closes them all.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ag_ui import core
from ag_ui.core import BaseEvent, EventType
from pydantic.alias_generators import to_camel

from agent.ag_ui.decoder import breach


@dataclass(frozen=True, slots=True)
class Shorthand:
    start: type[BaseEvent]
    content: type[BaseEvent]
    end: type[BaseEvent]
    id: str
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


SHORTHANDS = {
    EventType.TEXT_MESSAGE_CHUNK: Shorthand(
        core.TextMessageStartEvent,
        core.TextMessageContentEvent,
        core.TextMessageEndEvent,
        "message_id",
        optional=("role", "name"),
    ),
    EventType.TOOL_CALL_CHUNK: Shorthand(
        core.ToolCallStartEvent,
        core.ToolCallArgsEvent,
        core.ToolCallEndEvent,
        "tool_call_id",
        required=("tool_call_name",),
        optional=("parent_message_id",),
    ),
    EventType.REASONING_MESSAGE_CHUNK: Shorthand(
        core.ReasoningMessageStartEvent,
        core.ReasoningMessageContentEvent,
        core.ReasoningMessageEndEvent,
        "message_id",
    ),
}
CLOSES_ALL = {
    EventType.RUN_STARTED,
    EventType.RUN_FINISHED,
    EventType.MESSAGES_SNAPSHOT,
}
CLOSES_NONE = {
    EventType.RAW,
    EventType.RUN_ERROR,  # a tool call that it cuts short must not look complete
    EventType.ACTIVITY_SNAPSHOT,
    EventType.ACTIVITY_DELTA,
    EventType.REASONING_ENCRYPTED_VALUE,
    EventType.SUBAGENT_STARTED,
}


@dataclass(frozen=True, slots=True)
class Item:
    shorthand: Shorthand
    address: dict[str, Any]  # its id and subagent, which each of its events repeats
    opening: dict[str, Any]

    def goes_on_in(self, chunk: BaseEvent) -> bool:
        name = self.shorthand.id
        same_kind = self.shorthand is SHORTHANDS[chunk.type]
        return same_kind and getattr(chunk, name) in (None, self.address[name])


class Chunks:
    def __init__(self) -> None:
        self._open: dict[str | None, Item] = {}

    def expand(self, event: BaseEvent) -> list[BaseEvent]:
        if event.type in SHORTHANDS:
            return list(self._chunk(event))
        if not self._open or event.type in CLOSES_NONE:
            return [event]
        owners = list(self._open) if event.type in CLOSES_ALL else [owner_of(event)]
        return [*(end for owner in owners for end in self._close(owner)), event]

    def _chunk(self, chunk: Any) -> Iterator[BaseEvent]:
        owner = self._owner(chunk)
        if (item := self._open.get(owner)) and item.goes_on_in(chunk):
            check_repeats(item, chunk)
        else:
            yield from self._close(owner)
            item = self._open[owner] = opened_by(chunk)
            yield item.shorthand.start(**item.address, **item.opening)
        content = {"delta": chunk.delta or "", "metadata": chunk.metadata}
        yield item.shorthand.content(**item.address, **content)

    def _owner(self, chunk: BaseEvent) -> str | None:
        """A continuation need not say whose it is, if that is clear."""
        if named := owner_of(chunk):
            return named
        owners = [owner for owner, item in self._open.items() if item.goes_on_in(chunk)]
        if None in owners or not owners:
            return None
        if len(owners) > 1:
            raise breach(f"a {chunk.type.value} could belong to several subagents")
        return owners[0]

    def _close(self, owner: str | None) -> Iterator[BaseEvent]:
        if item := self._open.pop(owner, None):
            yield item.shorthand.end(**item.address)


def owner_of(event: BaseEvent) -> str | None:
    return getattr(event, "subagent_run_id", None)


def opened_by(chunk: BaseEvent) -> Item:
    shorthand = SHORTHANDS[chunk.type]
    for name in (shorthand.id, *shorthand.required):
        if getattr(chunk, name) is None:
            raise breach(f"a first {chunk.type.value} has no {to_camel(name)}")
    address = {shorthand.id: getattr(chunk, shorthand.id), "subagent_run_id": owner_of(chunk)}
    opening = {name: getattr(chunk, name) for name in (*shorthand.required, *shorthand.optional)}
    if "role" in opening:
        opening["role"] = opening["role"] or "assistant"
    return Item(shorthand, address, opening)


def check_repeats(item: Item, chunk: BaseEvent) -> None:
    for name, first in item.opening.items():
        if getattr(chunk, name) not in (None, first):
            raise breach(f"a {chunk.type.value} does not match its opener's {to_camel(name)}")
