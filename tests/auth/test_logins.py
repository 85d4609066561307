import time

import pytest
from cryptography.fernet import Fernet
from playwright.sync_api import expect

from auth.routes import ATTEMPT_SECONDS, return_path
from auth.sealing import Seal
from settings import Settings
from tests.support.chat import submit_credentials
from tests.support.programs import reserved_port
from tests.test_settings import GOOD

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


@pytest.mark.parametrize(("minutes", "valid"), [(5, True), (29, True), (31, False)])
def test_a_sign_in_may_take_half_an_hour(monkeypatch, minutes, valid):
    seal = Seal(Settings.read(GOOD), "attempts")
    sealed, later = seal.close({"state": "s"}), time.time() + minutes * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert bool(seal.open(sealed, ATTEMPT_SECONDS)) == valid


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
    assert "why=failed" in alice.http.get(alice.fill_in_form(form, "bob")).headers["location"]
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
