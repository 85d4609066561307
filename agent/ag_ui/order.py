"""The ordering rules. No I/O.

A stream holds whole runs, one after another. In a run, items may interleave, but each opens
before it is used and closes before the run finishes. RUN_ERROR may come at any point.
"""

from typing import Any

from ag_ui.core import BaseEvent, EventType

from agent.ag_ui.decoder import breach

# What the event is about, the member that names it, and what the event does to it.
RULES = {
    EventType.TEXT_MESSAGE_START: ("text message", "message_id", "opens"),
    EventType.TEXT_MESSAGE_CONTENT: ("text message", "message_id", "uses"),
    EventType.TEXT_MESSAGE_END: ("text message", "message_id", "closes"),
    EventType.TOOL_CALL_START: ("tool call", "tool_call_id", "opens"),
    EventType.TOOL_CALL_ARGS: ("tool call", "tool_call_id", "uses"),
    EventType.TOOL_CALL_END: ("tool call", "tool_call_id", "closes"),
    EventType.REASONING_START: ("reasoning span", "message_id", "opens"),
    EventType.REASONING_END: ("reasoning span", "message_id", "closes"),
    EventType.REASONING_MESSAGE_START: ("reasoning message", "message_id", "opens"),
    EventType.REASONING_MESSAGE_CONTENT: ("reasoning message", "message_id", "uses"),
    EventType.REASONING_MESSAGE_END: ("reasoning message", "message_id", "closes"),
    EventType.STEP_STARTED: ("step", "step_name", "opens"),
    EventType.STEP_FINISHED: ("step", "step_name", "closes"),
    EventType.SUBAGENT_STARTED: ("subagent", "subagent_run_id", "opens"),
    EventType.SUBAGENT_FINISHED: ("subagent", "subagent_run_id", "closes"),
    EventType.SUBAGENT_ERROR: ("subagent", "subagent_run_id", "closes"),
}


class Order:
    def __init__(self) -> None:
        self.finished = False  # so the stream may end here
        self._running = False
        self._owners: dict[tuple[str, str, str | None], str | None] = {}  # of all that is open

    def check(self, event: BaseEvent) -> None:
        if self._running and (rule := RULES.get(event.type)):
            self._check_item(event, *rule)
        elif event.type is EventType.RUN_ERROR:
            self._running, self.finished = False, True
        elif event.type is EventType.RUN_STARTED:
            if self._running:
                raise breach("RUN_STARTED came while a run was active")
            self._running, self.finished = True, False
        elif not self._running:
            when = "after the run had finished" if self.finished else "before RUN_STARTED"
            raise breach(f"{event.type.value} came {when}")
        elif event.type is EventType.RUN_FINISHED:
            if still_open := next(iter(self._owners), None):
                raise breach(f"RUN_FINISHED came while {named(still_open)} was open")
            self._running, self.finished = False, True

    def _check_item(self, event: Any, kind: str, member: str, action: str) -> None:
        owner = event.subagent_run_id
        # Ids are the run's, but two subagents may each be in a step of the same name.
        item = (kind, getattr(event, member), owner if kind == "step" else None)
        if action == "opens":
            if item in self._owners:
                raise breach(f"{event.type.value} came for {named(item)}, which is already open")
            self._owners[item] = owner
        elif item not in self._owners:
            raise breach(f"{event.type.value} came for {named(item)}, which is not open")
        elif owner is not None and owner != self._owners[item]:
            raise breach(f"{event.type.value} does not match the subagent of {named(item)}")
        elif action == "closes":
            del self._owners[item]


def named(item: tuple[str, str, str | None]) -> str:
    return f"the {item[0]} {item[1][:100]!r}"
