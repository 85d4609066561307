"""One call to an agent, with no app around it."""

import asyncio
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from uuid import uuid4

import httpx

from agent.endpoint import Endpoint
from agent.events.protocol import EventsAgent
from agent.reply import Reply, parse_json, write_json
from conversation.call import Call, Caller
from conversation.entries import Text, apply
from conversation.errors import TurnError
from conversation.turn import Turn
from settings import AgentSettings


@dataclass
class Result:
    entries: tuple = ()
    error: TurnError = None
    reports: list = field(default_factory=list)

    @property
    def text(self):
        return "".join(entry.text for entry in self.entries if isinstance(entry, Text))

    @property
    def kinds(self):
        return [getattr(entry, "code", entry.type) for entry in self.entries]

    @property
    def ending(self):
        return (self.error.outcome, self.error.notice.code) if self.error else "completed"


def a_turn(prompt="hello", **fields):
    basics = {"id": uuid4(), "thread_id": uuid4(), "number": 1, "message_id": uuid4()}
    return Turn(**basics | {"started_at": datetime.now(UTC), "prompt": prompt} | fields)


def as_entry(said):
    return Text(text=said) if isinstance(said, str) else said


async def new_token():
    return "second-token"


async def collect(agent, turn=None, *, renew=new_token, frame_seconds=0):
    result = Result()
    caller = Caller("alice", "Alice Kim", datetime.now(UTC), "first-token", renew)
    call = Call(
        turn or a_turn(), caller, lambda: asyncio.sleep(frame_seconds), result.reports.append
    )
    try:
        async for said in agent.answer(call):
            result.entries = apply(result.entries, as_entry(said))
    except TurnError as error:
        result.error = error
    return result


def agent_settings(url="http://localhost", **settings):
    return AgentSettings.read({"FRONTDESK_AGENT": url} | settings)


async def call_agent(url, turn=None, *, settings=(), **options):
    async with aclosing(Endpoint(agent_settings(url, **dict(settings)))) as endpoint:
        return await collect(EventsAgent(endpoint), turn, **options)


class Recording:
    """In place of an endpoint: replies with these very reads, which a socket cannot promise."""

    def __init__(self, *reads, media_type="text/event-stream", **settings):
        self.bodies = []
        self._reads = reads
        self._headers = {"content-type": media_type}
        self._settings = agent_settings(**settings)

    @asynccontextmanager
    async def post(self, call, body):
        async def reads():
            for read in self._reads:
                yield read

        self.bodies.append(parse_json(write_json(body)))
        yield Reply(
            httpx.Response(200, headers=self._headers, content=reads()), call, self._settings
        )
