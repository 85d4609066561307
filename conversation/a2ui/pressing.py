"""A press of a surface's button, worked out again from the stored surface. No I/O.

The browser says only which button, and what was typed. Of that, only what the button's context
reads is kept, and each such input must pass its checks.
"""

from collections.abc import Mapping

from conversation.a2ui.fields import accepts, fact_of, is_secret, passes_checks
from conversation.a2ui.tree import Node, Tree
from conversation.actions import Deed, action_prompt
from conversation.entries import Surface
from conversation.errors import RefusedError
from conversation.turn import Action, Typed
from conversation.values import read_exactly, storable


def press(surface: Surface, place: int, key: str, typed: Mapping[str, Typed]) -> Deed:
    tree = Tree(read_exactly(surface.components), read_exactly(surface.data))
    nodes = list(tree.nodes())
    button = next((node for node in nodes if node.key == key and node.kind == "Button"), None)
    if button is None or not (event := button.component["action"].get("event")):
        raise RefusedError("bad_request")
    inputs = [(node.path, node) for node in nodes if node.path]
    values = {path: tidied(typed[path]) for path, _ in inputs if path in typed}
    wrong = values.keys() - {p for p, node in inputs if p in values and accepts(node, values[p])}
    for path, value in values.items():
        if path not in wrong:
            tree.data.set(path, value)
    tree.data.read.clear()
    context = {name: button.resolve(value) for name, value in (event.get("context") or {}).items()}
    sent = {node.key: (path, node) for path, node in inputs if overlaps(path, tree.data.read)}
    fields = [node for _, node in sent.values()]
    if any(node.path in wrong for node in fields) or not all(map(passes_checks, [button, *fields])):
        raise RefusedError("bad_answer")
    secrets = {path for path, node in inputs if is_secret(node)}
    kept = {path: values[path] for path, _ in sent.values() if path in values.keys() - secrets}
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


def tidied(value: Typed) -> Typed:
    return storable(value.strip()) if isinstance(value, str) else value


def overlaps(path: str, read: set[str]) -> bool:
    pairs = ((f"{path}/", f"{other.rstrip('/')}/") for other in read)
    return any(one.startswith(other) or other.startswith(one) for one, other in pairs)


def caption(tree: Tree, button: Node) -> str:
    return " ".join(node.text("text") for node in tree.inside(button) if node.kind == "Text")


def in_words(caption: str, fields: list[Node]) -> str:
    facts = (fact for fact in map(fact_of, fields) if fact.value)
    return "\n".join([caption, *(": ".join(filter(None, [f.label, f.value])) for f in facts)])
