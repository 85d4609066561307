"""Amounts in a currency, with its usual decimals and any further ones that were sent."""

import re
from collections.abc import Callable
from decimal import Decimal, localcontext
from functools import lru_cache, partial

from babel import Locale
from babel.numbers import format_currency, get_currency_precision, get_group_symbol

from conversation.values import MOST_DIGITS

EXACT = 3 * MOST_DIGITS  # Babel computes in the current context, which would round at 28 digits
SAMPLE = "1234567.8901"
LAID_OUT = re.compile(r"(?P<before>\D*)1\D*234\D*567(?P<point>\D+)8901(?P<after>\D*)")


def by_babel(locale: Locale, currency: str, amount: str) -> str:
    with localcontext(prec=EXACT):
        return format_currency(Decimal(amount), currency, locale=locale, decimal_quantization=False)


@lru_cache(maxsize=256)
def money_format(locale: Locale, currency: str) -> Callable[[str], str]:
    """Babel is too slow for a 30-year schedule, so it lays out one amount, and the rest follow."""
    slow = partial(by_babel, locale, currency)
    positive, negative = (LAID_OUT.fullmatch(slow(sample)) for sample in (SAMPLE, f"-{SAMPLE}"))
    if not (positive and negative):
        return slow  # not grouped in threes, as in India
    around = [layout.group("before", "after") for layout in (positive, negative)]
    point, decimals = positive["point"], get_currency_precision(currency)
    group = get_group_symbol(locale)  # not from the sample: Babel loses Swiss apostrophes in pairs

    def formatted(amount: str) -> str:
        whole, _, fraction = amount.removeprefix("-").partition(".")
        if len(whole) > 3:
            whole = f"{int(whole):,}".replace(",", group)
        fraction = fraction.rstrip("0").ljust(decimals, "0")
        before, after = around[amount[0] == "-"]
        return f"{before}{whole}{fraction and point}{fraction}{after}"

    return formatted
