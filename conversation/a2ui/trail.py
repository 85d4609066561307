"""What a customer sent from a surface lies beneath the agent's later updates. No I/O."""

from collections.abc import Sequence
from typing import Any
from zlib import crc32

from pydantic import BaseModel, Field

from conversation.turn import Typed
from conversation.values import write_exactly


class Trail(BaseModel):
    """What later turns need to know of a surface's last press."""

    sent: dict[str, Typed] = Field(default_factory=dict)
    in_data: bool = False  # whether a drawing since the press has taken them in
    drawn: list[int] = Field(default_factory=list)  # marks of the latest drawing's operations
    pressed: list[int] = Field(default_factory=list)  # and of the drawing that was pressed

    def after_press(self, sent: dict[str, Typed]) -> "Trail":
        earlier = {} if self.in_data else self.sent
        return Trail(sent=earlier | sent, drawn=self.drawn, pressed=self.drawn)

    def after_drawing(self, operations: Sequence[Any]) -> "Trail":
        return self.model_copy(update={"in_data": True, "drawn": list(map(mark, operations))})

    def beneath(self, operations: Sequence[Any]) -> list[Any]:
        """For operations that carry on from the stored surface."""
        return [*([] if self.in_data else self._updates()), *operations]

    def amid(self, operations: Sequence[Any]) -> list[Any]:
        """For an AG-UI delta, which brings the operations from before the press again."""
        if not self.sent:
            return list(operations)
        known = set(enumerate(self.pressed))
        older: list[Any] = []
        newer: list[Any] = []
        for index, operation in enumerate(operations):
            sets_data = isinstance(operation, dict) and "updateDataModel" in operation
            is_new = sets_data and (index, mark(operation)) not in known
            (newer if is_new else older).append(operation)
        if any(isinstance(each, dict) and "deleteSurface" in each for each in older):
            return list(operations)
        return [*older, *self._updates(), *newer]

    def _updates(self) -> list[Any]:
        return [{"updateDataModel": {"path": k, "value": v}} for k, v in self.sent.items()]


def mark(operation: Any) -> int:
    return crc32(write_exactly(operation).encode(errors="replace"))
