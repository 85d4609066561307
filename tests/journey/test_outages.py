"""The server and the database fail, for real, under a customer at a browser."""

import time

from playwright.sync_api import expect

from tests.support.agent import Hold, choices, chunk, offer
from tests.support.client import message
from tests.support.waiting import until


def test_a_picker_and_its_thread_outlive_a_restart_and_three_weeks(site, chat, agent):
    agent.on("go", choices("24 months"))
    chat.ask("go")
    site.app.stop()
    site.sql("update frontdesk_turns set started_at = started_at - interval '3 weeks'")
    site.sql("update frontdesk_threads set active_at = active_at - interval '3 weeks'")
    expect(chat.page.get_by_text("Could not reach the server")).to_be_visible()
    site.app.start()
    expect(chat.page.get_by_text("Could not reach the server")).to_be_hidden()

    chat.pick("24 months")  # with no reload
    chat.shows("You said 24 months.")
    chat.ask("and on")

    assert {call.body["conversation_id"] for call in agent.calls} == {chat.thread_id}
    assert agent.prompts == ["go", "24 months", "and on"]


def test_kill_9_keeps_all_but_the_last_second_and_resends_nothing(site, chat, agent):
    agent.on("go", offer(), *[step for n in range(600) for step in (chunk(f"n{n} "), 0.1)])
    chat.send("go")
    chat.shows("n20")
    seen = chat.conversation.locator('[data-step-type="assistant_message"]').inner_text().split()

    site.app.kill()
    site.app.start()
    restarted = time.monotonic()

    expect(chat.notices).to_contain_text("We don't know whether the assistant acted")
    chat.shows(" ".join(seen[:-10]))
    chat.shows("$867.57")
    chat.button("Ask what happened").click()
    chat.shows("You said What happened")
    assert time.monotonic() - restarted < 15
    assert agent.prompts == ["go", "What happened with my last request?"]


def test_sigterm_lets_turns_finish_and_then_stores_the_rest(site_with, open_browser, visitor):
    site = site_with(FRONTDESK_SHUTDOWN_GRACE_SECONDS=4)
    site.agent.on("quick", chunk("Start "), hold := Hold(), chunk("end"))
    site.agent.on("endless", chunk("So far"), Hold())
    chat, alice = open_browser(site.url).sign_in(), visitor(site).sign_in()
    endless, late = alice.tab(), alice.tab()
    endless.send("endless")
    chat.send("quick")
    chat.shows("Start")

    committing = alice.tab()
    with site.locking("frontdesk_customers"):  # its turn is still being committed at SIGTERM
        committing.emit("client_message", message("quick"))
        until(lambda: site.sql("select count(*) from pg_locks where not granted") != "0")
        site.app.terminate()
        until(lambda: alice.http.get("/readyz").status_code == 503)

    assert alice.http.get("/healthz").status_code == 200
    assert late.send("too late")["reason"] == "restarting"
    hold.set()
    chat.shows("Start end")
    assert "was interrupted" in endless.wait_for_turn(1).props("Notice")[0]["lines"][0]
    assert site.app.wait() == 0
    stored = site.sql("select outcome, entries::json->0->>'text' from frontdesk_turns order by 1")
    assert stored.splitlines() == ["completed|Start end"] * 2 + ["interrupted|So far"]


def test_with_the_database_down_nothing_is_sent_and_nobody_is_signed_out(site, chat, agent, alice):
    chat.ask("hello")
    site.postgres.stop()

    chat.send("I accept")

    expect(chat.toast).to_contain_text("Nothing was sent")
    expect(chat.composer).to_have_value("I accept")
    statuses = [alice.http.get(path).status_code for path in ("/", "/user", "/readyz", "/healthz")]
    assert statuses == [503, 503, 503, 200]
    assert agent.prompts == ["hello"]
    site.postgres.start()
    chat.composer.press("Enter")
    chat.shows("You said I accept.")
    expect(chat.composer).to_have_value("")


def test_an_outage_mid_turn_is_told_and_loses_nothing(site, chat, agent):
    agent.on("go", chunk("Before. "), hold := Hold(), chunk("During."), offer(), chunk("After."))
    chat.send("go")
    chat.shows("Before.")
    site.postgres.stop()
    hold.set()

    chat.shows("During.")
    expect(chat.notices).to_contain_text("This answer is not saved", timeout=20_000)
    expect(chat.conversation).not_to_contain_text(
        "$867.57"
    )  # an offer is stored before it is shown
    site.postgres.start()

    chat.shows("After.")
    expect(chat.notices).to_have_count(0)
    chat.wait_until_idle()
    expect(chat.page.locator(".js-plotly-plot")).to_be_visible()
    chat.survives_a_reload()
    assert site.sql("select outcome from frontdesk_turns") == "completed"


def test_an_outage_is_told_while_only_text_streams(site, agent, alice):
    agent.on("go", *[step for _ in range(300) for step in (chunk("word "), 0.1)])
    tab = alice.tab()
    tab.send("go")
    site.postgres.stop()
    tab.until(lambda: "not saved" in str(tab.props("Notice")))
    site.postgres.start()
    tab.until(lambda: not tab.props("Notice"))
    tab.emit("stop")
    assert tab.wait_for_turn(1).steps == alice.tab(tab.thread_id).steps


def test_a_sign_out_during_an_outage_is_carried_out_afterwards(site, alice):
    tab, cookie = alice.tab(), alice.cookie
    site.postgres.stop()
    assert alice.http.post("/logout").status_code == 200
    tab.wait_until_closed()
    site.postgres.start()
    until(lambda: alice.http.get("/user", headers={"Cookie": cookie}).status_code == 401)
