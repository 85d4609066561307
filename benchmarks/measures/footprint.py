"""Start time and memory: at rest, for each open tab, and over a long run."""

import asyncio
import time
from contextlib import AsyncExitStack
from statistics import median

from benchmarks.apps import App
from benchmarks.client import Customer
from benchmarks.history import past_threads
from benchmarks.measures.turns import CUSTOMERS, converse
from benchmarks.report import Figure, Goal, markdown
from benchmarks.rig import Rig
from benchmarks.script import BRIEF

NO_WORSE = Goal("1.15")
STAGES = 10


def restart_seconds(app: App) -> float:
    app.process.kill()
    began = time.monotonic()
    app.process.start()
    return time.monotonic() - began


async def bytes_a_session(app: App, sessions: int) -> float:
    """A session is one customer, signed in, with an open tab that has had one turn."""
    async with app.tabs(CUSTOMERS) as tabs, AsyncExitStack() as open_tabs:
        await converse(tabs, BRIEF, 2)
        await app.settled_cpu()
        before = app.resident_bytes()
        for customer in (await app.customers(CUSTOMERS + sessions))[CUSTOMERS:]:
            tab = await open_tabs.enter_async_context(customer.tab())
            await tab.ask(BRIEF)
        await app.settled_cpu()
        return (app.resident_bytes() - before) / sessions


async def footprint(rig: Rig, app: App) -> list[Figure]:
    start = median(restart_seconds(app) for _ in range(rig.size(3, 1)))
    await app.settled_cpu()
    idle = app.resident_bytes()
    session = await bytes_a_session(app, rig.size(200, 30))
    return [
        Figure("Idle memory", idle / 1e6, "MB", NO_WORSE),
        Figure("Start time", start, "s", NO_WORSE),
        Figure("Memory a session", session / 1e3, "kB", NO_WORSE),
    ]


async def take_turns(app: App, each: int) -> None:
    async with app.tabs(CUSTOMERS) as tabs:
        await converse(tabs, BRIEF, each)


async def reconnect(customer: Customer, thread_id: str, times: int) -> None:
    """Half of the tabs resume a thread, and half open on the first screen."""
    for number in range(times):
        async with customer.tab("" if number % 2 else thread_id):
            pass


async def memory(rig: Rig) -> str:
    # Engine.IO keeps a closed socket until its next ping, so the run must outlast 25 seconds.
    each = rig.size(250, 2)
    async with rig.frontdesk() as app:
        customers = await app.customers(CUSTOMERS)
        threads = {c: past_threads(c.name, 1, turns=10)[0] for c in customers}
        await app.seed(list(threads.values()))

        async def resident() -> float:
            await app.settled_cpu()
            return app.resident_bytes() / 1e6

        turns = [await resident()]
        for _ in range(STAGES):
            await take_turns(app, each)
            turns.append(await resident())
        connects = turns[-1:]
        for _ in range(STAGES):
            await asyncio.gather(*(reconnect(c, str(t.id), each) for c, t in threads.items()))
            connects.append(await resident())
    rows = [
        [f"{stage * each * CUSTOMERS:,}", f"{turns[stage]:.1f}", f"{connects[stage]:.1f}"]
        for stage in range(STAGES + 1)
    ]
    late = [f"{along[-1] - along[STAGES // 2]:+.1f}" for along in (turns, connects)]
    heading = ["Resident MB after", "that many turns", "then that many connects"]
    return markdown(heading, [*rows, ["Growth over the second half", *late]])
