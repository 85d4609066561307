"""Repeating a measurement, within a bound on both its count and its time."""

import sys
import time
from collections.abc import Awaitable, Callable
from statistics import median
from typing import TypeVar

ENOUGH_SECONDS = 6
T = TypeVar("T")


def progress(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


async def samples(take: Callable[[], Awaitable[T]], most: int) -> list[T]:
    """Take `most` samples, or fewer of something slow."""
    deadline = time.monotonic() + ENOUGH_SECONDS
    taken = [await take()]
    while len(taken) < most and time.monotonic() < deadline:
        taken.append(await take())
    return taken


async def seconds_for(action: Awaitable[object]) -> float:
    began = time.monotonic()
    await action
    return time.monotonic() - began


async def median_seconds(action: Callable[[], Awaitable[object]], most: int) -> float:
    return median(await samples(lambda: seconds_for(action()), most))
