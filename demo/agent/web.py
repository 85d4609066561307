"""The agent's HTTP front. A turn is stored before it streams, so a cut stream loses nothing."""

import asyncio
import json
import re
import secrets
from collections.abc import AsyncIterator, Iterable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from demo.agent.bearer import BearerVerifier
from demo.agent.dialogue import respond
from demo.agent.events import Event, say
from demo.agent.state import Turn
from demo.agent.store import Conversations, NotOwnerError

DECISION_HEADER = "X-Amzn-Bedrock-AgentCore-Runtime-Custom-Decision-Id"


class Invocation(BaseModel):
    prompt: str
    customer_name: str = ""
    conversation_id: str = Field(min_length=1, max_length=100)


def create_app(
    *,
    issuer: str,
    jwks_url: str,
    audience: str,
    data_dir: Path,
    ca_file: Path | None = None,
    words_per_second: float = 40,
) -> Starlette:
    """Build the agent. With `words_per_second=0`, text is not paced."""
    verifier = BearerVerifier(issuer, jwks_url, audience, ca_file)
    conversations = Conversations(data_dir)
    pause = 1 / words_per_second if words_per_second else 0

    async def invoke(request: Request) -> Response:
        owner = await verifier.customer(request.headers.get("Authorization", ""))
        conversation_id, turn = await _read_turn(request)
        step = partial(respond, turn=turn)
        try:
            reply = await asyncio.to_thread(conversations.update, conversation_id, owner, step)
        except NotOwnerError:
            raise HTTPException(403, "This conversation is another customer's.") from None
        return StreamingResponse(_stream(reply, pause), media_type="text/event-stream")

    return Starlette(
        routes=[Route("/invocations", invoke, methods=["POST"]), Route("/ping", _ping)]
    )


async def _ping(request: Request) -> Response:
    return JSONResponse({"status": "Healthy"})


async def _read_turn(request: Request) -> tuple[str, Turn]:
    try:
        body = Invocation.model_validate_json(await request.body())
    except ValidationError as error:
        faults = (": ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors())
        raise HTTPException(400, "\n".join(faults)) from error
    return body.conversation_id, Turn(
        prompt=body.prompt,
        customer_name=body.customer_name,
        now=datetime.now(UTC),
        reference=f"LN-{secrets.token_hex(5).upper()}",
        decision_id=request.headers.get(DECISION_HEADER),
    )


async def _stream(reply: Iterable[Event], pause: float) -> AsyncIterator[str]:
    """Send text a word at a time, as a model would."""
    for event in reply:
        if event["type"] != "chunk":
            yield _frame(event)
            continue
        for word in re.findall(r"\S+\s*", event["content"]):
            yield _frame(say(word))
            await asyncio.sleep(pause)


def _frame(event: Event) -> str:
    return f"data: {json.dumps(event)}\n\n"
