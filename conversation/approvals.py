"""An agent that has paused to ask: may it go on, and with what values. No I/O."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field
from pydantic_core import SchemaValidator, core_schema

from conversation.values import MOST_DIGITS, NUMBER, Fact, Frozen

LONGEST_VALUE = 2000


def matcher(pattern: str) -> SchemaValidator:
    """Searches in linear time, so it has no look-around and no back-references."""
    return SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex"))


class Input(Frozen):
    """One control of a small form. `minimum` and `maximum` bound a number, or a text's length."""

    name: str
    label: str
    kind: Literal["text", "number", "integer", "boolean", "choice"] = "text"
    options: tuple[str, ...] = ()
    required: bool = False
    minimum: Decimal | None = None
    maximum: Decimal | None = None
    exclusive_minimum: Decimal | None = None
    exclusive_maximum: Decimal | None = None
    pattern: str = ""
    default: str | bool | None = None

    def accepts(self, value: str | bool) -> bool:
        if self.kind == "boolean" or isinstance(value, bool):
            return self.kind == "boolean" and isinstance(value, bool)
        if self.kind == "choice":
            return value in self.options
        if self.kind == "text":
            fits = len(value) <= LONGEST_VALUE and self._within(Decimal(len(value)))
            return fits and matcher(self.pattern).isinstance_python(value)
        if len(value) > MOST_DIGITS or not NUMBER.fullmatch(value):
            return False
        number = Decimal(value)
        whole = number == number.to_integral_value()
        return self._within(number) and (whole or self.kind == "number")

    def _within(self, size: Decimal) -> bool:
        low, high = self.minimum, self.maximum
        above, below = self.exclusive_minimum, self.exclusive_maximum
        return (
            (low is None or size >= low)
            and (high is None or size <= high)
            and (above is None or size > above)
            and (below is None or size < below)
        )


class Ask(Frozen):
    id: str
    message: str = ""
    tool: str = ""
    activity: str = ""  # the key of that tool call's card
    arguments: tuple[Fact, ...] = ()
    inputs: tuple[Input, ...] = ()


class Approval(Frozen):
    """All that one run asked. The agent needs every answer before it can go on."""

    type: Literal["approval"] = "approval"
    asks: Annotated[tuple[Ask, ...], Field(min_length=1)]
    expires_at: AwareDatetime | None = None


class Verdict(Frozen):
    approved: bool
    values: dict[str, str | bool] = Field(default_factory=dict)
