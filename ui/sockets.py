"""The socket events that we take, in place of all of Chainlit's. Only text and ids are read."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, Any
from uuid import UUID

from pydantic import BaseModel, BeforeValidator, Field, StrictBool, StrictInt, ValidationError
from pydantic_core import to_json
from socketio.exceptions import ConnectionRefusedError as SocketRefusedError

from auth.socket_guard import SocketGuard
from conversation.actions import Press, Request
from conversation.answers import Choice
from conversation.approvals import Verdict
from conversation.turn import Typed
from conversation.values import storable
from persistence.threads import LAST_NUMBER
from telemetry import OPEN_SOCKETS, REFUSALS
from ui.language import language_for
from ui.screen import Event
from ui.tab import Services, Tab


class Hello(BaseModel):
    thread_id: Annotated[UUID | None, BeforeValidator(lambda id: id or None)] = Field(
        None, alias="threadId"
    )


class Message(BaseModel):
    id: UUID
    output: Annotated[str, BeforeValidator(lambda t: storable(t) if isinstance(t, str) else t)]


class ClientMessage(BaseModel):
    message: Message


class Click(BaseModel):
    turn: Annotated[StrictInt, Field(ge=1, le=LAST_NUMBER)]
    option: StrictInt = -1
    confirmed: StrictBool = False
    verdicts: tuple[Verdict, ...] = ()


class Place(BaseModel):
    turn: Annotated[StrictInt, Field(ge=1, le=LAST_NUMBER)]
    place: Annotated[StrictInt, Field(ge=0)]


class ButtonPress(Place):
    button: str
    typed: dict[str, Typed] = {}


class ViewRequest(Place):
    part: str = ""
    earlier: StrictInt
    confirmed: StrictBool = False
    text: str = ""
    tool: str = ""
    arguments: str = "{}"


MALFORMED = {"reason": "bad_request"}
EVENT = "42"  # an Engine.IO message that holds a Socket.IO event


async def emit(socket: SocketGuard, events: Sequence[Event]) -> None:
    """Write Socket.IO's events straight to the socket.

    Its own `emit` costs two tasks an event, and queues without end for a tab that reads slowly.
    """
    frames = [{"type": "websocket.send", "text": EVENT + to_json(e).decode()} for e in events]
    with suppress(OSError, RuntimeError):  # uvicorn's two ways to say that the socket has closed
        await socket.send(*frames)


class Sockets:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._tabs: dict[str, Tab] = {}
        self.handlers = {
            "connect": self.connect,
            "disconnect": self.disconnect,
            "connection_successful": self.opened,
            "client_message": self.message,
            "stop": self.stop,
            "pick": self.pick,
            "press": partial(self.act, ButtonPress, Press),
            "view_request": partial(self.act, ViewRequest, Request),
            "earlier": self.earlier,
        }

    async def connect(self, sid: str, environ: dict[str, Any], auth: object = None) -> None:
        try:
            hello = Hello.model_validate(auth)
        except ValidationError:
            REFUSALS.labels("not_found").inc()
            raise SocketRefusedError("not found") from None
        scope = environ["asgi.scope"]
        self._tabs[sid] = Tab(
            self._services,
            partial(emit, scope["guard"]),
            scope["login"],
            language_for(environ.get("HTTP_ACCEPT_LANGUAGE")),
            hello.thread_id,
        )
        OPEN_SOCKETS.set(len(self._tabs))

    async def disconnect(self, sid: str, _reason: object = None) -> None:
        if tab := self._tabs.pop(sid, None):
            tab.close()
        OPEN_SOCKETS.set(len(self._tabs))

    async def opened(self, sid: str, *_: object) -> None:
        if tab := self._tabs.get(sid):
            await tab.open()

    async def message(self, sid: str, payload: object = None, *_: object) -> dict[str, str] | None:
        try:
            message = ClientMessage.model_validate(payload).message
        except ValidationError:
            REFUSALS.labels("bad_request").inc()
            return MALFORMED
        if tab := self._tabs.get(sid):
            await tab.say(message.id, message.output)
        return None

    async def pick(self, sid: str, payload: object = None, *_: object) -> dict[str, str]:
        try:
            click = Click.model_validate(payload)
        except ValidationError:
            REFUSALS.labels("bad_request").inc()
            return MALFORMED
        tab = self._tabs.get(sid)
        return (
            await tab.pick(Choice(click.turn, click.option, click.confirmed, click.verdicts))
            if tab
            else MALFORMED
        )

    async def act(
        self,
        model: type[Place],
        wish: type[Press | Request],
        sid: str,
        payload: object = None,
        *_: object,
    ) -> dict[str, str]:
        try:
            members = dict(model.model_validate(payload))
        except ValidationError:
            REFUSALS.labels("bad_request").inc()
            return MALFORMED
        tab = self._tabs.get(sid)
        return await tab.pick(wish(**members)) if tab else MALFORMED

    async def stop(self, sid: str, *_: object) -> None:
        if tab := self._tabs.get(sid):
            await tab.stop()

    async def earlier(self, sid: str, *_: object) -> None:
        if tab := self._tabs.get(sid):
            await tab.show_earlier()
