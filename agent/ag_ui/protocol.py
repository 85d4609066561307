"""The `ag-ui` protocol: post the thread, and yield the reply as transcript entries.

A turn is one run, or several: after the model has drawn something, it is run again to go on.
"""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from uuid import uuid5

from ag_ui.core import PROTOCOL_VERSION
from simplejson import RawJSON

from agent.ag_ui.apps import MOST_APPS, Apps
from agent.ag_ui.history import Json
from agent.ag_ui.presenter import Presenter
from agent.ag_ui.run import Run
from agent.ag_ui.thread import Thread
from agent.ag_ui.tools import TOOLS
from agent.endpoint import Endpoint, Sequel
from agent.reply import Reply, parse_json, write_json
from conversation.call import Call, Said
from conversation.errors import TurnError, failed, interrupted
from conversation.surfaces import Surfaces
from conversation.turn import Turn, delivery_of

MOST_RUNS = 8
TOOLS_JSON = RawJSON(write_json(TOOLS))  # the same for every run


class AgUiAgent:
    def __init__(
        self, endpoint: Endpoint, *, show_details: bool = False, views: bool = False
    ) -> None:
        self._views = views
        self._endpoint = endpoint
        self._show_details = show_details

    def answer(self, call: Call) -> AsyncGenerator[Said, None]:
        apps, action = Apps(self._endpoint, call, enabled=self._views), call.turn.action
        if action and action.server is not None:
            return apps.call_tool(action.server)
        return self._converse(call, apps)

    async def _converse(self, call: Call, apps: Apps) -> AsyncGenerator[Said, None]:
        recollection = await call.recall()
        thread = Thread.recalled(recollection, call.report)
        surfaces = Surfaces(call, thread.surfaces, recollection.missed, views=self._views)
        thread.begin_turn(call.turn)
        presenter = Presenter(thread, show_details=self._show_details)
        sequel, delivered = None, True
        try:
            for number in range(1, MOST_RUNS + 1):
                body = run_input(call, sequel) | thread.begin_run()
                if not sequel:
                    body["forwardedProps"] |= user_action(call.turn)
                run = Run(thread.history, presenter, call.report)
                try:
                    async with (
                        self._endpoint.post(call, body, sequel) as reply,
                        aclosing(read(reply, run, presenter, surfaces)) as entries,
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
            for entry in await surfaces.drawings(last=True):
                yield entry
            if len(presenter.apps) > MOST_APPS:
                raise failed(f"the agent sent more than {MOST_APPS} MCP Apps in one turn")
            for content in presenter.apps.values():
                yield await apps.view(content)
            for entry in presenter.ending():
                yield entry
        except TurnError as error:
            delivered = delivery_of(error.outcome) != "not_sent"
            for text in presenter.speech.end_all():
                yield text
            for entry in await surfaces.drawings(last=True):
                yield entry
            raise
        finally:
            if delivered:
                for message_id, unshown in presenter.speech.held.items():  # left by a Stop
                    thread.history.retract(message_id, unshown)
                thread.surfaces = surfaces.memory()
                call.memory = thread.memory()


def run_input(call: Call, sequel: Sequel | None) -> Json:
    return {
        "threadId": str(call.turn.thread_id),
        "runId": str(sequel.id if sequel else call.turn.id),
        "protocolVersion": PROTOCOL_VERSION,
        "tools": TOOLS_JSON,
        "context": [{"description": "The customer's name", "value": call.caller.name}],
        "forwardedProps": {},
    }


def user_action(turn: Turn) -> Json:
    """A press in a surface, where AG-UI's A2UI middleware looks for it."""
    if not turn.action or turn.action.kind != "press":
        return {}
    pressed = parse_json(turn.prompt)
    action = {
        "name": pressed["action"],
        "surfaceId": turn.action.surface,
        "sourceComponentId": turn.action.source,
        "timestamp": turn.started_at.isoformat(),
        "context": pressed["context"],
    }
    return {"a2uiAction": {"userAction": action}}


async def read(
    reply: Reply, run: Run, presenter: Presenter, surfaces: Surfaces
) -> AsyncGenerator[Said, None]:
    async with aclosing(reply.events()) as events:
        async for event in events:
            try:
                entries = run.take(event.data)
            except TurnError:
                if run.order.finished:
                    await reply.linger()
                raise
            reply.may_end = run.order.finished
            while presenter.a2ui:
                surfaces.take(*presenter.a2ui.pop(0))
                entries += await surfaces.drawings()
            for entry in entries:
                yield entry
    if not run.order.finished:
        raise interrupted("the stream ended with neither RUN_FINISHED nor RUN_ERROR")
