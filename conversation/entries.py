"""What a turn shows, in order. These models are the stored format.

Most are also events of the wire protocol, so they take what agents send and keep one tidy form.
A change here must still read every entry that a released version stored.
"""

from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated, Any, Literal, Self, assert_never

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BeforeValidator,
    Field,
    TypeAdapter,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict

from conversation.approvals import Approval
from conversation.figures import Figure
from conversation.values import Amount, Cell, Fact, Frozen, Label


class Text(Frozen):
    """The agent's Markdown, exactly as it was sent."""

    type: Literal["text"] = "text"
    text: str


class Option(Frozen):
    label: Label
    value: Cell = ""
    description: Cell = ""
    binding: bool = False
    fresh_login: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_label(cls, option: Any) -> Any:
        return option if isinstance(option, dict) else {"label": option}

    @property
    def prompt(self) -> str:
        return self.value or self.label

    @property
    def is_decision(self) -> bool:
        return self.binding or self.fresh_login


class Picker(Frozen):
    """A question with one button for each option."""

    type: Literal["choices"] = "choices"
    prompt: Cell
    options: Annotated[
        tuple[
            Annotated[Option, BeforeValidator(lambda o: o, json_schema_input_type=Option | str)],
            ...,
        ],
        Field(min_length=1),
    ]
    expires_at: AwareDatetime | None = None


class Card(Frozen):
    """Labelled values."""

    type: Literal["card", "disbursement_details"] = "card"
    title: Cell = ""
    fields: tuple[Fact, ...]


class Table(Frozen):
    """Rows under column headings. A short row is filled with empty cells."""

    type: Literal["table"] = "table"
    title: Cell = ""
    columns: Annotated[tuple[Cell, ...], Field(min_length=1)]
    rows: tuple[tuple[Cell, ...], ...]

    @model_validator(mode="after")
    def _every_cell_has_a_column(self) -> Self:
        if any(len(row) > len(self.columns) for row in self.rows):
            raise ValueError("rows: a row has more cells than there are columns")
        return self


class Chart(Frozen):
    """A bar, line or pie chart, as Plotly JSON."""

    type: Literal["chart"] = "chart"
    title: Cell = ""
    figure: Figure


class Instalment(TypedDict):  # a model for each row would triple the cost of an offer
    period: Label
    payment: Amount
    principal: Amount
    interest: Amount
    balance: Amount


class Offer(Frozen):
    """A loan's summary figures and its repayment schedule."""

    type: Literal["simulation_snapshot", "snapshot"] = "simulation_snapshot"
    currency: Annotated[str, Field(pattern="^[A-Za-z]{3}$"), AfterValidator(str.upper)]
    principal: Amount
    annual_rate: Amount
    term_months: Annotated[int, Field(ge=0, le=100_000)]
    monthly_payment: Amount
    total_interest: Amount
    schedule: tuple[Instalment, ...]


class App(Frozen):
    """What makes a view an MCP App. `input` and `result` are its tool call's, as JSON."""

    server: dict[str, str]
    tools: tuple[str, ...] | None = None  # those that it may call, if its server says
    input: str
    result: str


class GeneratedView(Frozen):
    """The agent's own HTML, for the sandbox. It is empty if the view could not be taken."""

    type: Literal["generated_view"] = "generated_view"
    title: Cell = ""
    html: str
    app: SkipJsonSchema[App | None] = None


Part = Table | Chart | GeneratedView


class Surface(Frozen):
    """An A2UI surface, folded and checked. A later one with the same id takes this one's place."""

    type: Literal["surface"] = "surface"
    id: str
    origin: str = ""  # names its createSurface, to which what was typed belongs
    state: Literal["partial", "whole", "failed", "deleted"]
    fallback: str = ""
    components: str = "{}"  # these two are JSON text, which keeps every digit
    data: str = "{}"
    outline: tuple[Fact, ...] = ()  # its words and fields, for documents and search
    inputs: tuple[str, ...] = ()  # the paths in its data that a customer can change
    parts: dict[str, Annotated[Part, Field(discriminator="type")]] = Field(default_factory=dict)

    @property
    def key(self) -> str:
        return f"surface:{self.id}"


