"""The events that the agent sends, ready for JSON. Amounts travel as decimal strings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from demo.agent.loans import Loan, money
from demo.agent.state import Offer, Payout

Event = dict[str, Any]


def say(markdown: str) -> Event:
    return {"type": "chunk", "content": markdown}


def ask(question: str, options: Iterable[str | dict[str, Any]]) -> Event:
    spelled_out = [{"label": o, "value": o} if isinstance(o, str) else o for o in options]
    return {"type": "choices", "prompt": question, "options": spelled_out}


def card(title: str, fields: Mapping[str, str]) -> Event:
    rows = [{"label": label, "value": value} for label, value in fields.items()]
    return {"type": "card", "title": title, "fields": rows}


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def terms_of(loan: Loan) -> dict[str, str]:
    return {
        "Amount": money(loan.principal, loan.currency),
        "Term": f"{loan.months} months",
        "Rate": f"{loan.annual_rate}% a year",
        "Monthly payment": money(loan.monthly_payment, loan.currency),
    }


def term_picker(loans: Iterable[Loan]) -> Event:
    options = [
        {
            "label": f"{loan.months} months",
            "value": f"{loan.months} months",
            "description": f"{money(loan.monthly_payment, loan.currency)} a month",
        }
        for loan in loans
    ]
    return ask("How long would you like to repay over?", [*options, "Compare two terms"])


def whole_offer(offer: Offer) -> list[Event]:
    """A receipt holds the turn that asked, so the figures go with the question every time."""
    return [snapshot(offer.loan), offer_picker(offer)]


def offer_picker(offer: Offer) -> Event:
    """The question states the terms, so that a receipt has them whatever else the turn showed."""
    question = (
        "Borrow {Amount} over {Term} at {Rate}, paying {Monthly payment} a month? "
        "That includes {Interest} of interest in all."
    )
    interest = money(offer.loan.total_interest, offer.loan.currency)
    accept = {
        "label": "Accept the offer",
        "value": offer.acceptance,
        "binding": True,
        "fresh_login": True,
    }
    options = (accept, "Change the term", "No, thanks")
    expiry = {"expires_at": offer.expires_at.isoformat(timespec="seconds")}
    return ask(question.format(**terms_of(offer.loan), Interest=interest), options) | expiry


def snapshot(loan: Loan) -> Event:
    return {
        "type": "simulation_snapshot",
        "currency": loan.currency,
        "principal": str(loan.principal),
        "annual_rate": str(loan.annual_rate),
        "term_months": loan.months,
        "monthly_payment": str(loan.monthly_payment),
        "total_interest": str(loan.total_interest),
        "schedule": [
            {name: str(value) for name, value in asdict(row).items()} | {"period": row.period}
            for row in loan.schedule
        ],
    }


def disbursement(payout: Payout, customer_name: str) -> Event:
    fields = {
        "Reference": payout.offer.reference,
        "Paid to": customer_name or "You",
        "Paid on": day(payout.paid_at),
        **terms_of(payout.offer.loan),
    }
    return card("Disbursement details", fields) | {"type": "disbursement_details"}


def comparison_table(loans: Sequence[Loan]) -> Event:
    return {
        "type": "table",
        "title": "Terms compared",
        "columns": ["Term", "Monthly payment", "Total interest", "Total repaid"],
        "rows": [
            [
                f"{loan.months} months",
                money(loan.monthly_payment, loan.currency),
                money(loan.total_interest, loan.currency),
                money(loan.principal + loan.total_interest, loan.currency),
            ]
            for loan in loans
        ],
    }


def balance_chart(loans: Sequence[Loan]) -> Event:
    lines = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": f"{loan.months} months",
            "x": list(range(loan.months + 1)),
            "y": [float(loan.principal), *(float(row.balance) for row in loan.schedule)],
        }
        for loan in loans
    ]
    layout = {
        "xaxis": {"title": {"text": "Month"}},
        "yaxis": {"title": {"text": f"Balance ({loans[0].currency})"}},
    }
    return {
        "type": "chart",
        "title": "Balance over time",
        "figure": {"data": lines, "layout": layout},
    }
