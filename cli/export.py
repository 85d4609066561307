"""`frontdesk export`: all that is stored of one customer, as JSON, written thread by thread."""

import json
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from uuid import UUID

from cli.database import customer_named, described, existing_store
from cli.errors import CommandError
from cli.terminal import counted, progress, show, tell
from conversation.export import thread_as_json
from persistence.customers import Account, Customers


async def export(name: str, path: Path | None) -> None:
    async with existing_store() as store:
        account, customers = await customer_named(store, name), Customers(store.database)
        ids = await customers.thread_ids(account.id)
        with private_file(path) if path else standard_output() as output:
            async for text in document(customers, account, ids):
                output.write(text.encode())
    if path:
        show(ids)
    tell(f"Exported {counted(len(ids), 'conversation')} of {described(account)}.")


async def document(customers: Customers, account: Account, ids: list[UUID]) -> AsyncIterator[str]:
    small = {
        "exported_at": datetime.now(UTC),
        "customer": asdict(account),
        "conversation_ids": list(map(str, ids)),
        "logins": await customers.logins(account.id),
    }
    large = {
        "decisions": decisions(customers, account.id),
        "conversations": conversations(customers, ids),
    }
    yield as_json(small).removesuffix("\n}")
    for member, items in large.items():
        yield f',\n  "{member}": ['
        separator = "\n"
        async for item in items:
            yield separator + as_json(item)
            separator = ",\n"
        yield "]"
    yield "\n}\n"


async def decisions(customers: Customers, owner: str) -> AsyncIterator[dict[str, Any]]:
    async for row in customers.decisions(owner):
        yield json.loads(row.record) | {"delivery": row.delivery, "receipt": row.receipt}


async def conversations(customers: Customers, ids: list[UUID]) -> AsyncIterator[dict[str, Any]]:
    with progress("Exporting", len(ids)) as advance:
        for id in ids:
            if found := await customers.conversation(id):
                unseen = {"hidden": found.hidden, "agent_memory": found.memory}
                yield thread_as_json(found.thread, found.turns) | unseen
            advance(1)


def as_json(value: dict[str, Any]) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, default=datetime.isoformat)


@contextmanager
def standard_output() -> Iterator[IO[bytes]]:
    if sys.stdout.isatty():
        raise CommandError("An export is for a file or a pipe. Give --output FILE.")
    yield sys.stdout.buffer
    sys.stdout.flush()


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """Only its owner can read it, and it appears whole or not at all."""
    if path.exists():
        raise CommandError(f"{path} exists already. Remove it, or choose another name.")
    if not path.parent.is_dir():
        raise CommandError(f"There is no folder {path.parent}.")
    with TemporaryDirectory(prefix=".export-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            yield file
        draft.rename(path)
