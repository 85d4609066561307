"""What we hold for the agent between runs: messages, state, and what is still open. No I/O.

An interrupt is answered in one request, and forgotten as that request is made. Between runs
every tool call has a result, unless an open interrupt or picker is holding it.
"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Self
from uuid import uuid4

from agent.ag_ui.decoder import Report
from agent.ag_ui.history import History, Json
from agent.ag_ui.interrupts import Pause, resumption, with_their_calls
from agent.reply import parse_json, write_json
from conversation.approvals import Verdict
from conversation.entries import Component, Picker, Text
from conversation.memory import Recollection
from conversation.turn import Turn

SHOWN = "Shown to the customer."
NOT_PICKED = "Shown to the customer, who did not pick an option."
REFUSED = "The customer did not approve this call."
UNKNOWN = (
    "The outcome of this call is unknown: its result was lost, and it may have been carried out. "
    "Check before calling it again."
)


class Thread:
    def __init__(self, history: History, pauses: Sequence[Pause] = (), picker: str = "") -> None:
        self.history = history
        self.pauses = tuple(pauses)
        self.refused: set[str] = set()  # the calls that were denied, or typed past
        self.last_prompt: Json = {}
        self.surfaces: list[Json] = []
        self._picker = picker  # the call whose result will be the customer's pick
        self._verdicts: tuple[Verdict, ...] = ()
        self._unsaid: Json | None = None
        self._our_results: dict[str, Json] = {}  # held back: a snapshot would drop them
        self._owes_results = False

    @classmethod
    def recalled(cls, recollection: Recollection, report: Report) -> Self:
        kept = parse_json(recollection.content or "{}")
        history = History(kept.get("messages", []), kept.get("state", {}), report)
        pauses = [Pause(**pause) for pause in kept.get("pauses", ())]
        thread = cls(history, pauses, kept.get("picker", ""))
        thread.surfaces = kept.get("surfaces", [])
        for turn in recollection.missed:
            if not (turn.action and turn.action.server is not None):  # never meant for the model
                thread._catch_up(turn)
        return thread

    def memory(self) -> str:
        self._say()
        kept = {"messages": self.history.messages, "state": self.history.state}
        kept |= {"surfaces": self.surfaces} if self.surfaces else {}
        return write_json(kept | {"pauses": list(map(asdict, self.pauses)), "picker": self._picker})

    @property
    def needs_another_run(self) -> bool:
        return bool(self._unsaid) or (self._owes_results and not (self.pauses or self._picker))

    @property
    def has_verdicts(self) -> bool:
        return bool(self._verdicts)

    def begin_turn(self, turn: Turn) -> None:
        verdicts = turn.pick.verdicts if turn.pick else ()
        if verdicts and len(verdicts) == len(self.pauses):
            self._verdicts = verdicts
            self._close_picker(NOT_PICKED)
        elif turn.pick and self._picker and not turn.action:
            decision = {"decision_id": str(turn.id)} if turn.binding else {}
            pick = {"picked": turn.prompt, "binding": turn.binding}
            self._close_picker(write_json(pick | decision))
        else:
            self._unsaid = {"id": str(turn.message_id), "role": "user", "content": turn.prompt}

    def begin_run(self) -> Json:
        """The members of the run input that come from this thread."""
        pauses, verdicts = self.pauses, self._verdicts
        self.pauses, self._verdicts = (), ()
        approved = {
            p.call_id for p, verdict in zip(pauses, verdicts, strict=False) if verdict.approved
        }
        self.refused |= {pause.call_id for pause in pauses} - approved
        # LangGraph reads no new message while it resumes, so that waits for a run of its own.
        if not any(pause.from_langgraph for pause in pauses):
            self._say()
        messages = list(filter(is_for_the_agent, self.history.messages))
        self.last_prompt = next((m for m in reversed(messages) if m["role"] == "user"), {})
        return {"messages": messages, "state": self.history.state} | resumption(pauses, verdicts)

    def showed(self, call_id: str, component: Component) -> None:
        is_picker = isinstance(component, Picker)
        self._our_results[call_id] = {"content": NOT_PICKED if is_picker else SHOWN}
        if is_picker:
            self._picker = call_id  # only a turn's last can be answered

    def could_not_show(self, call_id: str, cause: str) -> None:
        error = f"Nothing was shown. Correct the arguments and call again. {cause}"
        self._our_results[call_id] = {"content": error, "error": error}

    def end_run(self, pauses: Sequence[Pause] = ()) -> None:
        """However it ended."""
        self.history.drop_unfinished_calls()
        self.pauses = with_their_calls(pauses, self.history)
        held = {self._picker, *(pause.call_id for pause in self.pauses)}
        holds_all = any(pause.from_langgraph for pause in self.pauses)
        self._owes_results = False
        for call_id in self.history.unanswered:
            if call_id in held:
                continue
            if ours := self._our_results.get(call_id):
                self._owes_results = True
                self._add_result(call_id, **ours)
            elif not holds_all:
                self._add_result(call_id, content=REFUSED if call_id in self.refused else UNKNOWN)
        self._our_results.clear()
        if self._picker not in self.history.unanswered:
            self._picker = ""  # the agent has closed the call, so a pick will go as a message

    def _catch_up(self, turn: Turn) -> None:
        """Take in a turn of which only the transcript is left."""
        self.begin_turn(turn)
        self.begin_run()
        self._say()
        self.end_run()
        if text := "\n\n".join(entry.text for entry in turn.entries if isinstance(entry, Text)):
            self.history.add({"id": str(turn.id), "role": "assistant", "content": text})

    def _say(self) -> None:
        if self._unsaid:
            self._close_picker(NOT_PICKED)
            self.history.add(self._unsaid)
            self._unsaid = None

    def _close_picker(self, content: str) -> None:
        if self._picker:
            self._add_result(self._picker, content=content)
            self._picker = ""

    def _add_result(self, call_id: str, **result: str) -> None:
        self.history.add_result(
            {"id": str(uuid4()), "role": "tool", "toolCallId": call_id} | result
        )


def is_for_the_agent(message: Json) -> bool:
    """Model APIs refuse an assistant's message that has nothing in it."""
    if message["role"] == "assistant":
        return any(map(message.get, ("content", "toolCalls", "encryptedValue")))
    return bool(message["role"] != "activity")
