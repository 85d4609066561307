"""The small types that entries are made of. A figure keeps every digit that was sent."""

import re
from decimal import Decimal
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

MOST_DIGITS = 60  # written out, 1e999999999 would fill the memory
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)")


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


def storable(text: str) -> str:
    """PostgreSQL takes neither NUL nor a lone surrogate."""
    return UNSTORABLE.sub("\ufffd", text)


def writable(number: Decimal) -> Decimal:
    if not number.is_finite() or max(len(str(number)), abs(number.adjusted())) > MOST_DIGITS:
        raise ValueError(f"must be a finite number of at most {MOST_DIGITS} digits")
    return number


def as_text(value: Any) -> Any:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int() | Decimal():
            return f"{writable(Decimal(value)):f}"
        case _:
            return value


Amount = Annotated[Decimal, AfterValidator(writable)]
AsText = BeforeValidator(as_text, json_schema_input_type=str | float | bool | None)
Cell = Annotated[str, AsText]
Label = Annotated[str, Field(pattern=r"\S"), AsText]


class Fact(Frozen):
    label: Cell
    value: Cell
