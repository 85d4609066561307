"""History: listing it, searching it, and opening a long thread while others are being served."""

import asyncio
import time
from functools import partial
from statistics import median

from benchmarks.apps import App
from benchmarks.client import SIDEBAR_PAGE, Customer
from benchmarks.history import RARE_WORD, PastThread, past_threads
from benchmarks.reply import check
from benchmarks.report import Figure, milliseconds
from benchmarks.rig import Rig
from benchmarks.timing import median_seconds, samples, seconds_for

PROBE_PAUSE_SECONDS = 0.005


async def list_threads(customer: Customer) -> None:
    check(len(await customer.threads()) == SIDEBAR_PAGE, "a full page of threads")


async def search(customer: Customer, wanted: PastThread) -> None:
    found = [thread["id"] for thread in await customer.threads(RARE_WORD)]
    check(str(wanted.id) in found, "the search to find its thread")


async def history(rig: Rig, app: App) -> list[Figure]:
    [customer] = await app.customers(1)
    await customer.threads(RARE_WORD)  # warms up
    threads = past_threads(customer.name, rig.size(500, 40), turns=20)
    await app.seed(threads)
    listing = await median_seconds(partial(list_threads, customer), rig.size(21, 2))
    searching = await median_seconds(partial(search, customer, threads[0]), rig.size(21, 2))
    size = f"{len(threads)} threads of 40 messages"
    return [
        milliseconds(f"History list, {size}", listing, "1/100"),
        milliseconds(f"History search, {size}", searching, "1/20"),
    ]


async def reopen(customer: Customer, thread: PastThread) -> tuple[float, float]:
    """Seconds from connecting until the thread opens, and until all of it has been sent."""
    began = time.monotonic()
    async with customer.tab(str(thread.id)) as tab:
        opened = time.monotonic()
        await tab.show_all()
        whole = time.monotonic()
        check(tab.resumed_messages == 2 * len(thread.exchanges), "every message of the thread")
    return opened - began, whole - began


async def stalls(customer: Customer, thread: PastThread, other: Customer) -> tuple[float, float]:
    """Another customer's longest wait for a small request, over the same two spans."""
    began, waits = time.monotonic(), {}
    resuming = asyncio.create_task(reopen(customer, thread))
    while not resuming.done():
        asked = time.monotonic() - began
        waits[asked] = await seconds_for(other.fetch("/user"))
        await asyncio.sleep(PROBE_PAUSE_SECONDS)
    opened, _ = resuming.result()
    return max(wait for asked, wait in waits.items() if asked < opened), max(waits.values())


def both_ways(name: str, taken: list[tuple[float, float]], goal: str) -> list[Figure]:
    opened, whole = map(median, zip(*taken, strict=True))
    return [
        milliseconds(f"{name}, until it opens", opened, goal),
        milliseconds(f"{name}, until all is sent", whole, goal),
    ]


async def resume(rig: Rig, app: App) -> list[Figure]:
    customer, other = await app.customers(2)
    warm_up, usual, long = (
        past_threads(customer.name, 1, turns)[0] for turns in rig.size((5, 200, 2000), (5, 20, 120))
    )
    await app.seed([warm_up, usual, long])
    await reopen(customer, warm_up)
    figures, repeats = [], rig.size(9, 1)
    for thread, goal in (usual, "1/15"), (long, "1/25"):
        taken = await samples(partial(reopen, customer, thread), repeats)
        figures += both_ways(f"Resume, {2 * len(thread.exchanges):,} messages", taken, goal)
    taken = await samples(partial(stalls, customer, long, other), repeats)
    return figures + both_ways("Another customer's stall during that resume", taken, "1/25")
