"""Events that the page's tests share."""

from tests.support.agent import choices, chunk


def card(title="Your account", **fields):
    facts = [{"label": label, "value": value} for label, value in fields.items()]
    return {"type": "card", "title": title, "fields": facts}


def table(title, columns, *rows):
    return {"type": "table", "title": title, "columns": columns, "rows": rows}


def chart(title, *traces, **layout):
    return {"type": "chart", "title": title, "figure": {"data": traces, "layout": layout}}


LONG_LABELS = [
    "Arrangement fee, paid when the agreement is signed",
    "Payment protection insurance for the whole term",
    "Early repayment charge",
]
COSTS = ["1250000.50", "830000", "99000.125"]
BARS = chart("Costs", {"type": "bar", "x": LONG_LABELS, "y": COSTS}, yaxis={"title": "Won"})
SIDEWAYS = chart("Sideways", {"type": "bar", "orientation": "h", "y": LONG_LABELS, "x": COSTS})
PIE = chart("Shares", {"type": "pie", "labels": LONG_LABELS, "values": COSTS})
TWO_AXES = chart(
    "Balance and rate",
    {"type": "bar", "name": "Balance", "x": [2027, 2028, 2029], "y": [950000, 620000, 310000]},
    {"name": "Rate", "x": [2027, 2028, 2029], "y": ["7.125", "7.25", "6.5"], "yaxis": "y2"},
    xaxis={"title": "Year"},
    yaxis={"title": "Balance in dollars"},
    yaxis2={"title": "Rate in percent"},
)
WIDE = table(
    "Plans",
    ["Plan", "Term", "Rate", "Monthly payment", "Total interest", "Fee", "Note"],
    ["Standard", "24 months", "7.5%", "$450.00", "$799.90", "$0.00", LONG_LABELS[0]],
    ["Flexible", "36 months", "7.9%", "$312.90", "$1,264.40", "-$25.00", "None"],
)
MARKDOWN = chunk(
    "## Terms\n\nYou pay **$450.00**. Read [the terms](https://example.com/terms).\n\n"
    "- One\n- Two\n\n> Quoted\n\n| Term | Rate |\n|--|--:|\n| 24 | 7.5% |\n\n"
    "Quote `K77`.\n\n```python\nrate = 2*3  # yearly\n```\n"
)
DECISION = choices(
    {"label": "Accept", "description": "We pay out today", "binding": True},
    "Not now",
    prompt="Do you accept?",
)
FIFTY = choices(*(f"Branch {number}" for number in range(1, 51)), prompt="Pick a branch")
