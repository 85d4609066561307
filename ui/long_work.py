"""Work that grows with a thread or a table, done one piece at a time beside the event loop.

More threads would finish no sooner, and each would take its share of the interpreter from the loop.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
WORKER = ThreadPoolExecutor(max_workers=1)


async def long_work(work: Callable[[], T]) -> T:
    return await asyncio.wrap_future(WORKER.submit(work))
