"""A binding pick is confirmed, recorded before it is sent, sent once, and has a receipt."""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.agent import CUT, DECISION_HEADER, Hold, Status, choices, chunk, offer
from tests.support.processes import frontdesk
from tests.support.proxy import LostCommit
from tests.support.site import running_site
from tests.support.waiting import until

ACCEPT = {"label": "Accept", "value": "accept", "binding": True}


def offers(agent, **more):
    agent.on(
        "offer", chunk("At 7.5% a year."), offer(), choices(ACCEPT, "No", prompt="Agreed?", **more)
    )


def card(chat):
    return chat.page.get_by_role("group", name="Agreed?").first


def accept(chat):
    chat.pick("Accept")
    chat.confirm()


def test_nothing_is_sent_until_it_is_confirmed_and_then_once_from_two_tabs(site, chat, agent):
    offers(agent)
    chat.ask("offer")
    second, dialog = chat.another_tab(), chat.page.get_by_role("dialog")
    chat.pick("Accept")
    for words in ("Agreed?", "At 7.5% a year.", "$867.57", "Your answer: Accept"):
        expect(dialog).to_contain_text(words)
    dialog.get_by_role("button", name="Cancel").click()
    expect(dialog).to_have_count(0)
    assert agent.prompts == ["offer"]

    buttons = [
        tab.page.get_by_role("dialog").get_by_role("button", name="Confirm")
        for tab in (chat, second)
    ]
    for tab, button in zip((chat, second), buttons, strict=True):
        tab.pick("Accept")
        expect(button).to_be_enabled()
    at = chat.page.evaluate("Date.now() + 1000")
    for button in buttons:
        button.evaluate("(b, at) => setTimeout(() => b.click(), at - Date.now())", at)

    for tab in (chat, second):
        expect(card(tab)).to_contain_text("Answered")
    chat.ask("accept")
    decision = site.sql("select id from frontdesk_decisions")
    assert [call.headers[DECISION_HEADER] for call in agent.calls] == [None, decision, None]


def test_an_offer_expires_by_the_servers_clock(site, open_browser, agent, alice):
    chat = open_browser(site.url)
    chat.page.clock.install(time=datetime.now(UTC) + timedelta(days=2))
    chat.sign_in()
    offers(agent, expires_at=(datetime.now(UTC) + timedelta(seconds=6)).isoformat())
    chat.ask("offer")
    expect(chat.option("Accept")).to_be_enabled()

    expect(card(chat)).to_contain_text("Expired")

    expect(chat.option("Accept")).to_be_disabled()
    assert alice.tab(chat.thread_id).pick(1, 0, confirmed=True) == "expired"
    assert agent.prompts == ["offer"]


def test_a_superseded_offer_cannot_be_confirmed(chat, agent, alice):
    offers(agent)
    chat.ask("offer")
    chat.pick("Accept")
    expect(chat.page.get_by_role("dialog")).to_be_visible()

    elsewhere = alice.tab(chat.thread_id).ask("offer")

    expect(chat.page.get_by_role("dialog")).to_have_count(0)
    expect(card(chat).get_by_role("button", name="Accept")).to_be_disabled()
    assert elsewhere.pick(1, 0, confirmed=True) == "picker_closed"
    assert agent.prompts == ["offer", "offer"]


def test_a_crash_after_the_commit_is_an_unknown_outcome_and_no_second_call(site, chat, agent):
    offers(agent)
    agent.on("accept", Hold())
    chat.ask("offer")
    accept(chat)
    expect(card(chat)).to_contain_text("Sending")
    until(lambda: len(agent.calls) == 2)

    site.app.kill()
    site.app.start()

    expect(card(chat)).to_contain_text("Outcome unknown")
    expect(chat.notices).to_contain_text("It will not be sent again")
    expect(chat.option("Accept")).to_be_disabled()
    chat.page.goto(f"{site.url}/decisions")
    expect(chat.page.get_by_role("main")).to_contain_text("Outcome unknown")
    assert agent.prompts == ["offer", "accept"]


