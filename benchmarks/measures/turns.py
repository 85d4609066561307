"""What a turn costs the server, and how soon its first token shows."""

import asyncio
from collections.abc import Sequence
from statistics import median, quantiles

from benchmarks.apps import App
from benchmarks.client import Tab
from benchmarks.reply import Reply
from benchmarks.report import Figure, compared, comparison, milliseconds
from benchmarks.rig import Rig
from benchmarks.script import Script

CUSTOMERS = 10
SHORT, CHART = Script(tokens=20), Script(tokens=20, chart=360)


async def converse(tabs: Sequence[Tab], script: Script, turns: int) -> list[Reply]:
    """Each tab asks back to back. Their starts are spread evenly over one answer's length."""

    async def customer(place: int, tab: Tab) -> list[Reply]:
        await asyncio.sleep(script.due(script.tokens) * place / len(tabs))
        return [await tab.ask(script) for _ in range(turns)]

    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(customer(place, tab)) for place, tab in enumerate(tabs)]
    return [reply for task in tasks for reply in task.result()]


async def cpu_a_turn(app: App, script: Script, turns: int) -> float:
    async with app.tabs(CUSTOMERS) as tabs:
        await converse(tabs, Script(chart=script.chart), 2)  # warms up, and makes the threads
        before = await app.settled_cpu()
        replies = await converse(tabs, script, turns)
        return (await app.settled_cpu() - before) / len(replies)


def text_turns(rig: Rig) -> list[tuple[Script, int]]:
    """A long and a short answer, and how many turns of each a customer takes."""
    return [(Script(tokens=rig.size(400, 80)), rig.size(2, 1)), (SHORT, rig.size(15, 2))]


async def cpu(rig: Rig, app: App) -> list[Figure]:
    cases = [*text_turns(rig), (CHART, rig.size(10, 1))]
    return [
        milliseconds(cpu_label(script), await cpu_a_turn(app, script, turns), goal)
        for (script, turns), goal in zip(cases, ("1/8", "1/5", "1/5"), strict=True)
    ]


def cpu_label(script: Script) -> str:
    chart = f" and a {script.chart}-row chart" if script.chart else ""
    return f"Server CPU a turn, {script.tokens} tokens{chart}"


async def first_token(rig: Rig, app: App) -> list[Figure]:
    async def typical(tabs: Sequence[Tab], turns: int) -> float:
        await app.settled_cpu()
        return median(reply.first_token for reply in await converse(tabs, SHORT, turns))

    async with app.tabs(CUSTOMERS) as tabs:
        await converse(tabs, SHORT, 1)
        alone = median([await typical(tabs[:1], 1) for _ in range(rig.size(11, 2))])
        busy = await typical(tabs, rig.size(10, 2))
    return [
        milliseconds("Time to first token, alone", alone, "1/2"),
        milliseconds(f"Time to first token, among {CUSTOMERS} busy customers", busy, "1/10"),
    ]


async def lag(rig: Rig, app: App) -> list[Figure]:
    """What frames cost a customer who has the server to themselves."""
    async with app.tabs(1) as [tab]:
        await tab.ask(SHORT)
        reply = await tab.ask(Script(tokens=(tokens := rig.size(2000, 80))))
    late = quantiles([lag for _, lag in reply.lags()], n=20)[-1]
    return [milliseconds(f"p95 lag for one customer alone, {tokens:,} tokens", late)]


async def ag_ui(rig: Rig) -> str:
    async def costs(**settings: str) -> list[Figure]:
        async with rig.frontdesk("PostgreSQL", **settings) as app:
            return [
                milliseconds(cpu_label(script), await cpu_a_turn(app, script, turns), "1.5")
                for script, turns in text_turns(rig)
            ]

    ours = await costs()
    theirs = await costs(**rig.speaking_ag_ui)
    return comparison("events", "AG-UI", map(compared, ours, theirs))
