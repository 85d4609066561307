"""Figures read as sent, and real Markdown still renders. `to_html` stands in for the page."""

import html
import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.ui.text_cases import CASES
from ui.markdown import GrowingText, for_page, inline, to_html

seeded = settings(derandomize=True, deadline=None, max_examples=300)

FRAGMENTS = [
    *("rate", "K", "금리", "입니다", "75", "0.5%", "$40", "😀", "www.", "https://a.example/x"),
    *(" ", " ", " ", "\n", "\n", "\n\n", "\r\n", "\r", "\t", "    ", "\u200b", "\u00a0"),
    *("**", "**", "***", "~~", "__", "```", "~~~", "- ", "> ", "# ", "---", ":::", "&amp;"),
    *(" **5%**", " **a 김**", "님", "\n|-|-|\n", *"*_~`[]()<>!:|\\&#+-=.,"),
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)


def visible(markup):
    without_spans = re.sub(r"</?(?:strong|em|s|code|a)\b[^>]*>", "", markup)
    return html.unescape(re.sub(r"<[^>]*>", " ", without_spans)).split()


def inside(tag, markup):
    return [html.unescape(text) for text in re.findall(f"<{tag}>(.*?)</{tag}>", markup)]


def shape(text):
    return to_html(text).replace("\n", "")


def frames(text, size=1):
    growing = GrowingText()
    return [growing.show(text[:end], final=False) for end in range(size, len(text) + 1, size)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.sent[:30])
def test_text_reads_as_it_should(case):
    markup = to_html(case.sent)

    assert visible(markup) == case.reads.split()
    assert inside("strong", markup) == ([case.bold] if case.bold else [])
    assert inside("s", markup) == ([case.struck] if case.struck else [])


