"""Two real replicas behind a round-robin nginx. They share PostgreSQL, and nothing else."""

import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.agent import Hold, choices, chunk, offer
from tests.support.programs import reserved_port
from tests.support.proxy import round_robin
from tests.support.site import running_site
from tests.support.waiting import until

pytestmark = pytest.mark.xdist_group("replicas")
LEASE_SECONDS = 3


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres):
    folder = tmp_path_factory.mktemp("replicas")
    with ExitStack() as stack:
        site = running_site(folder, postgres, start=False, FRONTDESK_LEASE_SECONDS=LEASE_SECONDS)
        site = stack.enter_context(site)
        a, b, site.metrics_port = (stack.enter_context(reserved_port()) for _ in range(3))
        site.app = site.a = stack.enter_context(
            site.replica(a, FRONTDESK_METRICS_PORT=site.metrics_port)
        )
        site.b = stack.enter_context(site.replica(b))
        site.a.url, site.b.url = (f"http://localhost:{port}" for port in (a, b))
        stack.enter_context(round_robin(folder, urlsplit(site.url).port, [a, b]))
        yield site


@pytest.fixture
def site(cluster):
    cluster.reset()
    cluster.b.start()
    return cluster


def open_sockets(site):
    metrics = httpx.get(f"http://127.0.0.1:{site.metrics_port}/metrics").text
    return float(metrics.partition("\nfrontdesk_open_sockets ")[2].split()[0])


def on_each_replica(site, chat):
    """Two tabs on the open thread, reloading until the proxy has put them on different replicas."""
    second = chat.another_tab()
    for _ in range(20):
        second.shows("You said hello.")
        if open_sockets(site) == 1:
            return chat, second
        httpx.get(f"{site.url}/healthz")
        second.page.reload()
    raise AssertionError("both tabs always landed on the same replica")


def test_sign_in_begins_on_one_and_ends_on_the_other(site, visitor):
    browser = visitor(site)
    form = browser.http.get(f"{site.a.url}/auth/oauth/keycloak").headers["location"]
    assert browser.http.get(site.b.url + browser.fill_in_form(form)).headers["location"] == "/"
    assert browser.http.get(f"{site.a.url}/user").status_code == 200


def test_charts_stop_decisions_and_sign_out_work_across_replicas(site, chat, agent):
    agent.on("endless", chunk("So far"), Hold())
    agent.on("offer", offer(), choices({"label": "Accept", "binding": True}))
    chat.ask("hello")
    tabs = first, second = on_each_replica(site, chat)

    first.send("endless")
    second.shows("So far")
    second.stop_button.click()
    expect(first.notices).to_contain_text("You stopped")

    first.ask("offer")
    buttons = [tab.page.get_by_role("dialog").get_by_role("button", name="Confirm") for tab in tabs]
    for tab, button in zip(tabs, buttons, strict=True):
        expect(tab.page.locator(".cartesianlayer .bars .point")).to_have_count(24)
        tab.pick("Accept")
        expect(button).to_be_enabled()
    at = first.page.evaluate("Date.now() + 1000")
    for button in buttons:
        button.evaluate("(b, at) => setTimeout(() => b.click(), at - Date.now())", at)
    for tab in tabs:
        tab.shows("You said Accept.")
    assert agent.prompts == ["hello", "endless", "offer", "Accept"]

    first.sign_out()
    expect(second.button("Sign in")).to_be_visible()


def test_a_tab_on_b_follows_a_turn_on_a_under_a_second_behind(site, agent, alice):
    holds = [Hold() for _ in range(5)]
    agent.on(
        "count", *[step for n, hold in enumerate(holds) for step in (hold, chunk(f"n{n} "))], Hold()
    )
    on_a = alice.tab(url=site.a.url).ask("hello")
    on_b = alice.tab(on_a.thread_id, url=site.b.url)
    on_a.send("count")
    lags = []
    for number, hold in enumerate(holds):
        hold.set()
        on_a.until(lambda word=f"n{number}": word in on_a.text)
        seen_on_a = time.monotonic()
        on_b.until(lambda word=f"n{number}": word in on_b.text)
        lags.append(time.monotonic() - seen_on_a)
    on_b.emit("stop")
    assert on_b.wait_for_turn(2).steps == on_a.wait_for_turn(2).steps
    assert sorted(lags)[2] < 1


