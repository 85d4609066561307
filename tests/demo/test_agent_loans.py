from decimal import Decimal

from hypothesis import example, given, settings
from hypothesis import strategies as st

from demo.agent.loans import LONGEST_TERM, SHORTEST_TERM, Loan


def loan(principal, rate, months):
    return Loan(Decimal(principal), "USD", months, Decimal(rate))


def test_it_matches_numpy_financials_ipmt_example():
    rows = loan(2500, "8.24", 12).schedule
    assert (rows[0].principal, rows[0].interest) == (Decimal("200.58"), Decimal("17.17"))
    assert rows[4].balance == Decimal("1483.22")


def test_it_matches_numpy_financials_pmt_example():
    assert loan(200_000, "7.5", 180).monthly_payment == Decimal("1854.02")


def test_it_matches_openstax_contemporary_mathematics():
    rows = loan(10_000, "4.75", 240).schedule
    assert rows[0].payment == Decimal("64.62")
    assert (rows[9].interest, rows[14].balance) == (Decimal("38.68"), Decimal("9613.83"))


def test_it_matches_excels_cumipmt_and_cumprinc_examples():
    first = loan(125_000, 9, 360).schedule[0]
    assert (first.interest, first.principal) == (Decimal("937.50"), Decimal("68.28"))


def test_won_have_no_cents():
    assert str(Loan(Decimal(10_000_000), "KRW", 24).monthly_payment) == "449996"


@settings(derandomize=True, database=None, deadline=None)
@given(st.decimals(1000, 2_000_000, places=2), st.integers(SHORTEST_TERM, LONGEST_TERM))
@example(Decimal(1000), LONGEST_TERM)
def test_every_schedule_repays_exactly_the_loan(principal, months):
    offered = Loan(principal, "USD", months)
    assert sum(row.payment for row in offered.schedule) == principal + offered.total_interest
    assert all(row.principal > 0 for row in offered.schedule)
    assert offered.schedule[-1].balance == 0
