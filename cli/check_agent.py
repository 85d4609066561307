"""`frontdesk check-agent`: one turn through the app's own transport, decoder and dispatch."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import aclosing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Never
from uuid import UUID, uuid4

from agent.choice import agent_for
from agent.endpoint import Endpoint
from cli.drawing import ENGLISH, lines_of, option_line
from cli.errors import CommandError
from cli.terminal import counted, moment, progress, show
from conversation.call import Agent, Call, Caller, Said
from conversation.entries import Entry, Picker, Text, says_something
from conversation.errors import TurnError, empty, too_long, undelivered
from conversation.turn import Outcome, Turn
from conversation.values import storable
from settings import AgentSettings
from ui.dispatch import views_of
from ui.items import Item, items_of

NO_TOKEN = "no-token-was-given"  # the app always sends the header, so this does too
BEARER = re.compile(r"\s*(?:authorization:\s*)?(?:bearer\s+)?([!-~]+)\s*", re.IGNORECASE | re.ASCII)


def token_from(text: str | None, file: Path | None) -> str:
    given = file.read_text("utf-8-sig", errors="replace") if file else text
    if given is None:
        return NO_TOKEN
    if not (found := BEARER.fullmatch(given)):
        raise CommandError("The token must be one word of ASCII, with or without `Bearer`.")
    return found[1]


async def refused() -> Never:
    raise undelivered("the agent answered 401; give a token that it accepts with --token")


async def check_agent(
    settings: AgentSettings, prompt: str, token: str, name: str, conversation: UUID | None
) -> bool:
    """Whether the agent answered, and kept the contract."""
    now = datetime.now(UTC)
    turn = Turn(uuid4(), conversation or uuid4(), 1, uuid4(), now, storable(prompt))
    caller, report = Caller("check-agent", storable(name), now, token, refused), Report()
    show([f"POST {settings.agent}", f"Conversation {turn.thread_id}", ""])
    async with aclosing(Endpoint(settings)) as endpoint:
        call = Call(turn, caller, lambda: asyncio.sleep(0), report.breach)
        with progress("Waiting for the agent"):
            error = await listen(agent_for(settings, endpoint), call, report, settings.turn_seconds)
    if error:
        report.add(error.notice)
    outcome = error.outcome if error else Outcome.COMPLETED
    cause = f": {error.detail}" if error and error.detail else "."
    show(["", f"The turn ended as {outcome}{cause.replace(token, '[token]')}"])
    show(questions(replace(turn, entries=tuple(report.entries), outcome=outcome)))
    show(report.verdict(answered := outcome in (Outcome.COMPLETED, Outcome.BLOCKED)))
    return answered and not report.breaches


async def listen(agent: Agent, call: Call, report: "Report", seconds: float) -> TurnError | None:
    try:
        async with asyncio.timeout(seconds), aclosing(agent.answer(call)) as answer:
            async for said in answer:
                report.add(said)
    except TurnError as error:
        return error
    except TimeoutError:
        return too_long(seconds)
    finally:
        report.end_text()
    if not any(map(says_something, report.entries)):
        return empty()
    return None


def questions(turn: Turn) -> Iterator[str]:
    """Which can be answered is known only once the turn has ended."""
    for item in items_of(turn, later=()):
        if isinstance(picker := item.entry, Picker):
            state = "is open"
            if not item.fate.open:
                state = "is disabled: only the last one of a complete, readable turn opens"
            elif picker.expires_at and picker.expires_at <= datetime.now(UTC):
                state = "has expired already"
            yield f"The question {picker.prompt!r} {state}."


class Report:
    """Prints each entry with the time that it began. Text is printed once it stops growing."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.breaches: Counter[str] = Counter()
        self._began = self._text_began = time.monotonic()
        self._chunks: list[str] = []

    def add(self, said: Said) -> None:
        if isinstance(said, str):
            self._text_began = self._text_began if self._chunks else time.monotonic()
            self._chunks.append(said)
        else:
            self.end_text()
            self._show(said, time.monotonic())

    def end_text(self) -> None:
        text = Text(text="".join(self._chunks))
        if text.text and says_something(text):
            self._show(text, self._text_began, f", in {counted(len(self._chunks), 'chunk')}")
        self._chunks.clear()

    def breach(self, cause: str) -> None:
        self.breaches[cause] += 1

    def verdict(self, answered: bool) -> Iterator[str]:
        for cause, times in self.breaches.items():
            yield f"BREACH: {cause}" + (f" ({times:,} times)" if times > 1 else "")
        if answered and not self.breaches:
            yield "The agent kept the contract."

    def _show(self, entry: Entry, when: float, note: str = "") -> None:
        views = views_of(Item(len(self.entries), entry), ENGLISH)
        self.entries.append(entry)
        heading, *rest = (line for view in views for line in lines_of(view))
        if isinstance(entry, Picker):
            rest += map(option_line, entry.options)
            note = f" (until {moment(entry.expires_at)})" if entry.expires_at else ""
        show([f"{when - self._began:6.2f} s  {heading}{note}", *(f"{'':10}{r}" for r in rest)])
