"""The `events` protocol: post the prompt, and yield the reply as transcript entries."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from agent.endpoint import Endpoint
from agent.events.decoder import Decoder
from agent.events.models import Done
from agent.reply import Reply
from conversation.call import Call
from conversation.entries import Entry
from conversation.errors import TurnError


class EventsAgent:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    async def answer(self, call: Call) -> AsyncGenerator[Entry, None]:
        body = {
            "prompt": call.turn.prompt,
            "customer_name": call.caller.name,
            "conversation_id": str(call.turn.thread_id),
        }
        decoder = Decoder(call.report)
        async with self._endpoint.post(call, body) as reply:
            if reply.media_type == "application/json":
                if entry := await whole_answer(reply, decoder):
                    yield entry
                return
            async with aclosing(reply.events()) as events:
                async for event in events:
                    try:
                        decoded = decoder.decode(event.event, event.data)
                    except TurnError:
                        await reply.linger()
                        raise
                    if isinstance(decoded, Done):
                        await reply.linger()
                        return
                    if decoded:
                        yield decoded


async def whole_answer(reply: Reply, decoder: Decoder) -> Entry | None:
    try:
        decoded = decoder.whole_answer(await reply.json())
    except ValueError:
        return decoder.unreadable("the reply is not JSON")
    return None if isinstance(decoded, Done) else decoded
