"""Surfaces in a real browser."""

import json

from playwright.sync_api import expect

from tests.page.looking import overflows_sideways, plot, press, serious_faults
from tests.support.agent import Hold, chunk
from tests.support.chat import PHONE
from tests.support.surfaces import (
    FORM,
    FORM_OPERATIONS,
    a2ui,
    at,
    button,
    create,
    data,
    from_npm,
    part,
    put,
)

EXAMPLES = "@a2ui/web_core/src/v0_9/schemas/catalogs/basic/examples"
FILL_STORAGE = """() => {
  for (let size = 2 ** 23; size >= 1; size /= 2) {
    try { sessionStorage.setItem(size, "x".repeat(size)); } catch {}
  }
}"""


def surfaces(chat):
    return chat.conversation.get_by_role("region", name="Form or details")


def requests_of(chat):
    addresses = []
    chat.page.on("request", lambda request: addresses.append(request.url))
    return addresses


def literal_lines(messages):
    """The plain words that an example has, once all its updates are in."""
    updates = (m["updateComponents"]["components"] for m in messages if "updateComponents" in m)
    components = {each["id"]: each for update in updates for each in update}
    in_use = (c for id, c in components.items() if json.dumps(components).count(f'"{id}"') > 2)
    texts = (each.get("text") or each.get("label") for each in in_use)
    return [text for text in texts if isinstance(text, str) and not set(text) & set("#*\n")]


def test_the_makers_examples_render_and_fetch_nothing_from_elsewhere(site, open_browser):
    examples = [json.loads(path.read_text()) for path in sorted(from_npm(EXAMPLES).iterdir())]
    site.agent.on("gallery", *(a2ui(*example["messages"]) for example in examples))
    chat = open_browser(site.url, **PHONE).sign_in()
    fetched = requests_of(chat)
    chat.ask("hello")
    assert not [address for address in fetched if "generated" in address.lower()]

    chat.ask("gallery")

    expect(surfaces(chat)).to_have_count(len(examples))
    for example, text in zip(examples, surfaces(chat).all_text_contents(), strict=True):
        missing = [line for line in literal_lines(example["messages"]) if line not in text]
        assert text and not missing, example["name"]
    expect(chat.page.locator(".fd-skeleton, .fd-problem")).to_have_count(0)
    assert all(address.startswith(site.url) for address in fetched)
    assert not overflows_sideways(chat)
    assert not serious_faults(chat.page)
    press_keys_in_a_modal(chat)


def press_keys_in_a_modal(chat):
    chat.button("Open Modal").press("Enter")
    expect(chat.page.get_by_role("dialog")).to_contain_text("inside the modal")
    chat.page.keyboard.press("Escape")
    expect(chat.button("Open Modal")).to_be_focused()


def test_a_form_survives_updates_a_reload_and_a_restart_and_submits_once(site, chat):
    rest = Hold()
    first, later = FORM[:-2], FORM[-2:]
    update = a2ui(put(*later), data({"rate": "7.1%", "amount": "1", "term": []}))
    site.agent.on("form", a2ui(*FORM_OPERATIONS[:2], put(*first)), rest, update)
    site.agent.on("better?", a2ui(data("6.9%", "/rate")))
    amount = chat.page.get_by_label("Amount").last
    chat.send("form")
    expect(surfaces(chat).get_by_role("img", name="Loading…")).to_be_visible()
    amount.press_sequentially("50")
    rest.set()
    expect(chat.button("Not now")).to_be_enabled()
    chat.shows("7.1%")
    chat.page.keyboard.type("0")
    expect(amount).to_have_value("500")

    chat.pick("Apply")
    chat.shows("At least 1,000.")
    expect(amount).to_be_focused()
    amount.fill("5000")
    chat.page.get_by_label("Two years").check()
    chat.page.get_by_label("Notes to self").fill("private")
    chat.ask("better?")
    chat.shows("6.9%")
    site.app.restart()
    chat.page.reload()
    expect(surfaces(chat)).to_have_count(2)
    expect(amount).to_have_value("5000")
    expect(chat.page.get_by_label("Notes to self").last).to_have_value("private")

    chat.option("Apply").dblclick()
    chat.shows("Answered")
    expect(chat.option("Apply")).to_be_disabled()
    context = {"amount": "5000", "term": ["24"], "rate": "6.9%"}
    assert list(map(json.loads, site.agent.prompts[2:])) == [
        {"action": "apply", "context": context}
    ]
    expect(chat.another_tab().page.get_by_label("Amount").last).to_have_value("5000")

    chat.shows("Notes to self: Not sent")
    chat.page.wait_for_function("() => !sessionStorage.frontdesk.includes('/amount')")
    site.agent.on("less", a2ui(data("2500", "/amount")))
    chat.ask("less")
    expect(surfaces(chat)).to_have_count(3)
    expect(amount).to_have_value("2500")
    expect(surfaces(chat).last.get_by_label("Two years")).to_be_checked()
    expect(chat.page.get_by_label("Notes to self")).to_have_value("private")
    send_only_what_the_controls_show(site, chat)


