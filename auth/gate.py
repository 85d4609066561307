"""The one door in front of our routes and Chainlit's. It denies by default.

In order: is the route listed, is the Origin ours, is the body small, is there a login.
"""

from collections.abc import Callable
from contextvars import ContextVar

import structlog
from starlette.datastructures import URL, Headers, MutableHeaders
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from auth.access import SOCKET_PATH, Access, access_to
from auth.cookies import LOGIN, Cookies
from auth.logins import Logins, login_id
from auth.routes import login_page
from auth.socket_guard import SocketGuard
from conversation.errors import RefusedError
from persistence.logins import Login
from settings import Settings
from telemetry import REFUSALS

# Who is asking. Chainlit's data layer is never told, so it reads this.
current_login: ContextVar[Login] = ContextVar("current_login")
log = structlog.get_logger()


def security_headers(settings: Settings) -> dict[str, str]:
    keycloak = URL(settings.keycloak_base_url).replace(path="")
    policy = [
        "default-src 'self'",
        "script-src 'self' 'unsafe-eval'",  # Chainlit compiles custom elements in the page
        "style-src 'self' 'unsafe-inline'",  # Plotly and the toasts write style elements
        "img-src 'self' data:",
        "object-src 'none'",
        "base-uri 'none'",
        "frame-ancestors 'none'",
        f"form-action {settings.public_url} {keycloak}",
    ]
    headers = {
        "Content-Security-Policy": "; ".join(policy),
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Permissions-Policy": "camera=(), geolocation=(), microphone=()",
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        "X-DNS-Prefetch-Control": "off",
        "X-Frame-Options": "DENY",
        "Cache-Control": "no-store",
    }
    if settings.https and URL(settings.public_url).hostname != "localhost":
        # On localhost it would force HTTPS on every other port of a developer's machine.
        headers["Strict-Transport-Security"] = "max-age=31536000"
    return headers


class Gate:
    def __init__(
        self,
        app: ASGIApp,
        settings: Settings,
        logins: Logins,
        explain: Callable[[Request, RefusedError], Response],
    ) -> None:
        self._app = app
        self._settings = settings
        self._logins = logins
        self._explain = explain
        self._cookies = Cookies(settings.https)
        self._headers = security_headers(settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await self._socket(HTTPConnection(scope), receive, send)
        else:
            await self._http(Request(scope, receive), self._with_headers(send))

    async def _http(self, request: Request, send: Send) -> None:
        scope = request.scope
        if request.method == "HEAD":  # monitors use it; the server leaves out the body
            scope = {**scope, "method": "GET"}
        access = access_to(scope["method"], scope["path"])
        try:
            receive = await self._admit(request, access)
        except ClientDisconnect:
            return
        except RefusedError as refusal:
            if refusal.reason == "signed_out" and access is Access.PAGE:
                await login_page(scope["path"])(scope, request.receive, send)
            else:
                note(refusal, request)
                await self._explain(request, refusal)(scope, request.receive, send)
        else:
            await self._app(scope, receive, send)

    async def _admit(self, request: Request, access: Access | None) -> Receive:
        if access is None:
            raise RefusedError("not_found")
        unsafe = request.method not in ("GET", "HEAD")
        if unsafe and access is not Access.SERVER:
            self._check_origin(request.headers)
        if access in (Access.PAGE, Access.PRIVATE):
            current_login.set(await self._login(request, active=unsafe or access is Access.PAGE))
        return await self._with_bounded_body(request) if unsafe else request.receive

    async def _socket(self, socket: HTTPConnection, receive: Receive, send: Send) -> None:
        try:
            # A `sid` would join a socket that someone else opened.
            if socket.scope["path"] != SOCKET_PATH or "sid" in socket.query_params:
                raise RefusedError("not_found")
            self._check_origin(socket.headers)
            login = await self._login(socket, active=False)
            if socket.query_params.get("customer", login.customer_id) != login.customer_id:
                raise RefusedError("signed_out")  # a page that was loaded for someone else
        except RefusedError as refusal:
            note(refusal, socket)
            await send({"type": "websocket.close"})
            return
        guard = SocketGuard(receive, send)
        with self._logins.watching(login.id, guard.login_ended):
            scope = {**socket.scope, "login": login, "guard": guard}
            await self._app(scope, guard.receive, guard.send)

    def _check_origin(self, headers: Headers) -> None:
        if headers.get("origin") != self._settings.public_url:
            raise RefusedError("wrong_origin")

    async def _login(self, request: HTTPConnection, *, active: bool) -> Login:
        cookie = self._cookies.get(request, LOGIN)
        login = await self._logins.find(login_id(cookie), active=active) if cookie else None
        if login is None:
            raise RefusedError("signed_out")
        return login

    async def _with_bounded_body(self, request: Request) -> Receive:
        body, limit = bytearray(), self._settings.request_bytes
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise RefusedError("too_large", limit)
        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def receive() -> Message:
            return unread.pop() if unread else await request.receive()

        return receive

    def _with_headers(self, send: Send) -> Send:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
            await send(message)

        return sending


def note(refusal: RefusedError, request: HTTPConnection) -> None:
    REFUSALS.labels(refusal.reason).inc()
    log.info("request refused", reason=refusal.reason, path=request.scope["path"][:100])
