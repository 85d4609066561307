"""A loan application as an A2UI surface, and what comes back from it."""

import json
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from demo.agent.events import Event
from demo.agent.loans import AMOUNT_LIMITS, USUAL_TERMS

SURFACE = "application"
CATALOG = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
LEAST, MOST = map(int, AMOUNT_LIMITS["USD"])
WHOLE_CENTS = r"^[^.]*(\.\d{0,2})?$"


class Answers(BaseModel):
    amount: Decimal = Field(ge=LEAST, le=MOST)
    term: tuple[int]


class Submission(BaseModel):
    action: Literal["apply"]
    context: Answers


def request_in(prompt: str) -> str | None:
    """A submitted form, as the sentence that asks for the same loan."""
    try:
        answers = Submission.model_validate(json.loads(prompt)).context
    except (ValidationError, ValueError, RecursionError):
        return None
    return f"I need ${answers.amount:.2f} over {answers.term[0]} months"


def form(name: str) -> Event:
    terms = [{"label": f"{months} months", "value": str(months)} for months in USUAL_TERMS]
    between = f"Enter a number from {LEAST:,} to {MOST:,}, with no currency sign."
    asked = ["name", "email", "amount", "term", "agreed"]
    apply = {"name": "apply", "context": {id: {"path": f"/{id}"} for id in asked}}
    components = [
        component("root", "Column", children=["title", *asked, "apply"]),
        component("title", "Text", text="Loan application", variant="h3"),
        field("name", "TextField", "Full name", check("required", "name", "Enter your name.")),
        field("email", "TextField", "Email", check("email", "email", "Enter an email address.")),
        field(
            "amount",
            "TextField",
            "Amount in US dollars",
            check("numeric", "amount", between, min=LEAST, max=MOST),
            check("regex", "amount", "Use at most two decimal places.", pattern=WHOLE_CENTS),
            variant="number",
        ),
        field(
            "term",
            "ChoicePicker",
            "Term",
            check("required", "term", "Choose a term."),
            options=terms,
            displayStyle="chips",
        ),
        field(
            "agreed",
            "CheckBox",
            "I understand that this is a sample",
            {"condition": {"path": "/agreed"}, "message": "Tick this to go on."},
        ),
        component("apply", "Button", child="caption", variant="primary", action={"event": apply}),
        component("caption", "Text", text="Get my offer"),
    ]
    data = {"name": name, "email": "", "amount": "", "term": [], "agreed": False}
    return surface(SURFACE, components, data) | {"fallback": "Tell me an amount and a term."}


def surface(id: str, components: list[Event], data: Event) -> Event:
    operations: Event = {
        "createSurface": {"catalogId": CATALOG},
        "updateDataModel": {"value": data},
        "updateComponents": {"components": components},
    }
    messages = [{"version": "v0.9", k: {"surfaceId": id, **v}} for k, v in operations.items()]
    return {"type": "a2ui", "operations": messages}


def component(id: str, kind: str, **properties: Any) -> Event:
    return {"id": id, "component": kind, **properties}


def field(id: str, kind: str, label: str, *rules: Event, **more: Any) -> Event:
    return component(id, kind, label=label, value={"path": f"/{id}"}, checks=list(rules), **more)


def check(function: str, id: str, message: str, **limits: int | str) -> Event:
    condition = {"call": function, "args": {"value": {"path": f"/{id}"}, **limits}}
    return {"condition": condition, "message": message}
