"""What a customer does on a good day, and finds again after a reload."""

import pytest
from playwright.sync_api import expect

from tests.support.agent import choices, chunk, offer

FIELDS = [{"label": "Reference", "value": "LN-0042"}, {"label": "Amount", "value": 10000.5}]
BARS = {"data": [{"type": "bar", "x": ["24", "36"], "y": [799.9, 1198.21]}]}
EVENTS = {
    "chunk": (chunk("I can offer **7.5%** a year."), "I can offer 7.5% a year."),
    "choices": (choices("24 months", {"label": "36 months", "description": "Lower"}), "Lower"),
    "simulation_snapshot": (offer(), "$867.57"),
    "snapshot": (offer(type="snapshot", currency="EUR"), "€867.57"),
    "disbursement_details": (
        {"type": "disbursement_details", "fields": FIELDS},
        "Disbursement details",
    ),
    "card": ({"type": "card", "title": "Account", "fields": FIELDS}, "10000.5"),
    "table": ({"type": "table", "columns": ["Term", "Cost"], "rows": [["24", -1.5]]}, "-1.5"),
    "chart": ({"type": "chart", "title": "Interest", "figure": BARS}, "Interest: the numbers"),
    "blocked": ({"type": "blocked", "message": "I can't do that."}, "I can't do that."),
    "error": ({"type": "error", "message": "Try later.", "detail": "KeyError"}, "Try later."),
    "done": ({"type": "done"}, "Before."),
}


@pytest.mark.parametrize("kind", EVENTS)
def test_the_live_page_equals_the_reloaded_one(chat, agent, kind):
    event, text = EVENTS[kind]
    agent.on("go", chunk("Before. "), 0.2, event)
    chat.ask("go")
    chat.shows(text)
    bars = chat.page.locator(".cartesianlayer .bars .point")
    drawn = {"simulation_snapshot": 24, "snapshot": 24, "chart": 2}.get(kind, 0)
    expect(bars).to_have_count(drawn)
    expect(chat.notices).to_have_count(int(kind in ("blocked", "error")))
    assert "KeyError" not in chat.page.content()

    chat.survives_a_reload()

    expect(bars).to_have_count(drawn)


def test_rename_search_feedback_and_delete_persist(chat, agent):
    agent.on("first", chunk("A mortgage answer."))
    chat.ask("first")
    chat.button("Not helpful").click()
    chat.page.get_by_role("textbox", name="Your comment").fill("Too dear")
    chat.button("Submit feedback").click()
    expect(chat.button("Edit your comment")).to_be_visible()
    chat.thread_menu("first", "Rename")
    chat.page.get_by_role("textbox", name="Name").fill("My house")
    chat.page.keyboard.press("Enter")
    expect(chat.history).to_contain_text("My house")
    chat.button("New conversation").click()
    expect(chat.conversation).not_to_contain_text("mortgage")
    chat.ask("second")
    deleted = chat.page.url
    chat.thread_menu("second", "Delete")
    chat.button("Confirm").click()
    expect(chat.history).not_to_contain_text("second")

    chat.page.reload()

    expect(chat.history.get_by_role("link")).to_have_text(["My house"])
    chat.button("Search conversations").click()
    chat.page.get_by_role("combobox").fill("MORTGAGE")
    chat.page.get_by_role("option", name="My house").click()
    chat.button("Edit your comment").click()
    expect(chat.page.get_by_role("textbox", name="Your comment")).to_have_value("Too dear")
    assert chat.page.goto(deleted).status == 404
    expect(chat.toast).to_have_text("We could not find that.")
