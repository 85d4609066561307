"""Measure Frontdesk beside the same app built on stock Chainlit, and print Markdown."""

import argparse
import logging
import signal
import sys
import time
import traceback
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import uvloop

from benchmarks import machine
from benchmarks.apps import App
from benchmarks.measures import browser, capacity, footprint, threads, turns, wide
from benchmarks.report import Figure, compared, comparison
from benchmarks.rig import RAISED_LIMITS, Rig, running_rig
from benchmarks.timing import progress

Measure = Callable[[Rig, App], Awaitable[list[Figure]]]

BESIDE_STOCK: dict[str, Measure] = {
    "capacity": capacity.capacity,
    "cpu": turns.cpu,
    "first-token": turns.first_token,
    "lag": turns.lag,
    "history": threads.history,
    "resume": threads.resume,
    "browser": browser.main_thread,
    "page-load": browser.page_load,
    "footprint": footprint.footprint,
}
FRONTDESK_ALONE: dict[str, Callable[[Rig], Awaitable[str]]] = {
    "wide": wide.wide,
    "memory": footprint.memory,
    "ag-ui": turns.ag_ui,
}
METHOD = (
    "Frontdesk runs as shipped (`frontdesk serve`, signed in through the demo's sign-in server), "
    f"but for a raised {', '.join(RAISED_LIMITS)}. PostgreSQL has fsync on."
)
QUICK = "**A quick run: it shows that the benchmark works. Its sizes are too small to judge by.**"


def parse_arguments() -> argparse.Namespace:
    names = f"by default {', '.join(BESIDE_STOCK)}; on request {', '.join(FRONTDESK_ALONE)}"
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", default=list(BESIDE_STOCK), help=names)
    parser.add_argument("--only", choices=["frontdesk"], help="skip stock Chainlit")
    parser.add_argument("--quick", action="store_true", help="use small sizes")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - {*BESIDE_STOCK, *FRONTDESK_ALONE}:
        parser.error(f"no measure is called {', '.join(sorted(unknown))}: {names}")
    return arguments


@contextmanager
def measuring(name: str, failed: list[str]) -> Iterator[None]:
    progress(f"{name}...")
    began = time.monotonic()
    try:
        yield
    except Exception:  # noqa: BLE001 - the other measures are still worth having
        traceback.print_exc()
        failed.append(name)
    progress(f"{name} took {time.monotonic() - began:.0f} s")


async def side_by_side(rig: Rig, measure: Measure, *, with_stock: bool) -> list[list[str]]:
    stock = {}
    if with_stock:
        async with rig.stock() as baseline:
            stock = {figure.name: figure for figure in await measure(rig, baseline)}
    async with rig.frontdesk() as app:
        return [compared(stock.get(figure.name), figure) for figure in await measure(rig, app)]


async def run(rig: Rig, names: list[str], *, with_stock: bool) -> list[str]:
    """Print the tables, and return the names of the measures that could not be taken."""
    rows: list[list[str]] = []
    failed: list[str] = []
    for name in names:
        with measuring(name, failed):
            if name in BESIDE_STOCK:
                rows += await side_by_side(rig, BESIDE_STOCK[name], with_stock=with_stock)
            else:
                print(await FRONTDESK_ALONE[name](rig), end="\n\n", flush=True)
    if rows:
        print(comparison("Stock Chainlit", "Frontdesk", rows), end="\n\n")
    return failed


def main() -> None:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped too
    # The sign-in server is stopped without ceremony after each measure, and would say so.
    logging.getLogger("uvicorn.error").addFilter(lambda log: "CancelledError" not in str(log.msg))
    notes = [*machine.describe(), METHOD, *([QUICK] if arguments.quick else [])]
    with running_rig(quick=arguments.quick) as rig:
        failed = uvloop.run(run(rig, arguments.names, with_stock=not arguments.only))
    print(*(f"- {note}" for note in notes), sep="\n")
    if failed:
        sys.exit(f"Could not measure: {', '.join(failed)}. The causes are above.")


if __name__ == "__main__":
    main()
