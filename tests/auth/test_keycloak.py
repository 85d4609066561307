"""Refresh and logout against the real Keycloak, with refresh-token rotation on."""

import time

import pytest
from playwright.sync_api import expect

from tests.support.agent import Status, chunk
from tests.support.chat import submit_credentials
from tests.support.client import message
from tests.support.programs import reserved_port
from tests.support.tokens import age_tokens, claims_of
from tests.support.waiting import until


@pytest.fixture
def site(keycloak_site):
    return keycloak_site


@pytest.fixture
def casey(keycloak):
    return keycloak.add_user()


@pytest.fixture
def customer(site, casey, visitor):
    return visitor(site).sign_in(casey.username, casey.password)


@pytest.fixture
def chat(site, casey, open_browser):
    return open_browser(site.url).sign_in(casey.username, casey.password)


def test_a_user_with_no_email_in_200_groups_can_chat(site, keycloak, visitor):
    user = keycloak.add_user(groups=200)
    visitor(site).sign_in(user.username, user.password).tab().ask("hello")
    [call] = site.agent.calls
    assert len(claims_of(call.token)["groups"]) == 200
    assert call.body["customer_name"] == "Casey Park"


def test_a_token_is_refreshed_only_inside_the_margin(site, keycloak, casey, customer):
    tab = customer.tab()
    for seconds_left, refreshes in [(135, 0), (115, 1), (115, 2)]:
        age_tokens(site, seconds_left)
        tab.ask("hello")
        assert keycloak.refresh_count(casey.id) == refreshes


def test_a_short_lived_token_is_refreshed_at_half_its_life(site, keycloak, casey, visitor):
    keycloak.set_access_token_lifetime(100)
    tab = visitor(site).sign_in(casey.username, casey.password).tab()
    for seconds_left, refreshes in [(65, 0), (45, 1)]:
        age_tokens(site, seconds_left)
        tab.ask("hello")
        assert keycloak.refresh_count(casey.id) == refreshes


def test_twenty_turns_on_two_replicas_cause_one_refresh(site, keycloak, casey, customer):
    with reserved_port() as port, site.replica(port):
        tabs = [customer.tab(url=url) for url in [site.url, f"https://localhost:{port}"] * 10]
        age_tokens(site, 0)
        for tab in tabs:
            tab.emit("client_message", message("hello"))
        assert [tab.wait_for_turn(1).text for tab in tabs] == ["You said hello."] * 20
    assert keycloak.refresh_count(casey.id) == 1
    assert len({call.token for call in site.agent.calls}) == 1


def test_a_hung_keycloak_ends_no_login_and_stalls_nobody(site, keycloak, casey, customer, visitor):
    age_tokens(site, 60)
    other, tab = visitor(site).sign_in("bob").tab(), customer.tab()
    keycloak.pause()

    waiting = tab.begin_call("client_message", message("on the old token"))
    other.ask("meanwhile")
    tab.answer_to(waiting)
    tab.wait_for_turn(1)
    assert site.agent.prompts == ["meanwhile", "on the old token"]

    age_tokens(site, 0, casey.id)
    assert tab.send("too late")["reason"] == "sign_in_unreachable"

    tab.emit("stop")
    tab.close()  # neither cancels the refresh, whose token is spent once Keycloak wakes
    keycloak.resume()
    assert customer.tab().ask("again").text == "You said again."
    assert keycloak.refresh_count(casey.id) == 1


