"""What can be drawn, in the customer's language. The page and the documents both draw these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Prose:
    markdown: str
    growing: bool


@dataclass(frozen=True, slots=True)
class CardView:
    title: str
    fields: list[tuple[str, str]]
    headline: bool = False  # the first field is the one that matters


@dataclass(frozen=True, slots=True)
class TableView:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    money: Callable[[str], str] | None = None  # words every column but the first, when it is drawn
    folded: bool = False

    def worded(self, start: int = 0, stop: int | None = None) -> list[list[str]]:
        rows = self.rows[start:stop]
        if self.money:
            return [[label, *map(self.money, amounts)] for label, *amounts in rows]
        return [[*row, *[""] * (len(self.columns) - len(row))] for row in rows]


@dataclass(frozen=True, slots=True)
class ChartView:
    title: str
    figure: Callable[[], dict[str, Any]]  # built when the page asks for it


@dataclass(frozen=True, slots=True)
class Standing:
    """Whether a question can be answered, and what became of its answer."""

    turn: int
    turn_id: str
    open: bool
    expires_at: str | None
    chosen: str | None
    delivery: str | None
    receipt_url: str | None


@dataclass(frozen=True, slots=True)
class PickerView:
    prompt: str
    options: list[dict[str, Any]]
    picked: int | None
    standing: Standing


@dataclass(frozen=True, slots=True)
class ApprovalView:
    title: str
    asks: list[dict[str, Any]]
    standing: Standing


@dataclass(frozen=True, slots=True)
class ActivityView:
    name: str
    state: str
    status: str
    details: list[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class NoticeView:
    tone: Literal["calm", "problem"]
    lines: list[str]
    reference: str | None
    action: tuple[str, str] | None  # a button's label, and the ordinary message that it sends


@dataclass(frozen=True, slots=True)
class FrameView:
    title: str
    standing: dict[str, Any]


@dataclass(frozen=True, slots=True)
class SurfaceView:
    """A document has its `facts` and `parts`. The page draws it from its `props`."""

    title: str
    facts: list[tuple[str, str]]
    parts: list["View"]
    props: Callable[[], dict[str, Any]]


View = (
    SurfaceView
    | FrameView
    | Prose
    | CardView
    | TableView
    | ChartView
    | PickerView
    | ApprovalView
    | ActivityView
    | NoticeView
)
