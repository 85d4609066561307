"""Words and number formats follow the browser, and no digit is lost to them."""

import re
import tomllib
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ui.chainlit_root import ROOT
from ui.language import CODES, FOLDER, language_for


def placeholders(code):
    sections = tomllib.loads((FOLDER / f"{code}.toml").read_text("utf-8"))
    return {
        (section, key): set(re.findall(r"\{.*?\}", str(text)))
        for section, strings in sections.items()
        for key, text in strings.items()
    }


@pytest.mark.parametrize("code", sorted(CODES - {"en"}))
def test_every_language_has_the_same_keys_and_placeholders(code):
    assert placeholders(code) == placeholders("en")


def test_every_korean_string_is_in_korean():
    sections = tomllib.loads((FOLDER / "ko.toml").read_text("utf-8")).values()
    texts = [str(text) for section in sections for text in section.values()]

    assert [text for text in texts if not re.search("[가-힣]", text)] == []


def test_the_page_asks_only_for_strings_that_exist():
    scripts = "".join(path.read_text("utf-8") for path in (ROOT / "public").rglob("*.js*"))
    known = {key for section, key in placeholders("en") if section in ("page", "refusal")}

    assert {"cancel"} <= set(re.findall(r'\bt\("(\w+)"', scripts)) <= known


@pytest.mark.parametrize(
    ("header", "code", "locale"),
    [
        ("ko-KR,ko;q=0.9,en;q=0.8", "ko", "ko_KR"),
        ("KO", "ko", "ko"),
        ("de-DE,ko;q=0.9", "en", "de_DE"),
        ("en-ZZ-x-odd", "en", "en"),
        ("*", "en", "en_US"),
        ("../ko", "en", "en_US"),
        (None, "en", "en_US"),
    ],
)
def test_the_browsers_first_choice_decides(header, code, locale):
    language = language_for(header)

    assert (language.code, str(language.locale)) == (code, locale)


@pytest.mark.parametrize(
    ("tag", "amount", "currency", "reads"),
    [
        ("en-US", "1234.5", "USD", "$1,234.50"),
        ("en-US", "-0.005", "USD", "-$0.005"),
        ("de-DE", "1234.5", "EUR", "1.234,50\xa0€"),
        ("ko-KR", "450000.00", "KRW", "₩450,000"),
        ("ko-KR", "450000.4", "KRW", "₩450,000.4"),
        ("en-US", "1000", "XYZ", "XYZ1,000.00"),
    ],
)
def test_money_is_formatted_for_its_currency_and_locale(tag, amount, currency, reads):
    assert language_for(tag).money(currency)(amount) == reads


@given(st.from_regex(r"-?[0-9]{1,40}\.[0-9]{1,20}", fullmatch=True))
def test_no_digit_is_rounded_away(amount):
    english = language_for("en-US")

    for text in (english.money("USD")(amount), english.percent(amount)):
        assert Decimal(re.sub("[$,%]", "", text)) == Decimal(amount)
