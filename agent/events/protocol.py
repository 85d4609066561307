"""The `events` protocol: post the prompt, and yield the reply as transcript entries."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from uuid import uuid4

from agent.endpoint import Endpoint
from agent.events.decoder import Decoder
from agent.events.models import A2ui, Done
from agent.reply import Reply, parse_json, write_json
from conversation.call import Call, Said
from conversation.entries import GeneratedView
from conversation.errors import TurnError
from conversation.surfaces import Surfaces


class EventsAgent:
    def __init__(self, endpoint: Endpoint, *, views: bool = False) -> None:
        self._endpoint = endpoint
        self._views = views

    async def answer(self, call: Call) -> AsyncGenerator[Said, None]:
        surfaces, error = None, None  # recalled on first use, so that a plain turn reads nothing
        try:
            async with aclosing(self._events(call)) as events:
                async for event in events:
                    if isinstance(event, str):
                        yield event
                    elif isinstance(event, A2ui):
                        surfaces = surfaces or await self._surfaces(call)
                        surfaces.take(uuid4().hex, event.operations, event.fallback or "")
                        for surface in await surfaces.drawings():
                            yield surface
                    else:
                        yield self._view(call, event) if type(event) is GeneratedView else event
        except TurnError as ending:
            error = ending
        if surfaces:
            for surface in await surfaces.drawings(last=True):
                yield surface
            call.memory = write_json({"surfaces": surfaces.memory()})
        if error:
            raise error

    async def _surfaces(self, call: Call) -> Surfaces:
        recollection = await call.recall()
        kept = parse_json(recollection.content or "{}").get("surfaces", ())
        return Surfaces(call, kept, recollection.missed, views=self._views)

    def _view(self, call: Call, view: GeneratedView) -> GeneratedView:
        if not self._views:
            call.report("generated_view needs FRONTDESK_GENERATED_VIEWS=true")
        return GeneratedView(title=view.title, html=view.html if self._views else "")

    async def _events(self, call: Call) -> AsyncGenerator[Said | A2ui, None]:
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
                    if isinstance(decoded, str):
                        yield decoded
                    elif isinstance(decoded, Done):
                        await reply.linger()
                        return
                    elif decoded:
                        yield decoded


async def whole_answer(reply: Reply, decoder: Decoder) -> Said | A2ui | None:
    try:
        decoded = decoder.whole_answer(await reply.json())
    except ValueError:
        return decoder.unreadable("the reply is not JSON")
    return None if isinstance(decoded, Done) else decoded