def test_a_rolling_restart_and_a_new_replica_leave_a_running_turn_alone(site, agent, alice):
    agent.on("go", chunk("Start "), hold := Hold(), chunk("end"))
    on_a = alice.tab(url=site.a.url)
    on_a.send("go")
    on_a.until(lambda: on_a.text)
    site.b.restart()
    on_b = alice.tab(on_a.thread_id, url=site.b.url)
    site.a.terminate()
    time.sleep(LEASE_SECONDS + 2)  # long enough for B to have reaped it, if it were going to

    hold.set()

    assert on_b.wait_for_turn(1).text == "Start end"
    assert site.a.wait() == 0
    assert alice.stored(on_a.thread_id)[0]["outcome"] == "completed"


def test_killing_a_marks_its_turn_interrupted_on_b(site, agent, alice):
    agent.on("go", chunk("So far"), Hold())
    on_a = alice.tab(url=site.a.url)
    on_a.send("go")
    on_a.until(lambda: on_a.text)
    on_b = alice.tab(on_a.thread_id, url=site.b.url)
    on_b.until(lambda: on_b.text)
    site.a.kill()
    assert "was interrupted" in on_b.wait_for_turn(1).props("Notice")[0]["lines"][0]
    assert on_b.ask("next").text == "So farYou said next."


def test_a_database_restart_longer_than_the_lease_interrupts_nothing(site, agent, alice):
    agent.on("go", chunk("Start "), hold := Hold(), chunk("end"))
    on_a = alice.tab(url=site.a.url)
    on_a.send("go")
    on_a.until(lambda: on_a.text)
    on_b = alice.tab(on_a.thread_id, url=site.b.url)
    site.postgres.stop()
    time.sleep(LEASE_SECONDS + 1)
    with site.a.frozen():  # B reaches the database first, and finds the lease run out
        site.postgres.start()
        time.sleep(LEASE_SECONDS / 2)
    hold.set()
    assert on_b.wait_for_turn(1).text == "Start end"
    assert on_b.props("Notice") == []


def test_a_lost_listen_connection_misses_no_sign_out(site, alice):
    on_b = alice.tab(url=site.b.url)
    listeners = """from pg_stat_activity
        where application_name = 'frontdesk signals' and datname = current_database()"""
    with site.b.frozen():
        site.sql(f"select pg_terminate_backend(pid) {listeners}")
        until(lambda: site.sql(f"select count(*) {listeners}") == "1")
        alice.http.post(f"{site.a.url}/logout")
        time.sleep(0.5)  # A's signal goes out, and nobody hears it
    on_b.wait_until_closed(seconds=3)


def test_metrics_and_logs_tell_of_turns_and_hold_no_chat_text(site, agent, alice):
    agent.on("my salary", chunk("your rate"), {"type": "usage"}, {"type": "usage"})
    tab = alice.tab(url=site.a.url).ask("my salary")
    tab.send("")
    metrics = httpx.get(f"http://127.0.0.1:{site.metrics_port}/metrics").text
    values = dict(line.rsplit(" ", 1) for line in metrics.splitlines() if line[0] != "#")
    for name in (
        'turns_total{outcome="completed"}',
        "first_token_seconds_count",
        'agent_errors_total{cause="contract"}',
        'refusals_total{reason="bad_request"}',
        "open_sockets",
    ):
        assert float(values[f"frontdesk_{name}"]) >= 1
    assert alice.http.get("/metrics").status_code == 404
    reference = tab.state["turn"].replace("-", "")[:10].upper()
    events = [line["event"] for line in site.a.logged(reference=reference)]
    assert events == ["the agent broke the contract", "turn ended"]
    assert site.a.logged(event="refused", reason="bad_request")
    assert site.a.logged(event="signed in") or site.b.logged(event="signed in")
    assert not any(words in site.a.log for words in ("salary", "your rate"))
