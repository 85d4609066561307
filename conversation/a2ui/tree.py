"""A surface's components against its data, read by the makers' engine. No I/O.

The engine takes over a second to import, so this module is imported only inside worker threads.
Whatever is wrong with a surface is a ValueError.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import regex
from a2ui.core.basic_catalog.v0_9 import BasicCatalog, RegexApi
from a2ui.core.catalog.functions import create_function_implementation
from a2ui.core.resolution.data_context import DataContext
from a2ui.core.state.data_model import DataModel
from a2ui.core.state.surface_model import SurfaceModel

from conversation.values import Json, as_text, with_numbers

MOST_DEPTH = 32
MOST_NODES = 2000
MOST_READ_CHARACTERS = 2_000_000  # a template can show one long value thousands of times
PATTERN_SECONDS = 0.05
INPUTS = ("TextField", "CheckBox", "ChoicePicker", "Slider", "DateTimeInput")


def matches(pattern: str, value: object) -> bool:
    """An agent's pattern meets a customer's text here, so it gets a time limit."""
    try:
        return bool(regex.search(pattern, shown(value), regex.ASCII, timeout=PATTERN_SECONDS))
    except (TimeoutError, regex.error):
        return False


CATALOG = BasicCatalog()
CATALOG.functions["regex"] = create_function_implementation(
    RegexApi, lambda args, *_: matches(args["pattern"], args.get("value"))
)


class Data(DataModel):
    """A data model that notes what is read from it."""

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.read: set[str] = set()
        self.characters = 0

    def has_path(self, path: str) -> bool:
        return True  # or the engine warns of each value that has not come, or been typed, yet

    def get(self, path: str) -> Any:
        value = super().get(path)
        self.read.add(tidy(path))
        self.characters += len(str(value))
        if self.characters > MOST_READ_CHARACTERS:
            raise ValueError(f"it shows more than {MOST_READ_CHARACTERS:,} characters")
        return value


@dataclass(frozen=True, slots=True)
class Node:
    """A component in one place. A template puts the same one in many, each with its own scope."""

    component: Json
    context: DataContext

    @property
    def kind(self) -> str:
        return str(self.component["component"])

    @property
    def key(self) -> str:
        return f"{self.component['id']}@{tidy(self.context.path)}"

    @property
    def path(self) -> str | None:
        """Where in the data the customer's input goes."""
        match self.component.get("value"):
            case {"path": str(path)} if self.kind in INPUTS:
                return tidy(self.context.resolve_path(path))
            case _:
                return None

    def resolve(self, value: Any) -> Any:
        match value:
            case {"call": str()}:
                return self.context.resolve_dynamic_value(with_numbers(value, float))
            case {"path": str()}:
                return self.context.resolve_dynamic_value(value)
            case list():
                return list(map(self.resolve, value))
            case dict():
                return {name: self.resolve(member) for name, member in value.items()}
            case _:
                return value

    def get(self, name: str) -> Any:
        return self.resolve(self.component.get(name))

    def text(self, name: str) -> str:
        return shown(self.get(name))


class Tree:
    def __init__(self, components: dict[str, Json], data: Any) -> None:
        self.data = Data(data)
        self.whole = True
        self._components = components
        self._surface: SurfaceModel = SurfaceModel("surface", CATALOG, data_model=self.data)
        self._visits = 0

    def nodes(self, id: str = "root", scope: str = "/", depth: int = 1) -> Iterator[Node]:
        """In reading order."""
        self._visits += 1
        if depth > MOST_DEPTH:
            raise ValueError(f"it is nested more than {MOST_DEPTH} deep, or contains itself")
        if self._visits > MOST_NODES:
            raise ValueError(f"it draws more than {MOST_NODES:,} components")
        if id not in self._components:
            self.whole = False
            return
        yield (node := Node(self._components[id], DataContext(self._surface, scope)))
        for child, child_scope in children_of(node):
            yield from self.nodes(child, child_scope, depth + 1)

    def inside(self, node: Node) -> list[Node]:
        self._visits = 0
        return list(self.nodes(node.component["id"], node.context.path))


def children_of(node: Node) -> list[tuple[str, str]]:
    scope = node.context.path
    match node.kind, node.component:
        case "Row" | "Column" | "List", {"children": {"componentId": id, "path": path}}:
            items, base = node.resolve({"path": path}), node.context.resolve_path(path)
            return [(id, f"{base}/{n}") for n in range(len(items) if type(items) is list else 0)]
        case "Row" | "Column" | "List", {"children": ids}:
            return [(id, scope) for id in ids]
        case "Card" | "Button", {"child": id}:
            return [(id, scope)]
        case "Tabs", {"tabs": tabs}:
            return [(tab["child"], scope) for tab in tabs]
        case "Modal", {"trigger": trigger, "content": content}:
            return [(trigger, scope), (content, scope)]
        case _:
            return []


def tidy(path: str) -> str:
    return "/" + "/".join(filter(None, path.split("/")))


def shown(value: object) -> str:
    return str(as_text(Decimal(repr(value)) if isinstance(value, float) else value))
