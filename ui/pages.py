"""The pages that a customer navigates to, and the few calls of Chainlit's page that we answer."""

from http import HTTPStatus
from typing import Annotated
from urllib.parse import urlsplit

import structlog
from chainlit.types import UpdateFeedbackRequest
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse

from auth.gate import current_login
from auth.keycloak import SIGN_IN_PATH
from auth.routes import return_path
from conversation.errors import Refusal, RefusedError
from persistence.outages import StoreUnavailableError
from persistence.store import Store
from settings import Settings
from ui import chainlit_seam
from ui.data_layer import DataLayer, as_id, owner
from ui.html import Templates
from ui.language import Language, language_for

# Never 401 for anything but a missing login: it sends Chainlit's page to sign in.
STATUS: dict[Refusal, HTTPStatus] = {
    "signed_out": HTTPStatus.UNAUTHORIZED,
    "wrong_origin": HTTPStatus.FORBIDDEN,
    "not_found": HTTPStatus.NOT_FOUND,
    "deciding": HTTPStatus.CONFLICT,
    "too_large": HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    "store_unavailable": HTTPStatus.SERVICE_UNAVAILABLE,
}
LOGIN_NOTES = ("signed_out", "expired", "failed", "unconfirmed", "unavailable")

log = structlog.get_logger()


def language_of(request: Request) -> Language:
    return language_for(request.headers.get("accept-language"))


class Pages:
    def __init__(self, settings: Settings, store: Store, data: DataLayer, html: Templates) -> None:
        self._settings = settings
        self._store = store
        self._data = data
        self._html = html
        self._bundle = chainlit_seam.bundle()

    def router(self) -> APIRouter:
        router = APIRouter()
        router.get("/")(self.chat)
        router.get("/thread/{thread_id}")(self.thread)
        router.get("/thread/{thread_id}/")(self.thread)
        router.get("/login")(self.login)
        router.get("/decisions")(self.decisions)
        router.get("/project/translations")(self.translations)
        router.get("/messages/{message_id}")(self.message)
        router.put("/feedback")(self.feedback)
        return router

    async def chat(self, request: Request) -> Response:
        language, limit = language_of(request), self._settings.prompt_characters
        page = {
            "customer": owner(),
            "name": self._html.brand.name,
            "welcome": self._html.welcome(language),
            "disclaimer": self._html.disclaimer(language),
            "promptLimit": limit,
            "requestBytes": self._settings.request_bytes,
            "strings": language.section("page")
            | {
                "too_long": language.refusal(RefusedError("too_long", limit)),
                "too_large": language.refusal(
                    RefusedError("too_large", self._settings.request_bytes)
                ),
                "signed_out": language("refusal.signed_out"),
            },
        }
        return HTMLResponse(
            self._html.render("chat.html", language, page=page, bundle=self._bundle)
        )

    async def thread(self, request: Request, thread_id: str) -> Response:
        thread = await self._store.threads.get(owner(), as_id(thread_id))
        if request.url.path != (path := f"/thread/{thread.id}"):
            return Response(
                status_code=303, headers={"Location": path}
            )  # the page compares ids as text
        return await self.chat(request)

    async def login(self, request: Request, next: str = "", why: str = "") -> Response:
        if not (next or why):  # Chainlit's page comes here bare, after any 401
            next = urlsplit(request.headers.get("referer", "")).path
        language = language_of(request)
        page = self._html.render(
            "login.html",
            language,
            # In full, so that whoever came by another host name gets the cookie on the right one.
            action=self._settings.public_url + SIGN_IN_PATH,
            next=return_path(next),
            why=why if why in LOGIN_NOTES else None,
            welcome=self._html.welcome(language),
        )
        return HTMLResponse(page)

    async def decisions(self, request: Request) -> Response:
        decisions = await self._store.decisions.of(owner())
        login = current_login.get()
        return HTMLResponse(
            self._html.render(
                "decisions.html", language_of(request), decisions=decisions, login=login
            )
        )

    async def translations(
        self, language: Annotated[str, Query(pattern=r"^[A-Za-z0-9-]{2,35}$")] = "en-US"
    ) -> Response:
        return JSONResponse({"translation": chainlit_seam.translation(language_for(language).code)})

    async def message(self, message_id: str) -> dict[str, object]:
        """Whether a message was taken, for a page that lost its connection before it was told."""
        return {"thread_id": await self._store.threads.holding(owner(), as_id(message_id))}

    async def feedback(self, update: UpdateFeedbackRequest) -> dict[str, object]:
        """Chainlit's own route would turn "not found" into a 500."""
        return {"success": True, "feedbackId": await self._data.upsert_feedback(update.feedback)}

    def explain(self, request: Request, refusal: Exception) -> Response:
        """A refusal, as a page for a person and as JSON for a script."""
        assert isinstance(refusal, RefusedError)
        if isinstance(refusal, StoreUnavailableError):
            log.warning("database unavailable", cause=refusal.detail)
        language = language_of(request)
        message, status = language.refusal(refusal), STATUS.get(refusal.reason, 400)
        if "text/html" not in request.headers.get("accept", ""):
            return JSONResponse({"detail": message}, status)
        retry = return_path(request.url.path) if status == 503 else None
        page = self._html.render("problem.html", language, message=message, retry=retry)
        return HTMLResponse(page, status)
