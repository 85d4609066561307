"""An offer's figures are formatted, never recomputed."""

import plotly.graph_objects as go
import pytest

from conversation.entries import Offer
from tests.support.agent import offer
from ui import loans
from ui.language import language_for


def views(event, language="en-US"):
    return loans.offer(Offer.model_validate(event), language_for(language))


def one_period(amount):
    amounts = dict.fromkeys(("payment", "principal", "interest", "balance"), amount)
    return offer(schedule=[{"period": 1, **amounts}])


def test_the_summary_shows_what_was_sent_even_if_it_does_not_add_up():
    card, *_ = views(offer(total_interest="1.005"))

    assert dict(card.fields) == {
        "Monthly payment": "$867.57",
        "Amount": "$10,000.00",
        "Annual rate": "7.5%",
        "Term": "12 months",
        "Total interest": "$1.005",
    }


def test_an_offer_without_a_schedule_is_only_its_summary():
    assert [view.title for view in views(offer(schedule=[]))] == ["Your offer"]


@pytest.mark.parametrize("months", [1, 12, 360])
def test_the_chart_stacks_principal_and_interest_under_a_balance_line(months):
    _, chart, table = views(offer(months))
    drawn = chart.figure()

    figure = go.Figure(data=drawn["data"], layout=drawn["layout"])

    kinds = [(trace.name, trace.type) for trace in figure.data]
    assert kinds == [("Principal", "bar"), ("Interest", "bar"), ("Balance", "scatter")]
    assert figure.layout.barmode == "relative"
    assert figure.layout.xaxis.rangeslider.thickness
    hover = zip(*(trace.hovertext for trace in figure.data), strict=True)
    assert [list(texts) for texts in hover] == [row[2:] for row in table.worded()]


@pytest.mark.parametrize(
    ("language", "amount", "ticks"),
    [
        ("en-US", "9166.67", ["0", "2K", "4K", "6K"]),
        ("de-DE", "2400000", ["0", "500K", "1M", "1,5M"]),
        ("ko-KR", "250000000", ["0", "5000만", "1억", "1.5억"]),
        ("en-US", "0", ["0", "0.2", "0.4", "0.6"]),
    ],
)
def test_the_axes_count_in_the_customers_words(language, amount, ticks):
    axis = views(one_period(amount), language)[1].figure()["layout"]["yaxis2"]

    assert axis["ticktext"][axis["tickvals"].index(0) :][:4] == ticks


@pytest.mark.parametrize("amount", ["-5", "1e-58", "9" * 60])
def test_any_amount_that_is_accepted_can_be_drawn(amount):
    assert views(one_period(amount))[1].figure()["data"][0]["y"] == [float(amount)]
