import re
import time

import pytest
from cryptography.fernet import Fernet
from playwright.sync_api import expect

from auth.routes import return_path
from auth.sealing import Seal
from tests.support.chat import submit_credentials
from tests.support.programs import reserved_port
from tests.support.proxy import Cable
from tests.support.tokens import settings_of

THREAD = "/thread/0b1f6f0e-5a55-4c1e-9d0e-3f8c1f6f0e5a"


@pytest.mark.parametrize(
    "wanted",
    [
        "https://evil.example",
        "//evil.example",
        "/\\evil.example",
        f"{THREAD}\n",
        f"{THREAD}/../x",
        "javascript:1",
    ],
)
def test_sign_in_returns_only_to_a_page_of_ours(wanted):
    assert return_path(wanted) == "/"
    assert return_path(f"{THREAD}/") == THREAD


@pytest.mark.parametrize(("minutes", "lands"), [(5, "/"), (29, "/"), (31, "/login?why=failed")])
def test_a_sign_in_may_take_half_an_hour(site, visitor, monkeypatch, minutes, lands):
    browser = visitor(site)
    callback = browser.fill_in_form(browser.begin_sign_in())
    [cookie], began = browser.http.cookies.jar, time.time() - minutes * 60
    assert cookie.expires > time.time() + 29 * 60
    seal = Seal(settings_of(site), "attempts")
    with monkeypatch.context() as back_then:
        attempt = seal.open(cookie.value.strip('"'))
        back_then.setattr(time, "time", lambda: began)
        cookie.value = seal.close(attempt)
    assert browser.http.get(callback).headers["location"] == lands


def test_an_old_form_leads_someone_who_is_signed_in_to_the_chat(site, alice):
    assert alice.http.get("/auth/oauth/keycloak/callback?state=old").headers["location"] == "/"


def test_abandoned_sign_ins_do_not_pile_up_cookies(site, visitor):
    browser = visitor(site)
    for _ in range(12):
        browser.begin_sign_in()
    assert len(browser.http.cookies.jar) == 5


@pytest.mark.parametrize(
    ("column", "age", "status"),
    [
        ("active_at", "29 minutes", 200),
        ("active_at", "31 minutes", 401),
        ("created_at", "599 minutes", 200),
        ("created_at", "601 minutes", 401),
    ],
)
def test_a_login_lasts_30_idle_minutes_or_10_hours(site, alice, column, age, status):
    site.sql(f"update frontdesk_logins set {column} = now() - interval '{age}'")
    assert alice.http.get("/user").status_code == status


def test_chatting_keeps_a_login_alive_and_an_open_tab_does_not(site, alice):
    idle = "select now() - active_at > interval '20 minutes' from frontdesk_logins"
    site.sql("update frontdesk_logins set active_at = now() - interval '29 minutes'")
    tab = alice.tab()
    alice.http.get("/user")
    assert site.sql(idle) == "t"
    tab.ask("hello")
    assert site.sql(idle) == "f"


def test_an_idle_tab_leaves_the_conversation_and_returns_to_its_draft(site, chat):
    chat.ask("hello")
    chat.composer.fill("half a thought")
    site.sql("update frontdesk_logins set active_at = now() - interval '31 minutes'")
    expect(chat.toast).to_contain_text("after a time without activity")
    chat.button("Sign in").click()
    submit_credentials(chat.page)
    chat.shows("You said hello.")
    expect(chat.composer).to_have_value("half a thought")


def test_giving_the_password_again_takes_nobody_elses(site, alice):
    form = alice.begin_sign_in(again="true")
    assert "why=unconfirmed" in alice.http.get(alice.fill_in_form(form, "bob")).headers["location"]
    assert alice.http.get("/user").json()["display_name"] == "Alice Kim"


def test_signing_in_again_gives_a_new_cookie_and_ends_the_old(site, alice):
    old = alice.cookie
    alice.sign_in(again="true")
    assert alice.cookie != old
    assert alice.http.get("/user", headers={"Cookie": old}).status_code == 401


def test_the_secret_key_can_be_rotated(site, alice, visitor):
    thread = alice.tab().ask("hello").thread_id
    new = {"FRONTDESK_SECRET_KEY": Fernet.generate_key().decode()}
    both = new | {"FRONTDESK_PREVIOUS_SECRET_KEY": site.settings["FRONTDESK_SECRET_KEY"]}
    with reserved_port() as port:
        url = f"http://localhost:{port}"
        with site.replica(port, **both):
            alice.tab(thread, url=url).ask("still signed in")
        with site.replica(port, **new):
            assert alice.tab(thread, url=url).send("not any more")["reason"] == "signed_out"
            again = visitor(site, url).sign_in()
            assert len(again.tab(thread).ask("history is whole").text.split(".")) == 4


def test_a_tab_is_told_once_why_its_login_ended(site, alice):
    tab = alice.tab()
    site.sql("update frontdesk_logins set active_at = now() - interval '31 minutes'")
    tab.wait_until_closed()
    assert [told["why"] for told in tab.told if "why" in told] == ["expired"]


def test_a_tab_that_slept_through_a_sign_out_does_not_wake_as_someone_else(
    site, open_browser, visitor
):
    with Cable() as cable:
        chat = open_browser(site.url, proxy=cable.as_proxy).sign_in()
        chat.ask("private")
        chat.button("New conversation").click()
        expect(chat.conversation).not_to_contain_text("private")
        chat.composer.fill("my draft")
        with cable.unplugged():
            [bobs] = visitor(site).sign_in("bob").http.cookies.jar
            chat.page.context.add_cookies(
                [{"name": bobs.name, "value": bobs.value, "url": site.url}]
            )
            expect(chat.page.get_by_text("Could not reach the server")).to_be_visible()

        expect(chat.button("Account")).to_have_text("B")
        expect(chat.composer).to_have_value("")
        expect(chat.history).not_to_contain_text("private")


def test_a_sign_out_that_cannot_reach_the_server_hides_the_page_and_tries_again(site, open_browser):
    with Cable() as cable:
        chat = open_browser(site.url, proxy=cable.as_proxy).sign_in()
        chat.ask("private")
        chat.button("Account").click()
        with cable.unplugged():
            expect(chat.page.locator("#session-error")).to_be_attached()
            chat.page.get_by_role("menuitem", name="Sign out").click()
            expect(chat.page.locator("body")).to_have_text(
                re.compile("^You are not signed out yet")
            )
        expect(chat.toast).to_have_text("You are signed out.")
    assert site.sql("select count(*) from frontdesk_logins") == "0"


def test_the_decisions_page_signs_out_and_follows_a_sign_out(site, chat):
    pages = [chat.page.context.new_page() for _ in range(2)]
    for page in pages:
        page.goto(f"{site.url}/decisions")
    pages[0].get_by_role("button", name="Sign out").click()
    for page in (*pages, chat.page):
        expect(page.get_by_role("alert")).to_have_text("You are signed out.")
