"""What customers do to a running turn, each for real in Chromium, on PostgreSQL."""

import re
import uuid

import pytest
from playwright.sync_api import expect

from tests.support.agent import CUT, Hold, Status, choices, chunk
from tests.support.client import message
from tests.support.proxy import Cable
from tests.support.waiting import until

NUMBERS = [f"n{number} " for number in range(100)]
WHOLE = "".join(NUMBERS).strip()


def counting(numbers):
    return [step for number in numbers for step in (chunk(number), 0.03)]


def answer(chat):
    return chat.conversation.locator('[data-step-type="assistant_message"]')


def reload(chat):
    chat.page.reload()


def switch_thread_and_back(chat):
    chat.button("New conversation").click()
    expect(answer(chat)).to_have_count(0)
    chat.open_from_history("count")


@pytest.mark.parametrize("interruption", [reload, switch_thread_and_back])
def test_an_answer_goes_on_streaming(chat, agent, interruption):
    agent.on("count", *counting(NUMBERS[:90]), hold := Hold(), *counting(NUMBERS[90:]))
    chat.send("count")
    chat.shows("n3")
    assert chat.thread_id

    interruption(chat)

    expect(chat.stop_button).to_be_visible()
    hold.set()
    expect(answer(chat)).to_have_text(WHOLE)
    assert agent.prompts == ["count"]


def test_an_answer_goes_on_after_five_seconds_offline(site, agent, open_browser):
    agent.on("count", *counting(NUMBERS[:90]), hold := Hold(), *counting(NUMBERS[90:]))
    with Cable() as cable:
        chat = open_browser(site.url, proxy=cable.as_proxy).sign_in()
        chat.send("count")
        chat.shows("n3")

        with cable.unplugged():
            chat.page.wait_for_timeout(5000)
            chat.page.evaluate("dispatchEvent(new Event('focus'))")  # Chainlit then asks who we are
            expect(answer(chat)).not_to_contain_text("n89")

        chat.shows("n89")
        expect(chat.stop_button).to_be_visible()
        hold.set()
        expect(answer(chat)).to_have_text(WHOLE)
    assert agent.prompts == ["count"]


def test_two_tabs_follow_one_turn_and_a_second_message_stays_in_the_composer(chat, agent):
    agent.on("count", *counting(NUMBERS[:5]), hold := Hold(), chunk("end"))
    chat.ask("hello")
    second = chat.another_tab()
    chat.send("count")
    second.shows("n4")

    second.composer.fill("me too")
    second.composer.press("Enter")
    hold.set()

    for tab in (chat, second):
        tab.shows("n4 end")
    expect(second.composer).to_have_value("me too")
    assert agent.prompts == ["hello", "count"]


def test_a_message_that_loses_the_race_goes_back_to_the_composer(site, chat, agent):
    chat.ask("hello")
    site.sql(
        "update frontdesk_turns set outcome = null, lease_ends = lease_ends + 99"
    )  # unannounced

    chat.send("me too")

    expect(chat.toast).to_contain_text("still being written")
    expect(chat.composer).to_have_value("me too")
    expect(chat.conversation.locator('[data-step-type="user_message"]')).to_have_text(["hello"])


def test_a_turn_finishes_after_its_tab_has_closed(site, chat, agent, alice):
    agent.on("go", chunk("Start "), hold := Hold(), chunk("end"))
    chat.send("go")
    chat.shows("Start")
    thread = chat.thread_id
    chat.page.close()
    hold.set()
    until(lambda: alice.stored(thread)[0]["outcome"] == "completed")
    assert alice.tab(thread).text == "Start end"


def test_stop_closes_the_agents_connection_and_keeps_the_text(chat, agent):
    agent.on("go", chunk("So far"), Hold())
    chat.send("go")
    chat.shows("So far")
    expect(chat.page.get_by_text("Working…")).to_be_visible()

    chat.stop_button.click()

    until(lambda: agent.calls[0].hung_up)
    expect(chat.notices).to_contain_text("Stopping does not undo")
    expect(answer(chat)).to_have_text("So far")
    expect(chat.page.get_by_text("Working…")).to_be_hidden()
    chat.survives_a_reload()


