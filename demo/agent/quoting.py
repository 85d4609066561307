"""From the customer's figures to an offer. It asks when they are unclear, and guesses nothing."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from demo.agent import events
from demo.agent.events import Event, ask, say
from demo.agent.figures import Figures
from demo.agent.loans import (
    AMOUNT_LIMITS,
    ANNUAL_RATE,
    LONGEST_TERM,
    SHORTEST_TERM,
    USUAL_TERMS,
    Loan,
    money,
    rounded,
)
from demo.agent.state import Offer, State, Turn

Reply = tuple[State, list[Event]]

OFFER_LIFETIME = timedelta(days=30)
EXAMPLE_MULTIPLE = 10  # of the smallest loan, for a comparison with no amount yet
MOST_OPTIONS = 5
HOW_MUCH = "How much would you like to borrow? For example, **10,000** or **15k over 3 years**."


class UnclearError(Exception):
    """The figures cannot be used as they stand. `reply` tells the customer why."""

    def __init__(self, *reply: Event) -> None:
        self.reply = list(reply)


def quote(state: State, figures: Figures, turn: Turn, *, comparing: bool) -> Reply:
    """Take in the figures, keeping the sound ones even if others need a question."""
    try:
        state = _with_amount(state, figures)
        terms = _terms(state, figures, comparing=comparing)
    except UnclearError as unclear:
        return _keeping_term(state, figures), unclear.reply
    if comparing or len(terms) > 1:
        return state, _compare(state, terms)
    return next_step(replace(state, months=terms[0]) if terms else state, turn)


def next_step(state: State, turn: Turn) -> Reply:
    """Ask for what is missing, or make an offer in place of any on other terms."""
    earlier = state.offer
    state = replace(state, offer=None, declined=False)
    if state.amount is None:
        return state, [say(HOW_MUCH)]
    if state.months is None:
        text = (
            f"I can lend you **{money(state.amount, state.currency)}** at a fixed {ANNUAL_RATE}% a "
            "year. A longer term lowers the monthly payment, but costs more in interest. "
            "I am a sample agent, so no real money moves."
        )
        return state, [say(text), _term_picker(state.amount, state.currency)]
    loan = Loan(state.amount, state.currency, state.months)
    offer = Offer(turn.reference, loan, (turn.now + OFFER_LIFETIME).replace(microsecond=0))
    if earlier and earlier.loan == loan and turn.now < earlier.expires_at:
        offer = earlier
    text = (
        f"Here is a sample offer for **{money(loan.principal, loan.currency)}** over "
        f"**{loan.months} months**. It is open until {events.day(offer.expires_at)}."
    )
    reply = [say(text), *events.whole_offer(offer)]
    return replace(state, offer=offer), reply


def limits(currency: str) -> str:
    least, most = (money(limit, currency) for limit in AMOUNT_LIMITS[currency])
    return f"I lend from {least} to {most}, over {SHORTEST_TERM} to {LONGEST_TERM} months."


def _with_amount(state: State, figures: Figures) -> State:
    if figures.unreadable:
        raise UnclearError(say("I could not read that number. Could you write it like **12,500**?"))
    currency = figures.currency or state.currency
    named = list(dict.fromkeys((a.value, a.currency or currency) for a in figures.amounts))
    if len(named) > 1:
        options = (money(*amount) for amount in named[:MOST_OPTIONS])
        raise UnclearError(ask("Which amount would you like to borrow?", options))
    amount, currency = named[0] if named else (state.amount, currency)
    if currency not in AMOUNT_LIMITS:
        raise UnclearError(say("I lend in US dollars, euros and Korean won only."))
    if amount is not None:
        amount = _within_limits(rounded(amount, currency), currency)
    if (amount, currency) == (state.amount, state.currency):
        return state
    return replace(state, amount=amount, currency=currency, offer=None, declined=False)


def _within_limits(amount: Decimal, currency: str) -> Decimal:
    least, most = AMOUNT_LIMITS[currency]
    if not least <= amount <= most:
        raise UnclearError(say(f"I cannot offer **{money(amount, currency)}**. {limits(currency)}"))
    return amount


def _terms(state: State, figures: Figures, *, comparing: bool) -> list[int]:
    terms = figures.terms or figures.bare
    if terms and not figures.terms:
        if state.amount is None and not comparing:
            raise UnclearError(say(f"{limits(state.currency)} {HOW_MUCH}"))
        if all(0 < n < SHORTEST_TERM and _is_term(n * 12) for n in terms):
            years = (f"{n:f} year{'' if n == 1 else 's'}" for n in terms[:MOST_OPTIONS])
            raise UnclearError(
                ask("Did you mean years? If not, tell me the term in months.", years)
            )
    if not all(map(_is_term, terms)):
        text = f"I cannot offer that term. {limits(state.currency)} How many months suit you?"
        raise UnclearError(say(text))
    return [int(months) for months in terms]


def _is_term(months: Decimal) -> bool:
    return SHORTEST_TERM <= months <= LONGEST_TERM and months % 1 == 0


def _keeping_term(state: State, figures: Figures) -> State:
    match figures.terms:
        case [months] if _is_term(months):
            return replace(state, months=int(months))
        case _:
            return state


def _compare(state: State, asked: Sequence[int]) -> list[Event]:
    terms = list(dict.fromkeys([*asked, state.months or 24, 24, 36]))
    terms = sorted(terms[: min(max(len(asked), 2), MOST_OPTIONS)])
    amount = state.amount or AMOUNT_LIMITS[state.currency][0] * EXAMPLE_MULTIPLE
    loans = [Loan(amount, state.currency, months) for months in terms]
    short, long = loans[0], loans[-1]
    lower = money(short.monthly_payment - long.monthly_payment, state.currency)
    dearer = money(long.total_interest - short.total_interest, state.currency)
    text = (
        f"On {'' if state.amount else 'an example of '}**{money(amount, state.currency)}**, "
        f"{long.months} months costs {lower} less a month than {short.months} months, "
        f"and {dearer} more in interest."
    )
    if len(asked) > MOST_OPTIONS:
        text += f" I compare {MOST_OPTIONS} terms at most."
    then = _term_picker(amount, state.currency, terms) if state.amount else say(HOW_MUCH)
    return [say(text), events.comparison_table(loans), events.balance_chart(loans), then]


def _term_picker(amount: Decimal, currency: str, also: Sequence[int] = ()) -> Event:
    terms = sorted({*USUAL_TERMS, *also})
    return events.term_picker(Loan(amount, currency, months) for months in terms)
