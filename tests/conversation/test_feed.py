import asyncio

from conversation.call import Caller
from conversation.feed import Feed
from conversation.running import RunningTurn
from tests.support.calls import a_turn


async def test_a_rest_between_frames_lasts_until_the_turn_ends():
    alice = Caller("alice", "Alice Kim", None, "token", None)
    running = RunningTurn(a_turn(), alice, store=None, clock=None, changed=None)
    feed = Feed(None, "alice", running.turn.thread_id, stored_turns=0)
    feed.follow(running)
    assert await feed.changes() == [running.turn]

    resting = asyncio.create_task(feed.rest(3600))
    feed.changed_here()
    await asyncio.wait([resting], timeout=0.05)
    assert not resting.done()

    running.ended.set()
    await asyncio.wait_for(resting, 10)