def test_a_double_click_or_two_tabs_pick_once(chat, agent):
    agent.on("go", choices({"label": "24 months", "value": "24"}, "36 months"))
    agent.on("24", choices("Yes", "No", prompt="Sure?"))
    chat.ask("go")
    second = chat.another_tab()
    chat.option("24 months").dblclick()
    for tab in (chat, second):
        expect(tab.option("No")).to_be_enabled()

    at = chat.page.evaluate("Date.now() + 1000")
    for tab, label in [(chat, "Yes"), (second, "No")]:
        tab.option(label).evaluate("(b, at) => setTimeout(() => b.click(), at - Date.now())", at)

    for tab in (chat, second):
        tab.shows("You said")
        tab.shows(f"You chose: {agent.prompts[-1]}")
        expect(tab.option("24 months")).to_have_attribute("aria-pressed", "true")
    assert agent.prompts in (["go", "24", "Yes"], ["go", "24", "No"])


def test_only_an_offered_option_of_an_open_picker_is_taken(agent, alice):
    agent.on("go", choices("old"), choices("A", "B"))
    tab = alice.tab().ask("go")
    assert [picker["standing"]["open"] for picker in tab.props("Picker")] == [False, True]
    assert [tab.pick(1, 2), tab.pick(1, -1), tab.pick(2, 0)] == [
        "bad_request",
        "bad_request",
        "not_found",
    ]
    tab.ask("I would rather type")
    assert tab.pick(1, 0, value="C") == "picker_closed"
    assert agent.prompts == ["go", "I would rather type"]


def test_the_same_message_id_twice_is_one_turn(agent, alice):
    tab, id = alice.tab(), str(uuid.uuid4())
    calls = [tab.begin_call("client_message", message("hello", id=id)) for _ in range(2)]
    list(map(tab.answer_to, calls))
    tab.wait_for_turn(1).send("hello", id=id)
    assert agent.prompts == ["hello"]
    assert tab.steps[id]["output"] == "hello"


def test_order_survives_a_clock_that_steps_back(site, chat, agent):
    agent.on("second", chunk("a"), hold := Hold(), choices("b"), chunk("c"))
    chat.ask("first")
    chat.send("second")
    expect(answer(chat)).to_have_count(2)
    # All that is stored is now in the future, as it is when the clock has stepped back.
    site.sql("update frontdesk_turns set started_at = started_at + (9 - number) * interval '1 day'")
    hold.set()
    chat.wait_until_idle()
    chat.ask("third")
    expect(chat.conversation).to_have_text(re.compile("first.*second.*a.*b.*c.*third", re.DOTALL))
    chat.survives_a_reload()


def test_deleting_a_thread_stops_its_turn_for_good(site, chat, agent):
    agent.on("go", chunk("So far"), Hold())
    chat.send("go")
    chat.shows("So far")
    second = chat.another_tab()

    chat.thread_menu("go", "Delete")
    chat.button("Confirm").click()

    until(lambda: agent.calls[0].hung_up)
    expect(second.toast).to_have_text("We could not find that.")
    chat.ask("a new one")
    assert site.sql("select title from frontdesk_threads") == "a new one"


