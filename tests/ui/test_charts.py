"""An agent's chart is rebuilt from its data, in a layout that a phone has room for."""

import plotly.graph_objects as go
import pytest

from conversation.entries import Chart
from tests.page.samples import BARS, COSTS, LONG_LABELS, PIE, SIDEWAYS, TWO_AXES, chart
from ui import charts
from ui.html import luminance
from ui.language import language_for

YEARS = {"x": [2027, 2028], "y": [1, None]}
TWO_PIES = chart("", *({"type": "pie", "name": name, "values": [1, 2]} for name in "AB"))


def views(event):
    return charts.agent_chart(Chart.model_validate(event), language_for("en"))


def figure(event):
    return views(event)[0].figure()


@pytest.mark.parametrize("event", [BARS, SIDEWAYS, PIE, TWO_AXES, TWO_PIES, chart("", YEARS)])
def test_plotly_accepts_the_figure(event):
    drawn = figure(event)

    checked = go.Figure(data=drawn["data"], layout=drawn["layout"])

    assert [trace.type for trace in checked.data] == [
        trace.get("type", "scatter") for trace in event["figure"]["data"]
    ]


def test_only_data_and_titles_are_taken_from_the_agent():
    pushy = chart("", YEARS | {"hovertemplate": "pushy"}, images=[{"source": "pushy"}])

    assert figure(pushy) == figure(chart("", YEARS))


def test_bars_with_long_labels_lie_on_their_side_under_the_whole_label():
    drawn = figure(BARS)

    assert drawn["data"][0]["orientation"] == "h"
    labels = [note["text"].replace("<br>", " ") for note in drawn["layout"]["annotations"]]
    assert labels == LONG_LABELS


def test_hover_text_has_each_amount_as_sent():
    hover = figure(BARS)["data"][0]["hovertext"]

    assert [text.rpartition(": ")[2] for text in hover] == COSTS


def test_a_slice_that_plotly_adds_up_is_not_given_one_of_its_parts():
    (pie,) = figure(chart("", {"type": "pie", "labels": ["A", "A"], "values": [1, 2]}))["data"]

    assert (pie["textinfo"], pie["hoverinfo"]) == ("none", "label")


def test_a_line_keeps_the_spacing_of_its_numbers_and_their_spelling():
    xaxis = figure(chart("", {"x": [2027, 2028, 2040], "y": [1, 2, 3]}))["layout"]["xaxis"]

    assert "type" not in xaxis
    assert xaxis["ticktext"] == ["2027", "2028", "2040"]


def test_the_table_has_every_number_of_every_series():
    first, second = {"x": ["a", "a"], "y": [1, 2]}, {"name": "B", "x": ["b", "a"], "y": [3, "4.50"]}

    table = views(chart("", first, second, xaxis={"title": "Plan"}))[1]

    assert table.columns == ["Plan", "Series 1", "B"]
    assert table.worded() == [["a", "1", "4.50"], ["a", "2", ""], ["b", "", "3"]]


@pytest.mark.parametrize("background", ["#ffffff", "#212121"])
def test_every_colour_stands_out_in_both_themes(background):
    for colour in charts.PALETTE:
        darker, lighter = sorted(map(luminance, (colour, background)))
        assert (lighter + 0.05) / (darker + 0.05) >= 3, colour
