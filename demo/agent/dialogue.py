"""The conversation as a pure function: no I/O, clock or randomness.

Money is paid out only for a confirmed decision that names the open offer, before it expires.
Paying closes the offer, so it cannot be paid twice.
"""

import re
from dataclasses import replace

from demo.agent import application, events, explorer
from demo.agent.events import Event, card, say
from demo.agent.figures import Figures, read_figures
from demo.agent.intents import Intent, read_intent
from demo.agent.loans import ANNUAL_RATE, money
from demo.agent.numerals import in_digits
from demo.agent.quoting import Reply, limits, next_step, quote
from demo.agent.state import Offer, Payout, State, Turn

NAMED_ACCEPTANCE = re.compile(r"\s*accept\s+offer\s+(\w+-\w+)\s*", re.IGNORECASE)
BLOCKED = {
    "type": "blocked",
    "message": "I can’t help with false information or the misuse of a loan. "
    "I’m glad to look at what you could borrow on your real figures.",
}
SIMULATED_ERROR = {
    "type": "error",
    "message": "The loan service could not answer. Nothing has changed.",
    "detail": "Simulated failure, at the customer's request",
}
HELP = """\
I am a **sample** loan agent: no real money moves. {limits} The rate is {rate}% a year, in US \
dollars, euros or Korean won. You can try:

- **I need 10,000 for a car**, or **€15k over three years**
- **Compare 24 and 36 months**
- **Fill in the application form**, or **Explore early repayment**
- **Status**, to see where your request stands
- **Simulate an error**, to see how a failure looks"""


def respond(state: State, turn: Turn) -> Reply:
    """Return the state after one turn, and the events that answer it."""
    if named := NAMED_ACCEPTANCE.fullmatch(turn.prompt):
        state, reply = _accept(state, turn, named[1].upper())
    else:
        state, reply = _converse(state, turn)
    return state, [*reply, {"type": "done"}]


def _converse(state: State, turn: Turn) -> Reply:
    text = in_digits(application.request_in(turn.prompt) or turn.prompt)
    intent, figures = read_intent(text), read_figures(text)
    match intent:
        case Intent.DECEIVE:
            return state, [BLOCKED]
        case Intent.FAIL:
            return state, [SIMULATED_ERROR]
        case Intent.STATUS:
            return state, _status(state, turn)
        case Intent.FORM:
            form = application.form(turn.customer_name)
            return state, [say("Here is the form."), form, *_way_back(state, turn)]
        case Intent.REPAY_EARLY if figures.amounts and "extra" in text:
            savings = explorer.savings(explorer.loan_in(state), figures.amounts[0].value)
            return state, [*savings, *_way_back(state, turn)]
        case Intent.REPAY_EARLY:
            return state, [*explorer.explorer(explorer.loan_in(state)), *_way_back(state, turn)]
        case Intent.BORROW if figures.amounts and (state.offer or state.declined):
            # A new request, unlike "make it 15k", does not inherit the last offer's term.
            return quote(replace(state, months=None), figures, turn, comparing=False)
        case _ if figures != Figures() or intent is Intent.COMPARE:
            return quote(state, figures, turn, comparing=intent is Intent.COMPARE)
        case Intent.CHANGE_TERM:
            return next_step(replace(state, months=None), turn)
        case Intent.DECLINE:
            return _decline(state, turn)
        case Intent.ACCEPT:
            return _accept(state, turn, reference=None)
        case Intent.BORROW if state.amount is None:
            return next_step(state, turn)
        case _:
            help_text = HELP.format(limits=limits(state.currency), rate=ANNUAL_RATE)
            return state, [say(help_text), *_open_offer(state, turn)]


def _accept(state: State, turn: Turn, reference: str | None) -> Reply:
    offer = state.offer
    if any(payout.offer.reference == reference for payout in state.payouts):
        return state, [say("That offer has already been paid out, so I have not paid it again.")]
    if offer is None:
        return state, _status(state, turn, "There is no open offer to accept. ")
    if turn.now >= offer.expires_at:
        return state, _status(state, turn)
    if reference not in (None, offer.reference):
        text = "That offer was replaced by a newer one, so nothing was paid out."
        return state, [say(text), *events.whole_offer(offer)]
    if reference is None or not turn.decision_id:
        text = (
            "Thank you. A loan is binding, so I cannot accept it from a typed message. "
            "Please use the button below, and confirm."
        )
        return state, [say(text), *events.whole_offer(offer)]
    return _pay_out(state, Payout(offer, turn.decision_id, turn.now), turn)


def _pay_out(state: State, payout: Payout, turn: Turn) -> Reply:
    loan = payout.offer.loan
    text = (
        f"Your loan is agreed, and **{money(loan.principal, loan.currency)}** has been paid out. "
        "As this is a sample, no real money has moved."
    )
    settled = State(currency=state.currency, payouts=(*state.payouts, payout))
    return settled, [say(text), events.disbursement(payout, turn.customer_name)]


def _decline(state: State, turn: Turn) -> Reply:
    if state.amount is None:
        return state, _status(state, turn, "There is no open request to cancel. ")
    text = "No problem: I have closed this request. Tell me an amount or a term to start again."
    return replace(state, months=None, offer=None, declined=True), [say(text)]


def _status(state: State, turn: Turn, lead: str = "") -> list[Event]:
    text, fields = _standing(state, turn)
    if state.payouts:
        fields["Loans paid out in this conversation"] = str(len(state.payouts))
    return [say(lead + text), card("Your request", fields), *_open_offer(state, turn)]


def _open_offer(state: State, turn: Turn) -> list[Event]:
    """Any new turn closes the last one's picker, so an offer that still stands is shown again."""
    is_open = state.offer and turn.now < state.offer.expires_at
    return events.whole_offer(state.offer) if state.offer and is_open else []


def _way_back(state: State, turn: Turn) -> list[Event]:
    """For an answer that the whole offer would push off the screen."""
    hint = say("Your offer still stands. Say **status** to see it again.")
    return [hint] if _open_offer(state, turn) else []


def _standing(state: State, turn: Turn) -> tuple[str, dict[str, str]]:
    if offer := state.offer:
        until = events.day(offer.expires_at)
        if turn.now < offer.expires_at:
            text = f"Your offer is open until {until}. It has not been accepted or paid out."
            return text, _offer_fields("Offer open", offer)
        text = f"Your offer expired on {until} and was not paid out. Tell me a term for a new one."
        return text, _offer_fields("Offer expired", offer)
    if state.amount is not None:
        amount = {"Amount": money(state.amount, state.currency)}
        if state.declined:
            return "You declined, and nothing was paid out.", {"Status": "Declined", **amount}
        return "I have your amount, and need a term.", {"Status": "Waiting for a term", **amount}
    if state.payouts:
        payout = state.payouts[-1]
        text = f"Your loan was accepted and paid out on {events.day(payout.paid_at)}."
        return text, _offer_fields("Paid out", payout.offer)
    return "You have not asked for an amount yet.", {"Status": "No request yet"}


def _offer_fields(status: str, offer: Offer) -> dict[str, str]:
    return {"Status": status, "Reference": offer.reference, **events.terms_of(offer.loan)}
