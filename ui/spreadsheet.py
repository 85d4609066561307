"""CSV that opens right in a spreadsheet: text never becomes a formula, and numbers stay numbers."""

import csv
import io
import re

from ui.views import TableView

FORMULA_START = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
SIGNED_AMOUNT = re.compile(r"[+-][$€£¥₩]?[0-9.,]*[0-9]%?")
# A spreadsheet would drop an account number's leading zeros, or its digits after the fifteenth.
IDENTIFIER = re.compile(r"0[0-9]+|[0-9]{16,}")


def cell(value: str) -> str:
    formula = value.lstrip().startswith(FORMULA_START) and not SIGNED_AMOUNT.fullmatch(value)
    as_text = formula or value.startswith(("\t", "\r")) or IDENTIFIER.fullmatch(value)
    return f"'{value}" if as_text else value


def as_csv(table: TableView) -> bytes:
    text = io.StringIO()
    # Every cell is quoted, or a spreadsheet that splits at semicolons would find new cells in it.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerows(map(cell, row) for row in (table.columns, *table.rows))
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles Korean
