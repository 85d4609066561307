"""What the commands that work on the database share: opening it, and finding a customer."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from cli.errors import CommandError
from cli.terminal import printable
from conversation.values import storable
from persistence.customers import Account, Customers
from persistence.schema import current_version, known_versions
from persistence.store import Store, open_store
from settings import StoreSettings
from telemetry import configure_logging


@asynccontextmanager
async def existing_store() -> AsyncIterator[Store]:
    """The store, if its schema is this version's. Nothing is created or migrated."""
    settings = StoreSettings.read(os.environ)
    configure_logging("warning")
    async with open_store(settings, statement_seconds=None) as store:
        if (file := store.database.file) and not file.is_file():
            raise CommandError(f"There is no database at {file}. Check FRONTDESK_DATABASE_URL.")
        version, newest = await current_version(store.database), known_versions()[-1]
        if version is None:
            raise CommandError(
                "The database has no Frontdesk tables. "
                "Check FRONTDESK_DATABASE_URL; if it is right, run `frontdesk migrate`."
            )
        if version != newest:
            raise CommandError(
                f"The database's schema ({version}) is older than this Frontdesk ({newest}). "
                "Run `frontdesk migrate` first."
            )
        yield store


async def customer_named(store: Store, typed: str) -> Account:
    name = storable(typed).strip()
    match await Customers(store.database).named(name):
        case [account]:
            return account
        case []:
            raise CommandError(
                f"No customer has the sub, username or email {name!r}. "
                "Frontdesk knows those who have signed in, and an erased one by sub alone."
            )
        case several:
            heading = f"{name!r} names {len(several)} customers. Give the sub of one:"
            raise CommandError("\n  ".join([heading, *map(described, several)]))


def described(account: Account) -> str:
    names = ", ".join(filter(None, (account.name, account.username, account.email)))
    return printable(f"{account.id} ({names or 'erased'})")
