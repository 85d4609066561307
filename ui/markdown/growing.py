"""Escaping a text while it streams.

- Whole lines are escaped once, and so is the settled start of a long line.
- Markup that has only half arrived is held back for a moment, never guessed at: `**12` may turn
  out bold or masked. So no frame shows a wrong figure, and a frame usually extends the last.
"""

import re

from ui.markdown import inline
from ui.markdown.blocks import Blocks, tidy

_HOLD = 160
"""How many characters may wait behind markup that is not closed. After that it shows as text."""
_SETTLE = 200
"""How far a line grows before we try again to settle its start."""

_ONLY_MARKS = re.compile(r"[-+*_=#>|:~`\s]*+(?:[0-9]{1,9}\.[\s*_]*+)?")
_UNDECIDED = "*_~`:<"


class GrowingText:
    """One streamed message. Each text given to `show` extends the one before."""

    def __init__(self) -> None:
        self._blocks = Blocks()
        self._read = 0
        self._settled = ""
        self._line = _GrowingLine()

    def show(self, text: str, *, final: bool) -> str:
        """Return the page's Markdown for the text so far. The final one equals `for_page(text)`."""
        self._settle_lines(text)
        rest = text[self._read :]
        if final:
            return self._settled + self._blocks.copy().finish(tidy(rest))
        unfinished = tidy(rest.removesuffix("\r"))
        if _ONLY_MARKS.fullmatch(unfinished):
            unfinished = ""
        return self._settled + self._blocks.preview(unfinished, self._line.escape)

    def _settle_lines(self, text: str) -> None:
        # A last CR may be half of a CRLF.
        end = max(text.rfind("\n", self._read), text.rfind("\r", self._read, -1)) + 1
        if end:
            self._settled += self._blocks.read(tidy(text[self._read : end]))
            self._read = end


class _GrowingLine:
    """Escapes the line that is arriving, and remembers its start once nothing there can change."""

    def __init__(self) -> None:
        self._source = self._escaped = ""

    def escape(self, text: str) -> str:
        if not text.startswith(self._source):
            self._source = self._escaped = ""
        if len(text) - len(self._source) > _SETTLE:
            self._settle(text[len(self._source) : text.rfind(" ") + 1])
        return self._escaped + _escape_decided(text[len(self._source) :])

    def _settle(self, words: str) -> None:
        if inline.is_simple(words) or inline.Line(words).unclosed() is None:
            self._source += words
            self._escaped += inline.escape(words)


def _escape_decided(text: str) -> str:
    text = text.rstrip(_UNDECIDED)
    if inline.is_simple(text):
        return inline.escape(text)
    line = inline.Line(text)
    if (unclosed := line.unclosed(within=_HOLD)) is None:
        return line.escaped
    escaped = inline.escape(text[:unclosed])
    # The page appends its cursor, which would count as a letter next to these.
    return escaped + " " if escaped.endswith(tuple(_UNDECIDED)) else escaped
