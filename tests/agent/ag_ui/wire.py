"""AG-UI events, and a thread that keeps its memory between turns as the store does."""

import asyncio
import json
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, datetime
from uuid import uuid4

from agent.choice import agent_for
from agent.endpoint import Endpoint
from conversation.approvals import Verdict
from conversation.call import Call, Caller
from conversation.entries import apply
from conversation.errors import TurnError
from conversation.memory import Recollection
from conversation.turn import Outcome, Pick
from tests.support.calls import Result, a_turn, agent_settings, as_entry, new_token

IDS = {"threadId": "t", "runId": "r"}
STARTED = {"type": "RUN_STARTED", **IDS}
FINISHED = {"type": "RUN_FINISHED", **IDS}


def event(kind, **members):
    return {"type": kind, **members}


def run(*events):
    return [STARTED, *events, FINISHED]


def paused(*events, interrupts):
    return [STARTED, *events, FINISHED | {"outcome": event("interrupt", interrupts=interrupts)}]


def text(message_id, *deltas, role="assistant"):
    return [
        event("TEXT_MESSAGE_START", messageId=message_id, role=role),
        *(event("TEXT_MESSAGE_CONTENT", messageId=message_id, delta=delta) for delta in deltas),
        event("TEXT_MESSAGE_END", messageId=message_id),
    ]


def tool_call(call_id, name, arguments):
    delta = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return [
        event("TOOL_CALL_START", toolCallId=call_id, toolCallName=name),
        event("TOOL_CALL_ARGS", toolCallId=call_id, delta=delta),
        event("TOOL_CALL_END", toolCallId=call_id),
    ]


def tool_result(call_id, content):
    return event("TOOL_CALL_RESULT", messageId=f"{call_id}!", toolCallId=call_id, content=content)


class Conversation:
    def __init__(self, url, **settings):
        self.settings = agent_settings(url, FRONTDESK_AGENT_PROTOCOL="ag-ui", **settings)
        self.id = uuid4()
        self.kept = Recollection()
        self.yielded = []
        self.crashes = False  # so the next turns' memory is not written

    async def say(self, prompt, **fields):
        self.turn = a_turn(prompt, thread_id=self.id, **fields)
        result, self.yielded = Result(), []
        caller = Caller("alice", "Alice Kim", datetime.now(UTC), "first-token", new_token)
        call = Call(self.turn, caller, lambda: asyncio.sleep(0), result.reports.append, self.recall)
        try:
            async with aclosing(Endpoint(self.settings)) as endpoint:
                async for said in agent_for(self.settings, endpoint).answer(call):
                    self.yielded.append(entry := as_entry(said))
                    result.entries = apply(result.entries, entry)
        except TurnError as error:
            result.error = error
        finally:
            if self.crashes:
                lost = replace(self.turn, entries=result.entries, outcome=Outcome.INTERRUPTED)
                self.kept = replace(self.kept, missed=(*self.kept.missed, lost))
            elif call.memory:
                self.kept = Recollection(call.memory)
        return result

    async def pick(self, value, *, binding=False, verdicts=()):
        pick = Pick(turn=1, option=0, label=value, binding=binding, verdicts=verdicts)
        return await self.say(value, pick=pick)

    async def decide(self, *approvals, **values):
        verdicts = [Verdict(approved=approved, values=values) for approved in approvals]
        return await self.pick("A verdict", binding=True, verdicts=verdicts)

    async def recall(self):
        return self.kept
