"""The events of the `events` protocol. Those that draw something are transcript entries already."""

from typing import Annotated, Any, Literal, get_args

from pydantic import Field, TypeAdapter

from conversation.entries import Component, GeneratedView
from conversation.values import Frozen


class Chunk(Frozen):
    """Markdown that grows in one message."""

    type: Literal["chunk"]
    content: str


class A2ui(Frozen):
    """A2UI v0.9 messages. `fallback` is shown in place of a surface that cannot be."""

    type: Literal["a2ui"]
    operations: Any = Field(json_schema_extra={"type": "array"})  # a fault here falls back too
    fallback: str | None = None


class Blocked(Frozen):
    """The agent declines. The turn ends calmly, and the conversation can go on."""

    type: Literal["blocked"]
    message: str


class Error(Frozen):
    """The turn fails. `message` is for the customer, `detail` for the log only."""

    type: Literal["error"]
    message: str
    detail: Any = None


class Done(Frozen):
    """Completes the turn, as a clean end of the stream also does."""

    type: Literal["done"]


Event = Chunk | Component | A2ui | GeneratedView | Blocked | Error | Done
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])
TYPES = frozenset(
    name for model in get_args(Event) for name in get_args(model.model_fields["type"].annotation)
)
