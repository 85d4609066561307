"""The two routes that a generated view needs. Both are 404 until the operator turns views on.

A view runs in a frame inside the proxy frame, and inherits the proxy's policy. Both have opaque
origins. A lone frame could navigate itself to another server; its parent's `frame-src` stops that.
"""

import asyncio

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse, JSONResponse

from conversation.actions import view_at
from conversation.errors import RefusedError
from persistence.threads import Threads
from settings import Settings
from ui.assets import PUBLIC
from ui.data_layer import as_id, owner

POLICY = (
    "sandbox allow-scripts allow-forms",  # forms may fire their events, but go nowhere
    "default-src 'none'",
    "script-src 'unsafe-inline'",
    "style-src 'unsafe-inline'",
    "img-src data:",
    "font-src data:",
    "frame-src 'none'",
    "form-action 'none'",
    "base-uri 'none'",
    "frame-ancestors 'self'",
)
HEADERS = {"Content-Security-Policy": "; ".join(POLICY), "X-Frame-Options": "SAMEORIGIN"}
PROXY = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Sandbox</title>
<style>html, body, iframe {{ display: block; width: 100%; height: 100%; margin: 0; border: 0 }}
</style>
<body><script>{script}</script></body></html>"""


class Sandbox:
    def __init__(self, settings: Settings, threads: Threads) -> None:
        self._enabled = settings.generated_views
        self._threads = threads

    def router(self) -> APIRouter:
        router = APIRouter()
        router.get("/sandbox")(self.proxy)
        router.get("/turns/{turn_id}/{place}/view.json")(self.view)
        return router

    async def proxy(self) -> Response:
        self._check_enabled()
        script = await asyncio.to_thread((PUBLIC / "generated/proxy.js").read_text, "utf-8")
        return HTMLResponse(PROXY.format(script=script), headers=HEADERS)

    async def view(self, turn_id: str, place: int, part: str = "") -> Response:
        self._check_enabled()
        view = view_at(await self._threads.turn(owner(), as_id(turn_id)), place, part)
        app = view.app and view.app.model_dump(include={"input", "result"})
        return JSONResponse({"html": view.html, "app": app})

    def _check_enabled(self) -> None:
        if not self._enabled:
            raise RefusedError("not_found")
