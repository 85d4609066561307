"""Events folded into the messages and state that the next run is sent. No I/O.

Messages are kept as the JSON that goes on the wire. Deltas gather in lists, and are joined when
someone reads them.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from uuid import uuid4

import jsonpatch
from ag_ui import core
from jsonpointer import JsonPointerException
from pydantic import BaseModel

from agent.ag_ui.decoder import Report

Json = dict[str, Any]
OFTEN_LEFT_OUT = {"activity", "reasoning"}  # a snapshot with none of these does not retract ours


class History:
    def __init__(self, messages: list[Json], state: Any, report: Report) -> None:
        self.state = state
        self.before_snapshot: list[Json] = []
        self._report = report
        self._texts: dict[str, list[str]] = defaultdict(list)
        self._arguments: dict[str, list[str]] = {}  # of the calls that have not ended
        self._earlier = {message["id"] for message in messages}  # the ids of earlier turns
        self._index(messages)

    @property
    def messages(self) -> list[Json]:
        for message_id in list(self._texts):
            self.text_of(message_id)
        return self._messages

    @property
    def unanswered(self) -> list[str]:
        return [call_id for call_id in self.calls if call_id not in self.results]

    def tool_of(self, call_id: str) -> str:
        return str(self.calls[call_id]["function"]["name"])

    def answered_by(self, message_id: str) -> str | None:
        """The call that this message is the result of, if it is one."""
        call_id: str | None = self._by_id.get(message_id, {}).get("toolCallId")
        return call_id if call_id in self.results else None

    def activity(self, message_id: str) -> Json:
        message = self._by_id.get(message_id, {})
        return message if message.get("role") == "activity" else {}

    def text_of(self, message_id: str) -> str:
        message = self._message(message_id)
        message["content"] = plain(message) + "".join(self._texts.pop(message_id, ()))
        return plain(message)

    def add(self, message: Json) -> None:
        self._messages.append(message)
        self._note(message)

    def add_result(self, result: Json) -> None:
        """Put it right behind its call, as model APIs insist, in place of any earlier one."""
        call_id, messages = result["toolCallId"], self._messages
        if earlier := self.results.get(call_id):
            messages[self._place(earlier)] = result
        else:
            caller = self._callers.get(call_id)
            place = self._place(caller) + 1 if caller else len(messages)
            while place < len(messages) and messages[place]["role"] == "tool":
                place += 1
            messages.insert(place, result)
        self._note(result)

    def retract(self, message_id: str, ending: str) -> None:
        self._message(message_id)["content"] = self.text_of(message_id).removesuffix(ending)

    def drop_unfinished_calls(self) -> None:
        """Half of a call's arguments is not JSON, and would fail every later run."""
        for call_id in self._arguments.keys() & self.calls.keys():
            if not self.calls[call_id]["function"]["arguments"]:
                self._callers.pop(call_id)["toolCalls"].remove(self.calls.pop(call_id))
        self._arguments.clear()

    def apply(self, event: core.BaseEvent) -> None:
        match event:
            case core.TextMessageContentEvent() | core.ReasoningMessageContentEvent():
                self._texts[event.message_id].append(event.delta)
                if event.metadata:
                    annotate(self._message(event.message_id), event)
            case core.ToolCallArgsEvent():
                self._arguments[event.tool_call_id].append(event.delta)
                annotate(self.calls.get(event.tool_call_id, {}), event)
            case core.TextMessageStartEvent() | core.ReasoningMessageStartEvent():
                self._free(event.message_id)
                opening = wire(event, "role", "name", "subagent_run_id")
                annotate(self._message(event.message_id, content="", **opening), event)
            case core.TextMessageEndEvent() | core.ReasoningMessageEndEvent():
                annotate(self._message(event.message_id), event)
            case core.ToolCallStartEvent():
                self._start_call(event)
            case core.ToolCallEndEvent():
                self._end_call(event)
            case core.ToolCallResultEvent():
                result = wire(event, "tool_call_id", "content", "metadata", "subagent_run_id")
                self.add_result({"id": event.message_id, "role": "tool", **result})
            case core.ReasoningEncryptedValueEvent():
                among = self.calls if event.subtype == "tool-call" else self._by_id
                among.get(event.entity_id, {})["encryptedValue"] = event.encrypted_value
            case core.MessagesSnapshotEvent():
                self.before_snapshot = self.messages
                self._index(reconciled(self.messages, list(map(wire, event.messages))))
            case core.StateSnapshotEvent():
                self.state = event.snapshot
            case core.StateDeltaEvent():
                self.state = self._patched(self.state, event.delta)
            case core.ActivitySnapshotEvent():
                self._set_activity(event)
            case core.ActivityDeltaEvent():
                self._patch_activity(event)

    def _start_call(self, event: core.ToolCallStartEvent) -> None:
        call_id = event.tool_call_id
        self._arguments[call_id] = []
        # A call that resumes may be announced again. Only an id that has its result is free.
        if call_id not in self.calls or call_id in self.results:
            self._free(event.parent_message_id or "")
            caller = self._by_id.get(event.parent_message_id or "")
            if caller is None or caller["role"] != "assistant":
                message_id = call_id if caller else event.parent_message_id or call_id
                caller = {"id": message_id, "role": "assistant", **wire(event, "subagent_run_id")}
                self.add(caller)
            function = {"name": event.tool_call_name, "arguments": ""}
            call = {"id": call_id, "type": "function", "function": function}
            caller.setdefault("toolCalls", []).append(call)
            self._note_call(call, caller)
        annotate(self.calls[call_id], event)

    def _end_call(self, event: core.ToolCallEndEvent) -> None:
        arguments = "".join(self._arguments.pop(event.tool_call_id))
        if call := self.calls.get(event.tool_call_id):
            call["function"]["arguments"] = arguments or call["function"]["arguments"] or "{}"
            annotate(call, event)

    def _set_activity(self, event: core.ActivitySnapshotEvent) -> None:
        if event.replace is not False or event.message_id not in self._by_id:
            activity = self._message(event.message_id, role="activity")
            if activity["role"] == "activity":
                activity |= wire(event, "activity_type", "content", "subagent_run_id")
                annotate(activity, event)

    def _patch_activity(self, event: core.ActivityDeltaEvent) -> None:
        activity = self._by_id.get(event.message_id)
        if activity and activity["role"] == "activity":
            activity["content"] = self._patched(activity["content"], event.patch)
            annotate(activity, event)

    def _patched(self, document: Any, operations: Sequence[BaseModel]) -> Any:
        try:
            patch = list(map(wire, operations))
            return jsonpatch.apply_patch(document, patch, in_place=True, atomic=True)
        except (jsonpatch.JsonPatchException, JsonPointerException, TypeError) as error:
            # Only the name: the library's own text quotes the document.
            self._report(f"skipped a patch that does not apply: {type(error).__name__}")
            return document

    def _free(self, message_id: str) -> None:
        """Some agents number messages afresh in each turn. The earlier one takes another id."""
        if message_id in self._earlier and (earlier := self._by_id.pop(message_id, None)):
            earlier["id"] = str(uuid4())
            self._by_id[earlier["id"]] = earlier
        self._earlier.discard(message_id)

    def _message(self, message_id: str, **opening: Any) -> Json:
        if message_id not in self._by_id:
            self.add({"id": message_id, "role": "assistant", **opening})
        return self._by_id[message_id]

    def _place(self, message: Json) -> int:
        latest_first = range(len(self._messages) - 1, -1, -1)
        return next(place for place in latest_first if self._messages[place] is message)

    def _index(self, messages: Iterable[Json]) -> None:
        self.calls: dict[str, Json] = {}
        self.results: dict[str, Json] = {}
        self._callers: dict[str, Json] = {}
        self._by_id: dict[str, Json] = {}
        self._messages: list[Json] = []
        for message in messages:
            self.add(message)

    def _note(self, message: Json) -> None:
        self._by_id[message["id"]] = message
        if message["role"] == "tool":
            self.results[message["toolCallId"]] = message
        for call in message.get("toolCalls", ()):
            self._note_call(call, message)

    def _note_call(self, call: Json, caller: Json) -> None:
        self.calls[call["id"]], self._callers[call["id"]] = call, caller
        self.results.pop(call["id"], None)  # some models number their calls afresh in each reply


def wire(model: BaseModel, *members: str) -> Json:
    return model.model_dump(by_alias=True, include=set(members) or None)


def annotate(target: Json, event: core.BaseEvent) -> None:
    if event.metadata:
        target.setdefault("metadata", {}).update(event.metadata)


def plain(message: Json) -> str:
    """A message's text, without any other parts."""
    match message.get("content"):
        case str(text):
            return text
        case list(parts):
            return "".join(part.get("text", "") for part in parts)
        case _:
            return ""


def reconciled(ours: list[Json], snapshot: list[Json]) -> list[Json]:
    """The snapshot, with what it does not speak of kept ahead of the message that it preceded."""
    kept_roles = OFTEN_LEFT_OUT - {message["role"] for message in snapshot}
    ahead_of: dict[str | None, list[Json]] = {message["id"]: [] for message in snapshot}
    waiting: list[Json] = []
    for message in ours:
        if message["id"] in ahead_of:
            ahead_of[message["id"]] += waiting
            waiting = []
        elif message["role"] in kept_roles:
            waiting.append(message)
    merged = (each for message in snapshot for each in (*ahead_of.pop(message["id"], ()), message))
    return [*merged, *waiting]
