"""What becomes of an agent's operations, over both protocols, before anything is shown."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.events.protocol import EventsAgent
from conversation.a2ui.folding import fold
from conversation.entries import STORED, Surface, words_of
from conversation.turn import Action, Pick
from tests.agent.ag_ui.wire import Conversation, event, run, text
from tests.support.agent import ScriptedAgent, chunk
from tests.support.calls import Recording, collect
from tests.support.surfaces import FORM, FORM_OPERATIONS, a2ui, at, create, data, part, put
from ui.items import Use
from ui.language import language_for
from ui.surfaces import surface_views

NOTHING = Surface(id="form", state="deleted")
OPEN_SCRIPT = {"functionCall": {"call": "openUrl", "args": {"url": "javascript:void(0)"}}}
EACH = {"componentId": "row", "path": "/rows"}
CHAIN = [part(f"n{n}" if n else "root", "Card", child=f"n{n + 1}") for n in range(40)]
REFUSED = {
    "Unrecognized component": [put(part("root", "Marquee"))],
    "Unrecognized function": [put(part("root", "Text", text={"call": "fetch", "args": {}}))],
    "root: its URL": [put(part("root", "Image", url="javascript:void(0)"))],
    "bound: its URL": [
        put(part("root", "Card", child="bound"), part("bound", "Video", url=at("/url"))),
        data({"url": " JavaScript:void(0)"}),
    ],
    "not a web address": [put(part("root", "Button", child="x", action=OPEN_SCRIPT))],
    "contains itself": [put(part("root", "Card", child="root"))],
    "nested more than 32": [put(*CHAIN)],
    "2,000 components": [
        put(part("root", "List", children=EACH), part("row", "Divider")),
        data({"rows": [0] * 2001}),
    ],
    "shows more than": [
        put(part("root", "List", children=EACH), part("row", "Text", text=at("/long"))),
        data({"rows": [0] * 100, "long": "x" * 100_000}),
    ],
    "longer than": [data({"long": "x" * 300_000})],
    "far past the ends": [data(1, f"/rows{n}/9999") for n in range(9)],
    "Forbidden path": [data(1, "/__proto__/x")],
    "finite": [data({"rate": float("nan")})],
    "more cells": [put(part("root", "Table", columns=["a"], rows=[[1, 2]]))],
    "no property 'tittle'": [put(part("root", "Table", columns=["a"], rows=[], tittle="Fees"))],
    "FRONTDESK_GENERATED_VIEWS": [put(part("root", "GeneratedView", html="<p>"))],
    "not v0.9": [create() | {"version": "v1.0"}],
}


async def sent(*events):
    reads = (e if isinstance(e, bytes) else f"data: {json.dumps(e)}\n\n".encode() for e in events)
    return await collect(EventsAgent(Recording(*reads)))


def words(entry):
    return " ".join(" ".join(words_of(entry)).split())


@pytest.mark.parametrize("cause", REFUSED)
async def test_what_is_not_allowed_falls_back_and_the_turn_goes_on(cause):
    result = await sent(a2ui(create(), *REFUSED[cause], fallback="Call us."), chunk("Next"))
    surface, _ = result.entries
    assert surface == Surface(id="form", state="failed", fallback="Call us.")
    assert cause in result.reports[0]
    assert result.ending == "completed"


async def test_a_surface_keeps_its_place_while_it_streams():
    result = await sent(a2ui(create(), put(FORM[0])), chunk("Hello"), a2ui(*FORM_OPERATIONS[1:]))
    assert result.kinds == ["surface", "text"]
    assert words(result.entries[0]) == "7.5% Amount Term Notes to self Apply Not now"
    assert STORED.validate_json(STORED.dump_json(result.entries)) == result.entries


async def test_a_part_that_never_came_is_a_breach():
    result = await sent(a2ui(create(), put(FORM[0])))
    [notice] = surface_views(result.entries[0], Use(), language_for("en"))
    assert notice.lines == ["Part of this answer could not be shown."]
    assert "lacks a part" in result.reports[0]


async def test_figures_keep_their_digits_on_the_way_to_the_page():
    script = json.dumps(a2ui(create(), put(FORM[0]), data("N"), put(part("root", "Divider"))))
    numbers = '{"a": 1250.50, "b": 9007199254740993, "c": 7.5, "d": 3, "e": 2.0}'
    result = await sent(f"data: {script}\n\n".replace('"N"', numbers).encode())
    [view] = surface_views(result.entries[0], Use(), language_for("en"))
    exact = {"a": "1250.50", "b": "9007199254740993", "c": 7.5, "d": 3, "e": "2.0"}
    assert view.props()["data"] == exact


def test_a_views_html_cannot_hide_in_the_data():
    operations = [create(), put(part("root", "GeneratedView", html=at("/html")))]
    with pytest.raises(ValueError, match="not a binding"):
        fold(NOTHING, operations, "turn", views=True)


JUNK = st.recursive(
    st.sampled_from([None, True, 1, "", "root", "/rows", "Text", "formatString", "${/a}"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["path", "call", "args", "value", "componentId", "data"]), inner
        )
    ),
    max_leaves=4,
)
KINDS = st.sampled_from(["Text", "Column", "Table", "Chart", "TextField", "GeneratedView"])
NAMES = ["text", "children", "rows", "columns", "figure", "value", "label", "html", "action"]


@settings(max_examples=300)
@given(KINDS, st.dictionaries(st.sampled_from(NAMES), JUNK, max_size=2), JUNK, JUNK)
def test_any_operations_give_a_surface_or_a_named_fault(kind, properties, value, stray):
    root = put(part("root", kind, **properties))
    for operations in ([root, data(value)], [data(value, stray)], [put(stray)], [stray]):
        try:
            surface = fold(NOTHING, [create(), *operations], "turn", views=True)
        except ValueError as fault:
            assert str(fault)
        else:
            assert STORED.validate_json(STORED.dump_json((surface,))) == (surface,)


@pytest.fixture
def scripted():
    with ScriptedAgent() as agent:
        yield agent


def snapshot(id, *operations):
    content = {"a2ui_operations": list(operations)}
    return event("ACTIVITY_SNAPSHOT", messageId=id, activityType="a2ui-surface", content=content)


def delta(id, operation):
    patch = [{"op": "add", "path": "/a2ui_operations/-", "value": operation}]
    return event("ACTIVITY_DELTA", messageId=id, activityType="a2ui-surface", patch=patch)


async def test_many_small_deltas_are_stored_a_few_times_and_the_last_is_shown(scripted):
    deltas = [delta("a", data(f"{n}%", "/rate")) for n in range(600)]
    scripted.on(None, *run(snapshot("a", *FORM_OPERATIONS), *deltas))
    thread = Conversation(scripted.url)
    [surface] = (await thread.say("Hello")).entries
    assert words(surface).startswith("599% Amount")
    assert len(thread.yielded) < 50


@pytest.mark.parametrize("crashes", [False, True])
async def test_a_press_goes_to_ag_ui_whose_next_run_updates_the_surface(scripted, crashes):
    scripted.on(None, *run(snapshot("a", *FORM_OPERATIONS)))
    scripted.on(None, *run(snapshot("b", data("6.9%", "/rate")), *text("m", "Better")))
    thread = Conversation(scripted.url)
    thread.crashes = crashes
    [first] = (await thread.say("Hello")).entries
    action = Action(kind="press", place=0, surface="form", source="apply")
    prompt = '{"action": "apply", "context": {"amount": "5000"}}'
    result = await thread.say(prompt, pick=Pick(turn=1, option=0, label="Apply", action=action))

    body = scripted.calls[1].body
    pressed = body["forwardedProps"]["a2uiAction"]["userAction"]
    assert (pressed["name"], pressed["context"]) == ("apply", {"amount": "5000"})
    assert (pressed["surfaceId"], pressed["sourceComponentId"]) == ("form", "apply")
    assert body["messages"][-1]["content"] == prompt
    assert words(result.entries[0]).startswith("6.9% Amount")
    assert result.entries[0].origin == first.origin


async def test_a_later_turns_delta_is_the_same_creation_so_what_was_typed_stays(scripted):
    scripted.on(None, *run(snapshot("a", *FORM_OPERATIONS)))
    scripted.on(None, *run(delta("a", data("6.9%", "/rate"))))
    scripted.on(None, *run(snapshot("b", *FORM_OPERATIONS)))
    thread = Conversation(scripted.url)
    first, patched, anew = [(await thread.say("Hello")).entries[0] for _ in range(3)]
    assert words(patched).startswith("6.9%")
    assert first.origin == patched.origin != anew.origin


@pytest.mark.parametrize("update", [delta, lambda _, change: snapshot(str(change), change)])
async def test_what_was_sent_lies_beneath_the_agents_later_updates(scripted, update):
    scripted.on(None, *run(snapshot("a", *FORM_OPERATIONS)))
    scripted.on(None, *run(*text("m", "Thanks")))
    for change in (data("6.9%", "/rate"), data("2500", "/amount"), data("6.5%", "/rate")):
        scripted.on(None, *run(update("a", change)))
    scripted.on(None, *run(snapshot("anew", *FORM_OPERATIONS)))
    thread = Conversation(scripted.url)
    await thread.say("Hello")
    values = {"/amount": "5000", "/term": ["24"], "/slider": 7.5}
    action = Action(kind="press", place=0, surface="form", values=values)
    prompt = '{"action": "apply", "context": {}}'
    await thread.say(prompt, pick=Pick(turn=1, option=0, label="Apply", action=action))
    later = [json.loads((await thread.say("And?")).entries[0].data) for _ in range(4)]
    assert [each["amount"] for each in later] == ["5000", "2500", "2500", ""]
    assert (later[2]["term"], later[2]["slider"], later[2]["rate"]) == (["24"], 7.5, "6.5%")
