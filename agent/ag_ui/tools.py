"""Our components, offered to the agent's model as frontend tools. No I/O."""

from typing import Any

from pydantic import ValidationError

from agent.ag_ui.history import Json
from agent.reply import parse_json
from conversation.entries import Card, Chart, Component, Offer, Picker, Table

COMPONENTS: dict[str, tuple[type[Component], str]] = {
    "show_picker": (
        Picker,
        "Ask the customer a question, with one button for each option. Call it last: its result "
        "is their answer. They must confirm a `binding` option, and get a receipt for it; "
        "`fresh_login` also needs a recent password.",
    ),
    "show_card": (Card, "Show the customer a card of labelled values."),
    "show_table": (Table, "Show the customer a table. Each row has one cell for each column."),
    "show_chart": (
        Chart,
        "Show the customer a chart, given as Plotly JSON. A bar or scatter trace has `x` and `y`; "
        "a pie has `labels` and `values`. Write amounts as plain decimals, such as 1250.50.",
    ),
    "show_repayment_schedule": (
        Offer,
        "Show the customer a loan's summary and its repayment schedule. `currency` is a code such "
        "as USD, `annual_rate` is in percent, and amounts are plain decimals, such as 1250.50.",
    ),
}
PORTABLE = ("type", "enum", "required", "minItems", "format")
MOST_FAULTS = 5


def portable(schema: Json, definitions: Json) -> Json:
    """The schema with no references and no unions, which some model APIs refuse."""
    if "$ref" in schema:
        return portable(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if choices := schema.get("anyOf"):
        # We take more than we ask for. Text keeps every digit of a number.
        objects = [choice for choice in choices if "$ref" in choice]
        texts = [choice for choice in choices if choice.get("type") == "string"]
        return portable((objects or texts)[0], definitions)
    plain = {key: schema[key] for key in PORTABLE if key in schema}
    if "items" in schema:
        plain["items"] = portable(schema["items"], definitions)
    if members := schema.get("properties"):
        plain["properties"] = {name: portable(members[name], definitions) for name in members}
    return plain


def parameters_of(model: type[Component]) -> Json:
    schema = model.model_json_schema()
    del schema["properties"]["type"]  # the tool's name says it
    return portable(schema, schema.get("$defs", {}))


TOOLS = [
    {"name": name, "description": description, "parameters": parameters_of(model)}
    for name, (model, description) in COMPONENTS.items()
]


def component_of(name: str, arguments: str) -> Component:
    """Raises ValueError, in words for the model."""
    try:
        members: Any = parse_json(arguments)
    except ValueError as error:
        raise ValueError(f"the arguments are not JSON: {error}") from None
    try:
        return COMPONENTS[name][0].model_validate(members)
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc'])) or 'arguments'}: {fault['msg']}"
            for fault in error.errors()[:MOST_FAULTS]
        )
        raise ValueError("; ".join(faults)) from None
