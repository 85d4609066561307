"""PostgreSQL behind a relay, which can go silent or cut connections unnoticed as a network does."""

import asyncio
import gc
from contextlib import aclosing

import pytest
from sqlalchemy import func, literal, select, text

from conversation.errors import RefusedError
from persistence.outages import StoreUnavailableError, to_the_end
from persistence.store import open_database

ONE, SERVER_PROCESS = select(literal(1)), select(func.pg_backend_pid())


class Relay:
    def __init__(self, port):
        self.port = port
        self.silent = False
        self.swallowed = asyncio.Event()
        self.clients, self.doomed, self.cut_off = [], [], []

    async def serve(self, from_client, client):
        self.clients.append(client)
        from_server, server = await asyncio.open_connection("127.0.0.1", self.port)
        await asyncio.gather(
            self.carry(from_client, server, client), self.carry(from_server, client, client)
        )

    async def carry(self, source, target, client):
        while (data := await source.read(65536)) and client not in self.doomed:
            self.swallowed.set() if self.silent or client in self.cut_off else target.write(data)
        if client not in self.cut_off:
            target.close()


@pytest.fixture
async def relay(postgres):
    relay = Relay(postgres.port)
    async with await asyncio.start_server(relay.serve, "127.0.0.1") as server:
        port = server.sockets[0].getsockname()[1]
        relay.url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        yield relay
        for client in relay.clients:
            client.close()  # from Python 3.12, the server waits for those that were cut off


@pytest.fixture
async def database(relay):
    """A fault that asyncio would log fails the test."""
    faults = []
    asyncio.get_running_loop().set_exception_handler(lambda _, fault: faults.append(fault))
    async with aclosing(open_database(relay.url, statement_seconds=1)) as database:
        await asyncio.gather(database.run(ONE), database.run(ONE))
        yield database
    gc.collect()
    assert not faults


async def in_a_transaction(database, statement):
    async with database.transaction() as run:
        return await run(statement)


async def alone(database, statement):
    return await database.run(statement)


@pytest.mark.parametrize("way", [alone, in_a_transaction])
async def test_connections_that_died_unnoticed_fail_nothing(database, relay, way):
    await asyncio.gather(*(database.run(ONE) for _ in range(10)))
    relay.doomed = list(relay.clients)
    results = await asyncio.gather(*(way(database, ONE) for _ in range(6)))
    assert [tuple(row) for [row] in results] == [(1,)] * 6


@pytest.mark.parametrize("way", [alone, in_a_transaction])
async def test_a_silent_server_is_an_outage_that_ends_when_it_speaks(database, relay, way):
    relay.silent = True
    with pytest.raises(StoreUnavailableError):
        await asyncio.wait_for(way(database, ONE), 20)
    relay.silent = False
    assert await way(database, ONE)


async def under_a_lock(database, _=None):
    async with database.lock("a test"):
        return True


@pytest.mark.parametrize("way", [alone, in_a_transaction, under_a_lock])
async def test_a_failover_in_silence_costs_one_wait(database, relay, way):
    await asyncio.gather(*(way(database, ONE) for _ in range(4)))
    relay.cut_off = list(relay.clients)
    with pytest.raises(StoreUnavailableError):
        await asyncio.wait_for(way(database, ONE), 20)
    assert await asyncio.gather(*(way(database, ONE) for _ in range(4)))


async def test_a_replica_that_vanishes_does_not_keep_its_locks(postgres):
    url = postgres.create_database()
    async with (
        aclosing(open_database(url, statement_seconds=0.5)) as vanishing,
        aclosing(open_database(url, statement_seconds=20)) as other,
    ):
        with pytest.raises(StoreUnavailableError):
            async with vanishing.lock("a test"):
                taken = await asyncio.wait_for(under_a_lock(other), 15)
        assert taken


@pytest.mark.parametrize("error", [RefusedError("too_fast"), LookupError()], ids=repr)
async def test_an_error_of_ours_keeps_its_connection(database, error):
    [(before,)] = await database.run(SERVER_PROCESS)
    with pytest.raises(type(error)):
        async with database.transaction():
            raise error
    [(after,)] = await database.run(SERVER_PROCESS)
    assert after == before


async def test_an_outage_that_nobody_waits_for_any_more_is_not_logged_as_a_fault(database, relay):
    others = asyncio.all_tasks()
    relay.silent = True
    waiting = asyncio.create_task(to_the_end(database.run(ONE)))
    await relay.swallowed.wait()

    waiting.cancel()
    await asyncio.wait(asyncio.all_tasks() - others)

    relay.silent = False
    assert waiting.cancelled()


async def test_a_write_that_timed_out_stops_on_the_server_too(postgres):
    async with aclosing(open_database(postgres.create_database(), statement_seconds=1)) as database:
        await database.run(text("create table counter as select 0 as n"))
        async with database.transaction() as run:
            await run(text("select n from counter for update"))
            with pytest.raises(StoreUnavailableError):
                await database.run(text("update counter set n = 1"))
        assert [row.n for row in await database.run(text("select n from counter for update"))] == [
            0
        ]


async def test_cancelled_statements_do_not_pile_up_on_the_server(postgres):
    url = postgres.create_database()
    async with aclosing(open_database(url, pool_size=1)) as database:
        [(before,)] = await database.run(SERVER_PROCESS)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(database.run(select(func.pg_sleep(30))), 0.2)
        [(after,)] = await database.run(SERVER_PROCESS)
    assert after == before
