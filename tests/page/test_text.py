"""Figures read exactly as sent, and text stays text."""

from itertools import cycle

from playwright.sync_api import expect

from tests.page.looking import hover_text, plot
from tests.page.samples import MARKDOWN, card, chart, table
from tests.support.agent import choices, chunk
from tests.support.waiting import until
from tests.ui.text_cases import CASES

A_THREAD = 14
MARKUP = "<b>5~7%</b> **1~2** &amp; <img src=x> [a](https://example.com) %{x}"
# A code block's heading is Chainlit's, not the agent's.
READ = """messages => messages.map((message) => {
  const headings = [...message.querySelectorAll("div:has(> button)")];
  headings.forEach((heading) => (heading.style.display = "none"));
  const texts = (selector) => [...message.querySelectorAll(selector)].map((e) => e.innerText);
  return [message.innerText.trim().split(/\\s+/), texts(".font-bold"), texts("del")];
})"""


def in_odd_chunks(text, sizes):
    while text:
        size = next(sizes)
        yield chunk(text[:size])
        yield 0.002  # so that the page gets frames that end inside a case
        text = text[size:]


def misread(chat, cases):
    messages = chat.conversation.locator('[data-step-type="assistant_message"] .message-content')
    expect(messages).to_have_count(len(cases))
    return [
        (case.sent, seen)
        for case, seen in zip(cases, messages.evaluate_all(READ), strict=True)
        if seen != [case.reads.split(), *([x] if x else [] for x in (case.bold, case.struck))]
    ]


def check_live_and_resumed(chat, agent, cases):
    # Several threads, because Chainlit's page slows down with each message that it shows.
    threads = {f"From {n}.": cases[n : n + A_THREAD] for n in range(0, len(cases), A_THREAD)}
    sizes = cycle([1, 3, 2, 7, 5])
    for title, some in threads.items():
        # A card ends each case's message, so that one turn holds many.
        agent.on(title, *(s for case in some for s in (*in_odd_chunks(case.sent, sizes), card())))
        chat.ask(title)
        assert misread(chat, some) == []
        chat.button("New conversation").click()
        expect(chat.button("How does this work?")).to_be_visible()

    for title, some in threads.items():
        chat.open_from_history(title)
        chat.shows(title)
        assert misread(chat, some) == []


def test_every_case_reads_as_sent_live_and_resumed(chat, agent):
    check_live_and_resumed(chat, agent, CASES)


def test_typed_text_titles_labels_cells_and_chart_text_stay_text(chat, agent):
    bars = {"type": "bar", "name": MARKUP, "x": ["<i>a</i>"], "y": [1]}
    agent.on(
        MARKUP,
        chunk("Card, Table and Plot are only words."),
        card(MARKUP, **{MARKUP: MARKUP}),
        table(MARKUP, [MARKUP], [MARKUP]),
        chart(MARKUP, bars, bars, xaxis={"title": "<b>x</b>"}, yaxis={"title": "<b>y</b>"}),
        choices({"label": MARKUP, "description": MARKUP}, prompt=MARKUP),
    )
    chat.ask(MARKUP)

    expect(chat.conversation.locator('[data-step-type="user_message"]')).to_have_text(MARKUP)
    chat.shows("Card, Table and Plot are only words.")
    for role, count in {"heading": 3, "term": 1, "definition": 1, "cell": 1}.items():
        expect(chat.conversation.get_by_role(role)).to_have_text([MARKUP] * count)
    expect(chat.conversation.get_by_role("columnheader")).to_have_text(MARKUP)
    expect(chat.option(MARKUP)).to_have_accessible_description(MARKUP)
    expect(chat.history.get_by_role("link")).to_contain_text("<b>5~7%</b> **1~2**")
    for text in ("<b>5~7%</b> **1~2** &amp;", "<i>a</i>", "<b>x</b>", "<b>y</b>"):
        expect(plot(chat, MARKUP)).to_contain_text(text)
    assert "<i>a</i>: 1" in hover_text(chat, MARKUP, x=0.3)
    expect(chat.conversation.get_by_role("link")).to_have_text(["Download CSV"])


def test_markdown_renders_and_copy_gives_the_agents_own_text(chat, agent):
    chat.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    sent = "Ref:K7 at 5~7%\n\n" + MARKDOWN["content"]
    agent.on("Go", chunk(sent))
    chat.ask("Go")

    find = chat.conversation.get_by_role
    expect(find("heading")).to_have_text("Terms")
    expect(find("link", name="the terms")).to_have_attribute("href", "https://example.com/terms")
    expect(find("listitem")).to_have_text(["One", "Two"])
    expect(find("cell")).to_have_text(["24", "7.5%"])
    expect(find("code")).to_have_text(["K77", "rate = 2*3  # yearly"])

    def clipboard():
        return chat.page.evaluate("navigator.clipboard.readText()")

    chat.button("Copy").last.click()
    until(lambda: clipboard() == sent)
    chat.button("Copy").first.click()
    until(lambda: clipboard() == "rate = 2*3  # yearly\n")
