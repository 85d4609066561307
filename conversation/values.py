"""The small types that entries are made of. A figure keeps every digit that was sent."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any, cast

import simplejson
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetPydanticSchema,
)
from pydantic_core import CoreSchema, core_schema
from pydantic_core.core_schema import SerSchema

MOST_DIGITS = 60  # written out, 1e999999999 would fill the memory
A_NUMBER = f"a finite number of at most {MOST_DIGITS} digits"
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)")
Json = dict[str, Any]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


def storable(text: str) -> str:
    """PostgreSQL takes neither NUL nor a lone surrogate."""
    return UNSTORABLE.sub("\ufffd", text)


def writable(number: Decimal) -> Decimal:
    if not number.is_finite() or max(len(str(number)), abs(number.adjusted())) > MOST_DIGITS:
        raise ValueError(f"must be {A_NUMBER}")
    return number


def as_text(value: Any) -> Any:
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int() | Decimal():
            return f"{writable(Decimal(value)):f}"
        case _:
            return value


def read_exactly(text: str) -> Any:
    return simplejson.loads(text, use_decimal=True)


def write_exactly(value: Any) -> str:
    return simplejson.dumps(value, ensure_ascii=False, use_decimal=True)


def with_numbers(value: Any, convert: Callable[[Decimal], object]) -> Any:
    """JSON for a reader that has no exact numbers. Small whole numbers stay as they are."""
    match value:
        case Decimal():
            return convert(writable(value))
        case int() if abs(value) >= 2**53:
            return convert(writable(Decimal(value)))
        case list():
            return [with_numbers(item, convert) for item in value]
        case dict():
            return {key: with_numbers(item, convert) for key, item in value.items()}
        case _:
            return value


def shortcut(usual: CoreSchema, written: CoreSchema, fault: str) -> GetPydanticSchema:
    """Take a value in its usual form with no call into Python: a schedule has thousands."""

    def either(source: Any, schema_of: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.union_schema(
            [usual, schema_of(source)],
            mode="left_to_right",
            custom_error_type="value",
            custom_error_message=fault,
            serialization=cast(SerSchema, written),
        )

    return GetPydanticSchema(either, lambda union, describe: describe(union["choices"][1]))


TEXT, DECIMAL = core_schema.str_schema(strict=True), core_schema.decimal_schema(allow_inf_nan=True)
PLAIN_AMOUNT = core_schema.str_schema(strict=True, pattern=r"^-?[0-9]{1,25}(\.[0-9]{1,25})?$")
Amount = Annotated[
    Decimal,
    AfterValidator(writable),
    shortcut(core_schema.chain_schema([PLAIN_AMOUNT, DECIMAL]), DECIMAL, f"must be {A_NUMBER}"),
]
AsText = BeforeValidator(as_text, json_schema_input_type=str | float | bool | None)
Cell = Annotated[str, AsText, shortcut(TEXT, TEXT, f"must be text, or {A_NUMBER}")]
Label = Annotated[str, Field(pattern=r"\S"), AsText]


class Fact(Frozen):
    label: Cell
    value: Cell
