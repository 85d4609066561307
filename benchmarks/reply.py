"""One answer as it reaches a tab: what the page would show, and when. No I/O."""

import time
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import Any

from benchmarks.script import Script, answer


class WrongAnswerError(Exception):
    """The app did not do what was being timed."""


def check(holds: object, promise: str) -> None:
    if not holds:
        raise WrongAnswerError(f"expected {promise}")


@cache
def token_ends(count: int) -> list[int]:
    """How long the text is when each token can be read. Nobody waits for a trailing space."""
    tokens = answer(count)
    starts = accumulate(map(len, tokens), initial=0)
    return [start + len(token.rstrip()) for start, token in zip(starts, tokens, strict=False)]


@dataclass
class Reply:
    """What one message or pick brought back, and when."""

    script: Script
    sent: float = field(default_factory=time.monotonic)
    begun: bool = False
    ended: bool = False
    message_id: str | None = None
    text: str = ""
    frames: list[tuple[float, int]] = field(default_factory=list)  # when, and how much text by then
    elements: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def first_token(self) -> float:
        return next(self.lags())[1]

    @property
    def standing(self) -> Any:
        return self.props("Picker")["standing"]

    def lags(self) -> Iterator[tuple[float, float]]:
        """For each token: when a free relay would have delivered it, and how much later it came."""
        seen = 0
        for arrived, length in self.frames:
            readable = bisect_right(token_ends(self.script.tokens), length)
            for token in range(seen, readable):
                due = self.sent + self.script.due(token)
                yield due, arrived - due
            seen = max(seen, readable)

    def props(self, name: str) -> Any:
        """Of the last such element: an earlier turn's may have been redrawn before it."""
        return next(e["props"] for e in reversed(self.elements.values()) if e["name"] == name)

    def take(self, event: str, data: Any) -> None:
        match event:
            case "stream_token" if data["id"] == self.message_id:
                self._show(data["token"] if data["isSequence"] else self.text + data["token"])
            case "new_message" | "stream_start" | "update_message":
                self.begun = self.begun or event != "update_message"
                if event != "update_message" and data["type"] == "assistant_message":
                    self.message_id = self.message_id or data["id"]
                if data["id"] == self.message_id:
                    self._show(data["output"])
            case "element":
                self.elements[data["id"]] = data
            case "task_end":
                self.ended = self.begun

    def _show(self, text: str) -> None:
        self.text = text
        self.frames.append((time.monotonic(), len(text)))
