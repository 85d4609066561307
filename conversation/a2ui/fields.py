"""A surface's inputs: what each accepts, and how it reads in words. No I/O.

frontend/src/surface/values.ts has the same rules, so that the page marks what is refused here.
"""

import re
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from conversation.a2ui.tree import Node, matches, shown
from conversation.approvals import LONGEST_VALUE
from conversation.turn import Typed
from conversation.values import MOST_DIGITS, NUMBER, Fact, storable

MASK = "••••••"
GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")
DATE, TIME = "^[0-9]{4}-[0-9]{2}-[0-9]{2}", "[0-9]{2}:[0-9]{2}"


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


def tidied(node: Node, value: Any) -> Any:
    """What the control means by a value, whether it was typed or is the agent's default."""
    match node.kind, value:
        case "TextField", str() if is_secret(node):
            return storable(value)
        case "TextField", str():
            text = storable(value.strip())
            grouped = node.component.get("variant") == "number" and GROUPED.fullmatch(text)
            return text.replace(",", "") if grouped else text
        case "DateTimeInput", str():
            return moment_in(node, value) or value
        case "ChoicePicker", str():
            return [value] if value else []
        case "Slider", None | "":
            return node.component.get("min") or 0
        case "Slider", str() if is_a_number(value):
            return Decimal(value)
        case _:
            return value


def accepts(node: Node, value: Any) -> bool:
    """Whether this control shows and allows the tidied value."""
    component = node.component
    match node.kind, value:
        case (_, None) | ("TextField" | "DateTimeInput", ""):
            return True
        case _, bool():
            return node.kind == "CheckBox"
        case "Slider", int() | float() | Decimal():
            number = Decimal(str(value))
            return number.is_finite() and (component.get("min") or 0) <= number <= component["max"]
        case "ChoicePicker", list() if all(isinstance(each, str) for each in value):
            offered = {option["value"] for option in component["options"]}
            most = len(offered) if component.get("variant") == "multipleSelection" else 1
            return offered.issuperset(value) and len(set(value)) == len(value) <= most
        case "TextField", str() | int() | Decimal():
            text, numeric = shown(value), component.get("variant") == "number"
            return is_a_number(text) if numeric else len(text) <= LONGEST_VALUE
        case "DateTimeInput", str() if value == moment_in(node, value):
            low, high = (moment_in(node, node.text(limit)) for limit in ("min", "max"))
            low, high = low or day_in(node, "min"), high or day_in(node, "max")
            return is_a_moment(value) and low <= value and value[: len(high)] <= high
        case _:
            return False


def as_typed(node: Node) -> Typed:
    """An accepted value, in the form that its control gives."""
    value = node.get("value")
    match node.kind:
        case "CheckBox":
            return bool(value)
        case "ChoicePicker":
            return list(value or ())
        case "Slider":
            return int(value) if value == int(value) else float(value)
        case _:
            return shown(value)


def is_a_number(text: str) -> bool:
    return len(text) <= MOST_DIGITS and bool(NUMBER.fullmatch(text))


def moment_in(node: Node, text: str) -> str:
    """As much of an ISO 8601 text as the control shows."""
    with_date, with_time = node.component.get("enableDate"), node.component.get("enableTime")
    found = re.search((f"{DATE}T{TIME}" if with_date else TIME) if with_time else DATE, text)
    return found[0] if found else ""


def day_in(node: Node, limit: str) -> str:
    """A date and time may be limited by a date alone."""
    found = re.search(DATE, node.text(limit))
    return found[0] if found and node.component.get("enableDate") else ""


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
