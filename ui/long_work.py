"""Work that grows with a thread or a table, done one piece at a time beside the event loop.

More threads would finish no sooner, and each would take its share of the interpreter from the loop.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")
WORKER = ThreadPoolExecutor(max_workers=1)
QUEUES: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


async def long_work(owner: str, work: Callable[[], T]) -> T:
    """Customers take turns, so that one who asks for much holds the others up for one piece."""
    async with QUEUES.setdefault(owner, asyncio.Lock()):
        return await asyncio.wrap_future(WORKER.submit(work))
