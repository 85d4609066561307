"""Posting a turn to the agent, whichever protocol it speaks.

A request is sent again only when the agent cannot have acted on it.
"""

import asyncio
import random
import secrets
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass
from uuid import UUID

import httpx

from agent.reply import Reply, silence, write_json
from agent.transport import Transport
from conversation.call import Call
from conversation.errors import RefusedError, TurnError, failed, interrupted, undelivered
from conversation.turn import Outcome, Turn, delivery_of
from settings import AgentSettings

SESSION_HEADER = "X-Amzn-Bedrock-AgentCore-Runtime-Session-Id"
DECISION_HEADER = "X-Amzn-Bedrock-AgentCore-Runtime-Custom-Decision-Id"
BACKOFF_SECONDS = (0.25, 0.75, 2.0)


@dataclass(frozen=True, slots=True)
class Sequel:
    """A turn's request after its first. It carries no decision, and shares the turn's limits."""

    id: UUID
    bytes_spent: int


def headers_for(call: Call, token: str, sequel: Sequel | None = None) -> dict[str, str]:
    turn = call.turn
    headers = {
        "Authorization": f"Bearer {token}",
        "Accept": "text/event-stream",
        "Accept-Encoding": "identity",
        "Content-Type": "application/json",
        "Idempotency-Key": str(sequel.id if sequel else turn.id),
        SESSION_HEADER: str(turn.thread_id),
        # The trace id is the turn's id, so a customer's reference finds the agent's trace too.
        "traceparent": f"00-{turn.id.hex}-{secrets.token_hex(8)}-01",
    }
    return (
        headers | {DECISION_HEADER: str(turn.id)}
        if permits_acting(turn) and not sequel
        else headers
    )


def permits_acting(turn: Turn) -> bool:
    """A denial is a decision too, but the agent reads the header as leave to act."""
    verdicts = turn.pick.verdicts if turn.pick else ()
    return turn.binding and (not verdicts or any(verdict.approved for verdict in verdicts))


def error_name(response: httpx.Response) -> str:
    return str(response.headers.get("x-amzn-ErrorType", "")).partition(":")[0]


def asks_to_wait(response: httpx.Response) -> bool:
    starting = response.status_code == 409 and error_name(response).startswith("RetryableConflict")
    return starting or response.status_code == 429


class Endpoint:
    def __init__(self, settings: AgentSettings) -> None:
        self._settings = settings
        self._url = httpx.URL(settings.agent)
        self._transport = Transport(settings.agent, settings.trust())

    @asynccontextmanager
    async def post(
        self, call: Call, body: object, sequel: Sequel | None = None
    ) -> AsyncIterator[Reply]:
        """Yield the agent's successful reply. Leaving closes the connection if it is still open."""
        try:
            async with aclosing(await self._deliver(call, write_json(body), sequel)) as response:
                if response.status_code != 200:
                    raise failed(await describe(response))
                yield Reply(response, call, self._settings, sequel.bytes_spent if sequel else 0)
        except (httpx.TransportError, httpx.DecodingError) as error:
            raise interrupted(f"the connection to the agent was cut: {error}") from error
        except TurnError as error:
            if sequel and delivery_of(error.outcome) == "not_sent":
                raise failed(f"a later run was not delivered: {error.detail}") from error
            raise

    async def _deliver(self, call: Call, body: str, sequel: Sequel | None) -> httpx.Response:
        response = await self._send_with_backoff(body, headers_for(call, call.caller.token, sequel))
        if response.status_code == 401:
            await response.aclose()
            token = await renewed_token(call)
            response = await self._send_with_backoff(body, headers_for(call, token, sequel))
        if response.status_code == 401:
            async with aclosing(response):
                raise undelivered(f"a fresh token was refused: {await describe(response)}")
        return response

    async def _send_with_backoff(self, body: str, headers: dict[str, str]) -> httpx.Response:
        for pause in (0, *BACKOFF_SECONDS):
            if pause:
                await asyncio.sleep(pause * random.uniform(0.5, 1))
            request = httpx.Request("POST", self._url, content=body, headers=headers)
            try:
                async with silence(self._settings):
                    response = await self._transport.handle_async_request(request)
            except httpx.ConnectError as error:
                cause = f"no connection to the agent: {error}"
                continue
            if not asks_to_wait(response):
                return response
            async with aclosing(response):
                cause = await describe(response)
        raise undelivered(cause)

    async def aclose(self) -> None:
        await self._transport.aclose()


async def renewed_token(call: Call) -> str:
    try:
        return await call.caller.renew_token()
    except RefusedError as refusal:
        detail = f"the agent answered 401, and the token was not renewed: {refusal.reason}"
        if refusal.reason == "signed_out":
            raise TurnError(Outcome.WITHDRAWN, "undelivered", detail) from refusal
        raise undelivered(detail) from refusal


async def describe(response: httpx.Response) -> str:
    """The status and the start of the body, for the log. An agent's 4xx may quote the prompt."""
    start = b""
    is_run_error = response.headers.get("Content-Type", "").startswith("text/event-stream")
    if response.status_code >= 500 or error_name(response) or is_run_error:
        with suppress(httpx.HTTPError, TimeoutError):
            async with asyncio.timeout(1):
                start = await anext(response.aiter_bytes(), b"")
    body = start[:300].decode(errors="replace")
    return f"the agent answered {response.status_code} {error_name(response)} {body}".strip()
