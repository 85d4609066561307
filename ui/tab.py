"""One browser tab: it follows a thread, and passes on what its customer does there."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import UUID, uuid4

import structlog

from auth.logins import Ending, Logins
from auth.refresh import Refresher
from conversation.actions import Press, Request
from conversation.answers import Choice
from conversation.desk import Clerk, Desk
from conversation.errors import RefusedError
from conversation.feed import Feed
from conversation.frames import seconds_to_redraw
from conversation.runner import Runner
from conversation.turn import Outcome, Turn
from persistence.logins import Login
from telemetry import REFUSALS
from ui.language import Language
from ui.long_work import long_work
from ui.receipts import Receipts
from ui.screen import Event, Screen

OPENING_TURNS = 100

log = structlog.get_logger()


@dataclass(frozen=True)
class Services:
    desk: Desk
    runner: Runner
    logins: Logins
    refresher: Refresher
    receipts: Receipts
    assistant: str


class Tab:
    def __init__(
        self,
        services: Services,
        send: Callable[[list[Event]], Coroutine[Any, Any, None]],
        login: Login,
        language: Language,
        thread_id: UUID | None,
    ) -> None:
        self._services = services
        self._send = send
        self._login_id = login.id
        self._owner = login.customer_id
        self._language = language
        self._thread_id = thread_id
        self._window = OPENING_TURNS
        self._offers_earlier = False
        self._one_at_a_time = asyncio.Lock()
        self._closed = False
        self._farewell: asyncio.Task[None] | None = None  # held only so that it is not collected
        self._following = ExitStack()
        self._watching = ExitStack()
        self._watching.enter_context(services.logins.watching(login.id, self._login_ended))

    def close(self) -> None:
        self._closed = True
        self._following.close()
        self._watching.close()

    async def open(self) -> None:
        async with self._one_at_a_time:
            if self._thread_id:
                self._follow(self._thread_id, self._window)
            else:
                await self._send([("task_end", {}), page_message("thread", opened=True)])

    async def show_earlier(self) -> None:
        if self._offers_earlier:
            self._offers_earlier = False  # a second click must not start the drawing again
            self._window *= 2  # the page is sent whole again, so doubling keeps the total linear
            await self.open()

    async def say(self, message_id: UUID, text: str) -> None:
        async with self._one_at_a_time:
            first, thread_id = self._thread_id is None, self._thread_id or uuid4()
            try:
                caller = await self._services.refresher.caller(self._login_id)
                await self._services.desk.say(caller, thread_id, message_id, text, first=first)
            except RefusedError as refusal:
                await self._take_back(message_id, text, refusal)
                return
            if first:
                self._thread_id = thread_id
                self._follow(thread_id, stored_turns=0)

    async def pick(self, choice: Choice | Press | Request) -> dict[str, str]:
        try:
            if self._thread_id is None:
                raise RefusedError("not_found")
            caller = await self._services.refresher.caller(self._login_id)
            if isinstance(choice, Choice):
                await self._services.desk.pick(caller, self._thread_id, choice, self._clerk())
            else:
                await self._services.desk.act(caller, self._thread_id, choice)
        except RefusedError as refusal:
            return self._refusal(refusal)
        return {}

    async def stop(self) -> None:
        try:
            if self._thread_id:
                await self._services.desk.stop(self._owner, self._thread_id)
        except RefusedError as refusal:
            # The page has already put its Stop button away.
            await self._send(
                [("task_start", {}), page_message("refused", **self._refusal(refusal))]
            )

    def _clerk(self) -> Clerk:
        words = {True: self._language("page.approve"), False: self._language("page.deny")}
        return Clerk(words, partial(self._services.receipts.issue, language=self._language))

    async def _take_back(self, message_id: UUID, text: str, refusal: RefusedError) -> None:
        """The page drew the bubble and cleared the composer before it asked."""
        told = self._refusal(refusal)
        if refusal.reason != "duplicate":
            undo = ("delete_message", {"id": str(message_id)})
            await self._send([undo, page_message("refused", text=text, **told)])

    def _refusal(self, refusal: RefusedError) -> dict[str, str]:
        if refusal.reason != "confirm":
            REFUSALS.labels(refusal.reason).inc()
            cause = getattr(refusal, "detail", None)
            log.info("refused", reason=refusal.reason, customer=self._owner, cause=cause)
        return {"reason": refusal.reason, "message": self._language.refusal(refusal)}

    def _follow(self, thread_id: UUID, stored_turns: int) -> None:
        self._following.close()
        if self._closed:
            return
        runner = self._services.runner
        feed = self._following.enter_context(runner.feed(self._owner, thread_id, stored_turns))
        task = asyncio.create_task(self._mirror(feed, resumed=stored_turns > 0))
        task.add_done_callback(log_fault)
        self._following.callback(task.cancel)

    async def _mirror(self, feed: Feed, *, resumed: bool) -> None:
        """Keep the page equal to the thread, for as long as both exist."""
        screen = Screen(self._language, self._services.assistant)
        try:
            turns = await feed.changes()
            began = {
                "interaction": "resume" if resumed else "message",
                "thread_id": str(feed.thread_id),
            }
            drawing = await whole(self._owner, screen, turns) if resumed else screen.update(turns)
            self._offers_earlier = turns[0].number > 1
            opening = announced(turns[-1], opened=resumed, first=not resumed)
            await self._send([("first_interaction", began), *drawing, *opening])
            while True:
                before, turns = turns[-1], await feed.changes()
                last = turns[-1]
                same_state = (last.number, last.outcome) == (before.number, before.outcome)
                await self._send(screen.update(turns) + ([] if same_state else announced(last)))
                if seconds := seconds_to_redraw(last):
                    await feed.rest(seconds)
        except RefusedError:
            await self._send([("task_end", {}), page_message("gone")])

    def _login_ended(self, why: Ending) -> None:
        self._farewell = asyncio.create_task(self._send([page_message("login_ended", why=why)]))


async def whole(owner: str, screen: Screen, turns: list[Turn]) -> list[Event]:
    if len(turns) > OPENING_TURNS:
        return [("resume_thread", await long_work(owner, lambda: screen.open(turns)))]
    return [("resume_thread", screen.open(turns))]


def log_fault(mirror: asyncio.Task[None]) -> None:
    if not mirror.cancelled() and (fault := mirror.exception()):
        log.error("a tab stopped following its thread", exc_info=fault)


def state_of(last: Turn) -> dict[str, Any]:
    """What the page script needs to know of a thread's last turn."""
    return {
        "id": str(last.thread_id),
        "turn": str(last.id),
        "number": last.number,
        "message": str(last.message_id),
        "running": last.outcome is None,
        "binding": last.binding,
        "withdrawn": last.outcome is Outcome.WITHDRAWN,
    }


def announced(last: Turn, **flags: bool) -> list[Event]:
    # The time lets the page show expiry by our clock, not the device's.
    told = page_message("thread", now=time.time(), **state_of(last), **flags)
    return [told, ("task_end" if last.outcome else "task_start", {})]


def page_message(kind: str, **facts: object) -> Event:
    """A word to our page script, which Chainlit's page passes on."""
    return "window_message", {"frontdesk": kind, **facts}
