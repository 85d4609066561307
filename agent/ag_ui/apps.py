"""MCP Apps. The agent's side holds the MCP connection, and is asked through runs of their own."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any
from uuid import uuid5

from ag_ui import core

from agent.ag_ui.decoder import decode
from agent.ag_ui.history import Json
from agent.endpoint import Endpoint, Sequel
from agent.reply import parse_json, write_json
from conversation.actions import VIEW_CALL
from conversation.call import Call
from conversation.entries import Activity, App, Entry, GeneratedView
from conversation.errors import TurnError, failed, interrupted

MOST_APPS = 8


class Apps:
    def __init__(self, endpoint: Endpoint, call: Call, *, enabled: bool) -> None:
        self._endpoint = endpoint
        self._call = call
        self._enabled = enabled
        self._runs = 0

    async def view(self, content: Json) -> GeneratedView:
        """With no HTML if it cannot be shown."""
        server = {k: v for k in ("serverHash", "serverId") if isinstance(v := content.get(k), str)}
        if not self._enabled:
            self._call.report("an MCP App needs FRONTDESK_GENERATED_VIEWS=true")
            return GeneratedView(html="")
        match await self._try(server, "resources/read", {"uri": content.get("resourceUri")}):
            case {"contents": [{"text": str(html)}, *_]}:
                app = App(
                    server=server,
                    tools=tools_for_apps(await self._try(server, "tools/list", {})),
                    input=write_json(content.get("toolInput") or {}),
                    result=write_json(content.get("result")),
                )
                return GeneratedView(html=html, app=app)
            case _:
                self._call.report("an MCP App's resource could not be read as text")
                return GeneratedView(html="")

    async def call_tool(self, server: dict[str, str]) -> AsyncGenerator[Entry, None]:
        """The turn that an app's confirmed tool call began. The model sees none of it."""
        asked = parse_json(self._call.turn.prompt)
        params = {"name": asked["action"], "arguments": asked["context"]}
        result = await self._ask(server, "tools/call", params, None)
        if not isinstance(result, dict) or "error" in result:
            raise failed(f"the app's tool call failed: {write_json(result)}")
        yield Activity(
            key=VIEW_CALL,
            kind="tool",
            name=asked["action"],
            state="error" if result.get("isError") else "done",
            result=write_json(result),
        )

    async def _try(self, server: dict[str, str], method: str, params: Json) -> Any:
        self._runs += 1
        sequel = Sequel(uuid5(self._call.turn.id, f"app {self._runs}"), 0)
        try:
            return await self._ask(server, method, params, sequel)
        except TurnError:
            return None

    async def _ask(
        self, server: dict[str, str], method: str, params: Json, sequel: Sequel | None
    ) -> Any:
        turn = self._call.turn
        body = {
            "threadId": str(turn.thread_id),
            "runId": str(sequel.id if sequel else turn.id),
            "protocolVersion": core.PROTOCOL_VERSION,
            "messages": [],
            "state": {},
            "tools": [],
            "context": [],
            "forwardedProps": {
                "__proxiedMCPRequest": {**server, "method": method, "params": params}
            },
        }
        async with (
            self._endpoint.post(self._call, body, sequel) as reply,
            aclosing(reply.events()) as events,
        ):
            async for event in events:
                match decode(event.data, self._call.report):
                    case core.RunFinishedEvent(result=result):
                        await reply.linger()
                        return result
                    case core.RunErrorEvent(message=message):
                        raise failed(f"the agent sent RUN_ERROR for {method}: {message}")
        raise interrupted(f"the stream for {method} ended before RUN_FINISHED")


def tools_for_apps(listing: Any) -> tuple[str, ...] | None:
    """None if the agent's side does not list its tools: it must then refuse for itself."""
    match listing:
        case {"tools": list(tools)}:
            return tuple(filter(None, map(name_if_for_apps, tools)))
        case _:
            return None


def name_if_for_apps(tool: Any) -> str | None:
    match tool:
        case {"_meta": {"ui": {"visibility": list(audience)}}} if "app" not in audience:
            return None
        case {"name": str(name)}:
            return name
        case _:
            return None
