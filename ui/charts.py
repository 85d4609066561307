"""Plotly figures, as plain dicts. The layout is ours, and reads in both themes and on a phone."""

from html import escape
from itertools import cycle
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
CONFIG = {"displayModeBar": False, "displaylogo": False, "responsive": True, "showTips": False}


def plain(text: str) -> str:
    """Plotly reads HTML-like tags and entities in any text."""
    return escape(text, quote=False)


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    titled = {"title": {"text": plain(title), "standoff": 6}} if title else {}
    return (
        {"automargin": True, "gridcolor": "rgba(128,128,128,0.25)", "zeroline": False}
        | titled
        | more
    )


def figure(traces: list[dict[str, Any]], language: Language, **layout: Any) -> dict[str, Any]:
    symbols = language.locale.number_symbols["latn"]
    ours = {
        "height": 360,
        "margin": {"l": 4, "r": 4, "t": 8, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "system-ui, sans-serif", "size": 12},  # the style sheet sets the colour
        "colorway": PALETTE,
        "separators": symbols["decimal"] + symbols["group"],
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.02,
            "yanchor": "bottom",
            "traceorder": "normal",
        },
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
    layout = source.layout
    lone = layout.xaxis if source.data[0].orientation == "h" else layout.yaxis
    fallback = lone.title if len(source.data) == 1 else ""
    return [
        trace.name or fallback or language("figures.series", number=number)
        for number, trace in enumerate(source.data, 1)
    ]


def rebuilt(source: Figure, language: Language) -> dict[str, Any]:
    styles = zip(source.data, names(source, language), cycle(DASHES))
    traces = [drawn(trace, name, dash) for trace, name, dash in styles]
    pies = [trace for trace in traces if trace["type"] == "pie"]
    for column, pie in enumerate(pies):
        pie["domain"] = {"x": [column / len(pies), (column + 1) / len(pies)]}
    layout = source.layout
    return figure(
        traces,
        language,
        barmode="relative" if layout.barmode in ("stack", "relative") else "group",
        showlegend=len(traces) > 1 or bool(pies),
        xaxis=axis(layout.xaxis.title, showgrid=False),
        yaxis=axis(layout.yaxis.title),
        yaxis2=axis(layout.yaxis2.title, overlaying="y", side="right", showgrid=False),
    )


def drawn(trace: Trace, name: str, dash: str) -> dict[str, Any]:
    categories = [plain(category) for category in trace.categories]
    amounts = [float(amount) if amount else None for amount in trace.amounts]
    # Hover text is the figure as it was sent, not Plotly's rounding of it.
    hover = [f"{c}: {amount}" for c, amount in zip(categories, trace.amounts, strict=True)]
    common: dict[str, Any] = {
        "type": trace.type,
        "name": plain(name),
        "hovertext": hover,
        "hoverinfo": "text+name",
    }
    if trace.type == "pie":
        return common | {"labels": categories, "values": amounts, "sort": False, "textinfo": "none"}
    x, y = (amounts, categories) if trace.orientation == "h" else (categories, amounts)
    common |= {"x": x, "y": y, "yaxis": trace.yaxis, "orientation": trace.orientation}
    if trace.type == "bar":
        return common
    lines = not trace.mode or "lines" in trace.mode
    markers = not lines or "markers" in trace.mode or len(amounts) < 20
    mode = "+".join(["lines"] * lines + ["markers"] * markers)
    return common | {"mode": mode, "line": {"dash": dash}}


def numbers(source: Figure, title: str, language: Language) -> TableView:
    """One row for each category, and a further one each time that a series repeats it."""
    rows: dict[tuple[str, int], list[str]] = {}
    for column, trace in enumerate(source.data, 1):
        seen: dict[str, int] = {}
        for category, amount in zip(trace.categories, trace.amounts, strict=True):
            seen[category] = seen.get(category, 0) + 1
            row = rows.setdefault((category, seen[category]), [category])
            row += [""] * (column - len(row)) + [amount]
    layout = source.layout
    along = layout.yaxis if source.data[0].orientation == "h" else layout.xaxis
    columns = [along.title or language("figures.category"), *names(source, language)]
    return TableView(title, columns, list(rows.values()), folded=True)
