"""One suite for both identity servers: the demo's, and the real Keycloak."""

import base64
import hashlib
import re
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.agent import Status, offer
from tests.support.chat import submit_credentials
from tests.support.tokens import claims_of

TOKEN = re.compile(r"eyJ[\w-]{10,}\.")


def query_of(url):
    return {name: values[0] for name, values in parse_qs(urlsplit(url).query).items()}


def test_the_request_has_pkce_state_and_nonce_and_asks_for_the_password(any_site, visitor):
    first, second = (query_of(visitor(any_site).begin_sign_in()) for _ in range(2))
    assert (first["code_challenge_method"], first["prompt"]) == ("S256", "login")
    assert first["scope"] == "openid profile email"
    assert all(first[name] != second[name] for name in ("state", "nonce", "code_challenge"))


def test_the_agent_gets_the_customers_name_and_token(any_site, visitor):
    visitor(any_site).sign_in("bob").tab().ask("hello")
    [call] = any_site.agent.calls
    assert call.body["customer_name"] == "Bob Lee"
    assert claims_of(call.token)["sub"] == any_site.sql("select id from frontdesk_customers")
    assert claims_of(call.token)["iss"].startswith(any_site.settings["OAUTH_KEYCLOAK_BASE_URL"])


def test_no_token_is_in_the_browser_the_log_or_the_database(any_site, open_browser):
    any_site.agent.on("hello", offer())
    chat, seen, responses, addresses = open_browser(any_site.url), [], [], set()
    chat.page.on("websocket", lambda ws: ws.on("framereceived", seen.append))
    chat.page.on("request", lambda request: addresses.add(urlsplit(request.url)[:2]))
    chat.page.on("response", responses.append)
    chat.sign_in(path="/")
    responses[:] = [r for r in responses if r.url.startswith(any_site.url)]
    chat.ask("hello")
    expect(chat.page.locator(".js-plotly-plot")).to_be_visible()
    seen += [str(response.all_headers()) for response in responses]
    for path in ("/", "/user", "/project/settings", "/auth/config"):
        seen.append(chat.page.request.get(any_site.url + path).text())
    seen.append(
        chat.page.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie])")
    )

    assert not TOKEN.search("".join([*seen, any_site.app.log, any_site.dump()]))
    ours = {
        urlsplit(any_site.settings[n])[:2]
        for n in ("FRONTDESK_PUBLIC_URL", "OAUTH_KEYCLOAK_BASE_URL")
    }
    assert addresses == ours
    [cookie] = [c for c in chat.page.context.cookies() if "frontdesk-" in c["name"]]
    https = any_site.url.startswith("https")
    assert (cookie["httpOnly"], cookie["sameSite"], cookie["secure"]) == (True, "Lax", https)
    assert cookie["name"].startswith("__Host-") == https
    assert cookie["value"] not in any_site.dump()
    stored = any_site.sql("select id from frontdesk_logins")
    assert stored == hashlib.sha256(cookie["value"].encode()).hexdigest()


def test_two_sign_ins_at_once_both_succeed(any_site, visitor):
    browser = visitor(any_site)
    forms = [browser.begin_sign_in(), browser.begin_sign_in(next="/decisions")]
    callbacks = [browser.fill_in_form(form) for form in forms]
    assert [browser.http.get(c).headers["location"] for c in callbacks[::-1]] == ["/decisions", "/"]
    assert browser.tab().ask("hello").text == "You said hello."
    assert len(browser.http.cookies.jar) == 1


def test_overlapping_customers_keep_their_own_tokens(any_site, visitor):
    browsers = {name: visitor(any_site) for name in ("alice", "bob")}
    callbacks = {name: b.fill_in_form(b.begin_sign_in(), name) for name, b in browsers.items()}
    for name, browser in browsers.items():
        browser.http.get(callbacks[name])
    for name, browser in browsers.items():
        any_site.agent.on(name, Status(401))  # so that each also refreshes
        browser.tab().ask(name)
    assert [
        claims_of(c.token)["preferred_username"] for c in any_site.agent.calls
    ] == any_site.agent.prompts
    assert len({call.token for call in any_site.agent.calls}) == 4


def test_a_callback_works_once_and_only_in_the_browser_that_began_it(any_site, visitor):
    browser, other = visitor(any_site), visitor(any_site)
    other.begin_sign_in()
    callback = browser.fill_in_form(browser.begin_sign_in())
    attempt = browser.cookie
    assert other.http.get(callback).headers["location"] == "/login?why=failed"
    assert browser.http.get(callback).headers["location"] == "/"
    again = other.http.get(callback, headers={"Cookie": attempt})
    assert again.headers["location"] == "/login?why=failed"


@pytest.mark.parametrize("changed", ["nonce", "code_challenge"])
def test_a_code_that_was_issued_for_another_request_is_refused(any_site, visitor, changed):
    browser = visitor(any_site)
    form = browser.begin_sign_in()
    other = base64.urlsafe_b64encode(bytes(32)).decode().rstrip("=")
    form = f"{form.partition('?')[0]}?{urlencode(query_of(form) | {changed: other})}"
    assert browser.http.get(browser.fill_in_form(form)).headers["location"] == "/login?why=failed"
    assert browser.http.get("/user").status_code == 401


def test_a_callback_from_another_issuer_is_refused(any_site, visitor):
    browser = visitor(any_site)
    callback = browser.fill_in_form(browser.begin_sign_in()).replace("iss=http", "iss=xhttp")
    assert browser.http.get(callback).headers["location"] == "/login?why=failed"


def test_a_thread_link_opens_after_sign_in_and_a_failure_offers_a_retry(
    any_site, visitor, open_browser
):
    thread = visitor(any_site).sign_in().tab().ask("hello").thread_id
    chat = open_browser(any_site.url)
    chat.page.goto(f"{any_site.url}/thread/{thread}")
    with chat.page.expect_request("**/openid-connect/auth?*") as form:
        chat.button("Sign in").click()
    state = query_of(form.value.url)["state"]
    chat.page.goto(f"{any_site.url}/auth/oauth/keycloak/callback?error=access_denied&state={state}")
    expect(chat.toast).to_have_text("That sign-in did not complete. Please try again.")

    chat.button("Try again").click()
    submit_credentials(chat.page)

    chat.shows("You said hello.")


def test_sign_out_ends_every_tab_and_leaves_another_device_alone(any_site, visitor, open_browser):
    phone = visitor(any_site).sign_in()
    chat = open_browser(any_site.url).sign_in()
    chat.ask("hello")
    second = chat.another_tab()
    copied = visitor(any_site)
    for cookie in chat.page.context.cookies():
        copied.http.cookies.set(cookie["name"], cookie["value"])
    socket = copied.tab(chat.thread_id)

    chat.sign_out()

    socket.wait_until_closed(seconds=1)
    expect(second.toast).to_have_text("You are signed out.")
    assert copied.http.get("/user").status_code == 401
    assert phone.tab().ask("still here").text == "You said still here."
    chat.page.go_back()
    expect(chat.conversation).to_have_count(0)
