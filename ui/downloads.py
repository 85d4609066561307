"""What a page fetches or a customer saves: charts, rows, whole conversations and receipts."""

import asyncio
import json
from collections.abc import Sequence
from typing import Annotated, TypeVar
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, PlainTextResponse
from pydantic_core import to_json

from conversation.entries import Text
from conversation.errors import RefusedError
from conversation.export import thread_as_json
from conversation.turn import Outcome, Turn
from persistence.store import Store
from persistence.threads import Thread
from ui.data_layer import as_id, owner
from ui.dispatch import content_of, views_of
from ui.html import Templates
from ui.items import Item, items_of, with_later
from ui.language import Language
from ui.long_work import long_work
from ui.pages import language_of
from ui.spreadsheet import as_csv
from ui.views import ChartView, TableView

FEWEST_ROWS = 1000
Wanted = TypeVar("Wanted", ChartView, TableView)


def as_json(value: object) -> Response:
    return Response(to_json(value), media_type="application/json")


def attachment(body: str | bytes, name: str, ending: str, media_type: str) -> Response:
    stem = "".join(c if c.isalnum() else " " for c in name[:60]).split()
    filename = quote(f"{'-'.join(stem) or 'download'}.{ending}")
    disposition = f"attachment; filename=download.{ending}; filename*=UTF-8''{filename}"
    return Response(body, headers={"Content-Disposition": disposition}, media_type=media_type)


class Downloads:
    """Work that grows with a conversation or table runs in a thread: no stream waits for it."""

    def __init__(self, store: Store, html: Templates) -> None:
        self._store = store
        self._html = html

    def router(self) -> APIRouter:
        router = APIRouter()
        router.get("/turns/{turn_id}/{place}/figure.json")(self.figure)
        router.get("/turns/{turn_id}/{place}/rows.json")(self.rows)
        router.get("/turns/{turn_id}/{place}/rows.csv")(self.csv)
        router.get("/turns/{turn_id}/answer.txt")(self.answer)
        router.get("/turns/{turn_id}/summary.html")(self.summary)
        router.get("/thread/{thread_id}/conversation.html")(self.conversation_page)
        router.get("/thread/{thread_id}/conversation.json")(self.conversation_json)
        router.get("/decisions/{decision_id}/receipt.html")(self.receipt)
        router.get("/.well-known/receipt-keys.json")(self.receipt_keys)
        return router

    async def figure(self, request: Request, turn_id: str, place: int) -> Response:
        chart = await self._view(request, turn_id, place, ChartView)
        return as_json(chart.figure())

    async def rows(
        self, request: Request, turn_id: str, place: int, start: Annotated[int, Query(ge=0)] = 0
    ) -> Response:
        table = await self._view(request, turn_id, place, TableView)
        # Each fetch reads the whole table, so they double: the total then stays near linear.
        return as_json(table.worded(start, start + max(start, FEWEST_ROWS)))

    async def csv(self, request: Request, turn_id: str, place: int) -> Response:
        table = await self._view(request, turn_id, place, TableView)
        text = await long_work(owner(), lambda: as_csv(table))
        return attachment(text, table.title, "csv", "text/csv")

    async def answer(self, turn_id: str) -> Response:
        """For the copy button: the agent's own text, without the page's escapes."""
        turn = await self._store.threads.turn(owner(), as_id(turn_id))
        return PlainTextResponse("\n\n".join(e.text for e in turn.entries if isinstance(e, Text)))

    async def summary(self, request: Request, turn_id: str) -> Response:
        """For the confirmation: the same part of the same template that the receipt will have."""
        turn, language = (
            await self._store.threads.turn(owner(), as_id(turn_id)),
            language_of(request),
        )
        views = content_of(turn.entries, language)
        page = await asyncio.to_thread(self._html.render, "summary.html", language, views=views)
        return HTMLResponse(page)

    async def conversation_page(self, request: Request, thread_id: str) -> Response:
        thread, turns = await self._whole(thread_id)
        language = language_of(request)
        page = await long_work(owner(), lambda: self._printable(thread, turns, language))
        return attachment(page, thread.title, "html", "text/html")

    async def conversation_json(self, thread_id: str) -> Response:
        thread, turns = await self._whole(thread_id)
        text = await long_work(
            owner(), lambda: json.dumps(thread_as_json(thread, turns), ensure_ascii=False, indent=2)
        )
        return attachment(text, thread.title, "json", "application/json")

    async def receipt(self, decision_id: str) -> Response:
        page = await self._store.decisions.receipt(owner(), as_id(decision_id))
        return attachment(page, f"receipt {decision_id[:8]}", "html", "text/html")

    async def receipt_keys(self) -> Response:
        return as_json({"keys": await self._store.decisions.public_keys()})

    async def _view(self, request: Request, turn_id: str, place: int, kind: type[Wanted]) -> Wanted:
        turn = await self._store.threads.turn(owner(), as_id(turn_id))
        if 0 <= place < len(turn.entries):
            for view in views_of(Item(place, turn.entries[place]), language_of(request)):
                if isinstance(view, kind):
                    return view
        raise RefusedError("not_found")

    async def _whole(self, thread_id: str) -> tuple[Thread, list[Turn]]:
        thread = await self._store.threads.get(owner(), as_id(thread_id))
        return thread, await self._store.threads.all_turns(owner(), thread.id)

    def _printable(self, thread: Thread, turns: Sequence[Turn], language: Language) -> str:
        drawn = [
            (turn, [v for item in items_of(turn, later) for v in views_of(item, language)])
            for turn, later in with_later(turns)
            if turn.outcome is not Outcome.WITHDRAWN
        ]
        return self._html.render("conversation.html", language, thread=thread, turns=drawn)
