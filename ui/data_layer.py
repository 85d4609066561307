"""Chainlit's data layer, over our store: the history sidebar, search, rename, delete and feedback.

Chainlit never says who is calling, so each method asks the gate. Steps and elements are not
Chainlit's to write or read here: turns are, and the routes that would try are closed.
"""

from datetime import datetime
from typing import Any, Never
from uuid import UUID

from chainlit.data.base import BaseDataLayer
from chainlit.types import Feedback as ChainlitFeedback
from chainlit.types import PageInfo, PaginatedResponse, Pagination, ThreadDict, ThreadFilter

from auth.gate import current_login
from conversation.desk import Desk
from conversation.errors import RefusedError
from conversation.turn import Feedback
from conversation.values import storable
from persistence.threads import Thread, Threads

LARGEST_PAGE = 100


def owner() -> str:
    return current_login.get().customer_id


def as_id(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise RefusedError("not_found") from None


def cursor_of(thread: Thread) -> str:
    return f"{thread.active_at.isoformat()} {thread.id}"


def position_of(cursor: str) -> tuple[datetime, UUID]:
    moment, _, id = cursor.partition(" ")
    try:
        return datetime.fromisoformat(moment), UUID(id)
    except ValueError:
        raise RefusedError("bad_request") from None


def listed(thread: Thread) -> ThreadDict:
    return ThreadDict(
        id=str(thread.id),
        name=thread.title,
        createdAt=thread.active_at.isoformat(),  # the sidebar groups and sorts by this
        userId=None,
        userIdentifier=None,
        tags=None,
        metadata=None,
        steps=[],
        elements=None,
    )


class DataLayer(BaseDataLayer):
    def __init__(self, threads: Threads, desk: Desk) -> None:
        self._threads = threads
        self._desk = desk

    async def list_threads(
        self, pagination: Pagination, filters: ThreadFilter
    ) -> PaginatedResponse[ThreadDict]:
        size = max(1, min(pagination.first, LARGEST_PAGE))
        after = position_of(pagination.cursor) if pagination.cursor else None
        found = await self._threads.page(owner(), size + 1, after, storable(filters.search or ""))
        page = found[:size]
        info = PageInfo(len(found) > size, None, cursor_of(page[-1]) if page else None)
        return PaginatedResponse(info, [listed(thread) for thread in page])

    async def get_thread_author(self, thread_id: str) -> str:
        await self._threads.get(owner(), as_id(thread_id))
        return owner()

    async def update_thread(
        self, thread_id: str, name: str | None = None, *_: Any, **__: Any
    ) -> None:
        if not (name and name.strip()):
            raise RefusedError("bad_request")
        await self._threads.rename(owner(), as_id(thread_id), storable(name))

    async def delete_thread(self, thread_id: str) -> None:
        await self._desk.delete(owner(), as_id(thread_id))

    async def upsert_feedback(self, feedback: ChainlitFeedback) -> str:
        comment = storable(feedback.comment) if feedback.comment else None
        await self._threads.rate(
            owner(), as_id(feedback.forId), Feedback(bool(feedback.value), comment)
        )
        return feedback.forId  # a turn has one feedback, so they share an id

    async def delete_feedback(self, feedback_id: str) -> bool:
        await self._threads.rate(owner(), as_id(feedback_id), None)
        return True

    async def _closed(self, *_: Any, **__: Any) -> Never:
        raise RefusedError("not_found")

    get_user = create_user = get_thread = get_favorite_steps = _closed
    create_step = update_step = delete_step = _closed
    create_element = get_element = delete_element = build_debug_url = close = _closed
