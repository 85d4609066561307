"""The `ag-ui` protocol: post the thread, and yield the reply as transcript entries.

A turn is one run, or several: after the model has drawn something, it is run again to go on.
"""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from uuid import uuid5

from ag_ui.core import PROTOCOL_VERSION

from agent.ag_ui.history import Json
from agent.ag_ui.presenter import Presenter
from agent.ag_ui.run import Run
from agent.ag_ui.thread import Thread
from agent.ag_ui.tools import TOOLS
from agent.endpoint import Endpoint, Sequel
from agent.reply import Reply
from conversation.call import Call
from conversation.entries import Entry
from conversation.errors import TurnError, failed, interrupted
from conversation.turn import delivery_of

MOST_RUNS = 8


class AgUiAgent:
    def __init__(self, endpoint: Endpoint, *, show_details: bool = False) -> None:
        self._endpoint = endpoint
        self._show_details = show_details

    async def answer(self, call: Call) -> AsyncGenerator[Entry, None]:
        thread = Thread.recalled(await call.recall(), call.report)
        thread.begin_turn(call.turn)
        presenter = Presenter(thread, show_details=self._show_details)
        sequel, delivered = None, True
        try:
            for number in range(1, MOST_RUNS + 1):
                body = run_input(call, sequel) | thread.begin_run()
                run = Run(thread.history, presenter, call.report)
                try:
                    async with (
                        self._endpoint.post(call, body, sequel) as reply,
                        aclosing(read(reply, run)) as entries,
                    ):
                        async for entry in entries:
                            yield entry
                finally:
                    thread.end_run(run.pauses)
                if not thread.needs_another_run:
                    break
                sequel = Sequel(uuid5(call.turn.id, str(number)), reply.turn_bytes)
            else:
                raise failed(f"the agent had not finished after {MOST_RUNS} runs")
            for entry in presenter.ending():
                yield entry
        except TurnError as error:
            delivered = delivery_of(error.outcome) != "not_sent"
            for entry in presenter.speech.end_all():
                yield entry
            raise
        finally:
            if delivered:
                call.memory = thread.memory()


def run_input(call: Call, sequel: Sequel | None) -> Json:
    return {
        "threadId": str(call.turn.thread_id),
        "runId": str(sequel.id if sequel else call.turn.id),
        "protocolVersion": PROTOCOL_VERSION,
        "tools": TOOLS,
        "context": [{"description": "The customer's name", "value": call.caller.name}],
        "forwardedProps": {},
    }


async def read(reply: Reply, run: Run) -> AsyncGenerator[Entry, None]:
    async with aclosing(reply.events()) as events:
        async for event in events:
            try:
                entries = run.take(event.data)
            except TurnError:
                if run.order.finished:
                    await reply.linger()
                raise
            reply.may_end = run.order.finished
            for entry in entries:
                yield entry
    if not run.order.finished:
        raise interrupted("the stream ended with neither RUN_FINISHED nor RUN_ERROR")
