"""Escaping within one line.

- Code, links and emphasis are kept if they close on the line that opens them.
- Every other character that the page would act on is escaped. That includes the agent's own
  backslashes and entities, HTML, and the colon that starts a directive (`Ref:AB12`).
"""

import re

from ui.markdown import links
from ui.markdown.emphasis import MARKERS, REACH, Emphasis, Run

_WORDS = r"[^\n\\`*_~\[\]<&:|wW]{1,90}+ | [wW](?![wW]{2}\.)"
_SIGNS = r"(?<!~)~(?!~) | :(?!//)"


def _simple(text: str, bold_before_a_letter: str) -> str:
    """Return a pattern for `text` with bold in it that leaves no doubt."""
    return rf"""(?: {text} | &(?!\#?\w++;)
        | (?<![^ \n(]) \*\* (?=[^\W_]|[$€£₩]) (?:{text}){{1,20}}+
          (?<=[\w%.:!?)]) (?<!\s[A-Z]) \*\* (?![ ]?(?:님|씨|고객))
          (?: (?![^ \n.,;:!?)]) | (?<={bold_before_a_letter}\*\*)(?=[가-힣]) )
    )*+"""


# Two shortcuts for what most lines hold. Each gives the same result as `Line`, far sooner.
PLAIN = _simple(rf"{_WORDS} | :(?![^ \n*])", r"\w")
_SIMPLE = re.compile(_simple(rf"{_WORDS} | {_SIGNS}", r"[\w%]"), re.VERBOSE)
_DIRECTIVE = re.compile(r":(?![ *]|\Z)")
_PARTICLE = re.compile(r"%\*\*([가-힣])")

_TOKEN = re.compile(
    rf"""
    (?=[\\`*_~\[\]<&:!.hHwW])
    (?: (?P<run>      \*++ | ~++ | (?<![A-Za-z0-9])_++ | _++(?![A-Za-z0-9]) | __++ )
      | (?P<code>     (?<![A-Za-z0-9]) (?P<ticks>`{{1,3}}+) (?!`) .{{1,{REACH - 6}}}?
                      (?<!`) (?P=ticks) (?!`) )
      | (?P<backticks> `++ )
      | (?P<bracket>  (?:(?<![\w!])!)? \[ )
      | (?P<autolink> {links.AUTOLINK} )
      | (?P<address>  {links.ADDRESS} )
      | (?P<sign>     [\\\]] | <(?![ ]) | &(?=\#?\w++;) | :(?![ *]|\Z) | (?<=[wW]{{3}})\.
                    | !(?=!?\[|[wW]{{3}}\.) )
    )""",
    re.VERBOSE,
)
_PUNCTUATION = re.compile(r"[\\`*_~\[\]<&:!.]")


def escape(text: str) -> str:
    """Return one line's text with its markup kept and everything else escaped."""
    if not is_simple(text):
        return Line(text).escaped
    text = _DIRECTIVE.sub(r"\\:", text.replace("~", "\\~"))
    return _PARTICLE.sub(lambda found: f"%**&#{ord(found[1])};", text)


def is_simple(text: str) -> bool:
    """Say, quickly, whether the text is words, signs and bold that is closed."""
    return _SIMPLE.fullmatch(text) is not None


def escape_all(text: str) -> str:
    """Return text that holds no markup at all."""
    return _PUNCTUATION.sub(r"\\\g<0>", text)


def _escape_label(text: str) -> str:
    return Line(text, in_link=True).escaped


class Line:
    """One pass over a line: `escaped` is the result, and `unclosed` says what may yet change."""

    def __init__(self, text: str, *, in_link: bool = False) -> None:
        self._text = text
        self._in_link = in_link
        self._pieces: list[str] = []
        self._unclosed: list[int] = []
        self._emphasis = Emphasis(text, self._pieces)
        for run in self._cut_into_pieces():
            self._emphasis.add(run)
        self.escaped = "".join(self._pieces)

    def unclosed(self, within: int = REACH) -> int | None:
        """Return the start of the first markup, so near the end, that more text could close."""
        starts = self._unclosed + self._emphasis.unclosed()
        return min((at for at in starts if len(self._text) - at <= within), default=None)

    def _cut_into_pieces(self) -> list[Run]:
        text, pieces, runs, position = self._text, self._pieces, [], 0
        while token := _TOKEN.search(text, position):
            pieces.append(text[position : token.start()])
            if token[0] in MARKERS:
                runs.append(Run(token[0], token.start(), len(pieces)))
            piece, position = self._write(token)
            pieces.append(piece)
        pieces.append(text[position:])
        return runs

    def _write(self, token: re.Match[str]) -> tuple[str, int]:
        """Return what stands for a token, and where reading goes on."""
        match token.lastgroup:
            case "code":
                return token[0], token.end()
            case "autolink" if not self._in_link:
                return token[0], token.end()
            case "address":
                address = token[0].rstrip(links.SENTENCE_PUNCTUATION)
                link = (
                    escape_all(address)
                    if self._in_link
                    else links.write_address(address, escape_all)
                )
                return link, token.start() + len(address)
            case "bracket" if not self._in_link:
                return self._write_bracket(token)
            case "autolink" | "bracket":
                return escape_all(token[0]), token.end()
            case "backticks":
                self._unclosed.append(token.start())
        return ("\\" + token[0][0]) * len(token[0]), token.end()

    def _write_bracket(self, token: re.Match[str]) -> tuple[str, int]:
        text, start = self._text, token.start()
        if link := links.LINK.match(text, start, start + REACH):
            return links.write_link(link, _escape_label), link.end()
        if len(text) - start <= REACH and links.UNFINISHED_LINK.match(text, start):
            self._unclosed.append(start)
        return escape_all(token[0]), token.end()
