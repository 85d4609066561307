"""What a customer does, timed through the page's own requests, at a given scale."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from statistics import median

from benchmarks.apps import App
from benchmarks.client import Customer, Tab
from benchmarks.history import PastThread, past_threads
from benchmarks.measures.threads import list_threads, reopen, search
from benchmarks.reply import Reply, check
from benchmarks.script import BRIEF, Script
from benchmarks.timing import median_seconds, samples, seconds_for

Timings = dict[str, float]


@dataclass(frozen=True)
class Sizes:
    threads_in_all: int = 10_000
    own_threads: int = 50  # of 20 turns each
    long_thread_turns: int = 100
    answer_tokens: int = 10_000
    table_rows: int = 1000
    chart_rows: int = 360
    form_fields: int = 50


@dataclass(frozen=True)
class Scene:
    """A customer with a past, in a full database."""

    app: App
    customer: Customer
    sizes: Sizes
    threads: list[PastThread]
    long_threads: list[PastThread]  # one for each repeat, as deleting uses them up
    oldest_thread: PastThread  # someone else's

    @property
    def repeats(self) -> int:
        return len(self.long_threads)

    async def time(self, actions: dict[str, Callable[[], Awaitable[object]]]) -> Timings:
        return {name: await median_seconds(act, self.repeats) for name, act in actions.items()}


async def sign_in(scene: Scene) -> None:
    visitor = Customer(scene.app.url, scene.customer.name)
    async with visitor.http:
        await scene.app.sign_in(visitor)


async def sidebar(scene: Scene) -> Timings:
    customer, thread = scene.customer, scene.long_threads[0]
    renamed = {"threadId": str(thread.id), "name": "The car loan"}
    return await scene.time(
        {
            "Sign in": partial(sign_in, scene),
            "List": partial(list_threads, customer),
            "Search": partial(search, customer, scene.threads[0]),
            "Rename": partial(customer.fetch, "/project/thread", "PUT", json=renamed),
        }
    )


async def long_thread(scene: Scene) -> Timings:
    customer, thread = scene.customer, scene.long_threads[0]
    doomed = [{"threadId": str(thread.id)} for thread in scene.long_threads]

    async def download(ending: str) -> None:
        body = await customer.fetch(f"/thread/{thread.id}/conversation.{ending}")
        check(thread.exchanges[-1].question.encode() in body, "the download to reach the end")

    return await scene.time(
        {
            "Resume the long thread, whole": partial(reopen, customer, thread),
            "Download it as HTML": partial(download, "html"),
            "Download it as JSON": partial(download, "json"),
            "Delete it": lambda: customer.fetch("/project/thread", "DELETE", json=doomed.pop()),
        }
    )


async def answers(scene: Scene) -> Timings:
    customer, sizes = scene.customer, scene.sizes
    async with customer.tab() as tab:
        await tab.ask(BRIEF)
        turn_id = tab.latest["window_message"]["turn"]
        feedback = {"forId": turn_id, "threadId": tab.thread_id, "value": 1, "comment": "Clear"}
        body = {"feedback": feedback, "sessionId": tab.session_id}
        return await scene.time(
            {
                "A short answer, unpaced": partial(tab.ask, BRIEF),
                "Feedback": partial(customer.fetch, "/feedback", "PUT", json=body),
                "The long answer, unpaced": partial(tab.ask, Script(sizes.answer_tokens, rate=0)),
                "The chart": partial(tab.ask, Script(rate=0, chart=sizes.chart_rows)),
            }
        )


async def table(scene: Scene) -> Timings:
    customer, count = scene.customer, scene.sizes.table_rows
    async with customer.tab() as tab:
        show = partial(tab.ask, Script(rate=0, table=count))
        props = (await show()).props("Table")

        async def rows() -> None:
            shown = list(props["rows"])
            while len(shown) < count:
                more = await customer.fetch(f"{props['url']}/rows.json?start={len(shown)}")
                check(json.loads(more), "more rows")
                shown += json.loads(more)

        async def csv() -> None:
            lines = (await customer.fetch(f"{props['url']}/rows.csv")).splitlines()
            check(len(lines) == count + 1, "a heading and every row")

        return await scene.time({"The table": show, "All its rows": rows, "Its CSV": csv})


async def offer(scene: Scene, tab: Tab) -> Reply:
    return await tab.ask(Script(rate=0, chart=scene.sizes.chart_rows, options=2))


async def decide(tab: Tab, asked: Reply) -> bytes:
    """Read the confirmation, make the binding pick, and return its receipt."""
    await tab.customer.fetch(f"/turns/{asked.standing['turn_id']}/summary.html")
    reply = await tab.pick(asked, option=1)
    return await tab.customer.fetch(reply.standing["receipt_url"])


async def picks(scene: Scene) -> Timings:
    async with scene.customer.tab() as tab:

        async def plain() -> float:
            return await seconds_for(tab.pick(await offer(scene, tab), option=0))

        async def binding() -> float:
            return await seconds_for(decide(tab, await offer(scene, tab)))

        return {
            "Pick, under the chart": median(await samples(plain, scene.repeats)),
            "Binding pick, with its receipt": median(await samples(binding, scene.repeats)),
        }


async def form(scene: Scene) -> Timings:
    async with scene.customer.tab() as tab:
        show = partial(tab.ask, Script(rate=0, form=scene.sizes.form_fields))

        async def send() -> float:
            return await seconds_for(tab.press(await show()))

        shown = await scene.time({"The form": show})
        return shown | {"Fill it in and send it": median(await samples(send, scene.repeats))}


async def ag_ui(app: App, sizes: Sizes, repeats: int) -> Timings:
    """Each run is sent the whole thread, so a long one is a cost of its own."""
    [customer] = await app.customers(1)
    [thread] = past_threads(customer.name, 1, sizes.long_thread_turns)
    await app.seed([thread])
    timings = {}
    for name, thread_id, script in (
        ("AG-UI: a short answer in the long thread", str(thread.id), BRIEF),
        ("AG-UI: the long answer, unpaced", "", Script(sizes.answer_tokens, rate=0)),
    ):
        async with customer.tab(thread_id) as tab:
            timings[name] = await median_seconds(partial(tab.ask, script), repeats)
    return timings
