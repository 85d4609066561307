"""Turns numbers in words into digits, and digits with any common separators into a Decimal."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

ONES = "one|two|three|four|five|six|seven|eight|nine"
TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
VALUES = {
    **{word: n for n, word in enumerate(f"{ONES}|{TEENS}".split("|"), start=1)},
    **{word: 10 * n for n, word in enumerate(TENS.split("|"), start=2)},
    **{word: n for n, word in enumerate("일이삼사오육칠팔구", start=1)},
}
SMALL_SCALES = {"hundred": 100, "십": 10, "백": 100, "천": 1000}
LARGE_SCALES = {"thousand": 10**3, "grand": 10**3, "million": 10**6, "만": 10**4, "억": 10**8}
MOST_DIGITS = 15

_BELOW_100 = rf"(?:(?:{TENS})(?:[ -]?(?:{ONES})\b)?|{TEENS}|{ONES})\b"
_BELOW_1000 = rf"(?>{_BELOW_100}(?: hundred(?:(?: and)? {_BELOW_100})?)?)"
# "ten thousand two years" is an amount and then a term.
_REST = rf"(?:,| and)? {_BELOW_1000}(?![ -](?:year|month))"
ENGLISH = re.compile(rf"\b{_BELOW_1000}(?: (?:thousand|grand|million)\b(?:{_REST})?){{0,3}}")
_KOREAN_PART = r"(?:\d[\d,.]{0,9} ?|[일이삼사오육칠팔구])?[십백천만억]"
KOREAN = re.compile(
    # 만 also means "only", so a number with no digits counts only at the start of a word.
    rf"(?<![\d,.])(?:(?=\d)|(?<!\w)(?=\w{{1,12}} ?원)){_KOREAN_PART}(?: ?{_KOREAN_PART}){{0,8}}"
)
KOREAN_UNIT = re.compile(" ?(?:원|달러|유로|개월|년)")
PIECE = re.compile(rf"\d[\d,.]*|{TENS}|[a-z]+|[가-힣]")

BEFORE_SPELLING = (
    (r"\bhalf an? million\b", "500000"),
    (r"\bhalf an? year\b", "6 months"),
    (r"\ba couple(?: of)?\b", "two"),
    (r"\ba (?=(?:hundred|thousand|grand|million)\b)", "one "),
    # Not every "a year": "50,000 a year" is an income.
    (r"(^|\b(?:for|over|in|it|and|or|with|compare|about) )a (?=year\b)", r"\1one "),
)
AFTER_SPELLING = (
    (r"(?<=\d) and a half\b", ".5"),
    (r"(?<=\d) years? and a half\b", ".5 years"),
    (r"(?<=\d) ?년 ?반", ".5년"),
    (r"(?<=\d) point (?=\d)", "."),
)


def in_digits(prompt: str) -> str:
    """Return the prompt in lower case, single-spaced, with every number in digits."""
    text = " ".join(unicodedata.normalize("NFKC", prompt).casefold().replace("’", "'").split())
    text = _rewrite(text, BEFORE_SPELLING)
    # "one point five million" must reach its scale as 1.5.
    text = re.sub(rf"\bpoint ({ONES})\b", lambda found: f"point {VALUES[found[1]]}", text)
    text = KOREAN.sub(_korean_in_digits, text)
    text = ENGLISH.sub(lambda found: _add_up(found[0]), text)
    return _rewrite(text, AFTER_SPELLING)


def to_decimal(digits: str, *, scaled: bool = False) -> Decimal | None:
    """Read 10,000.50, 10.000,50, 10 000 or 1,5; None if the separators make no sense."""
    plain = re.sub("[ ']", "", digits)
    if sum(map(str.isdigit, plain)) > MOST_DIGITS:
        return None
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?", plain):
        return Decimal(plain.replace(",", ""))
    # Before a scale, as in 1.250m, a point is a decimal point.
    if not scaled and re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?", plain):
        return Decimal(plain.replace(".", "").replace(",", "."))
    if re.fullmatch(r"\d*\.\d+|\d+(,\d{1,2})?", plain):
        return Decimal(plain.replace(",", "."))
    return None


def _rewrite(text: str, rules: Iterable[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


def _korean_in_digits(found: re.Match[str]) -> str:
    """With no unit after it, "500만" is won."""
    has_unit = KOREAN_UNIT.match(found.string, found.end())
    return _add_up(found[0]) + ("" if has_unit else "원")


def _add_up(numeral: str) -> str:
    """Both languages build a number alike: "two hundred five thousand", "3천5백만"."""
    total = group = units = Decimal(0)
    for piece in PIECE.findall(numeral):
        if piece in LARGE_SCALES:
            total += (group + units or 1) * LARGE_SCALES[piece]
            group = units = Decimal(0)
        elif piece in SMALL_SCALES:
            group += (units or 1) * SMALL_SCALES[piece]
            units = Decimal(0)
        elif piece != "and":
            value = VALUES.get(piece) or to_decimal(piece, scaled=True)
            if value is None:
                return numeral
            units += value
    return f"{(total + group + units).normalize():f}"
