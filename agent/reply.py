"""Reading a reply's body as server-sent events or JSON, within the limits on size and silence."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from decimal import Decimal
from typing import Any

import httpx
import simplejson
from httpx_sse import EventSource, ServerSentEvent

from conversation.call import Call
from conversation.errors import TurnError, failed
from conversation.turn import Outcome
from conversation.values import storable
from settings import AgentSettings

SSE = "text/event-stream"
BACKLOG_BYTES = 32 * 1024  # a read this large means that the agent is ahead of us: read on
LINGER_SECONDS = 1
JSON = json.JSONDecoder(parse_float=Decimal, parse_constant=Decimal, strict=False)
UNSTORABLE_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")


def parse_json(text: str) -> Any:
    """JSON with exact numbers and storable strings. Raises ValueError for anything else."""
    try:
        value = JSON.decode(text)
        return cleaned(value) if "\0" in text or UNSTORABLE_ESCAPE.search(text) else value
    except (RecursionError, ArithmeticError):
        raise ValueError("too deeply nested, or a number out of range") from None


def write_json(value: Any) -> str:
    """JSON in which a Decimal is a number, with the digits that it was read with."""
    return simplejson.dumps(value, ensure_ascii=False, separators=(",", ":"), use_decimal=True)


def cleaned(value: Any) -> Any:
    match value:
        case str():
            return storable(value)
        case list():
            return [cleaned(item) for item in value]
        case dict():
            return {storable(key): cleaned(item) for key, item in value.items()}
        case _:
            return value


def size(count: int) -> str:
    return f"{count / 2**20:g} MiB" if count % 2**18 == 0 else f"{count:,} B"


@asynccontextmanager
async def silence(settings: AgentSettings) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds := settings.agent_silence_seconds):
            yield
    except TimeoutError:
        detail = "the agent was silent past FRONTDESK_AGENT_SILENCE_SECONDS"
        raise TurnError(Outcome.INTERRUPTED, "silent", detail, limit=f"{seconds:g}") from None


class Reply:
    def __init__(
        self, response: httpx.Response, call: Call, settings: AgentSettings, spent: int = 0
    ) -> None:
        self.media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        self.turn_bytes = spent
        self.may_end = False  # the answer is whole: a cut or a silence is now only its end
        self._chunks = response.aiter_bytes()
        self._all_read = response.extensions.get("all_read", lambda: False)
        self._call = call
        self._settings = settings
        self._event_bytes = 0  # since the last whole event: httpx-sse would buffer without end

    async def events(self) -> AsyncGenerator[ServerSentEvent, None]:
        if self.media_type != SSE:
            raise failed(f"the agent answered with {self.media_type or 'no type'}, not {SSE}")
        body = httpx.Response(
            200, headers={"content-type": SSE}, content=self._frames(), default_encoding="utf-8-sig"
        )
        async with aclosing(EventSource(body).aiter_sse()) as events:
            async for event in events:
                self._event_bytes = 0
                if len(event.data) * 4 > self._settings.event_bytes:
                    self._check_event(len(event.data.encode()))
                if event.data or event.event != "message":
                    yield event

    async def json(self) -> Any:
        body = bytearray()
        while data := await self._read():
            body += data
            self._check_event(len(body))
        return parse_json(body.decode("utf-8-sig", errors="replace"))

    async def linger(self) -> None:
        """Let an agent that has said its last word finish: hanging up would cancel its clean-up."""
        with suppress(TimeoutError, httpx.HTTPError, TurnError):
            async with asyncio.timeout(LINGER_SECONDS):
                while await self._read():
                    pass

    async def _frames(self) -> AsyncIterator[bytes]:
        while data := await self._read():
            self._event_bytes += len(data)
            yield data
            if data.endswith((b"\n\n", b"\r\n\r\n")):
                self._event_bytes = 0  # heartbeats are no events, but do not add up to one
            self._check_event(self._event_bytes)
            if self._all_read():
                continue  # the turn can end at once, and its last entries be stored with its ending
            await (self._call.between_reads() if len(data) < BACKLOG_BYTES else asyncio.sleep(0))
        yield b"\n\n"  # completes a last event that has no blank line after it

    async def _read(self) -> bytes:
        data = b""
        if self.may_end:
            with suppress(TimeoutError, httpx.HTTPError):
                async with asyncio.timeout(LINGER_SECONDS):
                    data = await anext(self._chunks, b"")
        else:
            async with silence(self._settings):
                data = await anext(self._chunks, b"")
        self.turn_bytes += len(data)
        if self.turn_bytes > (limit := self._settings.turn_bytes):
            detail = "the answer passed FRONTDESK_TURN_BYTES"
            raise TurnError(Outcome.FAILED, "turn_too_large", detail, limit=size(limit))
        return data

    def _check_event(self, count: int) -> None:
        if count > (limit := self._settings.event_bytes):
            detail = "an event passed FRONTDESK_EVENT_BYTES"
            raise TurnError(Outcome.FAILED, "event_too_large", detail, limit=size(limit))
