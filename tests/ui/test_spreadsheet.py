"""CSV opens right in a spreadsheet."""

import pytest

from ui.spreadsheet import as_csv, cell
from ui.views import TableView


@pytest.mark.parametrize(
    "text", ["=1+1", " =1+1", "+A1", "-2+3", "-A1", "@SUM(A1)", "＝1", "\t1", "\r1", "\n=1", "-"]
)
def test_text_never_becomes_a_formula(text):
    assert cell(text) == f"'{text}"


@pytest.mark.parametrize(
    "text", ["-25", "-1,234.50", "-1.234,50", "-.5", "-$25.00", "+0.5%", "0", "0.5", "원금"]
)
def test_amounts_and_words_are_left_alone(text):
    assert cell(text) == text


@pytest.mark.parametrize("number", ["007", "1234567890123456"])
def test_an_account_number_keeps_its_digits(number):
    assert cell(number) == f"'{number}"


def test_the_file_is_marked_as_utf_8_and_every_cell_is_quoted():
    rows = [['a;=1,"b"', "-1000"]]

    data = as_csv(TableView("", ["=항목", "금액"], rows))

    assert data.decode() == '\ufeff"\'=항목","금액"\r\n"a;=1,""b""","-1000"\r\n'
