"""The small types that entries are made of. A figure keeps every digit that was sent."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any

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
    in_range = number.is_finite() and abs(number.adjusted()) < MOST_DIGITS
    if not in_range or len(f"{number.copy_abs():f}".replace(".", "")) > MOST_DIGITS:
        raise ValueError(f"must be {A_NUMBER}")
    return number


def written_out(number: Decimal) -> str:
    return f"{writable(number):f}"


def as_text(value: Any) -> Any:
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int() | Decimal():
            return written_out(Decimal(value))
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


def text_or(conversion: Any, fault: str, pattern: str | None = None) -> GetPydanticSchema:
    """Text that fits is taken with no call into Python, as a table has thousands of cells."""
    text = core_schema.str_schema(strict=True, pattern=pattern)

    def either(_: Any, schema_of: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.union_schema(
            [text, schema_of.generate_schema(conversion)],
            mode="left_to_right",
            custom_error_type="value",
            custom_error_message=fault,
            serialization=core_schema.simple_ser_schema("str"),
        )

    # JSON Schema describes only the conversion, which takes all that the shortcut does.
    return GetPydanticSchema(either, lambda union, describe: describe(union["choices"][1]))


PLAIN_NUMBER = r"^-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,25})?$"
WrittenOut = Annotated[Decimal, AfterValidator(written_out)]
AsText = BeforeValidator(as_text, json_schema_input_type=str | float | bool | None)

Amount = Annotated[str, text_or(WrittenOut, f"must be {A_NUMBER}", PLAIN_NUMBER)]
Cell = Annotated[str, text_or(Annotated[str, AsText], f"must be text, or {A_NUMBER}")]
Label = Annotated[str, Field(pattern=r"\S"), AsText]


class Fact(Frozen):
    label: Cell
    value: Cell
