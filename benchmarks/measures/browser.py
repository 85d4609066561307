"""With a real Chromium: what an answer costs its main thread, and a cold page load the server."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from playwright.async_api import CDPSession, Page, Response, async_playwright

from benchmarks.apps import App
from benchmarks.client import Customer
from benchmarks.history import past_threads
from benchmarks.machine import CORES, running_on
from benchmarks.measures.turns import CUSTOMERS
from benchmarks.reply import check
from benchmarks.report import Figure, Goal, milliseconds
from benchmarks.rig import Rig
from benchmarks.script import Script, answer
from tests.support.chat import QUIET
from tests.support.programs import require

# Stock Chainlit's page names font and style hosts on the internet.
LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
PATIENCE_MILLISECONDS = 300_000
ANSWERS = '[data-step-type="assistant_message"]'
OPENS_THE_SOCKET = ("/ws/", "/set-session-cookie")


@asynccontextmanager
async def new_page(customer: Customer) -> AsyncIterator[Page]:
    """A signed-in browser with an empty cache."""
    async with AsyncExitStack() as stack:
        with running_on(CORES):  # it stands for the customer's own machine
            playwright = await stack.enter_async_context(async_playwright())
        browser = await playwright.chromium.launch(
            executable_path=require("chromium"), args=QUIET + LOOPBACK_ONLY
        )
        stack.push_async_callback(browser.close)
        page = await browser.new_page(viewport={"width": 1280, "height": 900}, locale="en-US")
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        cookies = customer.http.cookie_jar
        await page.context.add_cookies(
            [{"name": c.key, "value": c.value, "url": customer.url} for c in cookies]
        )
        yield page


async def task_seconds(devtools: CDPSession) -> float:
    metrics = (await devtools.send("Performance.getMetrics"))["metrics"]
    return float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))


async def settled_task_seconds(devtools: CDPSession) -> float:
    """The main thread's time so far, once it is mostly idle."""
    used = await task_seconds(devtools)
    for _ in range(120):
        await asyncio.sleep(0.5)
        used, before = await task_seconds(devtools), used
        if used - before < 0.05:
            return used
    raise TimeoutError("the page stayed busy with nothing to do")


async def answer_seconds(page: Page, script: Script) -> float:
    devtools = await page.context.new_cdp_session(page)
    await devtools.send("Performance.enable")
    await page.locator("#chat-input").fill(script.prompt)
    await page.locator("#chat-submit:enabled").wait_for()
    before = await settled_task_seconds(devtools)
    await page.keyboard.press("Enter")
    await asyncio.sleep(script.due(script.tokens))  # watching the page would be work for it too
    shown, last_token = (
        "text => document.body.textContent.includes(text)",
        answer(script.tokens)[-1],
    )
    await page.wait_for_function(shown, arg=last_token, polling=500)
    used = await settled_task_seconds(devtools) - before
    drawn = await page.locator(ANSWERS).last.inner_text()
    check(words(script.text) in words(drawn), "the whole answer on the page")
    return used


def words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text))


async def main_thread(rig: Rig, app: App) -> list[Figure]:
    [customer] = await app.customers(1)
    script, turns = Script(tokens=rig.size(2000, 80)), rig.size(100, 5)
    [thread] = past_threads(customer.name, 1, turns)
    await app.seed([thread])
    async with new_page(customer) as page:
        await page.goto(app.url)
        empty = await answer_seconds(page, script)
        await page.goto(f"{app.url}/thread/{thread.id}")
        await page.locator(ANSWERS).nth(turns - 1).wait_for()
        long = await answer_seconds(page, script)
    name = f"Browser main thread, an answer of {script.tokens:,} tokens"
    return [
        Figure(f"{name}, empty thread", empty, "s", Goal("1/5")),
        Figure(f"{name}, after {2 * turns} messages", long, "s", Goal("1/5")),
    ]


@dataclass(frozen=True)
class Recorded:
    method: str
    path: str
    body: bytes | None
    headers: dict[str, str]
    status: int

    async def replay(self, customer: Customer) -> None:
        async with customer.http.request(
            self.method,
            customer.url + self.path,
            data=self.body,
            headers=self.headers,
            raise_for_status=False,
            auto_decompress=False,
        ) as response:
            await response.read()
        check(response.status == self.status, f"{self.path} to answer as it did to Chromium")


async def record_page_load(customer: Customer) -> list[Recorded]:
    """Every request of a first visit, but for those that a tab makes to open its own socket."""
    responses: list[Response] = []
    async with new_page(customer) as page:
        page.on("response", lambda response: responses.append(response))
        await page.goto(customer.url)
        await page.locator("#chat-input").wait_for()
        await page.wait_for_load_state("networkidle")
        recorded = [await record(r, customer.url) for r in responses if customer.url in r.url]
    return [request for request in recorded if not request.path.startswith(OPENS_THE_SOCKET)]


async def record(response: Response, site: str) -> Recorded:
    request = response.request
    sent = await request.all_headers()
    headers = {k: v for k, v in sent.items() if k.startswith(("accept", "content-type"))}
    path = request.url.removeprefix(site)
    return Recorded(request.method, path, request.post_data_buffer, headers, response.status)


async def page_load(rig: Rig, app: App) -> list[Figure]:
    customers, visits = await app.customers(CUSTOMERS), rig.size(2, 1)
    requests = await record_page_load(customers[0])  # which also warms the server up

    async def visit(customer: Customer) -> None:
        for request in requests:
            await request.replay(customer)
        async with customer.tab():
            pass

    before = await app.settled_cpu()
    for _ in range(visits):
        await asyncio.gather(*map(visit, customers))
    used = (await app.settled_cpu() - before) / (visits * len(customers))
    return [
        milliseconds("Server CPU for a cold page load", used, "1/10"),
        Figure("… its requests, besides the socket's", len(requests)),
    ]
