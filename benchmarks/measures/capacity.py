"""How many streams one core carries before tokens come late.

Each customer takes two turns, and their starts are spread over the first. Only the tokens due
while everyone is streaming count. Lag runs from the prompt, so a queue before the agent counts too.
"""

import asyncio
import os
import time
from dataclasses import dataclass
from statistics import quantiles

from benchmarks.apps import MOST_CUSTOMERS, App, Stock
from benchmarks.machine import cpu_seconds
from benchmarks.measures.turns import converse
from benchmarks.report import Figure, Goal, milliseconds
from benchmarks.rig import Rig
from benchmarks.script import BRIEF, Script
from benchmarks.timing import progress

MOST_LAG_SECONDS = 0.25
CLOSE_ENOUGH = 1.15


@dataclass(frozen=True)
class Trial:
    streams: int
    lag: float  # the 95th percentile
    shares: dict[str, float]  # of a core, for each process


async def cpu_shares(pids: dict[str, int], after: float, seconds: float) -> dict[str, float]:
    await asyncio.sleep(after)
    before = {name: cpu_seconds(pid) for name, pid in pids.items()}
    await asyncio.sleep(seconds)
    return {name: (cpu_seconds(pid) - before[name]) / seconds for name, pid in pids.items()}


async def trial(rig: Rig, app: App, streams: int) -> Trial:
    script = Script(tokens=rig.size(400, 80))
    length = script.due(script.tokens)
    pids = {"server": app.process.pid, "client": os.getpid(), "agent": rig.agent.pid}
    async with app.tabs(streams) as tabs:
        for start in range(0, streams, 10):
            await converse(tabs[start : start + 10], BRIEF, 1)  # makes the threads
        await app.settled_cpu()
        full = time.monotonic() + length
        replies, shares = await asyncio.gather(
            converse(tabs, script, 2), cpu_shares(pids, length, length)
        )
    lags = [lag for reply in replies for due, lag in reply.lags() if full <= due < full + length]
    return Trial(streams, quantiles(lags, n=20)[-1], shares)


async def capacity(rig: Rig, app: App) -> list[Figure]:
    """Double until it fails, then halve the gap. The figure is the most that passed."""
    streams = rig.size(20 if isinstance(app, Stock) else 160, 4)
    best, too_many = Trial(0, 0, dict.fromkeys(("server", "client", "agent"), 0)), None
    for _ in range(rig.size(7, 2)):
        tried = await trial(rig, app, streams)
        used = ", ".join(f"{name} {share:.0%}" for name, share in tried.shares.items())
        progress(f"  {streams} streams: p95 lag {tried.lag * 1000:.0f} ms; CPU: {used}")
        if tried.lag < MOST_LAG_SECONDS:
            best = tried
        else:
            too_many = streams
        streams = (best.streams + too_many) // 2 if too_many else min(streams * 2, MOST_CUSTOMERS)
        if streams == best.streams or (too_many and too_many <= best.streams * CLOSE_ENOUGH):
            break
    name = "Concurrent 80 token/s streams on one core, p95 lag under 250 ms"
    return [
        Figure(name, best.streams, "" if too_many else "or more", Goal("10", at_least=True)),
        milliseconds("… p95 lag at that load", best.lag),
        *(Figure(f"… the {who}'s CPU", share * 100, "%") for who, share in best.shares.items()),
    ]