@pytest.mark.parametrize("found_by", ["the refresh", "the agent's 401"])
def test_an_ended_session_offers_sign_in_and_keeps_the_text(site, keycloak, casey, chat, found_by):
    chat.ask("hello")
    thread, before = chat.thread_id, chat.snapshot()
    keycloak.end_sessions_silently(casey.id)
    if found_by == "the refresh":
        age_tokens(site, 0)
    else:
        site.agent.on("I accept", Status(401))

    chat.send("I accept")

    expect(chat.toast).to_contain_text("Your sign-in has ended")
    chat.page.keyboard.press("Control+k")  # whatever Chainlit fetches now gets a 401
    with chat.page.expect_response("**/project/threads"):
        chat.page.get_by_role("combobox").fill("hello")
    chat.page.keyboard.press("Escape")
    expect(chat.composer).to_have_value("I accept")
    chat.comes_to_show(before)
    calls = len(site.agent.calls)
    chat.toast.get_by_role("link", name="Sign in").click()
    submit_credentials(chat.page, casey.username, casey.password)
    chat.shows("You said hello.")
    expect(chat.composer).to_have_value("I accept")
    assert (chat.thread_id, chat.snapshot(), len(site.agent.calls)) == (thread, before, calls)


def test_sign_out_ends_this_keycloak_session_only(site, keycloak, casey, customer, visitor):
    phone = visitor(site).sign_in(casey.username, casey.password)
    customer.http.post("/logout").raise_for_status()
    until(lambda: len(keycloak.sessions(casey.id)) == 1)
    age_tokens(site, 0)
    assert phone.tab().ask("hello").text == "You said hello."


def test_a_back_channel_logout_closes_the_tabs(site, keycloak, casey, customer, visitor):
    tab, other = customer.tab(), visitor(site).sign_in("bob")
    keycloak.sign_out(casey.id)
    tab.wait_until_closed(seconds=1)
    assert tab.told[-1] == {"frontdesk": "login_ended", "why": "signed_out"}
    assert customer.http.get("/user").status_code == 401
    assert other.http.get("/user").status_code == 200


def test_only_a_logout_token_signs_anyone_out(site, customer):
    customer.tab().ask("hello")
    for token in (site.agent.calls[0].token, "not.a.token", ""):
        refused = customer.http.post(
            "/auth/oauth/keycloak/backchannel-logout", data={"logout_token": token}
        )
        assert refused.status_code == 400
    assert customer.http.get("/user").status_code == 200


def test_an_idle_login_ends_its_keycloak_session_too(site, keycloak, casey, customer):
    site.sql("update frontdesk_logins set active_at = now() - interval '31 minutes'")
    until(lambda: not keycloak.sessions(casey.id))


def test_the_realm_never_ends_a_session_before_we_do(keycloak):
    realm = keycloak.admin.request("GET", "").json()
    assert min(realm["ssoSessionIdleTimeout"], realm["ssoSessionMaxLifespan"]) > 10 * 3600
    assert realm["accessCodeLifespanLogin"] >= 30 * 60
    assert realm["revokeRefreshToken"]


def test_a_fresh_login_comes_back_to_the_confirmation(site, casey, chat):
    accept = {"label": "Accept", "binding": True, "fresh_login": True}
    site.agent.on(
        "offer",
        chunk("7.5% a year."),
        {"type": "choices", "prompt": "Agreed?", "options": [accept]},
    )
    chat.ask("offer")
    chat.pick("Accept")
    expect(chat.page.get_by_role("dialog")).to_be_visible()
    site.sql("update frontdesk_logins set authenticated_at = now() - interval '301 seconds'")
    began = time.time()

    chat.confirm()
    expect(chat.page.get_by_role("dialog")).to_contain_text("Nothing has been sent")
    chat.button("Cancel").click()
    with chat.page.expect_request("**/openid-connect/auth?*max_age=0*"):
        chat.pick("Accept")
    submit_credentials(chat.page, casey.username, casey.password)

    expect(chat.page.get_by_role("dialog")).to_contain_text("7.5% a year.")
    assert site.agent.prompts == ["offer"]
    chat.confirm()
    chat.shows("You said Accept.")
    recorded = "select extract(epoch from (record::json->>'authenticated_at')::timestamptz)"
    assert float(site.sql(f"{recorded} from frontdesk_decisions")) >= int(began)