@pytest.mark.parametrize(
    "text",
    [
        "",
        " Hello, Jane. Your rate is **7.5%** a year!\n\nNext: sign (today).\n",
        "월 납입금은 **45만원**입니다.  \n“**7.5%**” R&D, LOAN_1",
        "## Offer\n\n- one\n  - two\n\n1. three\n2. four\n\n> five\n\n```py\nsix = 6\n```",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert for_page(text) == text


@pytest.mark.parametrize(
    ("sent", "escaped"),
    [
        ("Ref:A1", r"Ref\:A1"),
        ("1~2", r"1\~2"),
        ("- [x] paid", r"- \[x\] paid"),
        (":::info\nfee\n:::", "&#32;\\:\\:\\:info\nfee\n&#32;\\:\\::"),
        ("xhttp://a.example/~b", r"xhttp\://a.example/\~b"),
        ("\u00a0- 5 won", "\u00a0\\- 5 won"),
    ],
)
def test_syntax_that_only_the_page_knows_is_escaped(sent, escaped):
    assert for_page(sent) == escaped


@pytest.mark.parametrize(
    ("sent", "expected"),
    [
        ("**a *b***", "<p><strong>a <em>b</em></strong></p>"),
        ("# Offer\n***\n\n***", "<h1>Offer</h1><p>***</p><hr>"),
        ("1. a\n  - b\n2. c", "<ol><li>a<ul><li>b</li></ul></li><li>c</li></ol>"),
        ("1. a\n1. b", "<ol><li>a</li></ol><ol><li>b</li></ol>"),
        ("1. a\nb\n2. c", '<ol><li>a</li></ol><p>b</p><ol start="2"><li>c</li></ol>'),
        ("> - a\n> - b\nc", "<blockquote><ul><li>a</li><li>b</li></ul></blockquote><p>c</p>"),
        ("- a\n  ```\n  *b*\n  ```", "<ul><li>a<pre><code>*b*</code></pre></li></ul>"),
        (
            "| a |\n|--:|\n| b\\|c |\nd",
            '<table><thead><tr><th style="text-align:right">a</th></tr></thead>'
            '<tbody><tr><td style="text-align:right">b|c</td></tr></tbody></table><p>d</p>',
        ),
    ],
)
def test_real_markdown_keeps_its_structure(sent, expected):
    assert shape(sent) == expected


@pytest.mark.parametrize(
    ("sent", "targets"),
    [
        ("(see https://a.example/x_(1)_y).", ["https://a.example/x_(1)_y"]),
        ("**https://a.example/x**에서", ["https://a.example/x"]),
        ("www.a.example/~b, <me@a.example>", ["https://www.a.example/~b", "mailto:me@a.example"]),
        ('[a](HTTP://a.example "title")', ["HTTP://a.example"]),
        ("!![a](https://a.example/i.png)", ["https://a.example/i.png"]),
        ("[![a](https://a.example/i.png)](https://b.example)", ["https://b.example"]),
        ("[a](data:text/html,x) [b](//a.example) <irc://a.example>", []),
    ],
)
def test_links_lead_only_to_the_web_or_to_mail(sent, targets):
    assert re.findall(r'href="(.*?)"', to_html(sent)) == targets
    assert not re.search(r"(?<!\\)!\[", for_page(sent))


@seeded
@given(texts)
def test_digits_and_words_are_never_lost(text):
    def words(characters):
        return [each for each in characters if each.isalnum()]

    # A fence's language and a link's target are markup.
    text = re.sub(r"(```|~~~)", r"\1\n", text.replace("\u200b", "")).replace("](", "] (")

    assert words("".join(visible(to_html(text)))) == words(text)


@seeded
@given(texts)
def test_the_shortcut_for_plain_text_changes_nothing(text):
    for line in text.splitlines():
        assert inline.escape(line) == inline.Line(line).escaped


@seeded
@given(texts, st.sets(st.integers(0, 120)))
def test_any_split_ends_in_the_same_text(text, cuts):
    growing = GrowingText()
    for cut in sorted(cuts):
        growing.show(text[:cut], final=False)

    assert growing.show(text, final=True) == for_page(text)


@pytest.mark.parametrize("size", [1, 7])
def test_each_frame_of_ordinary_prose_extends_the_last(size):
    sentence = "Note: **7.5%** for 12~24 months, **연 4%**입니다, see [terms](https://a.example). "
    text = f"{sentence * 9}\n\n## Steps\n\n- Apply\n- Sign\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\nDone."
    shown = [*frames(text, size), for_page(text)]

    assert all(later.startswith(earlier) for earlier, later in pairwise(shown))


@pytest.mark.parametrize("text", ["a **12**34 b", "a ****1234 b", "5~~7 or 8~~9", "2*3*4"])
def test_no_frame_takes_a_mask_or_a_sum_for_markup(text):
    assert all(for_page(text).startswith(frame) for frame in frames(text))


def test_text_behind_markup_that_never_closes_still_shows():
    text = "*Rates vary " + "from day to day " * 20

    assert frames(text)[-1] == "\\" + text


def test_a_frame_does_not_redo_what_is_settled(monkeypatch):
    scanned, escape = [], inline.escape
    monkeypatch.setattr(inline, "escape", lambda text: scanned.append(len(text)) or escape(text))

    frames("From 3~5% a year. " * 500 + "\n" + "Or 6~7%.\n" * 500, size=20)

    assert sum(length > 300 for length in scanned) == 1  # The long line, once it is whole.
    assert len(scanned) < 3000  # 675 frames and 500 lines.


@pytest.mark.parametrize(
    "unit",
    ["*", "*a ", "**a** ", "[", "[a](http://a", "`", " `a ``", "<a", "&a", "> ", "- a\n", "|", " "],
)
def test_a_huge_repetitive_text_does_not_blow_up(unit):
    # Quadratic work on this much text would outlast the suite's timeout.
    text = unit * (200_000 // len(unit)) + "z"

    assert re.sub("[^az]", "", for_page(text)) == re.sub("[^az]", "", text)
