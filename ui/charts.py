"""Plotly figures, as plain dicts. The layout is ours, and reads in both themes and on a phone.

A phone has no room for words beside the plot, so axis titles and long labels go above things.
"""

import re
from collections.abc import Sequence
from html import escape
from itertools import cycle
from textwrap import wrap
from typing import Any

from conversation.entries import Chart
from conversation.figures import Figure, Trace
from ui.language import Language
from ui.views import ChartView, TableView, View

# After Okabe and Ito's colour-blind-safe set; each has 3:1 contrast on both backgrounds.
BLUE, ORANGE, GREEN = "#2b87c8", "#cf7a00", "#009e73"
PALETTE = (BLUE, ORANGE, GREEN, "#c56c9d", "#d55e00", "#808080", "#8f7ee0", "#9a8f1f")
INK = "#767676"  # the style sheet swaps this for the theme's own ink, which shows over any bar
DASHES = ("solid", "dash", "dot", "dashdot")
MARGIN = {"l": 12, "r": 12, "t": 8, "b": 8}
CONFIG = {"displayModeBar": False, "displaylogo": False, "responsive": True, "showTips": False}

# In characters
LINE = 40  # across a phone
TICK = 14  # under an axis

FEW = 12  # categories that can each have a tick
MOST_ROWS = 40  # of bars on their side

ON_A_SCALE = re.compile(r"[-+.0-9][-+.0-9:T ]*")  # a number or an ISO date

Json = dict[str, Any]


def plain(text: str) -> str:
    """Plotly reads HTML-like tags and entities in any text."""
    return escape(text, quote=False)


def wrapped(text: str, width: int = LINE) -> str:
    if len(text) <= width:
        return plain(text)
    return "<br>".join(map(plain, wrap(text, width, break_on_hyphens=False)))


def clipped(text: str, width: int) -> str:
    """Only for text that the hover label or the table of numbers has in full."""
    return plain(text if len(text) <= width else text[: width - 1] + "…")


def axis(title: str = "", **more: Any) -> Json:
    titled = {"title": {"text": wrapped(title), "standoff": 6, "font": {"size": 12}}}
    grid = {"gridcolor": "rgba(128,128,128,0.25)", "zeroline": False}
    return {"automargin": True} | grid | (titled if title else {}) | more


def category_axis(title: str, categories: Sequence[str], **more: Any) -> Json:
    """Left to guess, Plotly would put 2,027.5 between two years, and drop the zeros of 007."""
    short = {plain(name): clipped(name, TICK) for name in categories if len(name) > TICK}
    ticks: Json = {"labelalias": short, "autotickangles": [0, 90]}
    if len(categories) > FEW:
        ticks["nticks"] = 8
    return axis(title, type="category", showgrid=False, **ticks, **more)


def note(text: str, side: str = "left", **place: Any) -> Json:
    """Words at one side of the plot: above it, unless they are given another place."""
    edge = {"xref": "paper", "x": int(side == "right"), "xanchor": side, "align": side}
    above = {"yref": "paper", "y": 1, "yanchor": "bottom", "yshift": 4}
    return {"text": text, "showarrow": False} | edge | above | place


def axis_titles(left: str, right: str) -> Json:
    width = LINE // 2 if left and right else LINE
    notes = [note(wrapped(left, width)), note(wrapped(right, width), "right")]
    notes = [each for each in notes if each["text"]]
    lines = max((each["text"].count("<br>") + 1 for each in notes), default=0)
    return {"annotations": notes, "margin": MARGIN | {"t": 12 + 16 * lines}}


def figure(traces: list[Json], language: Language, **layout: Any) -> Json:
    symbols = language.locale.number_symbols["latn"]
    ours = {
        "height": 360,
        "margin": MARGIN,
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "system-ui, sans-serif", "size": 12},  # the style sheet sets the colour
        "colorway": PALETTE,
        "separators": symbols["decimal"] + symbols["group"],
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yref": "container",
            "yanchor": "top",
            "traceorder": "normal",
        },
        "hoverlabel": {"namelength": -1},
        "dragmode": False,  # so that a finger on the chart still scrolls the page
    }
    return {"data": traces, "layout": ours | layout, "config": CONFIG}


def agent_chart(chart: Chart, language: Language) -> list[View]:
    title = chart.title or chart.figure.layout.title or language("figures.chart")
    return [
        ChartView(title, lambda: rebuilt(chart.figure, language)),
        numbers(chart.figure, language("figures.numbers", title=title), language),
    ]


def names(source: Figure, language: Language) -> list[str]:
    fallback = titles(source)[1] if len(source.data) == 1 else ""
    return [
        trace.name or fallback or language("figures.series", number=number)
        for number, trace in enumerate(source.data, 1)
    ]


