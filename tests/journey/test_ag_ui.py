"""Real Pydantic AI and LangGraph agents, and the sample agent, behind the page."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.agent.ag_ui.real_agents import EXAMPLES, PRIVATE, serving
from tests.agent.ag_ui.wire import paused, run, text
from tests.support.processes import FRONTDESK, Process
from tests.support.programs import reserved_port
from tests.support.site import running_site

AG_UI = {"FRONTDESK_AGENT_PROTOCOL": "ag-ui"}
pytestmark = pytest.mark.filterwarnings("ignore:`get_config_jsonschema` is deprecated")


@pytest.fixture(scope="module", params=EXAMPLES)
def deployment(request, tmp_path_factory, postgres):
    with ExitStack() as stack:
        url, bank = stack.enter_context(serving(EXAMPLES[request.param]))
        folder = tmp_path_factory.mktemp("ag-ui")
        yield (
            stack.enter_context(running_site(folder, postgres, FRONTDESK_AGENT=url, **AG_UI)),
            bank,
        )


@pytest.fixture
def real(deployment):
    site, bank = deployment
    bank.paid.clear()
    yield site, bank
    assert '"exception"' not in site.app.log


def card(chat, name):
    return chat.page.get_by_role("group", name=name, exact=True)


def approval(chat):
    return card(chat, "Your approval is needed").last


def answer(chat, verdict):
    approval(chat).get_by_role("button", name=verdict).click()


def test_text_a_tool_a_chart_and_an_approval_across_a_restart(real, open_browser):
    site, bank = real
    chat = open_browser(site.url).sign_in()
    chat.ask("hello")
    chat.shows("You said hello.")
    chat.ask("balance")
    expect(card(chat, "balance")).to_contain_text("Done")
    chat.ask("chart")
    expect(chat.page.locator(".cartesianlayer .bars .point")).to_have_count(2)
    chat.ask("pay")
    expect(card(chat, "pay")).to_contain_text("Waiting for approval")

    site.app.restart()
    chat.page.reload()

    expect(card(chat, "Your approval is needed")).to_have_count(1)
    expect(approval(chat)).to_contain_text("100.10")
    assert not bank.paid
    answer(chat, "Approve")
    expect(card(chat, "pay")).to_contain_text("Done")
    expect(chat.conversation.get_by_text("That is settled.")).to_have_count(3)
    chat.wait_until_idle()
    chat.ask("thanks")
    chat.shows("You said thanks.")
    assert bank.paid == ["100.10"]


def test_denying_and_typing_past_pay_nothing(real, open_browser):
    site, bank = real
    chat = open_browser(site.url).sign_in()
    chat.ask("pay")
    answer(chat, "Deny")
    expect(card(chat, "pay")).to_contain_text("Denied")
    chat.shows("That is settled.")
    chat.wait_until_idle()

    chat.ask("pay")
    chat.ask("yes")

    chat.shows("You said yes.")
    expect(card(chat, "pay").last).to_contain_text("Denied")
    expect(chat.page.get_by_role("button", name="Approve", disabled=False)).to_have_count(0)
    assert not bank.paid


def test_details_stay_on_the_server_and_an_approval_counts_once(real, visitor):
    site, bank = real
    alice = visitor(site).sign_in()
    tab = alice.tab().ask("balance").ask("pay")
    yes = {"turn": 2, "verdicts": [{"approved": True, "values": {}}]}

    assert not tab.call("pick", yes).get("reason")
    tab.wait_for_turn(3)
    assert tab.call("pick", yes)["reason"] == "picker_closed"

    reloaded = alice.tab(tab.thread_id)
    assert PRIVATE not in repr([tab.frames, reloaded.frames, alice.stored(tab.thread_id)])
    assert PRIVATE in site.dump()
    assert bank.paid == ["100.10"]


def test_an_interrupt_that_asks_for_values_is_a_form(site_with, open_browser):
    site = site_with(**AG_UI)
    schema = {"properties": {"day": {"type": "integer", "title": "Pay day"}}, "required": ["day"]}
    site.agent.on(
        None, *paused(interrupts=[{"id": "i", "reason": "input", "responseSchema": schema}])
    )
    site.agent.on(None, *run(*text("m", "Noted.")))
    chat = open_browser(site.url).sign_in()
    chat.ask("set it up")

    approval(chat).get_by_label("Pay day").fill("15")
    answer(chat, "Approve")

    chat.shows("Noted.")
    assert site.agent.calls[-1].body["resume"][0]["payload"] == {"day": 15}


def test_the_demo_lends_over_ag_ui(tmp_path, open_browser):
    with reserved_port() as port:
        url, options = f"http://localhost:{port}", ["--port", port, "--data-dir", tmp_path / "data"]
        command = [FRONTDESK, "demo", "--protocol", "ag-ui", "--no-browser", *options]
        with Process(command, {}, probe=f"{url}/readyz", log_file=tmp_path / "demo.log"):
            chat = open_browser(url).sign_in()
            chat.ask("I need 10,000 for a car")
            chat.pick("24 months")
            expect(chat.page.get_by_role("region", name="Your offer")).to_contain_text("$450.00")
            answer(chat, "Approve")
            paid = chat.page.get_by_role("region", name="Disbursement details")
            expect(paid).to_contain_text("Alice Kim")
            expect(card(chat, "Payout")).to_contain_text("Done")
            chat.wait_until_idle()
            chat.ask("status")
            expect(chat.page.get_by_role("region", name="Your request")).to_contain_text("Paid out")