def test_a_commit_that_was_never_confirmed_is_not_sent_and_can_be_made_again(
    postgres, open_browser, tmp_path
):
    with running_site(tmp_path, postgres, start=False) as site, LostCommit(postgres.port) as way:
        url = site.database_url.replace(f":{postgres.port}/", f":{way.port}/")
        with site.replica(urlsplit(site.url).port, FRONTDESK_DATABASE_URL=url):
            chat = open_browser(site.url)
            chat.sign_in()
            offers(site.agent)
            chat.ask("offer")
            way.armed = True

            accept(chat)

            expect(chat.toast).to_contain_text("Nothing was sent")
            expect(card(chat)).to_contain_text("Not sent")
            assert site.sql("select delivery from frontdesk_decisions") == "not_sent"
            accept(chat)
            expect(card(chat)).to_contain_text("Answered")
            assert site.agent.prompts == ["offer", "accept"]


@pytest.mark.parametrize(
    ("script", "delivery", "stored"),
    [
        ([Status(500)], "Outcome unknown", "unknown"),
        ([chunk("Paying"), CUT], "Outcome unknown", "unknown"),
        ([{"type": "error", "message": "Try later."}], "Outcome unknown", "unknown"),
        ([], "Outcome unknown", "unknown"),
        ([{"type": "blocked", "message": "No."}], "Answered", "answered"),
        ([Status(401)], "Not sent", "not_sent"),
    ],
)
def test_the_card_tells_the_truth_about_delivery(site, agent, alice, script, delivery, stored):
    offers(agent)
    agent.on("accept", *script)
    tab = alice.tab().ask("offer")
    assert tab.pick(1, 0) == "confirm"
    tab.pick(1, 0, confirmed=True)
    [picker] = tab.wait_for_turn(2).props("Picker")
    assert (picker["standing"]["delivery"], picker["standing"]["open"]) == (
        delivery,
        stored == "not_sent",
    )
    assert site.sql("select delivery from frontdesk_decisions") == stored
    assert "went wrong" not in str(tab.props("Notice"))


def test_stop_delete_and_sign_out_do_not_cancel_a_decision(site, agent, alice):
    offers(agent)
    agent.on("accept", hold := Hold(), chunk("Paid out."))
    tab = alice.tab().ask("offer")
    tab.pick(1, 0, confirmed=True)
    record = json.loads(site.sql("select record from frontdesk_decisions"))
    assert (record["customer_name"], record["question"]) == ("Alice Kim", "Agreed?")
    assert [entry["type"] for entry in record["shown"]] == [
        "text",
        "simulation_snapshot",
        "choices",
    ]

    tab.call("stop")
    assert tab.told[-1]["reason"] == "deciding"
    assert (
        alice.http.request(
            "DELETE", "/project/thread", json={"threadId": tab.thread_id}
        ).status_code
        == 409
    )
    alice.http.post("/logout")
    tab.wait_until_closed()
    hold.set()

    until(lambda: site.sql("select delivery from frontdesk_decisions") == "answered")


def test_a_fresh_login_cannot_be_skipped(site, agent, alice):
    agent.on("offer", choices(ACCEPT | {"fresh_login": True}))
    tab = alice.tab().ask("offer")
    site.sql("update frontdesk_logins set authenticated_at = now() - interval '301 seconds'")
    assert tab.pick(1, 0, confirmed=True) == "fresh_login"
    site.sql("update frontdesk_logins set authenticated_at = now() - interval '280 seconds'")
    assert tab.pick(1, 0, confirmed=True) is None


def test_a_receipt_outlives_its_thread_verifies_and_fails_with_one_digit_changed(
    site, chat, agent, tmp_path
):
    offers(agent)
    chat.ask("offer")
    accept(chat)
    expect(card(chat)).to_contain_text("Answered")
    at_once = (
        chat.download(card(chat).get_by_role("link", name="Download receipt")).path().read_bytes()
    )
    chat.thread_menu("offer", "Delete")
    chat.button("Confirm").click()
    until(lambda: site.sql("select count(*) from frontdesk_threads") == "0")
    chat.page.get_by_label("Downloads and decisions").click()
    chat.page.get_by_role("link", name="Your decisions").click()
    chat.download(chat.page.get_by_role("link", name="Download receipt")).save_as(
        receipt := tmp_path / "r.html"
    )
    assert receipt.read_bytes() == at_once

    (keys := tmp_path / "keys.json").write_text(
        chat.page.request.get(f"{site.url}/.well-known/receipt-keys.json").text()
    )
    genuine = frontdesk("verify", receipt, "--key", keys)
    assert (genuine.returncode, "Agreed?" in genuine.stdout) == (0, True)
    receipt.write_bytes(at_once.replace(b"$867.57", b"$867.51", 1))
    assert frontdesk("verify", receipt, "--key", keys).returncode == 1
