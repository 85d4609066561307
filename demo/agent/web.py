"""The agent's HTTP front. A turn is stored before it streams, so a cut stream loses nothing."""

import asyncio
import json
import re
import secrets
from collections.abc import AsyncIterator, Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from demo.agent import ag_ui
from demo.agent.bearer import BearerVerifier
from demo.agent.dialogue import respond
from demo.agent.events import Event, say
from demo.agent.state import Turn
from demo.agent.store import Conversations, NotOwnerError

DECISION_HEADER = "X-Amzn-Bedrock-AgentCore-Runtime-Custom-Decision-Id"
OBJECT = TypeAdapter(dict[str, object])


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
        body = await _read(request)
        turn = _turn(request, body)
        if isinstance(body, ag_ui.RunInput):
            answer = await step(body.thread_id, owner, turn) if body.prompt else []
            reply = ag_ui.run(body, _word_by_word(answer))
        else:
            reply = _word_by_word(await step(body.conversation_id, owner, turn))
        return StreamingResponse(_stream(reply, pause), media_type="text/event-stream")

    async def step(conversation_id: str, owner: str, turn: Turn) -> list[Event]:
        answer = partial(respond, turn=turn)
        try:
            return await asyncio.to_thread(conversations.update, conversation_id, owner, answer)
        except NotOwnerError:
            raise HTTPException(403, "This conversation is another customer's.") from None

    invocations = [Route(path, invoke, methods=["POST"]) for path in ("/invocations", "/")]
    return Starlette(routes=[*invocations, Route("/ping", _ping)])


async def _ping(request: Request) -> Response:
    return JSONResponse({"status": "Healthy"})


async def _read(request: Request) -> Invocation | ag_ui.RunInput:
    """Both protocols are served at one address. An AG-UI body is the one with a `threadId`."""
    try:
        members = OBJECT.validate_json(await request.body())
        if "threadId" in members:
            return ag_ui.RunInput.model_validate(members)
        return Invocation.model_validate(members)
    except ValidationError as error:
        faults = (": ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors())
        raise HTTPException(400, "\n".join(faults)) from error


def _turn(request: Request, body: Invocation | ag_ui.RunInput) -> Turn:
    return Turn(
        prompt=body.prompt,
        customer_name=body.customer_name,
        now=datetime.now(UTC),
        reference=f"LN-{secrets.token_hex(5).upper()}",
        decision_id=request.headers.get(DECISION_HEADER),
    )


def _word_by_word(reply: Iterable[Event]) -> Iterator[Event]:
    """Send text as a model would."""
    for event in reply:
        if event["type"] == "chunk":
            yield from map(say, re.findall(r"\S+\s*", event["content"]))
        else:
            yield event


async def _stream(reply: Iterable[Event], pause: float) -> AsyncIterator[str]:
    for event in reply:
        yield f"data: {json.dumps(event)}\n\n"
        if event["type"] in ("chunk", "TEXT_MESSAGE_CHUNK"):
            await asyncio.sleep(pause)