def rebuilt(source: Figure, language: Language) -> Json:
    categories = list(dict.fromkeys(c for trace in source.data for c in trace.categories))
    sideways = lies_on_its_side(source, categories)
    styles = zip(source.data, names(source, language), cycle(DASHES))
    traces = [
        pie(trace, name) if trace.type == "pie" else series(trace, name, dash, sideways)
        for trace, name, dash in styles
    ]
    pies = [trace for trace in traces if trace["type"] == "pie"]
    for column, each in enumerate(pies if len(pies) > 1 else []):
        each["domain"] = {"x": [column / len(pies), (column + 1) / len(pies)]}
        each["title"] = {"text": each["name"]}
    return figure(
        traces,
        language,
        barmode="relative" if is_stacked(source) else "group",
        showlegend=len(traces) > 1 or bool(pies),
        **(rows_layout if sideways else columns_layout)(source, categories),
    )


def is_stacked(source: Figure) -> bool:
    return source.layout.barmode in ("stack", "relative")


def titles(source: Figure) -> tuple[str, str]:
    """Of the categories, and of the amounts."""
    x, y = source.layout.xaxis.title, source.layout.yaxis.title
    return (y, x) if source.data[0].orientation == "h" else (x, y)


def lies_on_its_side(source: Figure, categories: list[str]) -> bool:
    """Bars do if they were sent so, or if their labels would not fit under them."""
    bars = all(trace.type == "bar" and trace.yaxis == "y" for trace in source.data)
    wanted = source.data[0].orientation == "h" or max(map(len, categories)) > TICK
    return bars and wanted and len(categories) <= MOST_ROWS


def rows_layout(source: Figure, categories: list[str]) -> Json:
    """Each row has its label over its bars."""
    labels = [wrapped(category) for category in categories]
    words = 16 * max(label.count("<br>") + 1 for label in labels) + 12
    bars = 20 * (1 if is_stacked(source) else len(source.data))
    row = words + bars
    on_top: Json = {"yref": "y", "yshift": bars / 2}
    reach = [len(labels) - 1 + (bars / 2 + 4) / row, -(bars / 2 + words) / row]
    return {
        "height": row * len(labels) + 60 + 24 * len(source.data),
        "bargap": words / row,
        "annotations": [note(label, y=place, **on_top) for place, label in enumerate(labels)],
        "xaxis": axis(titles(source)[1], nticks=6),
        "yaxis": {"type": "category", "visible": False, "range": reach},
    }


def columns_layout(source: Figure, categories: list[str]) -> Json:
    along, amounts = titles(source)
    bars = any(trace.type == "bar" for trace in source.data)
    if bars or not all(map(ON_A_SCALE.fullmatch, categories)):
        xaxis = category_axis(along, categories)
    else:
        ticks = {"tickvals": categories, "ticktext": categories} if len(categories) <= FEW else {}
        xaxis = axis(along, showgrid=False, **ticks)
    return axis_titles(amounts, source.layout.yaxis2.title) | {
        "xaxis": xaxis,
        "yaxis": axis(),
        "yaxis2": axis(overlaying="y", side="right", showgrid=False),
    }


def common(trace: Trace, name: str) -> Json:
    # Hover text is the figure as it was sent, not Plotly's rounding of it.
    points = zip(trace.categories, trace.amounts, strict=True)
    hover = [f"{wrapped(category, LINE // 2)}: {amount}" for category, amount in points]
    return {"type": trace.type, "name": wrapped(name), "hovertext": hover, "hoverinfo": "text+name"}


def floats(trace: Trace) -> list[float | None]:
    return [float(amount) if amount else None for amount in trace.amounts]


def pie(trace: Trace, name: str) -> Json:
    slices = common(trace, name) | {
        "labels": [wrapped(category) for category in trace.categories],
        "values": floats(trace),
        "sort": False,
        "direction": "clockwise",
        "textposition": "inside",
        "insidetextfont": {"color": "#000"},
        "marker": {"line": {"color": "#fff", "width": 1}},
    }
    if len(set(trace.categories)) < len(trace.categories):
        # Plotly adds up the slices that share a label, so no one amount describes them.
        return slices | {"textinfo": "none", "hoverinfo": "label"}
    return slices | {"text": trace.amounts, "textinfo": "text", "hoverinfo": "text"}


def series(trace: Trace, name: str, dash: str, sideways: bool) -> Json:
    categories, amounts = [plain(category) for category in trace.categories], floats(trace)
    if sideways:
        return common(trace, name) | {"x": amounts, "y": categories, "orientation": "h"}
    upright = common(trace, name) | {"x": categories, "y": amounts, "yaxis": trace.yaxis}
    if trace.type == "bar":
        return upright
    lines = not trace.mode or "lines" in trace.mode
    markers = not lines or "markers" in trace.mode or len(amounts) < 20
    mode = "+".join(["lines"] * lines + ["markers"] * markers)
    return upright | {"mode": mode, "line": {"dash": dash, "width": 3}}


def numbers(source: Figure, title: str, language: Language) -> TableView:
    """One row for each category, and a further one each time that a series repeats it."""
    rows: dict[tuple[str, int], list[str]] = {}
    for column, trace in enumerate(source.data, 1):
        seen: dict[str, int] = {}
        for category, amount in zip(trace.categories, trace.amounts, strict=True):
            seen[category] = seen.get(category, 0) + 1
            row = rows.setdefault((category, seen[category]), [category])
            row += [""] * (column - len(row)) + [amount]
    columns = [titles(source)[0] or language("figures.category"), *names(source, language)]
    return TableView(title, columns, list(rows.values()), folded=True)
