"""A surface's inputs: what each accepts, and how it reads in words. No I/O."""

from datetime import datetime, time
from decimal import Decimal
from typing import Any

from conversation.a2ui.tree import Node, matches, shown
from conversation.approvals import LONGEST_VALUE
from conversation.values import MOST_DIGITS, NUMBER, Fact

MASK = "••••••"


def is_secret(node: Node) -> bool:
    return node.component.get("variant") == "obscured"


def fact_of(node: Node) -> Fact:
    value = node.get("value")
    if node.kind == "CheckBox":
        value = "✓" if value else "✗"
    elif node.kind == "ChoicePicker":
        picked = value if isinstance(value, list) else [value]
        value = ", ".join(shown(o["label"]) for o in node.get("options") if o["value"] in picked)
    elif value and is_secret(node):
        value = MASK
    return Fact(label=node.text("label"), value=shown(value))


def accepts(node: Node, value: Any) -> bool:
    """Whether this control could have produced the value."""
    component = node.component
    match node.kind, value:
        case "CheckBox", bool():
            return True
        case "Slider", int() | float() if not isinstance(value, bool):
            number = Decimal(repr(value))
            return number.is_finite() and (component.get("min") or 0) <= number <= component["max"]
        case "ChoicePicker", list():
            offered = {option["value"] for option in component["options"]}
            most = len(offered) if component.get("variant") == "multipleSelection" else 1
            return offered.issuperset(value) and len(set(value)) == len(value) <= most
        case "TextField" | "DateTimeInput", "":
            return True
        case "TextField", str() if component.get("variant") == "number":
            return len(value) <= MOST_DIGITS and bool(NUMBER.fullmatch(value))
        case "TextField", str():
            return len(value) <= LONGEST_VALUE
        case "DateTimeInput", str():
            low, high = node.text("min")[: len(value)], node.text("max")[: len(value)]
            return is_a_moment(value) and low <= value and (not high or value[: len(high)] <= high)
        case _:
            return False


def is_a_moment(text: str) -> bool:
    try:
        (datetime if "-" in text else time).fromisoformat(text)
    except ValueError:
        return False
    return True


def passes_checks(node: Node) -> bool:
    pattern, text = node.component.get("validationRegexp"), node.text("value")
    if pattern and text and not matches(pattern, text):
        return False
    return all(node.resolve(check["condition"]) for check in node.component.get("checks") or ())
