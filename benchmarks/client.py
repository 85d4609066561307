"""Customers without a browser: the page's requests and socket frames, with every answer checked.

A frame costs one JSON parse and one timestamp, so that hundreds of streams fit on a core.
Unlike stock Chainlit's page, a tab opens its websocket at once, with no long polling first.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

import aiohttp

from benchmarks.reply import Reply, check
from benchmarks.script import BRIEF, Script

PATIENCE_SECONDS = 120
SIDEBAR_PAGE, SEARCH_PAGE = 35, 20  # what Chainlit's page asks for


class Customer:
    """One browser profile: its cookies and its connections."""

    def __init__(self, url: str, name: str) -> None:
        self.url = url
        self.name = name
        self.http = aiohttp.ClientSession(
            headers={"Origin": url, "Accept-Language": "en-US"},
            cookie_jar=aiohttp.CookieJar(unsafe=True, quote_cookie=False),
            timeout=aiohttp.ClientTimeout(PATIENCE_SECONDS),
            raise_for_status=True,
        )

    async def fetch(self, path: str, method: str = "GET", **options: Any) -> bytes:
        async with self.http.request(method, self.url + path, **options) as response:
            return await response.read()

    async def threads(self, search: str | None = None) -> Any:
        page = {"first": SEARCH_PAGE if search else SIDEBAR_PAGE}
        query = {"pagination": page, "filter": {"search": search}}
        return json.loads(await self.fetch("/project/threads", "POST", json=query))["data"]

    @asynccontextmanager
    async def tab(self, thread_id: str = "") -> AsyncIterator["Tab"]:
        session_id = str(uuid4())
        address = f"{self.url}/ws/socket.io/?EIO=4&transport=websocket"
        async with self.http.ws_connect(address, compress=15, max_msg_size=0) as socket:
            tab = Tab(self, socket, session_id)
            reader = asyncio.create_task(tab.read())
            try:
                await tab.open(thread_id)
                yield tab
            finally:
                reader.cancel()


class Tab:
    def __init__(
        self, customer: Customer, socket: aiohttp.ClientWebSocketResponse, session_id: str
    ) -> None:
        self.customer = customer
        self.latest: dict[str, Any] = {}  # the last payload of each event
        self._socket = socket
        self.session_id = session_id
        self._reply: Reply | None = None
        self._fault = ""
        self._changed = asyncio.Event()
        self._sources: set[str] = set()

    @property
    def thread_id(self) -> str:
        return str(self.latest["first_interaction"]["thread_id"])

    @property
    def resumed_messages(self) -> int:
        steps = self.latest["resume_thread"]["steps"]
        return sum(step["type"] in ("user_message", "assistant_message") for step in steps)

    async def open(self, thread_id: str) -> None:
        hello = {"clientType": "webapp", "sessionId": self.session_id, "userEnv": "{}"}
        await self._until(lambda: "handshake" in self.latest)
        await self._socket.send_str("40" + json.dumps(hello | {"threadId": thread_id}))
        await self._until(lambda: "connected" in self.latest)
        await self._emit("connection_successful")
        await self._emit("fetch_favorites")
        await self._until(lambda: ("resume_thread" if thread_id else "task_end") in self.latest)

    async def show_all(self) -> None:
        """Press "Show earlier messages" for as long as there is such a button."""
        while self.latest["resume_thread"]["steps"][0]["id"] == "earlier":
            del self.latest["resume_thread"]
            await self._emit("earlier")
            await self._until(lambda: "resume_thread" in self.latest)

    async def ask(self, script: Script) -> Reply:
        message = {
            "id": str(uuid4()),
            "name": self.customer.name,
            "type": "user_message",
            "output": script.prompt,
            "createdAt": datetime.now(UTC).isoformat(),
        }
        first = "first_interaction" not in self.latest
        reply = await self._turn(script, "client_message", message=message, fileReferences=[])
        if first:
            await self.customer.threads()  # the sidebar shows the new thread
        return reply

    async def pick(self, asked: Reply, option: int) -> Reply:
        turn = asked.standing["turn"]
        return await self._turn(BRIEF, "pick", turn=turn, option=option, confirmed=True)

    async def press(self, shown: Reply) -> Reply:
        """Fill in every field of a form, and send it."""
        place = {name: shown.props("Generated")[name] for name in ("turn", "place")}
        typed = {f"/field{n}": "Typed" for n in range(shown.script.form)}
        return await self._turn(BRIEF, "press", **place, button="send@/", typed=typed)

    async def read(self) -> None:
        async for message in self._socket:
            if message.data == "2":
                await self._socket.send_str("3")
            else:
                self._take(str(message.data))
        self._fault = self._fault or "the socket closed"
        self._changed.set()

    def _take(self, frame: str) -> None:
        if frame.startswith("42"):
            event, *arguments = json.loads(frame[2:])
            data: Any = arguments[0] if arguments else None
            self.latest[event] = data
            if self._reply:
                self._reply.take(event, data)
            if event == "stream_token":
                return  # nothing waits for one
            if event == "window_message" and data["frontdesk"] != "thread":
                self._fault = frame
        elif frame.startswith(("0", "40")):
            self.latest["handshake" if frame[0] == "0" else "connected"] = frame
        else:
            self._fault = frame
        self._changed.set()

    async def _turn(self, script: Script, event: str, **payload: object) -> Reply:
        reply = self._reply = Reply(script)
        await self._emit(event, payload)
        await self._until(lambda: reply.ended)
        self._reply = None
        check(reply.text == script.text, f"the whole answer, not {reply.text[-80:]!r}")
        await self._draw(reply)
        return reply

    async def _draw(self, reply: Reply) -> None:
        """Fetch what the page needs to show the reply's elements."""
        points = 0
        for element in reply.elements.values():
            if element["type"] == "plotly":
                figure = json.loads(await self.customer.fetch(self._address_of(element)))
                points += len(figure["data"][0]["y"])
            elif element["name"] not in self._sources:
                self._sources.add(element["name"])
                await self.customer.fetch(f"/public/elements/{element['name']}.jsx")
        check(points == reply.script.chart, f"{reply.script.chart} points charted, not {points}")

    def _address_of(self, element: dict[str, Any]) -> str:
        in_session = f"/project/file/{element.get('chainlitKey')}?session_id={self.session_id}"
        return element.get("url") or in_session

    async def _emit(self, *event: object) -> None:
        await self._socket.send_str("42" + json.dumps(event))

    async def _until(self, condition: Callable[[], bool]) -> None:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not condition():
                check(not self._fault, f"an answer, but: {self._fault}")
                self._changed.clear()
                await self._changed.wait()
