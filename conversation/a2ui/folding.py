"""From A2UI's operations to a checked surface. The catalog is the allowlist. No I/O."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

from a2ui.core.state.data_model import DataModel
from a2ui.core.validation import PayloadValidator, ValidationConfig
from pydantic import ValidationError

from conversation.a2ui.fields import fact_of
from conversation.a2ui.tree import CATALOG, INPUTS, Node, Tree, shown
from conversation.entries import Chart, GeneratedView, Part, Surface, Table
from conversation.values import Fact, Json, read_exactly, with_numbers, write_exactly

VERSIONS = ("v0.9", "v0.9.1")
MOST_CHARACTERS = 256 * 1024
MOST_NESTING = 48
MOST_URL_CHARACTERS = 2048
MOST_ARRAY_PADDING = 50_000  # setting /rows/9999 makes 10,000 items out of a few bytes
WEB_ADDRESS = re.compile(r"https?://[^\s/\\@]+(?:[/?#]\S*)?", re.IGNORECASE)
INLINE_IMAGE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
OURS: dict[str, type[Part]] = {"Table": Table, "Chart": Chart, "GeneratedView": GeneratedView}
COMMON = {"id", "component", "weight", "accessibility"}
VALIDATOR = PayloadValidator(CATALOG, ValidationConfig())


def fold(surface: Surface, operations: Sequence[Any], origin: str, *, views: bool) -> Surface:
    """The surface after these operations. Raises ValueError if it may not be shown."""
    try:
        return checked(after(surface, operations, origin), views=views)
    except ValidationError as error:
        fault = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
    except (RecursionError, ArithmeticError):
        raise ValueError("it is too deeply nested, or a number is out of range") from None


def after(surface: Surface, operations: Sequence[Any], origin: str) -> Surface:
    components, data = read_exactly(surface.components), DataModel(read_exactly(surface.data))
    state, born, padding = surface.state, surface.origin, 0
    for operation in operations:
        match operation:
            case {"version": version} if version not in VERSIONS:
                raise ValueError(f"its version is {version!r:.20}, not v0.9")
            case {"createSurface": {"surfaceId": str()}}:
                components, data, state, born = {}, DataModel(), "partial", origin
            case {"deleteSurface": {"surfaceId": str()}}:
                components, data, state = {}, DataModel(), "deleted"
            case {"updateComponents": _} | {"updateDataModel": _} if state in ("failed", "deleted"):
                raise ValueError("createSurface must come first")
            case {"updateComponents": {"components": list(changed)}}:
                components |= {allowed(each): each for each in changed}
            case {"updateDataModel": dict(change)} if isinstance(change.get("path", ""), str):
                padding += gap(data, path := change.get("path", "/"))
                if padding > MOST_ARRAY_PADDING:
                    raise ValueError("it sets items far past the ends of its lists")
                data.set(path, deepcopy(change.get("value")))
            case _:
                raise ValueError("an operation is not one of A2UI v0.9's four")
    if nesting([components, data.get("/")]) > MOST_NESTING:
        raise ValueError(f"its JSON is nested more than {MOST_NESTING} deep")
    with_numbers([components, data.get("/")], float)  # refuses NaN, and numbers without end
    definition = {"components": write_exactly(components), "data": write_exactly(data.get("/"))}
    if sum(map(len, definition.values())) > MOST_CHARACTERS:
        raise ValueError(f"it is longer than {MOST_CHARACTERS:,} characters")
    return Surface(id=surface.id, origin=born, state=state, **definition)


def nesting(value: Any) -> int:
    members = value.values() if isinstance(value, dict) else value
    return 1 + max(map(nesting, members), default=0) if isinstance(value, dict | list) else 0


def gap(data: DataModel, path: str) -> int:
    """How many empty items setting this path would add."""
    steps, total = path.split("/"), 0
    for depth, step in enumerate(steps):
        if step.isdecimal() and not isinstance(parent := data.get("/".join(steps[:depth])), dict):
            total += max(0, int(step) - (len(parent) if isinstance(parent, list) else 0))
    return total


def allowed(component: Any) -> str:
    """A component's id, if the catalog has such a component."""
    match component:
        case {"id": str(id), "component": str(kind)} if kind in OURS:
            if unknown := component.keys() - COMMON - properties_of(kind):
                raise ValueError(f"{id}: a {kind} has no property {min(unknown)!r}")
            return id  # the rest is checked by our own models, once its bindings are resolved
        case {"id": str(id), "component": str()}:
            VALIDATOR.validate_component(with_numbers(component, float))
            return id
        case _:
            raise ValueError("a component needs an id and a type")


def properties_of(kind: str) -> set[str]:
    return OURS[kind].model_fields.keys() - {"type", "app"}


def checked(surface: Surface, *, views: bool) -> Surface:
    """With all that is worked out from its definition, so that showing it needs no engine."""
    if surface.state in ("failed", "deleted"):
        return surface
    tree = Tree(read_exactly(surface.components), read_exactly(surface.data))
    nodes = list(tree.nodes())
    for node in nodes:
        check_address(node)
        if node.kind == "GeneratedView" and not views:
            raise ValueError("GeneratedView needs FRONTDESK_GENERATED_VIEWS=true")
    parts = {node.key: part_of(node) for node in nodes if node.kind in OURS}
    findings = {
        "state": "whole" if tree.whole and all(parts.values()) else "partial",
        "outline": tuple(fact for node in nodes for fact in facts_of(node)),
        "inputs": tuple(dict.fromkeys(node.path for node in nodes if node.path)),
        "parts": {key: part for key, part in parts.items() if part},
    }
    if sum(len(part.model_dump_json()) for part in parts.values() if part) > 2 * MOST_CHARACTERS:
        raise ValueError("its tables, charts and views are too large")
    tree.data.get("/")  # the engine's functions swallow the error of having read too much
    return surface.model_copy(update=findings)


def check_address(node: Node) -> None:
    match node.component:
        case {"component": "Image" | "Video" | "AudioPlayer", "url": url}:
            address = shown(node.resolve(url))
        case {"action": {"functionCall": {"call": "openUrl", "args": {"url": url}}}}:
            address = shown(node.resolve(url))
        case _:
            return
    on_the_web = len(address) <= MOST_URL_CHARACTERS and WEB_ADDRESS.fullmatch(address)
    if address and not (on_the_web or (node.kind == "Image" and INLINE_IMAGE.fullmatch(address))):
        raise ValueError(f"{node.component['id']}: its URL is not a web address or an inline image")


def part_of(node: Node) -> Part | None:
    """None while data that it is bound to has not come."""
    model = OURS[node.kind]
    if model is GeneratedView and not isinstance(node.component.get("html"), str):
        raise ValueError("html must be a string, not a binding")  # the page is sent all the data
    names = properties_of(node.kind) & node.component.keys()
    members: Json = {name: node.get(name) for name in names}
    return None if None in members.values() else model.model_validate(members)


def facts_of(node: Node) -> Iterator[Fact]:
    if node.kind in INPUTS:
        yield fact_of(node)
    elif node.kind not in OURS and (text := node.text("text") or node.text("description")):
        yield Fact(label="", value=text)
