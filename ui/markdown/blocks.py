"""Escaping line by line: paragraphs, headings, rules, fenced code and tables.

- A line is read once, in the light of the lines before it. Only a table's header waits for the
  next one.
- Indentation never makes code, and an underline never makes a heading.
- `#1` and `# of payments` are text.
- A line that leaves a list, quote or table is parted from it, or the page would pull it in.
"""

import copy
import re
from collections.abc import Callable
from typing import NamedTuple

from ui.markdown import inline, tables
from ui.markdown.containers import RULE, Containers

Escape = Callable[[str], str]

_PLAIN_LINES = re.compile(
    rf"(?: (?: (?![-+=>\#:\s]|\d++[.)]\s) {inline.PLAIN} )? \n )*+", re.VERBOSE
)
_FENCE = re.compile(r"(`{3,}+(?!.*`)|~{3,}+(?=[A-Za-z]*+\s*+$))[ \t]*+(.*)")
_LANGUAGE = re.compile(r"(?:[A-Za-z][\w+#.-]*+)?\s*+", re.ASCII)
_HEADING = re.compile(r"(?!#[ \t]++(?:[a-z]|Of |\d++(?![.년])))(#{1,6})[ \t]++(?=\S)")
# Ends just before the character that would make a line of text into something else.
_BLOCK_MARK = re.compile(
    r"""\s*+ (?: [0-9]++ (?=[.)](?:\s|$))
               | (?= > | \#++(?:\s|$) | [-+](?:\s|$) | [-=|:][-=|:\s]*+$ ) )""",
    re.VERBOSE,
)


def for_page(text: str) -> str:
    """Return Markdown that the page shows as the agent meant it."""
    return Blocks().finish(tidy(text))


def tidy(text: str) -> str:
    """Return text with one kind of line end, and no U+200B, which the page draws as a cursor."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\u200b", "").replace("\ufeff", "")


class _Fence(NamedTuple):
    marker: str
    indent: int


class _Header(NamedTuple):
    """A line with a bar in it, which the next line may turn into a table's header."""

    start: str
    text: str
    as_paragraph: str


