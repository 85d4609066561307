"""Surfaces and generated views, as the page is sent them. A view's HTML is never among it."""

from decimal import Decimal
from typing import Any

from conversation.entries import Chart, GeneratedView, Part, Surface, Table
from conversation.values import Json, as_text, read_exactly, with_numbers
from ui import charts
from ui.items import Use
from ui.language import Language
from ui.views import ChartView, FrameView, NoticeView, SurfaceView, TableView, View

OURS = ("Table", "Chart", "GeneratedView")
LARGEST_EXACT = 2**53


def surface_views(surface: Surface, use: Use, language: Language) -> list[View]:
    if surface.state == "deleted":
        return [NoticeView("calm", [language("surface.deleted")], None, None)]
    if surface.state == "failed" or (surface.state == "partial" and use.stage != "drawing"):
        if surface.fallback.strip():
            return [NoticeView("calm", [surface.fallback], None, None)]
        return [NoticeView("problem", [language("notice.unreadable")], None, None)]
    parts = {key: part_views(part, language) for key, part in surface.parts.items()}

    def props() -> Json:
        return standing(use, language) | {
            "draft": f"{surface.origin}/{surface.id}",
            "components": {id: bare(c) for id, c in read_exactly(surface.components).items()},
            "data": with_numbers(read_exactly(surface.data), for_scripts),
            "inputs": surface.inputs,
            "sent": use.values,
            "parts": {key: list(map(part_props, views)) for key, views in parts.items()},
        }

    facts = [(fact.label, fact.value) for fact in surface.outline]
    flat = [view for views in parts.values() for view in views]
    return [SurfaceView(language("page.surface"), facts, flat, props)]


def frame_view(view: GeneratedView, use: Use, language: Language) -> View:
    if not view.html:
        return NoticeView("calm", [language("page.view_unavailable")], None, None)
    return FrameView(view.title or language("surface.view"), standing(use, language))


def standing(use: Use, language: Language) -> Json:
    note = language(f"surface.{use.stage}") if use.stage in ("replaced", "closed") else None
    if use.delivery and (use.stage == "sent" or (use.stage, use.delivery) == ("open", "not_sent")):
        note = language(f"delivery.{use.delivery}")
    return {
        "turn": use.turn,
        "place": use.place,
        "stage": use.stage,
        "note": note,
        "requests": use.requests,
        "delivery": use.delivery,
        "result": use.result,
    }


def part_views(part: Part, language: Language) -> list[View]:
    match part:
        case Table():
            return [TableView(part.title or language("figures.table"), part.columns, part.rows)]
        case Chart():
            return charts.agent_chart(part, language)
        case GeneratedView():
            return [frame_view(part, Use(), language)]


def part_props(view: View) -> Json:
    match view:
        case TableView():
            table = {"title": view.title, "columns": view.columns, "folded": view.folded}
            return {"kind": "table", "rows": view.worded(), **table}
        case ChartView():
            return {"kind": "chart", "title": view.title, "figure": view.figure()}
        case FrameView():
            return {"kind": "view", "title": view.title}
        case _:
            return {"kind": "nothing"}


def bare(component: Json) -> Any:
    """Our own components are drawn from the surface's checked parts, not from what was sent."""
    if component["component"] in OURS:
        return {"id": component["id"], "component": "Part"}
    return with_numbers(component, for_scripts)


def for_scripts(number: Decimal) -> float | int | str:
    """A number that JavaScript would write differently, such as 1250.50, goes as its digits."""
    digits: str = as_text(number)
    if abs(number) < LARGEST_EXACT and digits == str(int(number)):
        return int(number)
    return float(number) if repr(float(number)) == digits and digits[-2:] != ".0" else digits
