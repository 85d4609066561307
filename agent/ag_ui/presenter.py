"""What the customer sees of a turn's events, once the history has taken each in. No I/O.

An entry that is not text is a write to the database, so a card is yielded only when it changes.
Arguments, results, reasoning and state leave here only if the operator has chosen to show them.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal

from ag_ui import core

from agent.ag_ui.history import Json, plain
from agent.ag_ui.interrupts import approval_of, card_key
from agent.ag_ui.speech import Speech
from agent.ag_ui.thread import UNKNOWN, Thread
from agent.ag_ui.tools import COMPONENTS, component_of
from agent.reply import parse_json, write_json
from conversation.call import Said
from conversation.entries import Activity, ActivityState


class Presenter:
    def __init__(self, thread: Thread, *, show_details: bool) -> None:
        self.a2ui: list[tuple[str, Any, str]] = []  # batches that `Surfaces` has yet to take
        self.apps: dict[str, Json] = {}  # to be fetched when the run has ended
        self.speech = Speech()
        self._thread = thread
        self._history = thread.history
        self._show_details = show_details
        self._cards: dict[str, Activity] = {}
        self._old_messages = {message["id"] for message in thread.history.messages}
        self._old_calls = set(thread.history.calls)
        self._resumed = {
            call_id
            for call_id in thread.history.unanswered
            if thread.history.tool_of(call_id) not in COMPONENTS
        }
        self._resumes = thread.has_verdicts
        self._begun: set[str] = set()
        self._concluded: set[str] = set()
        self._old_state = write_json(thread.history.state) if show_details else ""

    def show(self, event: core.BaseEvent) -> Sequence[Said]:
        if type(event) is core.TextMessageContentEvent:
            return self.speech.add(event.message_id, event.delta)
        return list(self._entries(event))

    def ending(self) -> Iterator[Said]:
        if self._resumes:  # never drawn: a verdict is answered even by a run that says nothing
            yield Activity(key="resume", kind="state", state="done", resumed=True)
        if self._show_details and (state := write_json(self._history.state)) != self._old_state:
            yield Activity(key="state", kind="state", state="done", result=state)
        if pauses := self._thread.pauses:
            approval = approval_of(pauses, self._history)
            for pause in pauses:
                yield from self._tool(pause.call_id, "asked")
            yield approval

    def _entries(self, event: core.BaseEvent) -> Iterator[Said]:
        match event:
            case core.TextMessageStartEvent(role="assistant" | None):
                self.speech.open.add(event.message_id)
            case core.TextMessageEndEvent():
                yield from self.speech.end(event.message_id)
            case core.ToolCallStartEvent() if event.tool_call_id not in self._resumed:
                self._begun.add(event.tool_call_id)
                yield from self._tool(event.tool_call_id, "streaming")
            case core.ToolCallEndEvent() if event.tool_call_id not in self._resumed:
                yield from self._called(event.tool_call_id)
            case core.ToolCallResultEvent():
                yield from self._answered(event.tool_call_id)
            case core.ReasoningEncryptedValueEvent():
                call_id = self._history.answered_by(event.entity_id)
                if call_id and call_id in self._concluded:
                    yield from self._answered(call_id)
            case core.MessagesSnapshotEvent():
                yield from self._snapshot()
            case core.StepStartedEvent() | core.StepFinishedEvent():
                key = f"{event.subagent_run_id or ''}:{event.step_name}"
                running = isinstance(event, core.StepStartedEvent)
                yield from self._progress(
                    "step", key, "ready" if running else "done", event.step_name
                )
            case core.SubagentStartedEvent():
                yield from self._progress("subagent", event.subagent_run_id, "ready", event.name)
            case core.SubagentFinishedEvent():
                yield from self._progress("subagent", event.subagent_run_id, "done")
            case core.SubagentErrorEvent():
                yield from self._progress("subagent", event.subagent_run_id, "error")
            case core.ReasoningMessageEndEvent() if self._show_details:
                if text := self._history.text_of(event.message_id):
                    key = f"reasoning:{event.message_id}"
                    yield Activity(key=key, kind="reasoning", state="done", result=text)
            case core.ActivitySnapshotEvent() | core.ActivityDeltaEvent():
                self._activity(self._history.activity(event.message_id))

    def _activity(self, message: Json) -> None:
        match message:
            case {"activityType": "a2ui-surface", "content": {"a2ui_operations": operations}}:
                fallback = message["content"].get("fallback")
                words = fallback if isinstance(fallback, str) else ""
                self.a2ui.append((message["id"], operations, words))
            case {"activityType": "mcp-apps", "content": dict(content)}:
                self.apps[message["id"]] = content

    def _called(self, call_id: str) -> Iterator[Said]:
        function = self._history.calls.get(call_id, {}).get("function")
        if not function or function["name"] not in COMPONENTS:
            yield from self._tool(call_id, "ready")
            return
        try:
            component = component_of(function["name"], function["arguments"])
        except ValueError as error:
            self._thread.could_not_show(call_id, str(error))
        else:
            self._thread.showed(call_id, component)
            yield component

    def _answered(self, call_id: str) -> Iterator[Said]:
        self._resumed.discard(call_id)
        self._concluded.add(call_id)
        if call_id in self._thread.refused and call_id not in self._begun:
            return self._tool(call_id, "denied")
        return self._tool(call_id, state_after(self._history.results[call_id]))

    def _snapshot(self) -> Iterator[Said]:
        """Show what only the snapshot brought. An agent may give old messages new ids in it."""
        messages = self._history.messages
        ids = {message["id"] for message in messages}
        renamed = {
            plain(message)
            for message in self._history.before_snapshot
            if message["id"] not in ids and message["role"] == "assistant"
        }
        for message in replies_to(self._thread.last_prompt, messages):
            if plain(message) in renamed:
                self._old_messages.add(message["id"])
            yield from self._unstreamed(message)
        known = self._old_messages | {message["id"] for message in self._history.before_snapshot}
        for message in messages:
            if message["id"] not in known:
                self._activity(message)
        for call_id in sorted(self._begun | self._resumed | self._concluded):
            if (result := self._history.results.get(call_id)) and plain(result) != UNKNOWN:
                yield from self._answered(call_id)

    def _unstreamed(self, message: Json) -> Iterator[Said]:
        known = (self._old_messages, self.speech.spoken, self.speech.open)
        if not any(message["id"] in ids for ids in known):
            yield from self.speech.say(message["id"], plain(message))
        for call in message.get("toolCalls", ()):
            if call["id"] not in self._old_calls and call["id"] not in self._begun:
                self._begun.add(call["id"])
                yield from self._called(call["id"])

    def _tool(self, call_id: str, state: ActivityState) -> Iterator[Said]:
        function = self._history.calls.get(call_id, {}).get("function")
        if not function or function["name"] in COMPONENTS:
            return
        result = self._history.results.get(call_id, {})
        details = {
            "arguments": function["arguments"],
            "result": plain(result) or result.get("error", ""),
        }
        yield from self._move(
            Activity(
                key=card_key(call_id),
                kind="tool",
                name=function["name"],
                state=state,
                resumed=call_id not in self._begun,
                **(details if self._show_details else {}),
            )
        )

    def _progress(
        self, kind: Literal["step", "subagent"], key: str, state: ActivityState, name: str = ""
    ) -> Iterator[Said]:
        key = f"{kind}:{key}"
        name = self._cards[key].name if key in self._cards else name
        return self._move(Activity(key=key, kind=kind, name=name, state=state))

    def _move(self, card: Activity) -> Iterator[Said]:
        if self._cards.get(card.key) != card:
            self._cards[card.key] = card
            yield card


def state_after(result: Json) -> ActivityState:
    """A result event cannot say that its call failed, so Pydantic AI says it in the next one."""
    with suppress(ValueError):  # anyone else's value is opaque
        match parse_json(result.get("encryptedValue") or "{}"):
            case {"pydantic_ai": {"outcome": "interrupted"}}:
                return "ready"  # it may have acted, and will never say
            case {"pydantic_ai": {"outcome": "failed" | "retried" | "denied" | "skipped"}}:
                return "error"
    return "error" if result.get("error") else "done"


def replies_to(prompt: Json, messages: Sequence[Json]) -> list[Json]:
    """The assistant's messages since this prompt. A snapshot from before it has none."""
    prompts = [place for place, message in enumerate(messages) if message["role"] == "user"]
    by_id = [place for place in prompts if messages[place]["id"] == prompt.get("id")]
    by_text = [place for place in prompts if plain(messages[place]) == plain(prompt)]
    start = max(by_id or by_text, default=len(messages) if prompts else 0)
    return [message for message in messages[start:] if message["role"] == "assistant"]
