"""Which runs of `*`, `_` and `~` are emphasis, and which are masks, arithmetic, ranges or names.

- Emphasis opens at the start of a word and closes at the end of one, with the same run.
  So `2*3*4`, `J*** K**`, `7.5%*` and `5~7%` are text.
- A pair is still text if it looks like a mask (`**/**/1990`) or a name (`__init__`).
- Korean joins a particle to the word before it, so `**7.5%**입니다` is bold.
"""

import re
import unicodedata
from typing import NamedTuple

REACH = 2000
"""The most characters that emphasis, inline code or a link may span."""

MARKERS = frozenset({"*", "**", "***", "_", "__", "___", "~~"})
CJK = "\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3"

# These three are matched where the run starts.
_OPENS = re.compile(
    rf"""
    (?! (?<=\d[-./,]) \*++[\W\d] )                # 010-**34
    (?! (?:\*|\*\*\*) \d{{3,}}+ [\s,)] )          # card *1234
    (?: (?<![^\W_]) (?<![%)\]\\])
      | (?<=[{CJK}]) (?=\*\*[연월약총]?[ ]?[\d$€£₩])  # 금리는**연 4%**, but not 김**님
    )
    (?: \*++ | _++ | ~++ )
    (?! [\s,;:/@)\]] | [-.][\s*] )
    """,
    re.VERBOSE,
)
_CLOSES = re.compile(
    rf"""
    (?<![\s(\[\\]) (?<![\d*][-/])
    (?! (?<=[A-Za-z0-9)]) \*[($€£₩] )             # P*(1+r)
    (?! (?<=[\s*][{CJK}]) (?: \*[{CJK}] | \*\*[ ]?(?:님|씨|고객) ) )  # 홍*동, 김**님
    (?: (?:\*++|~++) (?![^\W_{CJK}])
      | _++ (?![^\W_])
      | (?<=[:.!?)]) \*\*(?=[^\W\d])              # **Note.**Then
      | (?<=:) \*\*(?=\d)                         # **Rate:**7.5%
      | (?<=[A-Za-z]) \*\*(?=[a-z])               # **loan**s
    )
    """,
    re.VERBOSE,
)
_CONTINUES_A_MASK = re.compile(r"(?<=\*[-./])\*")

# These are matched against what stands between a pair.
_MASK = re.compile(r"[-./,:@()*_~\s]*+|\d{2,}+[\s,].*\s[A-Z]")
_NAME = re.compile(r"\w+", re.ASCII)


class Run(NamedTuple):
    """A run of one marker character, and its place among the line's escaped pieces."""

    marker: str
    start: int
    piece: int

    @property
    def end(self) -> int:
        return self.start + len(self.marker)


class Emphasis:
    """Pairs the runs of one line. Each comes escaped, and is restored once it has a partner."""

    def __init__(self, line: str, pieces: list[str]) -> None:
        self._line = line
        self._pieces = pieces
        self._open: list[Run] = []
        self._half_closed: dict[Run, Run] = {}
        self._last_close = -1

    def unclosed(self) -> list[int]:
        """Return where the runs that still wait for a partner start."""
        return [run.start for run in self._open]

    def add(self, run: Run) -> None:
        if self._open:
            self._open = [each for each in self._open if run.end - each.start <= REACH]
        if self._open and _CLOSES.match(self._line, run.start) and self._close(run):
            self._last_close = run.end
        elif self._opens(run):
            # Bold does not nest in bold: the earlier run was a mask.
            self._open = [each for each in self._open if not _overlap(each.marker, run.marker)]
            self._open.append(run)

    def _opens(self, run: Run) -> bool:
        if _CONTINUES_A_MASK.match(self._line, run.start) and self._last_close != run.start - 1:
            return False
        return _OPENS.match(self._line, run.start) is not None

    def _close(self, closer: Run) -> bool:
        for depth, opener in enumerate(self._open):
            if opener.marker == closer.marker and opener not in self._half_closed:
                del self._open[depth:]
                return self._pair(opener, closer)
        return closer.marker[0] == "*" and self._close_unevenly(closer)

    def _close_unevenly(self, closer: Run) -> bool:
        """Close the forms in which one run of three stars does two jobs."""
        *outer, opener = self._open
        if opener.marker == "***" and closer.marker != "***":
            return self._close_half(opener, closer)
        if outer and outer[-1].marker + opener.marker == closer.marker:  # **bold *and italic***
            del self._open[-2:]
            return self._pair(opener, closer) and self._pair(outer[-1], closer)
        if opener.marker == "**" and self._line.startswith("%***", closer.start - 1):
            self._open.pop()  # Bold, then a footnote's star.
            self._pair(opener, closer._replace(marker="**"))
            self._pieces[closer.piece] = r"**\*"
            return True
        return False

    def _close_half(self, opener: Run, closer: Run) -> bool:
        """Close `***Note:** in italics*`, which is markup only if both halves close."""
        first = self._half_closed.setdefault(opener, closer)
        if first.marker + closer.marker == "***" and self._line[opener.end].isalpha():
            self._open.pop()
            return self._pair(opener, first) and self._pair(opener, closer)
        return first is closer

    def _pair(self, opener: Run, closer: Run) -> bool:
        line, pieces = self._line, self._pieces
        before, after = line[opener.start - 1 : opener.start], line[closer.end : closer.end + 1]
        inside = line[opener.end : closer.start]
        if _is_text(opener.marker, inside):
            return False
        pieces[opener.piece], pieces[closer.piece] = opener.marker, closer.marker
        # CommonMark ignores a marker between punctuation and a letter. Spelt as a character
        # reference, the letter looks like punctuation to the parser and the same to the reader.
        is_strict = opener.marker[0] == "_"
        if (is_strict or not inside[0].isalnum()) and _is_wordlike(before):
            pieces[opener.piece - 1] = re.sub(r"[^;]\Z", _reference, pieces[opener.piece - 1])
        if (is_strict or not inside[-1].isalnum()) and _is_wordlike(after):
            pieces[closer.piece + 1] = re.sub(r"\A[^&]", _reference, pieces[closer.piece + 1])
        return True


def _overlap(one: str, other: str) -> bool:
    return one[0] == other[0] and len(one) + len(other) != 3


def _is_text(marker: str, inside: str) -> bool:
    if marker[0] == "_" and _NAME.fullmatch(inside):
        return marker != "_" or not inside.isalpha()
    return _MASK.fullmatch(inside) is not None


def _is_wordlike(character: str) -> bool:
    # The page reads UTF-16 units, so to it an emoji is a letter.
    return character > "\uffff" or (character > " " and unicodedata.category(character)[0] in "LMN")


def _reference(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"
