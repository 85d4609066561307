"""An early-repayment explorer as a generated view. It estimates; exact figures come from here."""

import json
from decimal import Decimal
from pathlib import Path

from demo.agent.events import Event, card, say
from demo.agent.loans import Loan, money, rounded
from demo.agent.state import State

EXAMPLE = Loan(Decimal(10_000), "USD", 36)


def loan_in(state: State) -> Loan:
    if state.offer:
        return state.offer.loan
    return state.payouts[-1].offer.loan if state.payouts else EXAMPLE


def explorer(loan: Loan) -> list[Event]:
    terms = {
        "principal": float(loan.principal),
        "payment": float(loan.monthly_payment),
        "rate": float(loan.annual_rate),
        "months": loan.months,
        "currency": loan.currency,
    }
    page = Path(__file__).with_name("explorer.html").read_text("utf-8")
    html = page.replace("LOAN_TERMS", json.dumps(terms))
    lead = f"This is for {money(loan.principal, loan.currency)} over {loan.months} months."
    return [say(lead), {"type": "generated_view", "title": "Repay early", "html": html}]


def savings(loan: Loan, extra: Decimal) -> list[Event]:
    balance, interest, months = loan.principal, Decimal(0), 0
    while balance > 0 and months < loan.months:
        due = rounded(balance * loan.annual_rate / 1200, loan.currency)
        balance += due - loan.monthly_payment - extra
        interest, months = interest + due, months + 1
    figures = {
        "Extra each month": money(extra, loan.currency),
        "Repaid after": f"{months} months",
        "Interest saved": money(loan.total_interest - interest, loan.currency),
    }
    return [say("Here are the exact figures."), card("Repaying early", figures)]
