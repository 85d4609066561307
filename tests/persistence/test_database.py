import asyncio
import gc
from contextlib import aclosing

from sqlalchemy import select

from persistence.database import Database


async def test_an_outage_that_nobody_waits_for_any_more_is_not_logged_as_a_fault():
    faults, connections = [], asyncio.Queue()
    asyncio.get_running_loop().set_exception_handler(lambda _, fault: faults.append(fault))
    silent = await asyncio.start_server(lambda _, end: connections.put_nowait(end), "127.0.0.1")
    url = f"postgresql://nobody@127.0.0.1:{silent.sockets[0].getsockname()[1]}/nothing"
    async with silent, aclosing(Database(url)) as database:
        others = asyncio.all_tasks()
        waiting = asyncio.create_task(database.run(select(1)))
        connection = await connections.get()

        waiting.cancel()
        await asyncio.wait([waiting])
        connection.close()
        await asyncio.wait(asyncio.all_tasks() - others)

    del waiting
    gc.collect()
    assert not faults
