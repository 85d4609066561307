"""What the server lets through from a surface or a view, whatever the browser says."""

import json
import re
from base64 import urlsafe_b64decode

import pytest

from conversation.a2ui.folding import fold
from conversation.a2ui.pressing import press
from conversation.entries import Surface
from conversation.errors import RefusedError
from tests.support.agent import choices
from tests.support.surfaces import (
    FORM_OPERATIONS,
    a2ui,
    at,
    button,
    create,
    data,
    operation,
    part,
    put,
)

GOOD = {"/amount": " 5000 ", "/term": ["24"], "/notes": "my secret", "/rate": "0%"}
NUMBER = {"component": "TextField", "variant": "number"}
DATE = {"component": "DateTimeInput", "enableDate": True}
SLIDER = {"component": "Slider", "min": 1000, "max": 5000}
PICKER = {"component": "ChoicePicker", "options": [{"label": "X", "value": "x"}]}
VIEW = {"type": "generated_view", "title": "Explorer", "html": "<p>view-code</p>"}


def pressing(typed=GOOD, button="apply@/", **more):
    return "press", {"turn": 1, "place": 0, "button": button, "typed": typed} | more


def reason(tab, *event):
    return tab.call(*event).get("reason")


def surface_of(*components, values=None):
    operations = [create(), data(values or {}), put(*components)]
    return fold(Surface(id="form", state="deleted"), operations, "turn", views=False)


def form_of(control, default=None):
    root = part("root", "Column", children=["field", "go"])
    field = {"id": "field", "label": "Field", "value": at("/it")} | control
    return surface_of(root, field, *button("go", "Go", it=at("/it")), values={"it": default})


def test_only_the_declared_context_is_sent_stored_and_shown_and_only_once(site, alice, bob):
    site.agent.on("form", a2ui(*FORM_OPERATIONS))
    tab = alice.tab().ask("form").ask("something else")
    assert reason(bob.tab(tab.thread_id), *pressing()) == "not_found"
    assert reason(tab, *pressing(GOOD | {"/amount": "999"})) == "bad_answer"
    assert reason(tab, *pressing(GOOD | {"/term": ["1"]})) == "bad_answer"
    assert reason(tab, *pressing(button="amount@/")) == "bad_request"
    assert reason(tab, *pressing(place=7)) == "picker_closed"
    with site.agent.down():
        assert reason(tab, *pressing()) is None
        tab.wait_for_turn(3)
    assert [(p["stage"], p["note"]) for p in tab.props("Generated")] == [("open", "Not sent")]

    tabs = [tab, alice.tab(tab.thread_id)]
    calls = [(each, each.begin_call(*pressing())) for each in tabs * 2]
    assert [each.answer_to(number) for each, number in calls].count({}) == 1
    tab.wait_for_turn(4)

    context = {"amount": "5000", "term": ["24"], "rate": "7.5%"}
    assert list(map(json.loads, site.agent.prompts[2:])) == [
        {"action": "apply", "context": context}
    ]
    assert tab.steps[tab.state["message"]]["output"] == "Apply\nAmount: 5000\nTerm: Two years"
    assert "my secret" not in site.dump() + site.app.log
    assert alice.threads("Notes to self")
    assert "Notes to self" in alice.http.get(f"/thread/{tab.thread_id}/conversation.html").text


def test_a_later_turn_replaces_or_deletes_a_surface(site, alice):
    site.agent.on("form", a2ui(*FORM_OPERATIONS))
    site.agent.on("better", a2ui(data("6.9%", "/rate")))
    site.agent.on("close", a2ui(operation("deleteSurface")))
    tab = alice.tab().ask("form").ask("plain").ask("better")
    shown = [(p["stage"], p["data"]["rate"]) for p in tab.props("Generated")]
    assert shown == [("replaced", "7.5%"), ("open", "6.9%")]
    assert reason(tab, *pressing()) == "picker_closed"
    assert reason(tab.ask("close"), *pressing(turn=3)) == "picker_closed"


def test_a_button_that_sends_no_field_is_not_held_up_by_one():
    surface = fold(Surface(id="form", state="deleted"), FORM_OPERATIONS, "turn", views=False)
    deed = press(surface, 0, "leave@/", {"/amount": "1", "/term": ["no such"]})
    assert (deed.prompt, deed.label) == ('{"action": "leave", "context": {}}', "Not now")


def test_a_button_in_a_template_sends_its_own_row():
    rows = part("root", "List", children={"componentId": "go", "path": "/loans"})
    surface = surface_of(rows, *button("go", "Go", id=at("id")), values={"loans": [{}, {"id": 7}]})
    assert json.loads(press(surface, 0, "go@/loans/1", {}).prompt)["context"] == {"id": 7}


def test_an_obscured_value_is_sent_as_typed_but_not_shown():
    surface = form_of({"component": "TextField", "variant": "obscured"})
    deed = press(surface, 0, "go@/", {"/it": " 1234 "})
    assert ('" 1234 "' in deed.prompt, deed.label, deed.action.values) == (
        True,
        "Go\nField: ••••••",
        {},
    )


@pytest.mark.parametrize(
    ("control", "good", "bad"),
    [
        ({"component": "CheckBox"}, True, "true"),
        ({"component": "Slider", "min": 1, "max": 5}, 2.5, 6),
        ({"component": "TextField"}, "x", "x" * 2001),
        ({"component": "TextField", "variant": "number"}, "1.50", "nan"),
        ({"component": "TextField", "validationRegexp": "^(a|aa)+$"}, "aaa", "a" * 99 + "!"),
        (DATE | {"enableTime": True, "max": "2030-01-31"}, "2030-01-31T10:00", "2030-02-01T10:00"),
        (DATE | {"enableTime": True}, "2030-01-31T10:00", "2030-01-31"),
        (DATE, "2030-01-31", "12:30"),
        ({"component": "DateTimeInput", "enableTime": True}, "10:30", "2030-01-31"),
    ],
)
def test_a_value_must_be_one_that_its_control_allows(control, good, bad):
    surface = form_of(control)
    assert json.loads(press(surface, 0, "go@/", {"/it": good}).prompt)["context"] == {"it": good}
    with pytest.raises(RefusedError, match="bad_answer"):
        press(surface, 0, "go@/", {"/it": bad})


