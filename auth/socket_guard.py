"""Closes a socket when its login ends, or when its tab has stopped reading."""

import asyncio

import structlog
from starlette.types import Message, Receive, Send

from auth.logins import Ending

LAST_WORDS_SECONDS = 0.4  # time to tell the page why; nothing more is taken from it meanwhile
STALL_SECONDS = 10


class SocketGuard:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive = receive
        self._send = send
        self._ended = False
        self._stalled = False
        self._closing = False
        self._waiting: asyncio.Timeout | None = None

    def login_ended(self, _: Ending) -> None:
        self._ended = True
        asyncio.get_running_loop().call_later(LAST_WORDS_SECONDS, self._close)

    async def receive(self) -> Message:
        try:
            async with asyncio.timeout(0 if self._closing else None) as self._waiting:
                message = await self._receive()
                while self._ended and message["type"] == "websocket.receive":
                    message = await self._receive()
                return message
        except TimeoutError:
            return {"type": "websocket.disconnect", "code": 1008}
        finally:
            self._waiting = None

    async def send(self, *messages: Message) -> None:
        if self._stalled:
            raise ConnectionError("the tab stopped reading")
        try:
            for message in messages:
                async with asyncio.timeout(STALL_SECONDS):
                    await self._send(message)
        except TimeoutError:
            self._stalled = True  # if the tab wakes, it reconnects and is sent the thread afresh
            structlog.get_logger().info("closed a tab that stopped reading")
            self._close()
            raise

    def _close(self) -> None:
        self._closing = self._ended = True
        if self._waiting and not self._waiting.expired():
            self._waiting.reschedule(0)
