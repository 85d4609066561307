"""An amount keeps every digit, however the agent wrote it, and reads back as it was stored."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from conversation.values import Amount, Cell

AMOUNT, CELL = TypeAdapter(Amount), TypeAdapter(Cell)
WRITTEN = st.from_regex(r"[-+ ]?[0-9]{1,28}(\.[0-9]{0,28})?([eE]-?[0-3])?\n?", fullmatch=True)


@given(WRITTEN)
def test_text_and_numbers_become_the_same_plain_digits(text):
    amount = AMOUNT.validate_python(text)

    assert amount == AMOUNT.validate_python(Decimal(text)) == f"{Decimal(text):f}"
    assert AMOUNT.validate_json(AMOUNT.dump_json(amount)) == amount


@pytest.mark.parametrize("amount", ["-" + "9" * 60, "1e59", "1e-59"])
def test_the_longest_amounts_can_be_read_again(amount):
    stored = AMOUNT.dump_json(AMOUNT.validate_python(amount))
    assert Decimal(AMOUNT.validate_json(stored)) == Decimal(amount)


@pytest.mark.parametrize("amount", ["9" * 61, "1e60", "1e-60", "1e999999999", "NaN", "1,000", None])
def test_what_is_no_amount_is_refused_with_the_rule(amount):
    with pytest.raises(ValidationError, match="must be a finite number of at most 60 digits"):
        AMOUNT.validate_python(amount)


def test_a_cell_is_text_whatever_was_sent():
    sent = ["007", None, True, 12, Decimal("1.10"), Decimal("1E+3")]
    assert list(map(CELL.validate_python, sent)) == ["007", "", "true", "12", "1.10", "1000"]
