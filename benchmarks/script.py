"""What the paced agent answers. The prompt is the script: "tokens=400 rate=80 chart=360"."""

import random
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, Self

from demo.agent.application import check, component, field, surface

VOCABULARY = (
    "the your loan rate term month payment interest principal balance of is and to a fixed "
    "annual total we can offer lower early fee credit due after each will be with for"
)
WORDS = VOCABULARY.split()
Event = dict[str, Any]


@dataclass(frozen=True)
class Script:
    tokens: int = 20
    rate: int = 80  # tokens a second; 0 sends them all at once
    chart: int = 0  # rows of a repayment schedule
    table: int = 0  # rows of a table
    options: int = 0  # of a picker, whose last option is binding
    form: int = 0  # fields of an A2UI surface

    @classmethod
    def parse(cls, prompt: str) -> Self:
        return cls(**{name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", prompt)})

    @property
    def prompt(self) -> str:
        return " ".join(f"{name}={value}" for name, value in asdict(self).items())

    @property
    def text(self) -> str:
        return "".join(answer(self.tokens))

    def due(self, token: int) -> float:
        """Seconds from the request to this token. The first has no delay."""
        return token / self.rate if self.rate else 0

    def components(self) -> Iterator[Event]:
        """The events that follow the text."""
        if self.chart:
            yield snapshot(self.chart)
        if self.table:
            yield table(self.table)
        if self.options:
            yield picker(self.options)
        if self.form:
            yield form(self.form)


BRIEF = Script(rate=0)


def prose(rng: random.Random, count: int) -> list[str]:
    """The tokens of some Markdown: 60-word paragraphs with a little bold."""
    words = rng.choices(WORDS, k=count)
    words = [f"**{word}**" if i % 25 == 12 else word for i, word in enumerate(words)]
    return [word + (".\n\n" if i % 60 == 59 else " ") for i, word in enumerate(words)]


@cache
def answer(count: int) -> tuple[str, ...]:
    return (*prose(random.Random(count), count - 1), f"FIN{count}")


def snapshot(months: int) -> Event:
    principal, rate = 250_000, 0.075 / 12
    payment = principal * rate / (1 - (1 + rate) ** -months)
    balance, schedule = float(principal), []
    for period in range(1, months + 1):
        interest = balance * rate
        balance -= payment - interest
        row = {"payment": payment, "principal": payment - interest, "interest": interest}
        amounts = {name: f"{abs(v):.2f}" for name, v in (row | {"balance": balance}).items()}
        schedule.append({"period": period, **amounts})
    return {
        "type": "simulation_snapshot",
        "currency": "USD",
        "principal": f"{principal:.2f}",
        "annual_rate": "7.5",
        "term_months": months,
        "monthly_payment": f"{payment:.2f}",
        "total_interest": f"{payment * months - principal:.2f}",
        "schedule": schedule,
    }


def table(count: int) -> Event:
    rows = [[f"TX-{n:06}", "Monthly payment", f"{n * 1.37:.2f}", "Settled"] for n in range(count)]
    columns = ["Reference", "Description", "Amount", "Status"]
    return {"type": "table", "title": "Payments", "columns": columns, "rows": rows}


def picker(count: int) -> Event:
    options = [
        {"label": f"Option {n}", "value": BRIEF.prompt, "binding": n == count}
        for n in range(1, count + 1)
    ]
    return {"type": "choices", "prompt": "Which will it be?", "options": options}


def form(count: int) -> Event:
    names = [f"field{n}" for n in range(count)]
    action = {"name": "send", "context": {"script": BRIEF.prompt, "first": {"path": "/field0"}}}
    components = [
        component("root", "Column", children=[*names, "send"]),
        *(field(name, "TextField", name, check("required", name, "Needed.")) for name in names),
        component("send", "Button", child="caption", action={"event": action}),
        component("caption", "Text", text="Send"),
    ]
    return surface("form", components, dict.fromkeys(names, ""))
