"""Quotes and list items: the marks at the start of a line, which the page does not show as text.

- `>` before a figure means "more than", and `+` before one is a sign.
- `-` or `*` before nothing but a figure is a sign too, unless it carries on a list.
- The page numbers a list by itself, so a number is a marker only if it is 1 or the next in turn.
  `12. one year`, `2027. 1. 2.` and `1)` are text.
- Marks are rewritten with the indentation that CommonMark wants, so that the page finds the
  same nesting as we did.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

MAX_DEPTH = 10
RULE = re.compile(r"(?:-[ \t]*+){3,}+|(?:[*_][ \t]*+){3}")

_FIGURE = r"[-+]?[$€£₩¥]?\.?\d"
_QUOTE_GOES_ON = re.compile(rf" *+>(?!=|{_FIGURE}) ?")
_QUOTE = re.compile(rf" *+>(?![> \t]*+(?:=|$|(?!1\. ){_FIGURE})) ?")
_ITEM = re.compile(r"( *+)([-+*]|[1-9][0-9]{0,8}\.(?![ \t]++\d++\.(?!\d)))[ \t]++(?=\s*+\S)")
_STARTS_WITH_FIGURE = re.compile(_FIGURE)
_ONLY_FIGURES = re.compile(rf"{_FIGURE}[-+*/=×÷()\d\s,.%$€£₩¥천만억원]*+")


class Container(NamedTuple):
    """An open quote or list item."""

    mark: str
    """As the page gets it, such as `> `, `- ` or `2. `."""
    mark_column: int = 0
    text_column: int = 0

    @property
    def is_quote(self) -> bool:
        return self.mark == "> "

    @property
    def is_numbered(self) -> bool:
        return self.mark[0].isdigit()


@dataclass
class Containers:
    """The quotes and list items that are open, outermost first."""

    open: tuple[Container, ...] = ()
    _last_numbers: dict[int, int] = field(default_factory=dict)

    def copy(self) -> "Containers":
        return Containers(self.open, dict(self._last_numbers))

    def margin(self, depth: int) -> str:
        """Return what keeps a line inside the outermost `depth` containers."""
        return "".join("> " if c.is_quote else " " * len(c.mark) for c in self.open[:depth])

    def follow(self, line: str) -> tuple[int, str]:
        """Return how many containers the line stays in, and the rest of it."""
        for depth, container in enumerate(self.open):
            if container.is_quote:
                if not (mark := _QUOTE_GOES_ON.match(line)):
                    return depth, line
                line = line[mark.end() :]
            elif text := line.lstrip(" \t"):
                indent = len(line[: -len(text)].expandtabs(4))
                if indent < container.mark_column + 2:
                    return depth, line
                line = " " * (indent - container.text_column) + text
        return len(self.open), line

    def enter(self, depth: int, line: str) -> str:
        """Close all beyond `depth`, open those that the line starts, and return the rest of it."""
        previous = self.open[depth] if depth < len(self.open) else None
        self.open = self.open[:depth]
        while len(self.open) < MAX_DEPTH and not RULE.fullmatch(line.lstrip(" ")):
            if mark := _QUOTE.match(line):
                self.open += (Container("> "),)
            elif (mark := _ITEM.match(line)) and (written := self._item_mark(mark, previous)):
                self.open += (Container(written, mark.end(1), mark.end()),)
            else:
                break
            line, previous = line[mark.end() :], None
        return line

    def _item_mark(self, item: re.Match[str], previous: Container | None) -> str | None:
        mark = item[2]
        if mark.endswith("."):
            return self._number_mark(int(mark[:-1]), previous)
        looks_signed = _STARTS_WITH_FIGURE.match if mark == "+" else _ONLY_FIGURES.fullmatch
        in_a_list = previous is not None and previous.mark[0] == mark
        return f"{mark} " if in_a_list or not looks_signed(item.string, item.end()) else None

    def _number_mark(self, number: int, previous: Container | None) -> str | None:
        depth = len(self.open)
        if number not in (1, self._last_numbers.get(depth, 0) + 1):
            return None
        self._last_numbers[depth] = number
        if previous is None or not previous.is_numbered:
            return f"{number}. "
        delimiter = previous.mark[-2]
        if number == 1:  # Only a change of delimiter makes the page count from 1 again.
            delimiter = ")" if delimiter == "." else "."
        return f"{number}{delimiter} "
