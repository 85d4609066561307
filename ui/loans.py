"""The two loan events, as cards, a chart and a table. Figures are formatted, never recomputed."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from operator import itemgetter
from typing import Any

from conversation.entries import Card, Offer
from ui.charts import BLUE, INK, ORANGE, Json, axis, axis_titles, category_axis, figure, plain
from ui.language import Language
from ui.views import CardView, ChartView, TableView, View

# Each member of an instalment, and the name of its heading
SCHEDULE = {
    "period": "period",
    "payment": "payment",
    "principal": "repaid",
    "interest": "interest",
    "balance": "balance",
}


def disbursement(card: Card, language: Language) -> CardView:
    title = card.title or language("offer.disbursement")
    return CardView(title, [(fact.label, fact.value) for fact in card.fields])


def offer(loan: Offer, language: Language) -> list[View]:
    money = language.money(loan.currency)
    summary = [
        (language("offer.monthly_payment"), money(loan.monthly_payment)),
        (language("offer.principal"), money(loan.principal)),
        (language("offer.annual_rate"), language.percent(loan.annual_rate)),
        (language("offer.term"), language.months(loan.term_months)),
        (language("offer.total_interest"), money(loan.total_interest)),
    ]
    card = CardView(language("offer.title"), summary, headline=True)
    if not loan.schedule:
        return [card]
    columns = [language(f"offer.{heading}") for heading in SCHEDULE.values()]
    rows = list(map(itemgetter(*SCHEDULE), loan.schedule))
    return [
        card,
        ChartView(language("offer.chart"), lambda: repayment_chart(rows, money, language)),
        TableView(language("offer.schedule"), columns, rows, money, folded=True),
    ]


def repayment_chart(
    rows: Sequence[Sequence[str]], money: Callable[[str], str], language: Language
) -> Json:
    periods, payments, repaid, interest, balances = zip(*rows, strict=True)
    x = [plain(period) for period in periods]

    def series(label: str, amounts: Sequence[str], **style: Any) -> Json:
        return {
            "name": language(f"offer.{label}"),
            "x": x,
            "y": list(map(float, amounts)),
            "hovertext": list(map(money, amounts)),
            "hovertemplate": "%{hovertext}",
            **style,
        }

    solid = {"line": {"width": 0}}
    line = {"color": INK, "width": 3}
    return figure(
        [
            series("repaid", repaid, type="bar", marker={"color": BLUE} | solid),
            series("interest", interest, type="bar", marker={"color": ORANGE} | solid),
            series("balance", balances, type="scatter", mode="lines", line=line, yaxis="y2"),
        ],
        language,
        height=400,
        barmode="relative",
        bargap=0.15 if len(periods) <= 60 else 0,
        hovermode="x unified",
        xaxis=category_axis(language("offer.period"), periods, rangeslider={"thickness": 0.08}),
        yaxis=money_axis(payments + repaid, language),
        yaxis2=money_axis(balances, language, overlaying="y", side="right", showgrid=False),
        **axis_titles(language("offer.payment"), language("offer.balance")),
    )


def money_axis(amounts: Sequence[str], language: Language, **more: Any) -> Json:
    """Round ticks in the customer's words: Plotly's own would call 3억 won 300M."""
    largest = Decimal(str(max(map(abs, map(float, amounts))) or 1))
    steps = (Decimal(digit).scaleb(largest.adjusted() - 1) for digit in (2, 5, 10, 20))
    step = next(step for step in steps if largest <= 5 * step)
    ticks = [step * count for count in range(-5, 6)]
    values, words = list(map(float, ticks)), list(map(language.compact, ticks))
    return axis(rangemode="tozero", fixedrange=True, tickvals=values, ticktext=words, **more)
