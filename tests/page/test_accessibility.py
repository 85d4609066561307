"""WCAG 2.2 AA as far as a program can tell: axe-core, the keyboard and the live region."""

from pprint import pformat

import pytest
from playwright.sync_api import expect

from tests.page.looking import plot, press, serious_faults, tab_to
from tests.page.samples import DECISION, MARKDOWN, PIE, WIDE, card
from tests.support.agent import Hold, choices, chunk, offer
from tests.support.chat import DESKTOP, PHONE
from tests.support.waiting import until

LISTEN = """
window.heard = [];
new MutationObserver((changes) => {
  for (const { target, addedNodes } of changes)
    if (target.role === "log") heard.push(...[...addedNodes].map((line) => line.textContent));
}).observe(document, { childList: true, subtree: true });
"""


@pytest.mark.parametrize(
    ("theme", "device"), [("light", DESKTOP), ("dark", PHONE)], ids=["light", "dark phone"]
)
def test_axe_finds_nothing_serious(site, agent, open_browser, tmp_path, theme, device):
    chat = open_browser(site.url, color_scheme=theme, reduced_motion="reduce", **device)
    page, faults = chat.page, {}
    agent.on("Go", MARKDOWN, card(Holder="Alice Kim"), WIDE, PIE, offer(), DECISION)
    agent.on("Accept", b"data: {\n\n", {"type": "blocked", "message": "Not today."})

    def check(screen, ready):
        expect(ready).to_be_visible()
        if found := serious_faults(page):
            faults[screen] = found

    def check_and_close(screen, role):
        check(screen, page.get_by_role(role).last)
        page.get_by_role(role).last.press("Escape")

    page.goto(site.url)
    check("sign-in", chat.button("Sign in"))
    chat.sign_in()
    check("first screen", chat.button("How does this work?"))
    chat.ask("Go")
    plot(chat, "Repayment chart")
    chat.pick("Accept")
    check("confirmation", page.get_by_role("dialog").get_by_text("Your offer"))
    chat.confirm()
    chat.conversation.get_by_text("Repayment schedule").click()
    chat.composer.fill("x" * 16_001)
    chat.composer.press("Enter")
    chat.composer.fill("")
    check("chat", chat.notices.get_by_text("Not today."))
    chat.button("Dismiss").click()
    receipt = chat.download(page.get_by_role("link", name="Download receipt"))
    chat.button("Not helpful").first.click()
    check_and_close("feedback", "dialog")

    if device is PHONE:
        chat.button("Show or hide history").click()
        check("history", chat.history.get_by_role("link"))
    chat.button("Options for Go").click()
    check_and_close("thread menu", "menu")
    for action, role in (("Rename", "dialog"), ("Delete", "alertdialog")):
        chat.thread_menu("Go", action)
        check(action, page.get_by_role(role).get_by_role("button", name="Cancel"))
        chat.button("Cancel").click()
    chat.button("Search conversations").click()
    check("search", page.get_by_role("option", name="Go"))
    page.keyboard.type("zzz")
    check("empty search", page.get_by_text("No conversations found"))

    page.goto(site.url + "/decisions")
    check("decisions", page.get_by_role("link", name="Download receipt"))
    receipt.save_as(tmp_path / "receipt.html")
    page.goto((tmp_path / "receipt.html").as_uri())
    check("receipt", page.get_by_role("heading", name="What you were shown"))
    assert not faults, pformat(faults)


def test_answers_are_announced_a_sentence_at_a_time_and_history_never(chat, agent):
    def hears(*sentences):
        until(lambda: len(chat.page.evaluate("heard")) >= len(sentences))
        assert chat.page.evaluate("heard.splice(0)") == list(sentences)

    first, second = Hold(), Hold()
    agent.on(
        "Go",
        *(chunk("Your rate is **7.5%**. It is fi"), first, chunk("xed. Sign by "), second),
        *(chunk("Friday"), choices("Yes", prompt="Agreed?")),
    )
    chat.page.add_init_script(LISTEN)
    chat.page.evaluate(LISTEN)
    expect(chat.page.get_by_role("log")).to_have_attribute("aria-live", "polite")
    chat.ask("Hello")
    hears("You said Hello.")
    chat.send("Go")
    hears("Your rate is 7.5%.")

    chat.page.reload()
    chat.shows("It is fi")
    first.set()
    hears("It is fixed.")
    second.set()
    hears("Sign by Friday", "Agreed?", "Yes")

    chat.page.reload()
    chat.pick("Yes")
    hears("You said Yes.")


def test_the_whole_journey_by_keyboard_alone(site, agent, open_browser):
    chat = open_browser(site.url)
    page, keys = chat.page, chat.page.keyboard
    agent.on("A loan", choices("24 months", "36 months"))
    agent.on("36 months", offer(), DECISION)
    page.goto(site.url)
    press(chat.button("Sign in"))
    tab_to(page.get_by_label("Username"))
    keys.type("alice")
    tab_to(page.get_by_role("textbox", name="Password"))
    keys.type("alice\n")

    tab_to(chat.composer)
    keys.type("A loan")
    expect(chat.button("Send")).to_be_enabled()  # once the socket is connected
    keys.press("Enter")
    expect(chat.history.get_by_role("link", name="A loan")).to_be_visible()
    chat.wait_until_idle()
    press(chat.option("36 months"), "Shift+Tab")
    expect(chat.composer).to_be_focused()
    press(chat.conversation.get_by_text("Repayment schedule"), "Shift+Tab")
    with page.expect_download():
        press(page.get_by_role("link", name="Download CSV"))

    press(chat.option("Accept"))
    expect(chat.button("Cancel")).to_be_focused()
    keys.press("Escape")
    expect(chat.option("Accept")).to_be_focused()
    keys.press("Enter")
    press(chat.button("Confirm"))
    chat.shows("You said Accept.")
    expect(chat.composer).to_be_focused()
    press(page.get_by_label("Downloads and decisions"), "Shift+Tab")
    with page.expect_download():
        press(page.get_by_role("link", name="Download as JSON"))

    press(chat.button("Options for A loan"), "Shift+Tab")
    expect(page.get_by_role("menuitem", name="Rename")).to_be_focused()
    keys.press("Escape")
    expect(chat.button("Options for A loan")).to_be_focused()
    keys.press("Enter")
    expect(page.get_by_role("menuitem", name="Rename")).to_be_focused()
    keys.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("textbox")).to_be_focused()
    keys.press("Control+a")
    keys.type("My car")
    press(chat.button("Confirm"))
    press(chat.button("Options for My car"))
    expect(page.get_by_role("menuitem", name="Rename")).to_be_focused()
    keys.press("ArrowDown")
    expect(page.get_by_role("menuitem", name="Delete")).to_be_focused()
    keys.press("Enter")
    press(page.get_by_role("alertdialog").get_by_role("button", name="Confirm"))
    expect(page.get_by_text("No conversations found")).to_be_visible()

    press(chat.button("Account"))
    expect(page.get_by_role("menuitem", name="Sign out")).to_be_focused()
    keys.press("Enter")
    expect(chat.button("Sign in")).to_be_visible()
