from decimal import Decimal

from babel import Locale
from babel.localedata import locale_identifiers
from hypothesis import given, settings
from hypothesis import strategies as st

from conversation.values import written_out
from ui.money import by_babel, money_format

LOCALES = [
    "en_US",
    "ko_KR",
    "de_DE",
    "fr_FR",
    "en_IN",
    "ar_EG",
    *sorted(locale_identifiers())[::29],
]
NUMBERS = st.builds(Decimal.scaleb, st.integers(-(10**20), 10**20).map(Decimal), st.integers(-8, 3))
AMOUNTS = NUMBERS.map(written_out)


@settings(max_examples=500)
@given(st.sampled_from(LOCALES), st.sampled_from(["USD", "EUR", "KRW", "BHD", "XYZ"]), AMOUNTS)
def test_every_amount_is_formatted_as_babel_would(tag, currency, amount):
    locale = Locale.parse(tag)
    ours, babels = money_format(locale, currency)(amount), by_babel(locale, currency, amount)
    assert ours.replace("'", "") == babels.replace("'", "")  # it loses apostrophes in pairs


def test_swiss_amounts_keep_their_apostrophes():
    assert money_format(Locale.parse("de_CH"), "CHF")("1234567").endswith("1'234'567.00")
