"""The two apps while they run: how a customer signs in to each, and what its process uses."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

import psutil

from benchmarks.client import Customer, Tab
from benchmarks.history import PastThread, seed_frontdesk, seed_stock
from benchmarks.machine import cpu_seconds
from benchmarks.reply import check
from tests.support.processes import Process

MOST_CUSTOMERS = 800
QUIET_SECONDS = 0.25


def customer_name(number: int) -> str:
    """Their user name, password and id alike."""
    return f"customer{number}"


@dataclass
class App(ABC):
    url: str
    database_url: str
    process: Process
    cleanup: AsyncExitStack
    signed_in: list[Customer] = field(default_factory=list)

    @abstractmethod
    async def sign_in(self, customer: Customer) -> None: ...

    @abstractmethod
    async def seed(self, threads: Sequence[PastThread]) -> None: ...

    async def customers(self, count: int) -> list[Customer]:
        """That many different customers, signed in."""
        while len(self.signed_in) < count:
            customer = Customer(self.url, customer_name(len(self.signed_in)))
            self.cleanup.push_async_callback(customer.http.close)
            await self.sign_in(customer)
            self.signed_in.append(customer)
        return self.signed_in[:count]

    @asynccontextmanager
    async def tabs(self, count: int) -> AsyncIterator[list[Tab]]:
        """A new conversation each, for that many different customers."""
        async with AsyncExitStack() as stack:
            yield [await stack.enter_async_context(c.tab()) for c in await self.customers(count)]

    async def settled_cpu(self) -> float:
        """The server's CPU seconds once it is quiet: writes may go on after a turn has ended."""
        used = cpu_seconds(self.process.pid)
        for _ in range(240):
            await asyncio.sleep(QUIET_SECONDS)
            used, before = cpu_seconds(self.process.pid), used
            if used - before < QUIET_SECONDS / 10:
                return used
        raise TimeoutError("the server stayed busy with nothing to do")

    def resident_bytes(self) -> int:
        return psutil.Process(self.process.pid).memory_info().rss


class Frontdesk(App):
    async def sign_in(self, customer: Customer) -> None:
        credentials = {"username": customer.name, "password": customer.name}
        async with customer.http.get(f"{self.url}/auth/oauth/keycloak") as form:
            await form.read()
        async with customer.http.post(form.url, data=credentials) as landed:
            await landed.read()
        check(str(landed.url) == f"{self.url}/", f"to be signed in, not at {landed.url.path}")

    async def seed(self, threads: Sequence[PastThread]) -> None:
        await seed_frontdesk(self.database_url, threads)


class Stock(App):
    async def sign_in(self, customer: Customer) -> None:
        await customer.fetch("/auth/header", "POST", headers={"x-user": customer.name})

    async def seed(self, threads: Sequence[PastThread]) -> None:
        await seed_stock(self.database_url, threads)
