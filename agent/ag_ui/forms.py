"""An interrupt's response schema as a small form, and a verdict as its payload. No I/O."""

from decimal import Decimal
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel
from pydantic_core import SchemaError

from agent.ag_ui.history import Json
from agent.reply import write_json
from conversation.approvals import LONGEST_VALUE, Input, Verdict, matcher

YES_OR_NO = ("approved", "approve", "accepted", "accept", "confirmed", "confirm")
NEVER_ASKED = ("editedArgs", "edited_args")  # what is approved must be what was shown
WHOLE = "value"  # names the one input of a schema that is not an object
KINDS = {"string": "text", "number": "number", "integer": "integer", "boolean": "boolean"}


class Schema(BaseModel):
    """As much of JSON Schema as a small form can honour."""

    model_config = ConfigDict(alias_generator=to_camel)

    type: str | list[str] = []
    title: str = ""
    properties: dict[str, Any] = {}
    required: list[str] = []
    enum: list[Any] = []
    one_of: list[Json] = []
    any_of: list[Json] = []
    minimum: Decimal | None = None
    maximum: Decimal | None = None
    exclusive_minimum: Decimal | None = None
    exclusive_maximum: Decimal | None = None
    pattern: str = ""
    default: Any = None
    min_length: Decimal | None = None
    max_length: Decimal | None = None

    @property
    def kind(self) -> str | None:
        types = [self.type] if isinstance(self.type, str) else self.type
        return "choice" if self.choices else next((KINDS[t] for t in types if t in KINDS), None)

    @property
    def choices(self) -> dict[str, Any]:
        """Each value, under the words that the customer picks it by."""
        titled = [each for each in (*self.one_of, *self.any_of) if "const" in each]
        plain = {in_words(value): value for value in self.enum if value is not None}
        return plain | {in_words(o.get("title", o["const"])): o["const"] for o in titled}

    @property
    def prefilled(self) -> str | bool | None:
        """The default, as the form would send it."""
        if self.kind == "choice":
            return next((words for words, v in self.choices.items() if v == self.default), None)
        return self.default if isinstance(self.default, bool | None) else in_words(self.default)


def in_words(value: Any) -> str:
    return value if isinstance(value, str) else write_json(value)


def resolved(schema: Any, root: Json) -> Schema:
    """Look through what pydantic writes for an optional member, and for an enum."""
    match schema:
        case {"anyOf": [dict(only), {"type": "null"}], **rest}:
            return resolved(only | rest, root)
        case {"$ref": str(reference), **rest}:
            return Schema.model_validate(root["$defs"][reference.rpartition("/")[2]] | rest)
        case _:
            return Schema.model_validate(schema if isinstance(schema, dict) else {})


def blank(field: Input) -> str | bool:
    match field.kind:
        case "boolean":
            return False
        case _ if field.default is not None:
            return field.default
        case "choice":
            return field.options[0]
        case "text":
            return "-" * int(min(field.minimum or 0, LONGEST_VALUE))
        case _:
            return some_number(field)


def some_number(field: Input) -> str:
    limits = (field.minimum, field.exclusive_minimum, field.maximum, field.exclusive_maximum)
    bounds = [bound for bound in limits if bound is not None]
    near = [bound + step for bound in bounds for step in (0, 1, -1)]
    middle = [(bounds[0] + bounds[-1]) / 2] if bounds else []
    return next(filter(field.accepts, map(str, (0, *near, *middle))), "0")


def usable(pattern: str) -> str:
    try:
        matcher(pattern)
    except SchemaError:
        raise ValueError(f"a form cannot check the pattern {pattern!r:.100}") from None
    return pattern


class Form:
    def __init__(self, schema: Json | None) -> None:
        root = resolved(schema, schema or {})
        self._bare = root.kind is not None
        self._required = {WHOLE} if self._bare else set(root.required)
        members = {name: resolved(each, schema or {}) for name, each in root.properties.items()}
        self._members = {WHOLE: root} if self._bare else members
        self._yes_or_no = self._find_yes_or_no()

    @property
    def inputs(self) -> tuple[Input, ...]:
        """Raises ValueError if the agent needs something that a form cannot give."""
        unasked = {self._yes_or_no, *NEVER_ASKED}
        if self._yes_or_no and "reason" not in self._required:
            unasked.add("reason")  # Pydantic AI's, for a denial
        asked = [name for name, each in self._members.items() if each.kind and name not in unasked]
        if missing := self._required - {*asked, self._yes_or_no}:
            raise ValueError(f"a form cannot ask for {min(missing)!r}")
        return tuple(map(self._input, asked))

    @property
    def can_say_no(self) -> bool:
        """Whether a bare denial is a whole answer."""
        return self._yes_or_no is not None and self._required <= {self._yes_or_no}

    def refusal(self) -> Any:
        """For an agent that takes no cancellation: no, and a blank for each required input."""
        if not self._yes_or_no:
            return {}
        blanks = {field.name: blank(field) for field in self.inputs if field.required}
        return self.payload(Verdict(approved=False, values=blanks))

    def payload(self, verdict: Verdict) -> Any:
        values = {name: self._typed(name, value) for name, value in verdict.values.items()}
        if self._yes_or_no:
            values = {self._yes_or_no: verdict.approved} | values
        return values.get(WHOLE, False) if self._bare else values

    def _find_yes_or_no(self) -> str | None:
        if not self._members:
            return YES_OR_NO[0]
        switches = {name for name, each in self._members.items() if each.kind == "boolean"}
        return next(
            (name for name in ([WHOLE] if self._bare else YES_OR_NO) if name in switches), None
        )

    def _input(self, name: str) -> Input:
        member = self._members[name]
        is_text = member.kind == "text"
        field = Input(
            name=name,
            label=member.title or name.replace("_", " ").capitalize(),
            kind=member.kind,
            options=tuple(member.choices),
            required=name in self._required,
            minimum=member.min_length if is_text else member.minimum,
            maximum=member.max_length if is_text else member.maximum,
            exclusive_minimum=None if is_text else member.exclusive_minimum,
            exclusive_maximum=None if is_text else member.exclusive_maximum,
            pattern=usable(member.pattern) if is_text else "",
        )
        default = member.prefilled
        fits = default is not None and field.accepts(default)
        return field.model_copy(update={"default": default}) if fits else field

    def _typed(self, name: str, value: str | bool) -> Any:
        match self._members[name].kind:
            case "choice":
                return self._members[name].choices[str(value)]
            case "integer":
                return int(Decimal(value))
            case "number":
                return Decimal(value)
            case _:
                return value
