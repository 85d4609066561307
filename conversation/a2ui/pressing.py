"""A press of a surface's button, worked out again from the stored surface. No I/O.

The browser says only which button, and what was typed. Of that, only what the button's context
reads is kept, and each such input must pass its checks, even if it holds the agent's default.
"""

from collections.abc import Mapping
from itertools import accumulate

from conversation.a2ui.fields import accepts, as_typed, fact_of, is_secret, passes_checks, tidied
from conversation.a2ui.tree import Node, Tree
from conversation.actions import Deed, action_prompt
from conversation.entries import Surface
from conversation.errors import RefusedError
from conversation.turn import Action, Typed
from conversation.values import read_exactly

Inputs = dict[str, list[Node]]  # by path, which several can share


def press(surface: Surface, place: int, key: str, typed: Mapping[str, Typed]) -> Deed:
    tree = Tree(read_exactly(surface.components), read_exactly(surface.data))
    nodes = list(tree.nodes())
    button = next((node for node in nodes if node.key == key and node.kind == "Button"), None)
    if button is None or not (event := button.component["action"].get("event")):
        raise RefusedError("bad_request")
    inputs: Inputs = {}
    for node in nodes:
        if node.path:
            inputs.setdefault(node.path, []).append(node)
    wrong = fill(tree, inputs, typed)
    tree.data.read.clear()
    context = {name: button.resolve(value) for name, value in (event.get("context") or {}).items()}
    sent = among(inputs, tree.data.read)
    fields = list({node.key: node for node in nodes if node.path in sent}.values())
    if not all(map(passes_checks, [button, *fields])) or wrong & among(inputs, tree.data.read):
        raise RefusedError("bad_answer")
    secrets = {node.path for node in fields if is_secret(node)}
    kept = {node.path: as_typed(node) for node in fields if node.path and node.path not in secrets}
    return Deed(
        action_prompt(event["name"], context),
        in_words(caption(tree, button) or event["name"], fields),
        Action(
            kind="press",
            place=place,
            surface=surface.id,
            source=button.component["id"],
            values=kept,
        ),
    )


def fill(tree: Tree, inputs: Inputs, typed: Mapping[str, Typed]) -> set[str]:
    """Put each input's value in the data. Returns the paths of those that are not allowed."""
    wrong = set()
    for path, controls in inputs.items():
        default = tree.data.get(path)
        value = typed.get(path, default)
        for control in controls:
            value = tidied(control, value)
        if not all(accepts(control, value) for control in controls):
            wrong.add(path)
        elif value is not default:
            tree.data.set(path, value)
    return wrong


def among(inputs: Inputs, read: set[str]) -> set[str]:
    """The inputs that were read: themselves, within a parent, or in part."""
    above = {prefix for path in read for prefix in prefixes(path)}
    return {path for path in inputs if path in above or not read.isdisjoint(prefixes(path))}


def prefixes(path: str) -> list[str]:
    return ["/", *accumulate(f"/{step}" for step in path.split("/") if step)]


def caption(tree: Tree, button: Node) -> str:
    return " ".join(node.text("text") for node in tree.inside(button) if node.kind == "Text")


def in_words(caption: str, fields: list[Node]) -> str:
    facts = (fact for fact in map(fact_of, fields) if fact.value)
    return "\n".join([caption, *(": ".join(filter(None, [f.label, f.value])) for f in facts)])
