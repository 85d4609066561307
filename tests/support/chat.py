"""A customer at a real browser. Things are found as they find them: by role and name."""

import re
from contextlib import suppress

from playwright.sync_api import expect

from tests.support.waiting import until

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1280, "height": 900}}

expect.set_options(timeout=15_000)


def submit_credentials(page, username="alice", password=None):
    """Fill in Keycloak's form, or the demo's. Asked again, Keycloak wants only the password."""
    page.locator("#password").fill(password or username)
    for field in page.locator("#username").all():
        field.fill(username)
    page.locator("#kc-login").click()


class Chat:
    def __init__(self, page, url):
        self.page = page
        self.url = url
        self.composer = page.locator("#chat-input")
        self.conversation = page.get_by_role("region", name=re.compile("^(Conversation|대화)$"))
        self.history = page.get_by_role("navigation", name="Conversation history")
        self.toast = page.get_by_role("alert")
        self.notices = self.conversation.get_by_role("note")
        self.stop_button = self.button("Stop")

    @property
    def thread_id(self):
        self.page.wait_for_url("**/thread/*")
        return self.page.url.rpartition("/")[2]

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def sign_in(self, username="alice", password=None, path=None):
        """With no `path` to begin at, go where the Sign in button leads, and save a page load."""
        self.page.goto(self.url + (path or "/auth/oauth/keycloak"))
        if path:
            self.page.get_by_role("button", name=re.compile("Sign in|로그인")).click()
        submit_credentials(self.page, username, password)
        expect(self.composer).to_be_visible()
        return self

    def sign_out(self):
        self.button("Account").click()
        self.page.get_by_role("menuitem", name="Sign out").click()
        expect(self.button("Sign in")).to_be_visible()

    def another_tab(self, path=None):
        tab = Chat(self.page.context.new_page(), self.url)
        tab.page.goto(self.url + (path or f"/thread/{self.thread_id}"))
        expect(tab.composer).to_be_visible()
        return tab

    def send(self, text):
        self.composer.fill(text)
        expect(self.page.locator("#chat-submit")).to_be_enabled()
        self.composer.press("Enter")

    def ask(self, text):
        """Send, and wait for the turn to end."""
        sent = self.conversation.locator('[data-step-type="user_message"]')
        before = sent.count()
        self.send(text)
        expect(sent).to_have_count(before + 1)
        reply = self.conversation.locator("[data-step-type]").last
        expect(reply).not_to_have_attribute("data-step-type", "user_message")
        self.wait_until_idle()

    def wait_until_idle(self):
        self.page.wait_for_url("**/thread/*")
        expect(self.page.locator("#chat-submit")).to_be_visible()

    def option(self, label):
        return self.conversation.get_by_role("button", name=label, exact=True).last

    def pick(self, label):
        self.option(label).click()

    def confirm(self):
        self.page.get_by_role("dialog").get_by_role("button", name="Confirm").click()

    def shows(self, text, **options):
        expect(self.conversation).to_contain_text(text, **options)

    def open_from_history(self, title):
        self.history.get_by_role("link", name=title).click()

    def thread_menu(self, title, action):
        self.button(f"Options for {title}").click()
        self.page.get_by_role("menuitem", name=action).click()

    def download(self, link):
        with self.page.expect_download() as download:
            link.click()
        return download.value

    def snapshot(self):
        return self.conversation.aria_snapshot()

    def comes_to_show(self, snapshot):
        with suppress(AssertionError):  # the comparison below says how they differ
            until(lambda: self.snapshot() == snapshot)
        assert self.snapshot() == snapshot

    def survives_a_reload(self):
        seen_live = self.snapshot()
        self.page.reload()
        self.comes_to_show(seen_live)