def send_only_what_the_controls_show(site, chat):
    def field(id, kind, **more):
        return part(id, kind, label=id, value=at(f"/{id}"), **more)

    needed = {"call": "required", "args": {"value": at("/name")}}
    fields = [
        field("sum", "TextField", variant="number"),
        field("name", "TextField", checks=[{"condition": needed, "message": "Needed."}]),
        field("day", "DateTimeInput", enableDate=True),
        field("rate", "Slider", max=15),
        field("over", "Slider", min=1, max=5),
        field("unset", "Slider", min=2, max=5),
        field("term", "ChoicePicker", options=[{"label": "short", "value": "12"}]),
    ]
    ids = [each["id"] for each in fields]
    root = part("root", "Column", children=[*ids, "fixed", "go"])
    fixed = part("fixed", "TextField", label="fixed", value="x")
    go = button("go", "Go", **{id: at(f"/{id}") for id in ids})
    defaults = {"name": "   ", "day": "1 March 2027", "rate": 7.5, "over": 9, "term": ["99"]}
    site.agent.on("odd", a2ui(create(), data(defaults), put(root, fixed, *fields, *go)))
    chat.ask("odd")
    form = surfaces(chat).last
    expect(form.get_by_label("fixed")).not_to_be_editable()
    expect(form.get_by_label("rate")).to_have_value("7.5")
    form.get_by_label("sum").press_sequentially("12000,50")
    chat.pick("Go")
    expect(form.get_by_label("sum")).to_have_value("12000,50")
    for label in ("sum", "name", "day", "over", "short"):
        expect(form.get_by_label(label)).to_have_attribute("aria-invalid", "true")

    chat.page.evaluate(FILL_STORAGE)
    typed = {"sum": "12,000.50", "name": " Al ", "day": "2027-03-01", "over": "4"}
    for label, text in typed.items():
        form.get_by_label(label).fill(text)
    form.get_by_label("short").check()
    expect(form.locator("[aria-invalid=true]")).to_have_count(0)
    chat.pick("Go")
    expect(form).to_contain_text("Answered")
    meant = {"sum": "12000.50", "name": "Al", "rate": 7.5, "over": 4, "unset": 2, "term": ["12"]}
    assert json.loads(site.agent.prompts[-1])["context"] == typed | meant


def test_what_is_refused_falls_back_and_our_own_components_draw(site, open_browser):
    breaks = Hold()
    figure = {"data": [{"type": "bar", "x": ["a", "b"], "y": [1, 2]}]}
    tabs = [{"title": "Words", "child": "words"}, {"title": "Figures", "child": "figures"}]
    ours = [
        part("root", "Tabs", tabs=tabs),
        part("words", "Text", text="**Card** ****1234, 2*3*4, 5~7% <b>\n- 5"),
        part("figures", "Column", children=["table", "chart"]),
        part("table", "Table", title="Fees", columns=["Fee"], rows=at("/rows")),
        part("chart", "Chart", title="Bars", figure=figure),
    ]
    site.agent.on(
        "go",
        a2ui(create("a"), put(part("root", "Text", text="So far so good"), surface="a")),
        breaks,
        a2ui(put(part("root", "Marquee"), surface="a"), fallback="Please call us."),
        a2ui(create("b"), put(part("root", "Image", url="javascript:void(0)"), surface="b")),
        a2ui(create(), data({"rows": [["12.50"]]}), put(*ours)),
        chunk("The end"),
    )
    chat = open_browser(site.url, color_scheme="dark").sign_in()
    chat.send("go")
    chat.shows("So far so good")
    breaks.set()

    expect(chat.notices).to_have_text(
        ["Please call us.", "Part of this answer could not be shown."]
    )
    chat.shows("Card ****1234, 2*3*4, 5~7% <b>- 5")
    chat.wait_until_idle()
    press(chat.page.get_by_role("tab", name="Words"), reach_by="Shift+Tab")
    chat.page.keyboard.press("ArrowRight")
    expect(chat.page.get_by_role("table", name="Fees")).to_contain_text("12.50")
    expect(plot(chat, "Bars")).to_be_visible()
    assert not serious_faults(chat.page)
