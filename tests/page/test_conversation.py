"""Pickers, drafts, history and downloads."""

import json

import pytest
from playwright.sync_api import expect

from tests.page.samples import FIFTY, MARKDOWN, PIE
from tests.support.agent import Hold, chunk, offer
from tests.support.chat import PHONE
from tests.support.waiting import until


def test_a_new_picker_comes_into_view_and_fifty_options_can_be_filtered(chat, agent):
    hold = Hold()
    agent.on("Go", chunk("A line.\n\n" * 60), hold, FIFTY)
    chat.send("Go")
    expect(chat.conversation.get_by_text("A line.")).to_have_count(60)
    chat.conversation.evaluate("region => region.scrollTo(0, 0)")
    expect(chat.button("Go to the latest message")).to_be_visible()
    hold.set()

    picker = chat.conversation.get_by_role("group", name="Pick a branch")
    expect(picker).to_be_in_viewport(ratio=0.99)
    picker.get_by_role("searchbox", name="Filter the options").fill("nowhere")
    expect(picker.get_by_role("status")).to_have_text("No option matches.")
    picker.get_by_role("searchbox").fill(" BRANCH 47")
    expect(picker.get_by_role("button")).to_have_text(["Branch 47"])
    chat.page.keyboard.press("Tab")
    chat.page.keyboard.press("Enter")
    chat.shows("You said Branch 47.")
    expect(chat.composer).to_be_focused()


def test_a_draft_survives_a_reload_but_not_its_customer(chat):
    def leave_a_draft():
        chat.composer.fill("My salary is\n52,000")
        chat.page.reload()
        expect(chat.composer).to_have_value("My salary is\n52,000")

    def is_forgotten():
        expect(chat.composer).to_have_value("")
        return "salary" not in chat.page.evaluate("JSON.stringify([sessionStorage, localStorage])")

    leave_a_draft()
    chat.sign_out()
    chat.sign_in("alice")
    assert is_forgotten()

    leave_a_draft()
    chat.page.context.clear_cookies()  # she walks away, and her login ends
    chat.sign_in("bob")
    assert is_forgotten()


def test_a_phone_keeps_its_thread_and_its_way_around(site, open_browser):
    chat = open_browser(site.url, **PHONE).sign_in()

    def begin_again():
        chat.button("New conversation").tap()
        expect(chat.page.get_by_role("heading", name="Frontdesk")).to_be_visible()

    def open_from_the_sidebar(title):
        chat.button("Show or hide history").tap()
        chat.history.get_by_role("link", name=title).tap()
        expect(chat.history).to_be_hidden()
        chat.shows(f"You said {title}.")

    chat.ask("First")
    chat.page.reload()
    chat.shows("You said First.")
    begin_again()
    open_from_the_sidebar("First")
    begin_again()
    chat.ask("Second")
    begin_again()
    open_from_the_sidebar("Second")
    open_from_the_sidebar("First")


def test_search_finds_titles_and_text_as_typed(alice, agent, chat):
    agent.on("Rates", chunk("중도상환 수수료는 1.2% under PLAN_B, at the ÉCOLE [sic] branch"))
    for title in ("Rates", "Plan 12 of planXb", "자동차 대출"):
        alice.tab().ask(title)
    chat.button("Search conversations").click()
    dialog = chat.page.get_by_role("dialog")

    for query, titles in {
        "수수료": ["Rates"],
        "자동차": ["자동차 대출"],
        "%": ["Rates"],
        "PLAN": ["Plan 12 of planXb", "Rates"],
        "plan_b": ["Rates"],
        "nothing": [],
        " école [SIC] ": ["Rates"],
    }.items():
        with chat.page.expect_response(
            lambda r, q=query: q.strip() in str(r.request.post_data_json)
        ):
            dialog.get_by_role("combobox", name="Search conversations").fill(query)
        expect(dialog.get_by_role("option", disabled=False)).to_have_text(titles)
    chat.page.keyboard.press("Enter")
    chat.shows("중도상환")


def test_a_conversation_downloads_as_one_printable_page_and_as_json(chat, agent, tmp_path):
    agent.on("5~7% <b>", MARKDOWN, chunk("\nRef:K7"), offer(), PIE)
    chat.ask("5~7% <b>")

    def save(name):
        chat.page.get_by_label("Downloads and decisions").click()
        download = chat.download(chat.page.get_by_role("link", name=name))
        download.save_as(path := tmp_path / download.suggested_filename)
        return path

    (turn,) = json.loads(save("Download as JSON").read_text())["turns"]
    assert turn["entries"][0]["text"] == MARKDOWN["content"] + "\nRef:K7"

    address = save("Download as a printable page").as_uri()
    paper, requests = chat.page.context.new_page(), []
    paper.on("request", lambda request: requests.append(request.url))
    paper.emulate_media(media="print")
    paper.goto(address)
    expect(paper.get_by_role("heading", level=1)).to_have_text("5~7% <b>")
    for text in ("Ref:K7", "$10,000.00", "$9,166.67", "1250000.50"):
        expect(paper.get_by_text(text)).to_be_visible()
    assert requests == [address]


def test_showing_earlier_messages_keeps_the_readers_place(alice, site, open_browser):
    tab = alice.tab()
    for number in range(1, 111):
        tab.ask(f"Number {number}")
    chat = open_browser(site.url).sign_in(path=f"/thread/{tab.thread_id}")
    expect(chat.conversation.get_by_text("You said Number 110.")).to_be_in_viewport()
    chat.button("Show earlier messages").scroll_into_view_if_needed()
    oldest = chat.conversation.get_by_text("Number 11", exact=True)
    place = oldest.bounding_box()["y"]

    chat.button("Show earlier messages").press("Enter")

    chat.shows("You said Number 1.")
    until(lambda: oldest.bounding_box()["y"] == pytest.approx(place, abs=2))
    expect(chat.conversation.locator(":focus")).to_have_text("Number 11")
    expect(chat.page.get_by_role("log")).to_be_empty()


def test_asking_for_earlier_messages_draws_again_only_when_there_are_some(alice):
    tab = alice.tab()
    for number in range(101):
        tab.ask(f"Number {number}")
    tab = alice.tab(tab.thread_id)

    for _ in range(5):
        tab.call("earlier")
        tab.until(lambda: "earlier" not in tab.steps)
    tab.ask("hello")

    assert sum(frame.startswith('42["resume_thread"') for frame in tab.frames) == 2
