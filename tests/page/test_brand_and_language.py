"""The operator's look and words, and the customer's language."""

import re

from playwright.sync_api import expect

from tests.page.looking import plot
from tests.support.agent import choices, offer

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="123" height="45"/>'
BRAND = """
name = "Acme <Bank>"
logo = "acme.svg"
colour = "#aa0000"
dark_colour = "#ffcc00"
welcome = "Welcome to *Acme*."
disclaimer = "Rates 5~7%, terms 12~24, ref:A1"
starters = [{ label = "Borrow", message = "I need a loan" }]
"""
CONTROL = re.compile(r'- (?:button|link|textbox|searchbox|combobox)(?: "(.*?)")?')


def names_of_controls(page):
    return CONTROL.findall(page.locator("body").aria_snapshot())


def test_the_first_screen_says_what_this_is_and_has_no_dead_control(chat):
    expect(chat.page.get_by_role("heading", level=1)).to_have_text("Frontdesk")
    expect(chat.page.get_by_role("main")).to_contain_text("Ask a question")
    chat.button("How does this work?").click()
    chat.shows("You said How does this work?.")
    expect(chat.button("Helpful")).to_be_visible()
    expect(chat.history.get_by_role("link")).to_be_visible()

    assert set(names_of_controls(chat.page)) == {
        *("Show or hide history", "Search conversations", "New conversation"),
        *("How does this work?", "Options for How does this work?", "Change theme", "Account"),
        *("Copy", "Helpful", "Not helpful", "Message", "Send"),
    }
    assert "chainlit" not in (chat.page.title() + chat.page.inner_text("body")).lower()


def test_one_file_changes_the_name_logo_colours_and_words(site_with, open_browser, tmp_path):
    (tmp_path / "acme.svg").write_text(LOGO)
    (tmp_path / "brand.toml").write_text(BRAND)
    site = site_with(FRONTDESK_BRAND_FILE=tmp_path / "brand.toml")
    chat = open_browser(site.url).sign_in()
    page = chat.page
    disclaimer = page.get_by_text("Rates 5~7%, terms 12~24, ref:A1").filter(visible=True)

    expect(page).to_have_title("Acme <Bank>")
    expect(page.get_by_role("heading", level=1)).to_have_text("Acme <Bank>")
    expect(page.get_by_text("Welcome to *Acme*.")).to_be_visible()
    expect(disclaimer).to_be_visible()
    expect(page.locator("img.logo")).to_have_js_property("naturalWidth", 123)
    expect(chat.button("Send")).to_have_css("background-color", "rgb(170, 0, 0)")
    chat.button("Change theme").click()
    page.get_by_role("menuitem", name="Dark").click()
    expect(chat.button("Send")).to_have_css("background-color", "rgb(255, 204, 0)")
    expect(chat.button("Send")).to_have_css("color", "rgb(0, 0, 0)")

    chat.button("Borrow").click()
    chat.shows("You said I need a loan.")
    expect(disclaimer).to_be_visible()


def test_a_korean_browser_gets_korean_from_the_page_the_socket_and_the_routes(
    site, agent, open_browser
):
    chat = open_browser(site.url, locale="ko-KR").sign_in(path="/")
    won = offer(12, "KRW", principal="10000000", monthly_payment="867574", total_interest="410890")
    agent.on("대출", won, b"data: {\n\n", choices("예", prompt="진행할까요?"))
    expect(chat.page.locator("html")).to_have_attribute("lang", "ko")
    expect(chat.button("어떻게 이용하나요?")).to_be_visible()
    chat.ask("대출")

    summary = chat.conversation.get_by_role("region", name="대출 조건").get_by_role("definition")
    expect(summary).to_have_text(["₩867,574", "₩10,000,000", "7.5%", "12개월", "₩410,890"])
    expect(chat.notices).to_contain_text("답변의 일부를 표시하지 못했습니다.")
    expect(plot(chat, "상환 차트")).to_contain_text("잔액")
    expect(chat.option("예")).to_be_visible()
    assert [name for name in names_of_controls(chat.page) if not re.search("[가-힣]", name)] == []