ActivityState = Literal["streaming", "ready", "asked", "answered", "done", "error", "denied"]


class Activity(Frozen):
    """Work that the agent is doing. A later entry with the same key takes this one's place."""

    type: Literal["activity"] = "activity"
    key: str
    kind: Literal["tool", "step", "subagent", "reasoning", "state"]
    name: str = ""
    state: ActivityState
    arguments: str = ""  # these two are empty unless the operator has chosen to show them
    result: str = ""
    resumed: bool = False  # it began in an earlier turn, whose card shows this


NoticeCode = Literal[
    "blocked",
    "empty",
    "event_too_large",
    "failed",
    "interrupted",
    "silent",
    "stopped",
    "turn_too_large",
    "turn_too_long",
    "undelivered",
    "unreadable",
    "unsaved",
]


class Notice(Frozen):
    """Our own word on a turn. `code` is worded when it is shown; `message` is the agent's."""

    type: Literal["notice"] = "notice"
    code: NoticeCode
    message: str = ""
    limit: str = ""


Component = Picker | Card | Table | Chart | Offer
Entry = Annotated[
    Text | Component | Surface | GeneratedView | Approval | Activity | Notice,
    Field(discriminator="type"),
]
Entries = tuple[Entry, ...]
STORED: TypeAdapter[Entries] = TypeAdapter(Entries)


def apply(entries: Entries, entry: Entry) -> Entries:
    """Return the entries after one more. Text grows until another entry interrupts it."""
    match entries[-1:], entry:
        case (Text(text=so_far),), Text(text=more):
            return (*entries[:-1], Text(text=so_far + more))
        case _, Text(text=""):
            return entries
        case _, Activity(key=key) | Surface(key=key) if (
            place := place_of(key, entries)
        ) is not None:
            return (*entries[:place], entry, *entries[place + 1 :])
        case _:
            return (*entries, entry)


def place_of(key: str, entries: Entries) -> int | None:
    latest_first = range(len(entries) - 1, -1, -1)
    return next((n for n in latest_first if getattr(entries[n], "key", None) == key), None)


def says_something(entry: Entry) -> bool:
    """Blank text is kept, as it may be an indent, but it is no answer. Nor is mere progress."""
    match entry:
        case Text():
            return not entry.text.isspace()
        case Activity():
            return entry.kind not in ("step", "subagent")
        case _:
            return True


def without_code(entry: Entry) -> Entry:
    """For downloads and receipts: a view's HTML goes to the sandbox, and nowhere else."""
    match entry:
        case GeneratedView():
            return entry.model_copy(update={"html": entry.html and "…", "app": None})
        case Surface():
            parts = {key: without_code(part) for key, part in entry.parts.items()}
            return entry.model_copy(update={"components": "{}", "data": "{}", "parts": parts})
        case _:
            return entry


def words_of(entry: Entry) -> Iterator[str]:
    """What a history search looks through."""
    match entry:
        case Text():
            yield entry.text
        case Picker():
            yield from (entry.prompt, *(option.label for option in entry.options))
        case Card():
            yield from (entry.title, *(f"{fact.label} {fact.value}" for fact in entry.fields))
        case Table():
            yield from (entry.title, *entry.columns, *map(" ".join, entry.rows))
        case Chart():
            yield entry.title or entry.figure.layout.title
        case Offer():
            for amount in (entry.principal, entry.monthly_payment, entry.total_interest):
                yield f"{amount} {Decimal(amount):,f}"
        case Surface():
            yield from (f"{fact.label} {fact.value}" for fact in entry.outline)
            yield from (words for part in entry.parts.values() for words in words_of(part))
            yield entry.fallback if entry.state != "whole" else ""
        case GeneratedView():
            yield entry.title
        case Approval():
            yield from (ask.message for ask in entry.asks)
        case Activity():
            pass  # the agent's workings, not its words
        case Notice():
            yield entry.message
        case _:
            assert_never(entry)
