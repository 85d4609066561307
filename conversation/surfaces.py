"""The A2UI surfaces of a running turn, whichever protocol brings their operations.

Each drawing is a whole surface, checked and stored. So that many small updates do not cost their
number times its size, a surface that keeps changing is drawn less and less often.
"""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from conversation.a2ui.trail import Trail
from conversation.call import Call
from conversation.entries import Surface
from conversation.turn import Turn
from conversation.values import Json

PROMPT_DRAWINGS = 32
SLOWING = 1.25
MOST_IN_A_TURN = 50
MOST_REMEMBERED = 20
OPERATIONS = ("createSurface", "updateComponents", "updateDataModel", "deleteSurface")


class Surfaces:
    def __init__(self, call: Call, kept: Iterable[Json], missed: Iterable[Turn], *, views: bool):
        """`kept` is an earlier turn's `memory()`, and `missed` the turns since."""
        self._earlier: dict[str, Surface] = {}
        self._trails: defaultdict[str, Trail] = defaultdict(Trail)
        for each in kept:
            self._earlier[each["id"]] = Surface.model_validate(each)
            self._trails[each["id"]] = Trail.model_validate(each.get("trail", {}))
        for turn in (*missed, call.turn):
            self._catch_up(turn)
        self._next_trails: dict[str, Trail] = {}
        self._thread_id = call.turn.thread_id
        self._report = call.report
        self._views = views
        self._batches: dict[str, dict[str, list[Any]]] = {}  # by surface, then by source
        self._fallbacks: dict[str, str] = {}
        self._changes: Counter[str] = Counter()
        self._drawn_at: Counter[str] = Counter()
        self._drawn: dict[str, Surface] = {}

    def take(self, source: str, operations: Any, fallback: str = "") -> None:
        """These operations take the place of any that came from the same source."""
        grouped: dict[str, list[Any]] = {
            id: [] for id, batches in self._batches.items() if source in batches
        }
        for operation in operations if isinstance(operations, list) else [None]:
            grouped.setdefault(surface_id(operation), []).append(operation)
        for id, batch in grouped.items():
            if id not in self._batches and len(self._batches) >= MOST_IN_A_TURN:
                self._report(f"a turn may have {MOST_IN_A_TURN} surfaces")
                id, batch = "", [None]
            self._batches.setdefault(id, {})[source] = batch
            self._fallbacks[id] = fallback or self._fallbacks.get(id, "")
            self._changes[id] += 1

    async def drawings(self, *, last: bool = False) -> list[Surface]:
        """The surfaces that have changed, and are due to be drawn."""
        news = []
        for id, changes in self._changes.items():
            drawn_at = self._drawn_at[id]
            due = last or changes <= PROMPT_DRAWINGS or changes >= drawn_at * SLOWING
            if due and changes > drawn_at:
                self._drawn_at[id] = changes
                if (surface := await self._fold(id)) != self._drawn.get(id):
                    self._drawn[id] = surface
                    news.append(surface)
            if last and self._drawn[id].state == "partial":
                self._report(f"the surface {id!r:.60} lacks a part that it refers to")
        return news

    def memory(self) -> list[Json]:
        """The latest definitions, for later turns to update."""
        untouched = [surface for id, surface in self._earlier.items() if id not in self._drawn]
        alive = [s for s in (*untouched, *self._drawn.values()) if s.state in ("partial", "whole")]
        kept = {"id", "origin", "state", "components", "data"}
        trails = self._trails | self._next_trails
        return [
            surface.model_dump(include=kept) | {"trail": trails[surface.id].model_dump()}
            for surface in alive[-MOST_REMEMBERED:]
        ]

    def _catch_up(self, turn: Turn) -> None:
        action = turn.pick.action if turn.pick else None
        if action and action.kind == "press" and turn.delivery != "not_sent":
            self._trails[action.surface] = self._trails[action.surface].after_press(action.values)
        for entry in turn.entries:
            if isinstance(entry, Surface):
                if entry.origin != self._earlier.get(entry.id, entry).origin:
                    self._trails[entry.id] = Trail()
                self._earlier[entry.id] = entry
                self._trails[entry.id].in_data = True

    async def _fold(self, id: str) -> Surface:
        try:
            surface = await asyncio.to_thread(self._folded, id)
        except ValueError as error:
            self._report(f"the surface {id!r:.60} was not shown: {error!s:.200}")
            surface = Surface(id=id, state="failed")
        return surface.model_copy(update={"fallback": self._fallbacks[id]})

    def _folded(self, id: str) -> Surface:
        from conversation.a2ui.folding import fold

        operations: list[Any] = []
        origin = ""
        for source, batch in self._batches[id].items():
            for operation in batch:
                if is_creation(operation):  # what came before no longer counts, nor do its faults
                    operations, origin = [], f"{self._thread_id}/{source}"
                operations.append(operation)
        before = self._earlier.get(id, Surface(id=id, state="deleted"))
        trail = self._trails[id] if origin in ("", before.origin) else Trail()
        with_sent = trail.amid(operations) if origin else trail.beneath(operations)
        surface = fold(before, with_sent, origin, views=self._views)
        self._next_trails[id] = trail.after_drawing(operations)
        return surface


def surface_id(operation: Any) -> str:
    for name in OPERATIONS if isinstance(operation, dict) else ():
        match operation.get(name):
            case {"surfaceId": str(id)}:
                return id
    return ""


def is_creation(operation: Any) -> bool:
    return isinstance(operation, dict) and "createSurface" in operation