class Blocks:
    """Escapes a text that is given in runs of whole lines."""

    def __init__(self) -> None:
        self._containers = Containers()
        self._fence: _Fence | None = None
        self._header: _Header | None = None
        self._columns = 0
        self._after_blank = True
        self._escape: Escape = inline.escape

    def copy(self) -> "Blocks":
        twin = copy.copy(self)
        twin._containers = self._containers.copy()
        return twin

    def read(self, lines: str) -> str:
        """Take lines that each end in a newline, and return the output that they settle."""
        output, position = [], 0
        while position < len(lines):
            end = self._skip_plain(lines, position)
            if end > position:
                output.append(lines[position:end])
            else:
                end = lines.index("\n", position) + 1
                output.append(self._read_line(lines[position : end - 1]))
            position = end
        return "".join(output)

    def finish(self, rest: str) -> str:
        """Take the rest of the text, and return the rest of the output."""
        return (self.read(rest + "\n") + self._release_header())[:-1]

    def preview(self, unfinished: str, escape: Escape) -> str:
        """Return what to show for now of a line that is still arriving. Rows show when whole."""
        if self._is_prose(unfinished):
            return escape(unfinished)
        trial = self.copy()
        trial._escape = escape
        if not unfinished or self._columns or unfinished.lstrip(" >").startswith("|"):
            is_row = self._header is not None and self._header.text.startswith("|")
            return "" if is_row else trial._release_header()
        return (trial._read_line(unfinished) + trial._release_header())[:-1]

    def _is_at_top(self) -> bool:
        return not (self._containers.open or self._fence or self._header or self._columns)

    def _is_prose(self, line: str) -> bool:
        return line[:1].isalpha() and "|" not in line and self._is_at_top()

    def _skip_plain(self, lines: str, position: int) -> int:
        if not self._is_at_top():
            return position
        plain = _PLAIN_LINES.match(lines, position)
        if plain is None or plain.end() == position:
            return position
        self._after_blank = lines[max(position, plain.end() - 2)] == "\n"
        return plain.end()

    def _read_line(self, line: str) -> str:
        if self._is_prose(line):
            self._after_blank = False
            return inline.escape(line) + "\n"
        depth, rest = self._containers.follow(line)
        margin = self._containers.margin(depth)
        if depth == len(self._containers.open):
            if self._fence:
                return f"{margin}{self._code(self._fence, rest)}\n"
            if self._header and (head := tables.write_head(self._header.text, rest)):
                start, self._header, self._columns = (
                    self._header.start,
                    None,
                    tables.count_cells(rest),
                )
                return f"{start}{head[0]}\n{margin}{head[1]}\n"
        self._fence = None
        output = self._release_header() + self._start_line(depth, margin, rest)
        self._after_blank = not rest.strip(" \t")
        return output

    def _release_header(self) -> str:
        header, self._header = self._header, None
        return f"{header.start}{header.as_paragraph}\n" if header else ""

    def _start_line(self, depth: int, margin: str, rest: str) -> str:
        left = self._containers.open[depth:]
        rest = self._containers.enter(depth, _untab(rest))
        entered = self._containers.open[depth:]
        text = rest.lstrip(" \t")
        columns, self._columns = self._columns, 0
        if not text:
            return (margin + "".join(each.mark for each in entered)).rstrip() + "\n"
        if columns and "|" in text and not (left or entered or _HEADING.match(text)):
            self._columns = columns
            return f"{margin}{tables.write_row(text, columns)}\n"

        is_rule = not entered and self._is_rule(text)
        is_sibling = bool(left and entered) and left[0].is_numbered == entered[0].is_numbered
        # To the page, a list that starts above 1 cannot interrupt a paragraph.
        resumes = any(c.is_numbered and c.mark[:-2] != "1" for c in entered[is_sibling:])
        parted = is_rule or resumes or columns or (left and not entered)
        gap = margin.rstrip() + "\n" if parted and not self._after_blank else ""
        if is_rule:
            return f"{gap}{margin}---\n"
        indent = len(rest) - len(text)
        if indent < 4 and not (depth or left or entered) and text[0] not in "`~":
            margin = " " * indent
        return self._leaf(gap + margin + "".join(each.mark for each in entered), text, indent)

    def _is_rule(self, text: str) -> bool:
        # Right under a label, `***` is a masked value.
        return RULE.fullmatch(text) is not None and (text[0] == "-" or self._after_blank)

    def _leaf(self, start: str, text: str, indent: int) -> str:
        if fence := _FENCE.match(text):
            return start + self._open_fence(fence[1], fence[2], indent)
        if heading := _HEADING.match(text):
            return f"{start}{heading[1]} {self._title(heading[1], text[heading.end() :])}\n"
        paragraph = _as_paragraph(self._escape(text))
        if "|" in text:
            self._header = _Header(start, text, paragraph)
            return ""
        return f"{start}{paragraph}\n"

    def _title(self, marks: str, text: str) -> str:
        text = text.rstrip()
        title = self._escape(text if marks == "#" else text.removesuffix(f" {marks}"))
        return title[:-1] + "\\#" if title.endswith("#") else title

    def _open_fence(self, marker: str, info: str, indent: int) -> str:
        self._fence = _Fence(marker, indent)
        if _LANGUAGE.fullmatch(info):
            return f"{marker}{info}\n"
        # The page shows no more than a language from this line, so the words move into the code.
        return f"{marker}\n{self._containers.margin(len(self._containers.open))}{info}\n"

    def _code(self, fence: _Fence, line: str) -> str:
        text = line.strip()
        if text.startswith(fence.marker) and not text.strip(fence.marker):
            self._fence = None
            return fence.marker
        return line[: fence.indent].lstrip(" ") + line[fence.indent :]


def _untab(line: str) -> str:
    if "\t" not in line:
        return line
    text = line.lstrip(" \t")
    return line[: len(line) - len(text)].expandtabs(4) + text


def _as_paragraph(text: str) -> str:
    """Return escaped text that starts no block."""
    if text.lstrip().startswith("\\:\\:"):
        # The page's alerts look for `:::` after escapes are undone, but only at a line's start.
        return "&#32;" + text
    if mark := _BLOCK_MARK.match(text):
        return f"{mark[0]}\\{text[mark.end() :]}"
    return text
