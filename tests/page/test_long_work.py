import asyncio
from functools import partial

from ui.long_work import long_work


async def test_one_customers_long_work_does_not_queue_ahead_of_anothers():
    done = []
    owners = ["alice", "alice", "alice", "bob"]
    await asyncio.gather(*(long_work(owner, partial(done.append, owner)) for owner in owners))
    assert done == ["alice", "bob", "alice", "alice"]
