"""The assistant's messages as one run of text. No I/O.

Messages may interleave on the wire, but one has the page at a time, and the others wait.
"""


class Speech:
    def __init__(self) -> None:
        self.open: set[str] = set()
        self.spoken: set[str] = set()
        self._speaker: str | None = None
        self._last: str | None = None
        self._waiting: dict[str, list[str]] = {}

    @property
    def held(self) -> dict[str, str]:
        """The text of each message that is still waiting for the page."""
        return {message_id: "".join(deltas) for message_id, deltas in self._waiting.items()}

    def add(self, message_id: str, delta: str) -> list[str]:
        if message_id == self._speaker:
            return [delta]
        if not delta or message_id not in self.open:
            return []
        self._waiting.setdefault(message_id, []).append(delta)
        self.spoken.add(message_id)
        return self._next_speakers()

    def end(self, message_id: str) -> list[str]:
        self.open.discard(message_id)
        if message_id == self._speaker:
            self._speaker = None
        return self._next_speakers()

    def say(self, message_id: str, text: str) -> list[str]:
        self.open.add(message_id)
        return [*self.add(message_id, text), *self.end(message_id)]

    def end_all(self) -> list[str]:
        self.open.clear()
        self._speaker = None
        return self._next_speakers()

    def _next_speakers(self) -> list[str]:
        texts: list[str] = []
        while self._waiting and self._speaker is None:
            message_id = next(iter(self._waiting))
            gap = "" if self._last in (None, message_id) else "\n\n"
            texts.append(gap + "".join(self._waiting.pop(message_id)))
            self._last = message_id
            self._speaker = message_id if message_id in self.open else None
        return texts
