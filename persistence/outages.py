"""How a statement can fail, in the same terms for both databases."""

import asyncio
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import asyncpg
from sqlalchemy.exc import DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from conversation.errors import RefusedError

CONNECT_SECONDS = 3
STATEMENT_SECONDS = 10
DRIVER_ERRORS = (
    OSError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)
T = TypeVar("T")


class ConflictError(Exception):
    """A constraint refused the write."""


class StoreUnavailableError(RefusedError):
    def __init__(self, cause: BaseException) -> None:
        super().__init__("store_unavailable")
        # The first line only: PostgreSQL's DETAIL can quote a row.
        self.detail = f"{type(cause).__name__}: {cause}".partition("\n")[0]


@contextmanager
def outages() -> Iterator[None]:
    try:
        yield
    except (IntegrityError, asyncpg.IntegrityConstraintViolationError) as error:
        raise ConflictError(str(error).partition("\n")[0]) from None
    except (DBAPIError, PoolTimeoutError, *DRIVER_ERRORS) as error:
        raise StoreUnavailableError(getattr(error, "orig", None) or error) from error


async def to_the_end(work: Coroutine[Any, Any, T]) -> T:
    """Cancelling this ends the wait, but not the work.

    `asyncio.shield` would log an outage that comes after the wait has ended as a crash.
    """
    task = asyncio.create_task(work)
    try:
        await asyncio.wait([task])
    except asyncio.CancelledError:
        task.add_done_callback(forgive_an_outage)
        raise
    return task.result()


def forgive_an_outage(task: asyncio.Task[Any]) -> None:
    with suppress(StoreUnavailableError, asyncio.CancelledError):
        task.result()
