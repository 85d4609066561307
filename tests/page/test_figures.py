"""Offers, charts and tables, as a customer sees and saves them."""

import csv
import io
import json

import numpy
import plotly.graph_objects as go
from playwright.sync_api import expect

from tests.page.looking import hover_text, overflows_sideways, plot, plot_area
from tests.page.samples import BARS, LONG_LABELS, PIE, SIDEWAYS, TWO_AXES, WIDE, chart, table
from tests.support.agent import offer
from tests.support.chat import PHONE


def saved_rows(chat, title):
    box = chat.conversation.get_by_role("group").filter(has_text=title).first
    download = chat.download(box.get_by_role("link", name="Download CSV"))
    text = download.path().read_bytes().decode()
    assert text.startswith("\ufeff")
    return download.suggested_filename, list(csv.reader(io.StringIO(text[1:])))


def test_an_offer_has_the_browsers_number_format_and_its_numbers_download(
    site, agent, open_browser
):
    chat = open_browser(site.url, locale="de-DE").sign_in()
    fees = table("수수료", ["항목", "금액"], ["=1+1", "-25.50"])
    agent.on("Go", offer(12, "EUR", annual_rate="7.125"), fees)
    chat.ask("Go")

    summary = chat.conversation.get_by_role("region", name="Your offer").get_by_role("definition")
    expect(summary).to_have_text(["867,57 €", "10.000,00 €", "7,125 %", "12 months", "410,90 €"])
    said = hover_text(chat, "Repayment chart", x=0.04).replace("\xa0", " ")
    assert all(money in said for money in ("803,33 €", "64,24 €", "9.166,67 €")), said
    expect(plot(chat, "Repayment chart").locator(".modebar-btn")).to_have_count(0)

    chat.conversation.get_by_text("Repayment schedule").click()
    rows = chat.conversation.get_by_role("table", name="Repayment schedule").get_by_role("row")
    expect(rows).to_have_count(13)
    first = ["1", "867,57 €", "803,33 €", "64,24 €", "9.166,67 €"]
    expect(rows.nth(1).get_by_role("cell")).to_have_text(first)
    _, schedule = saved_rows(chat, "Repayment schedule")
    assert (len(schedule), schedule[1]) == (13, ["1", "867.57", "803.33", "64.24", "9166.67"])
    assert saved_rows(chat, "수수료") == ("수수료.csv", [["항목", "금액"], ["'=1+1", "-25.50"]])


def test_every_chart_has_room_on_a_phone(site, agent, open_browser):
    chat = open_browser(site.url, **PHONE).sign_in()
    mortgage = offer(360, "KRW")
    for row in mortgage["schedule"]:
        row |= {"payment": 1520056, "principal": 1e6, "interest": 520056, "balance": 25e7}
    lines = chart("Lines", {"x": LONG_LABELS, "y": [1, 2, 3]})
    columns = go.Figure(go.Bar(x=numpy.array([2027, 2028]), y=numpy.array([0.1, 1250.75])))
    from_numpy = {"type": "chart", "title": "NumPy", "figure": json.loads(columns.to_json())}
    assert "bdata" in columns.to_json()
    agent.on("Go", mortgage, BARS, SIDEWAYS, TWO_AXES, lines, PIE, WIDE, from_numpy)
    chat.ask("Go")

    for name in ("Repayment chart", "Costs", "Sideways", "Balance and rate", "Lines", "NumPy"):
        box = plot_area(chat, name).bounding_box()
        assert box["width"] >= 280 and box["height"] >= 130, name
    expect(plot(chat, "Shares")).to_contain_text("1250000.50")
    expect(plot(chat, "NumPy").locator(".xtick")).to_have_text(["2027", "2028"])
    assert not overflows_sideways(chat)

    chat.conversation.get_by_text("NumPy: the numbers").click()
    cells = chat.conversation.get_by_role("table", name="NumPy: the numbers").get_by_role("cell")
    expect(cells).to_have_text(["2027", "0.1", "2028", "1250.75"])
