"""The part of Plotly's JSON that we keep: data and titles. Layout and config are always ours."""

from array import array
from base64 import b64decode
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from conversation.values import MOST_DIGITS, NUMBER, Cell, Frozen, as_text

ARRAY_TYPES = {
    "i1": "b",
    "u1": "B",
    "i2": "h",
    "u2": "H",
    "i4": "i",
    "u4": "I",
    "f4": "f",
    "f8": "d",
}


def unpacked(values: Any) -> Any:
    """Plotly for Python writes NumPy and pandas columns as base64, with NaN for a gap."""
    match values:
        case {"dtype": str(dtype), "bdata": str(data)} if dtype in ARRAY_TYPES:
            numbers = (Decimal(repr(n)) for n in array(ARRAY_TYPES[dtype], b64decode(data)))
            return [None if number.is_nan() else number for number in numbers]
        case _:
            return values


def title_text(title: Any) -> Any:
    return as_text(title.get("text") if isinstance(title, dict) else title)


Column = Annotated[tuple[Cell, ...], BeforeValidator(unpacked)]
Title = Annotated[str, BeforeValidator(title_text, json_schema_input_type=str | dict[str, Any])]


class Trace(Frozen):
    type: Literal["bar", "scatter", "pie"] = "scatter"
    name: Cell = ""
    x: Column = ()
    y: Column = ()
    labels: Column = ()
    values: Column = ()
    mode: str = ""
    orientation: Literal["v", "h"] = "v"
    yaxis: Literal["y", "y2"] = "y"

    @property
    def amounts(self) -> tuple[str, ...]:
        if self.type == "pie":
            return self.values
        return self.x if self.orientation == "h" else self.y

    @property
    def categories(self) -> tuple[str, ...]:
        given = self.labels if self.type == "pie" else self.y if self.orientation == "h" else self.x
        return given or tuple(map(str, range(len(self.amounts))))

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        if not self.amounts or len(self.amounts) != len(self.categories):
            raise ValueError("needs one value for each category")
        given = filter(None, self.amounts)
        if not all(len(amount) <= MOST_DIGITS and NUMBER.fullmatch(amount) for amount in given):
            raise ValueError(f"values must be numbers of at most {MOST_DIGITS} digits")
        return self


class Axis(Frozen):
    title: Title = ""


class Layout(Frozen):
    title: Title = ""
    barmode: str = ""
    xaxis: Axis = Axis()
    yaxis: Axis = Axis()
    yaxis2: Axis = Axis()


class Figure(Frozen):
    data: Annotated[tuple[Trace, ...], Field(min_length=1)]
    layout: Layout = Layout()