@pytest.mark.parametrize("figure", ["12000,50", "1000-2000", "1e4", "0,500", "1,20,000", "1.000,5"])
def test_a_figure_that_could_be_misread_is_refused(figure):
    with pytest.raises(RefusedError, match="bad_answer"):
        press(form_of(NUMBER), 0, "go@/", {"/it": figure})


@pytest.mark.parametrize(
    ("control", "default", "sent"),
    [
        (NUMBER, " 12,000.50", "12000.50"),
        (NUMBER, 12000, 12000),
        (SLIDER, None, 1000),
        (DATE, "2027-01-01T23:00:00Z", "2027-01-01"),
        (PICKER, "x", ["x"]),
    ],
)
def test_a_default_is_sent_as_its_control_shows_it(control, default, sent):
    deed = press(form_of(control, default), 0, "go@/", {})
    assert json.loads(deed.prompt)["context"] == {"it": sent}
    assert list(deed.action.values) == ["/it"]


@pytest.mark.parametrize(
    ("control", "default"),
    [(NUMBER, "12k"), (DATE, "1 March 2027"), (SLIDER, 9000), (PICKER, ["y"]), (PICKER, [{}])],
)
def test_a_default_that_its_control_does_not_allow_is_refused(control, default):
    with pytest.raises(RefusedError, match="bad_answer"):
        press(form_of(control, default), 0, "go@/", {})


def test_inputs_that_share_a_path_must_all_allow_its_value():
    root = part("root", "Column", children=["a", "b", "go"])
    field = part("a", "TextField", label="A", value=at("/loan/it"))
    surface = surface_of(
        root, field, field | NUMBER | {"id": "b"}, *button("go", "Go", all=at("/"))
    )
    assert press(surface, 0, "go@/", {"/loan/it": "5"}).action.values == {"/loan/it": "5"}
    with pytest.raises(RefusedError, match="bad_answer"):
        press(surface, 0, "go@/", {"/loan/it": "zz"})


def test_a_buttons_check_is_not_passed_by_the_default_behind_an_invalid_value():
    root = part("root", "Column", children=["a", "go"])
    field = part("a", "TextField", label="A", variant="number", value=at("/it"))
    go, caption = button("go", "Go")
    go["checks"] = [
        {"condition": {"call": "required", "args": {"value": at("/it")}}, "message": ""}
    ]
    surface = surface_of(root, field, go, caption, values={"it": "5"})
    assert press(surface, 0, "go@/", {}).label == "Go"
    with pytest.raises(RefusedError, match="bad_answer"):
        press(surface, 0, "go@/", {"/it": "zz"})


def asking(**more):
    return "view_request", {"turn": 1, "place": 0, "earlier": 0, "confirmed": True} | more


def test_a_views_request_is_confirmed_counts_once_and_its_code_goes_nowhere_else(
    views_site, visitor
):
    inside = a2ui(create(), put(part("root", "GeneratedView", html=VIEW["html"])))
    views_site.agent.on("view", VIEW, inside, choices({"label": "Accept", "binding": True}))
    alice, bob = (visitor(views_site).sign_in(name) for name in ("alice", "bob"))
    tab = alice.tab().ask("view")
    addresses = [f"/turns/{tab.state['turn']}/{to}" for to in ("0/view.json", "1/view.json")]
    tab.pick(1, 0, confirmed=True)
    receipt = alice.http.get(f"/decisions/{tab.wait_for_turn(2).state['turn']}/receipt.html").text

    assert reason(tab, *asking(text="Hi", confirmed=False)) == "confirm"
    assert reason(tab, *asking(tool="go", arguments="[]")) == "bad_request"
    assert reason(tab, *asking(tool="go", arguments='{"n": 1.50}')) is None
    assert reason(tab.wait_for_turn(3), *asking(text="Hi")) == "duplicate"
    assert views_site.agent.prompts[2:] == ['{"action": "go", "context": {"n": 1.50}}']
    assert tab.steps[tab.state["message"]]["output"] == "Explorer · go\nn: 1.50"

    for address in (addresses[0], addresses[1] + "?part=root@/"):
        assert alice.http.get(address).json()["html"] == VIEW["html"]
        assert bob.http.get(address).status_code == 404
    record = urlsafe_b64decode(re.search(r'id="signature">[\w-]+\.([\w-]+)', receipt)[1] + "==")
    saved = (alice.http.get(f"/thread/{tab.thread_id}/conversation.{e}") for e in ("html", "json"))
    for text in (receipt, record.decode(), "".join(tab.frames), *(each.text for each in saved)):
        assert "Explorer" in text
        assert "view-code" not in text


def test_with_views_off_not_even_a_stored_one_is_served(site, alice):
    site.agent.on("view", VIEW)
    tab = alice.tab().ask("view")
    assert tab.props("Notice")[0]["lines"] == ["This interactive view cannot be shown here."]
    site.sql(f"update frontdesk_turns set entries = '{json.dumps([VIEW])}'")
    tab = alice.tab(tab.thread_id)
    assert alice.http.get(tab.props("Generated")[0]["url"] + "/view.json").status_code == 404
    assert reason(tab, *asking(text="Hi")) == "not_found"
    assert "view-code" not in "".join(tab.frames)
