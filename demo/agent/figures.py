"""Finds the amounts and terms in a customer's sentence. It reports them all and picks none."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from demo.agent.numerals import to_decimal

CURRENCIES = {
    "USD": r"(?:us)?\$|usd|dollars?|bucks|달러",
    "EUR": r"€|euros?|eur|유로",
    "KRW": r"₩|krw|won(?!'t)|원",
    # Known only so that they are refused, not taken for dollars.
    "GBP": r"£|gbp|pounds?|quid",
    "JPY": r"¥|jpy|yen",
    "INR": r"₹|inr|rupees?",
    "CHF": r"chf|francs?",
    "CAD": r"cad|ca?\$",
    "AUD": r"aud|au?\$",
}
SCALES = {
    "hundred": 100,
    **dict.fromkeys(("k", "thousand", "grand"), 10**3),
    **dict.fromkeys(("m", "mm", "mil", "million"), 10**6),
    **dict.fromkeys(("bn", "billion"), 10**9),
}
LONGEST_BARE_TERM = 96  # with no unit, 36 is a term and 300 an amount

_CURRENCY = "|".join(CURRENCIES.values())
_MONTHS = r"months?|mths?|mos?|개월|달(?!러)"
_YEARS = r"years?|yrs?|y|년"
QUANTITY = re.compile(
    rf"""
    (?P<dropped>\b(?:not|instead\ of|rather\ than|i\ am|i'm|earn|income\ is|salary\ is)\ )?
    (?P<minus>(?<!\S)-)?
    (?:(?<![a-z])(?!won\ )(?P<prefix>{_CURRENCY})\ ?|(?<![a-z\d]))
    (?P<digits>
        \d{{1,3}}(?:[ ']\d{{3}}(?!\d|\ ?(?:{_MONTHS})\b))+(?:[.,]\d+)?
        | (?:(?<!\S)\.)?\d+(?:[.,]\d+)*
    )
    (?:\ ?(?P<scale>{"|".join(SCALES)})(?![a-z]))?
    (?:[ -]?(?:(?P<months>{_MONTHS})|(?P<years>{_YEARS})|(?P<suffix>{_CURRENCY})(?!\d))(?![a-z]))?
    (?P<aside>\ ?(?:%|(?:percent|old|ago|monthly|(?:an?\ |per\ |/\ ?)(?:{_MONTHS}|{_YEARS}))\b))?
    """,
    re.VERBOSE,
)
LINK = re.compile(r",? ?(?:and|or|to|with|vs\.?|versus|[-–/,&와과])? ?")
# A small number before any other word counts things: "2 cars".
COUNTED = re.compile(r" ?(?!(?:and|or|to|with|vs|versus|please|then|instead|is|for)\b)[a-z가-힣]")
TERM_PAIR = re.compile(r"(?<!\S)(\d\d),([1-9]\d)(?= ?mo| ?$)")  # "24,36" is not a decimal
MODEL_YEAR = re.compile(r"(?<=\ba )(?:19|20)\d\d(?= (?!loan|dollar|euro|usd|eur)[a-z])")


@dataclass(frozen=True)
class Amount:
    value: Decimal
    currency: str | None = None


@dataclass(frozen=True)
class Figures:
    amounts: tuple[Amount, ...] = ()
    terms: tuple[Decimal, ...] = ()  # in months
    bare: tuple[Decimal, ...] = ()  # small numbers with no unit, which context must explain
    currency: str | None = None  # named on its own: "in euros"
    unreadable: bool = False


@dataclass(frozen=True)
class Quantity:
    kind: Literal["amount", "months", "years", "bare"]
    number: Decimal
    scale: str | None
    currency: str | None
    start: int
    end: int

    @property
    def value(self) -> Decimal:
        return self.number * SCALES.get(self.scale or "", 12 if self.kind == "years" else 1)


def read_figures(text: str) -> Figures:
    """Read text that has been through `numerals.in_digits`."""
    text = TERM_PAIR.sub(r"\1, \2", MODEL_YEAR.sub("", text))
    found = [_quantity(m) for m in QUANTITY.finditer(text) if not (m["dropped"] or m["aside"])]
    quantities = _settle_m(_join_neighbours([q for q in found if q], text))
    named = re.search(rf"(?:^|\bin )({_CURRENCY})(?![a-z])|(€|₩|\beuros?\b)", text)
    amounts = (Amount(q.value, q.currency) for q in quantities if q.kind == "amount")
    terms = (q.value for q in quantities if q.kind in ("months", "years"))
    bare = (q.value for q in quantities if q.kind == "bare" and not COUNTED.match(text, q.end))
    return Figures(
        amounts=tuple(dict.fromkeys(amounts)),
        terms=tuple(dict.fromkeys(terms)),
        bare=tuple(dict.fromkeys(bare)),
        currency=_currency(named[1] or named[2]) if named else None,
        unreadable=None in found,
    )


def _quantity(match: re.Match[str]) -> Quantity | None:
    number = to_decimal(match["digits"], scaled=bool(match["scale"]))
    if number is None:
        return None
    currency = _currency(match["suffix"] or match["prefix"] or "")
    signed = -number if match["minus"] else number
    quantity = Quantity("bare", signed, match["scale"], currency, *match.span())
    if match["months"] or match["years"]:
        return replace(quantity, kind="months" if match["months"] else "years")
    if currency or match["scale"] or number > LONGEST_BARE_TERM:
        return replace(quantity, kind="amount")
    return quantity


def _currency(word: str) -> str | None:
    return next((code for code, names in CURRENCIES.items() if re.fullmatch(names, word)), None)


def _join_neighbours(quantities: list[Quantity], text: str) -> list[Quantity]:
    """Read "2 years and 6 months" as one term, and lend "2 or 3 years" its unit."""
    joined: list[Quantity] = []
    for this in reversed(quantities):
        after = joined[-1] if joined else None
        gap = text[this.end : after.start] if after else ""
        if after and LINK.fullmatch(gap):
            odd_months = after.kind == "months" and after.number < 12
            if this.kind == "years" and odd_months and gap.strip() in ("", ",", "and"):
                this = replace(joined.pop(), number=this.value + after.value, start=this.start)
            elif _shares_unit(this, after) and gap.strip():
                this = replace(after, number=this.number, start=this.start, end=this.end)
        joined.append(this)
    return joined[::-1]


def _shares_unit(this: Quantity, after: Quantity) -> bool:
    if this.currency or this.scale or this.kind in ("months", "years"):
        return False
    lends_a_unit = after.kind != "amount" or after.scale is not None
    return lends_a_unit and this.number < 1000 and this.number < after.number * 10


def _settle_m(quantities: list[Quantity]) -> list[Quantity]:
    """Beside another amount, as in "10k over 24m", an m is months and not millions."""

    def could_be_months(q: Quantity) -> bool:
        return q.scale == "m" and not q.currency and q.number >= 6

    if not any(q.kind == "amount" and not could_be_months(q) for q in quantities):
        return quantities
    return [replace(q, kind="months", scale=None) if could_be_months(q) else q for q in quantities]
