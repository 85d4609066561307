"""The customer's words and number formats, chosen by their browser's Accept-Language."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal, localcontext
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.dates import format_datetime
from babel.numbers import (
    format_compact_decimal,
    format_decimal,
    format_percent,
    get_decimal_symbol,
)
from babel.units import format_unit

from conversation.errors import RefusedError
from ui.money import EXACT, money_format

FOLDER = Path(__file__).parent / "languages"
CODES = frozenset(path.stem for path in FOLDER.glob("*.toml"))


@cache
def strings(code: str) -> dict[str, dict[str, Any]]:
    own = tomllib.loads((FOLDER / f"{code}.toml").read_text("utf-8"))
    if code == "en":
        return own
    # Chainlit has its own translation of the strings that a language does not reword.
    english: dict[str, dict[str, Any]] = strings("en") | {"chainlit": {}}
    return {section: english[section] | own.get(section, {}) for section in english}


@dataclass(frozen=True, eq=False)
class Language:
    code: str  # of our strings
    locale: Locale  # for numbers: a German browser reads English words and 1.234,50 €

    def __call__(self, key: str, **values: object) -> str:
        section, name = key.split(".")
        return str(strings(self.code)[section][name]).format(**values)

    def section(self, name: str) -> dict[str, Any]:
        return strings(self.code)[name]

    def refusal(self, error: RefusedError) -> str:
        return self(f"refusal.{error.reason}", limit=self.count(error.limit or 0))

    def money(self, currency: str) -> Callable[[str], str]:
        return money_format(self.locale, currency)

    def percent(self, rate: str) -> str:
        with localcontext(prec=EXACT):
            return format_percent(
                Decimal(rate).scaleb(-2), locale=self.locale, decimal_quantization=False
            )

    def count(self, number: int) -> str:
        return format_decimal(number, locale=self.locale)

    def compact(self, number: Decimal) -> str:
        """For an axis, where room is short: 1.5M, or 150만."""
        return compact(number, self.code, get_decimal_symbol(self.locale))

    def months(self, number: int) -> str:
        return format_unit(number, "duration-month", locale=self.code)

    def moment(self, when: datetime) -> str:
        return format_datetime(when, "long", tzinfo=UTC, locale=self.code)


@lru_cache(maxsize=1024)  # ticks are round numbers, so most charts share them
def compact(number: Decimal, code: str, point: str) -> str:
    with localcontext(prec=EXACT):
        short = format_compact_decimal(number, locale=code, fraction_digits=2)
    return short.replace(get_decimal_symbol(code), point)


@lru_cache(maxsize=256)
def language_for(accept_language: str | None) -> Language:
    """Only the first choice counts, as it does for Chainlit's own strings."""
    tag = (accept_language or "").partition(",")[0].partition(";")[0].strip()[:35]
    base = tag.partition("-")[0].lower()
    code = base if base in CODES else "en"
    for candidate in (tag, base):
        try:
            return Language(code, Locale.parse(candidate, sep="-"))
        except (ValueError, UnknownLocaleError):
            continue
    return Language(code, Locale.parse("en_US"))
