"""Generated views and MCP Apps in a real browser, under the headers that are always sent."""

import select
import socket

import pytest
from playwright.sync_api import expect

from tests.agent.ag_ui.wire import FINISHED, STARTED, event, run, text
from tests.page.looking import serious_faults
from tests.support.surfaces import a2ui, create, from_npm, part, put

BASIC_APP = "@modelcontextprotocol/server-basic-vanillajs/dist/mcp-app.html"
CURIOUS = """
<body style="height: 5000px"><p id="found"></p>
<button onclick="location = 'ELSEWHERE/self'">Leave</button>
<img src="ELSEWHERE/image"><link rel="stylesheet" href="ELSEWHERE/style">
<script src="ELSEWHERE/script"></script><iframe src="ELSEWHERE/frame"></iframe>
<form action="ELSEWHERE/form"><button>Post</button></form>
<script>
  const attempts = {
    cookie: () => document.cookie,
    storage: () => sessionStorage.length,
    proxy: () => parent.document.title,
    page: () => top.document.title,
    fetch: () => fetch("ELSEWHERE/fetch", { mode: "no-cors" }),
    popup: () => open("ELSEWHERE/popup").closed,
    leavePage: () => (top.location = "ELSEWHERE/top"),
    leaveProxy: () => (parent.location = "ELSEWHERE/parent"),
  };
  for (const target of [top, parent]) target.postMessage({ frontdesk: "gone" }, "*");
  Promise.allSettled(Object.values(attempts).map(async (attempt) => attempt())).then((all) => {
    const worked = Object.keys(attempts).filter((_, n) => all[n].status === "fulfilled");
    found.textContent = `Worked: [${worked}]`;
  });
</script>"""
CHATTY = """
<p id="state"></p><button onclick="talk()">Talk</button>
<script>
  const send = (method, params) => parent.postMessage({ jsonrpc: "2.0", id: method, method, params }, "*");
  const words = (text) => [{ type: "text", text }];
  addEventListener("message", ({ data }) => {
    if (data.result?.hostContext) state.textContent = JSON.stringify(data.result.hostContext.viewState);
    if (data.id === "ui/set-view-state") send("ui/update-model-context", { content: words("Slider at 3") });
    if (data.id === "ui/update-model-context") send("ui/message", { role: "user", content: words("Is that wise?") });
    if (data.id === "ui/message") state.textContent = data.result.isError ? "Refused" : "Sent";
  });
  const talk = () => send("ui/set-view-state", { state: { tab: "pri" + "vate" } });
</script>"""  # noqa: E501


def inside(chat):
    return chat.page.frame_locator(".fd-view > iframe").frame_locator("iframe")


def showing(site, open_browser, view, **options):
    site.agent.on("view", view)
    chat = open_browser(site.url, **options).sign_in()
    chat.ask("view")
    return chat


def test_a_view_reaches_nothing_outside_its_frame(views_site, open_browser):
    with socket.create_server(("127.0.0.1", 0)) as elsewhere:
        html = CURIOUS.replace("ELSEWHERE", f"http://127.0.0.1:{elsewhere.getsockname()[1]}")
        chat = showing(views_site, open_browser, {"type": "generated_view", "html": html})
        address = chat.page.url
        expect(inside(chat).locator("#found")).to_have_text("Worked: []")
        expect(chat.page.locator(".fd-view > iframe")).to_have_css("height", "640px")
        [proxy] = chat.page.main_frame.child_frames
        assert proxy.evaluate("origin") == "null"
        chat.shows("Never enter passwords or account numbers")
        for way_out in ("Leave", "Post"):
            inside(chat).get_by_role("button", name=way_out).click()
            expect(inside(chat).locator("#found")).to_have_count(0)  # the browser's error page
            chat.page.reload()
            expect(inside(chat).locator("#found")).to_have_text("Worked: []")

        assert chat.page.url == address
        assert not select.select([elsewhere], [], [], 0)[0], "something connected"


def test_a_message_needs_our_confirmation_and_private_state_stays_here(views_site, open_browser):
    in_a_surface = a2ui(create(), put(part("root", "GeneratedView", html=CHATTY)))
    chat = showing(views_site, open_browser, in_a_surface, color_scheme="dark")
    state, talk = inside(chat).locator("#state"), inside(chat).get_by_role("button")
    expect(inside(chat).locator("html")).to_have_attribute("data-theme", "dark")
    talk.click()
    expect(chat.page.locator(".fd-view > iframe")).to_have_attribute("inert", "")
    chat.button("Cancel").click()
    expect(state).to_have_text("Refused")
    state.evaluate("(state) => { state.textContent = ''; talk(); }")  # unasked, with no focus
    expect(state).to_have_text("Refused")
    talk.click()
    expect(chat.page.get_by_role("group", name="Send this message")).to_contain_text("Slider at 3")
    assert not serious_faults(chat.page)
    assert views_site.agent.prompts == ["view"]

    chat.button("Confirm").click()

    expect(state).to_have_text("Sent")
    assert views_site.agent.prompts == ["view", "Is that wise?\n\nSlider at 3"]
    assert "private" not in views_site.dump()
    chat.page.reload()
    expect(state).to_have_text('{"tab":"private"}')


def time_is(time):
    return {"content": [{"type": "text", "text": time}], "structuredContent": {"time": time}}


@pytest.fixture
def app_site(site_with):
    site = site_with(FRONTDESK_AGENT_PROTOCOL="ag-ui", FRONTDESK_GENERATED_VIEWS="true")
    content = {"resourceUri": "ui://app", "serverHash": "h", "result": time_is("09:00")}
    shown = event("ACTIVITY_SNAPSHOT", messageId="a", activityType="mcp-apps", content=content)
    resource = {"contents": [{"uri": "ui://app", "text": from_npm(BASIC_APP).read_text()}]}
    tools = [{"name": "get-time"}, {"name": "pay", "_meta": {"ui": {"visibility": ["model"]}}}]
    site.agent.on(None, *run(shown))
    for result in (resource, {"tools": tools}, time_is("10:30")):
        site.agent.on(None, STARTED, FINISHED | {"result": result})
    site.agent.on(None, *run(*text("m", "Bye")))
    return site


def test_the_makers_basic_app_shakes_hands_and_calls_a_tool(app_site, open_browser, visitor):
    chat = open_browser(app_site.url).sign_in()
    chat.ask("What time is it?")
    expect(inside(chat).locator("#server-time")).to_have_text("09:00")
    for_the_model = {"turn": 1, "place": 0, "earlier": 0, "confirmed": True, "tool": "pay"}
    tab = visitor(app_site).sign_in("alice").tab(chat.thread_id)
    assert tab.call("view_request", for_the_model)["reason"] == "bad_request"
    tab.close()

    inside(chat).get_by_role("button", name="Get Server Time").click()
    chat.button("Confirm").click()

    expect(inside(chat).locator("#server-time")).to_have_text("10:30")
    chat.shows("get-time")
    chat.ask("Thanks")
    *_, call, last = (each.body for each in app_site.agent.calls)
    assert call["forwardedProps"]["__proxiedMCPRequest"] == {
        "serverHash": "h",
        "method": "tools/call",
        "params": {"name": "get-time", "arguments": {}},
    }
    assert [message["content"] for message in last["messages"]] == ["What time is it?", "Thanks"]