def test_each_fault_of_the_agent_is_a_plain_notice_with_a_reference(site, chat, agent):
    page = Status(502, "<html>Traceback: hunter2</html>", {"Content-Type": "text/html"})
    faults = [
        ([Status(403, '{"message": "hunter2"}')], "could not be completed", "403", []),
        ([Status(500, '{"error": "hunter2"}')], "could not be completed", "500", []),
        ([page], "could not be completed", "502", []),
        ([chunk("So far"), 0.1, CUT], "was interrupted", "was cut", ["Ask what happened"]),
        ([], "No answer came", "nothing to show", []),
        ([Status(429)], "was not sent", "429", ["Try again"]),
    ]
    for number, (script, words, cause, buttons) in enumerate(faults):
        agent.on(f"fault {number}", *script)
        chat.ask(f"fault {number}")
        expect(chat.notices.nth(number)).to_contain_text(words)
        expect(chat.notices.get_by_role("button")).to_have_text(buttons)
        reference = re.search(r"Reference: (\w{10})", chat.notices.nth(number).inner_text())[1]
        assert cause in site.app.logged(reference=reference)[-1]["cause"]
    assert "hunter2" not in chat.page.content()

    agent.reset()
    chat.button("Try again").click()
    chat.shows("You said fault 5.")


def test_a_pick_that_was_not_sent_opens_its_picker_again(chat, agent):
    agent.on("go", choices("24 months"))
    chat.ask("go")
    with agent.down():
        chat.pick("24 months")
        expect(chat.notices).to_contain_text("was not sent")
    expect(chat.page.get_by_role("group", name="Pick a term")).to_contain_text("Not sent")
    chat.pick("24 months")
    chat.shows("You said 24 months.")
    assert agent.prompts == ["go", "24 months"]


def test_a_tab_that_stops_reading_is_dropped_and_slows_nobody(site, agent, alice, bob):
    card = {"type": "card", "fields": [{"label": "x", "value": "y" * 500_000}]}
    agent.on("flood", *[card] * 24)
    reading = alice.tab().ask("hello")
    stalled = alice.tab(reading.thread_id)

    assert len(reading.ask("flood").props("Card")) == 24
    assert bob.tab().ask("hello").text == "You said hello."
    until(lambda: site.app.logged(event="closed a tab that stopped reading"), 20)
    reading.ask("flood")
    stalled.wait_until_closed()
    assert len(stalled.props("Card")) < 24  # what the sockets held: the rest was not queued for it


def test_a_message_that_was_taken_never_comes_back_as_a_draft(chat, agent):
    agent.on("first", chunk("So far"), hold := Hold())
    chat.page.route_web_socket(re.compile("socket.io"), deaf_after_a_message)
    chat.page.reload()
    chat.send("first")
    until(lambda: agent.calls, pause=lambda seconds: chat.page.wait_for_timeout(seconds * 1000))

    chat.page.reload()  # on "/", with no word from the server that it has a thread

    chat.shows("So far")
    expect(chat.composer).to_have_value("")
    hold.set()
    assert agent.prompts == ["first"]


def deaf_after_a_message(socket):
    server, sent = socket.connect_to_server(), []
    socket.on_message(lambda frame: (sent.append(frame), server.send(frame)))
    server.on_message(lambda frame: "client_message" in str(sent) or socket.send(frame))


def test_the_back_button_reaches_the_first_screen(chat):
    chat.ask("hello")
    chat.page.goto(chat.url)
    chat.open_from_history("hello")
    chat.shows("You said hello.")
    chat.page.go_back()
    expect(chat.page.get_by_role("heading", name="Frontdesk")).to_be_visible()


def test_stops_among_cards_never_cost_sqlite_its_one_connection(site_with, visitor, tmp_path):
    site = site_with(FRONTDESK_DATABASE_URL=f"sqlite:///{tmp_path / 'chat.db'}")
    site.agent.on("cards", *[{"type": "card", "fields": []}, 0.001] * 2000)
    alice = visitor(site).sign_in()
    for _ in range(30):
        tab = alice.tab()
        tab.send("cards")
        tab.until(lambda tab=tab: tab.elements)
        tab.emit("stop")
        assert tab.wait_for_turn(1, seconds=8).elements == alice.tab(tab.thread_id).elements


def test_a_thread_opens_without_waiting_for_a_sticky_cookie(chat):
    chat.ask("hello")
    chat.page.route("**/set-session-cookie", lambda route: None)  # never answered
    chat.page.reload()
    chat.shows("You said hello.")
