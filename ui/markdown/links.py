"""Links and bare addresses.

- Only http, https and mailto become links. Anything else stays text.
- An image never loads: it becomes a link.
- The page empties a `tel:` address, which would lose the number, so that is spelt out instead.
- A bare address is marked as a link here. Left to the page, it would swallow the escapes near it.
"""

import re
from collections.abc import Callable

_LABEL = r"(?:[^\[\]]++|\[[^\[\]]*+\])*+"
_IN_TARGET = r"[^\s\x00-\x1f()<>\\|`]"
_TARGET = rf"(?i:https?://|mailto:|tel:)(?:{_IN_TARGET}++|\({_IN_TARGET}*+\))"
_TITLE = r'[ ]++"[^"\\|`]*+'

LINK = re.compile(
    rf'!?\[(?P<label>{_LABEL})\]\( *+<?(?P<target>{_TARGET}++)>?(?P<title>{_TITLE}")? *+\)', re.A
)
UNFINISHED_LINK = re.compile(
    rf"""!?\[{_LABEL}
    (?: \[[^\[\]]*+
      | \] (?: \([ ]*+<? (?: {_TARGET}*+ (?:\({_IN_TARGET}*+)? >? (?:{_TITLE}"?)? [ ]*+
                           | [A-Za-z:/]{{0,7}} ) )?
    )?\Z""",
    re.VERBOSE | re.ASCII,
)

_IN_ADDRESS = r"[A-Za-z0-9\-._~:/?#@!$&'+,;=%]"
# Other scripts may start a path segment or a value. Elsewhere they are the sentence going on.
ADDRESS = rf"""
    (?<![A-Za-z0-9@./]) (?ai:https?://|www\.) (?=[^\W_])
    (?: {_IN_ADDRESS}++ | \*(?=[A-Za-z0-9]) | \({_IN_ADDRESS}*+\) | \[{_IN_ADDRESS}*+\]
      | (?<=[-/=#_+])\w++ )++
"""
AUTOLINK = r"""
    <(?: (?ai:https?://|mailto:) [^\s\x00-\x1f\x7f<>|\\`]++
       | [A-Za-z0-9][A-Za-z0-9._+-]*+ @ [A-Za-z0-9]{1,63} (?:[-.][A-Za-z0-9]{1,30})++ )>
"""
SENTENCE_PUNCTUATION = ".,:;!?'_~"

_ENTITY = re.compile(r"&(?=#?\w++;)")


def write_link(link: re.Match[str], escape: Callable[[str], str]) -> str:
    """Return a match of `LINK` as the page should get it."""
    target = link["target"]
    label = escape(link["label"] if link["label"].strip() else target)
    if target[:4].lower() == "tel:":
        number = target[4:]
        return label if _digits(number) in _digits(label) else f"{label} ({escape(number)})"
    return f"[{label}]({_literally(target + (link['title'] or ''))})"


def write_address(address: str, escape: Callable[[str], str]) -> str:
    """Return a bare address as a link that reads the same."""
    if address[0] in "hH":
        return f"<{address}>"
    return f"[{escape(address)}](https://{_literally(address)})"


def _literally(target: str) -> str:
    return _ENTITY.sub(r"\\&", target)


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
