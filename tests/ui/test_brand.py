"""The brand file is read strictly, and its faults are named."""

import re
from pathlib import Path

import pytest

from ui.brand import Brand, read_brand
from ui.html import Templates, ink_on
from ui.language import language_for

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture
def brand_of(tmp_path):
    def read(text):
        (tmp_path / "brand.toml").write_text(text, "utf-8-sig")  # as Notepad saves it
        return read_brand(str(tmp_path / "brand.toml"))

    return read


def test_a_languages_wording_goes_over_the_general_and_that_over_ours(brand_of):
    html = Templates(brand_of('welcome = "Hello"\n[languages.ko]\ndisclaimer = "주의"'))
    english, korean = language_for("en"), language_for("ko")

    assert (html.welcome(korean), html.disclaimer(korean)) == ("Hello", "주의")
    assert html.disclaimer(english) == english("welcome.disclaimer")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('colour = "red"', "colour: String should match"),
        ('color = "#ff0000"', "color: Extra inputs"),
        ('logo = "missing.png"', "logo: Path does not point to a file"),
        ('name = " "', "name: String should have at least 1"),
        ('starters = [{ message = "Hi" }]', "starters.0.label: Field required"),
        ('[languages.kr]\nwelcome = "안녕"', "there is no language 'kr'"),
        ("name = Acme", "not a readable UTF-8 TOML file"),
    ],
)
def test_a_fault_is_named(brand_of, text, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        brand_of(text)


def test_the_defaults_are_neutral_and_the_demo_speaks_of_loans():
    english = language_for("en")

    assert "loan" not in Templates(Brand()).welcome(english)
    assert "loan" in Templates(read_brand(str(REPOSITORY / "demo/brand.toml"))).welcome(english)


def test_the_manuals_example_is_a_valid_brand(brand_of, tmp_path):
    (tmp_path / "acme.svg").touch()
    manual = (REPOSITORY / "docs/page.md").read_text("utf-8")

    brand = brand_of(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1])

    assert brand.logo == tmp_path / "acme.svg"


@pytest.mark.parametrize(("colour", "ink"), [("#1d4ed8", "#ffffff"), ("#ffcc00", "#000000")])
def test_text_on_the_brands_colour_is_readable(colour, ink):
    assert ink_on(colour) == ink
