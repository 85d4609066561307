"""`frontdesk erase`, `sign-out` and `hold`: what an operator does to one customer."""

import os
from collections.abc import Iterator
from contextlib import aclosing, contextmanager, suppress

from cli.database import customer_named, described, existing_store
from cli.errors import CommandError
from cli.terminal import confirm, counted, moment, progress, show, tell
from persistence.customers import Account, Customers
from persistence.retention import DecidingError, HeldError, Retention
from persistence.store import Store
from settings import Settings, SettingsError
from ui import chainlit_root

IN_KEYCLOAK = "End them in Keycloak's console, under the user's Sessions."


async def sign_out(name: str) -> None:
    settings = Settings.read(os.environ)
    async with existing_store() as store:
        account = await customer_named(store, name)
        ended, left = await end_logins(settings, store, account)
    tell(f"Ended {counted(ended, 'login')} of {described(account)}.")
    if left:
        raise CommandError(sessions_report(ended, left))
    tell(sessions_report(ended, left))


async def end_logins(settings: Settings, store: Store, account: Account) -> tuple[int, int]:
    """Returns how many logins ended, and how many of their Keycloak sessions did not."""
    with progress("Signing out"):
        chainlit_root.prepare()
        from auth.keycloak import Keycloak
        from auth.logins import Logins

        async with aclosing(Keycloak(settings)) as keycloak:
            return await Logins(settings, store, keycloak).sign_out_customer(account.id)


def sessions_report(logins: int, left: int) -> str:
    if left:
        return (
            f"{counted(left, 'Keycloak session')} could not be ended; "
            f"`frontdesk doctor` may say why. {IN_KEYCLOAK}"
        )
    if logins:
        return f"Ended {counted(logins, 'Keycloak session')}."
    return "There was no login, so no Keycloak session was ended."


async def erase(name: str, *, with_decisions: bool, yes: bool) -> None:
    async with existing_store() as store:
        account, retention = await customer_named(store, name), Retention(store)
        with refusals(account):
            await retention.check_erasable(account.id)
            await announce_erasure(store, account, with_decisions)
            if not yes:
                confirm()
            sessions = await end_sessions_if_set_up(store, account)
            with progress("Erasing"):
                erased = await retention.erase(account.id, with_decisions=with_decisions)
        show(erased.thread_ids)
        tell(f"Erased {account.id}, with {counted(len(erased.thread_ids), 'conversation')}.")
        tell(sessions or sessions_not_tried(erased.logins))
        if kept := len(await store.decisions.of(account.id)):
            command = f"frontdesk erase {account.id} --with-decisions"
            tell(f"Kept {counted(kept, 'decision')}. To remove those too: {command}")


async def announce_erasure(store: Store, account: Account, with_decisions: bool) -> None:
    customers = Customers(store.database)
    threads, logins = await customers.thread_ids(account.id), await customers.logins(account.id)
    decisions = counted(len(await store.decisions.of(account.id)), "decision")
    tell(
        f"This erases {described(account)}:",
        f"  {counted(len(threads), 'conversation')}, feedback included",
        f"  {counted(len(logins), 'login')}",
        f"  {decisions}, receipts included" if with_decisions else f"It keeps {decisions}.",
    )


async def end_sessions_if_set_up(store: Store, account: Account) -> str | None:
    """Erasing needs only the database. Keycloak is told when the app's settings are there too."""
    with suppress(SettingsError):
        return sessions_report(*await end_logins(Settings.read(os.environ), store, account))
    return None


def sessions_not_tried(logins: int) -> str:
    if not logins:
        return sessions_report(0, 0)
    return f"Keycloak sessions were not ended: that takes all of the app's settings. {IN_KEYCLOAK}"


@contextmanager
def refusals(account: Account) -> Iterator[None]:
    try:
        yield
    except HeldError:
        raise CommandError(
            f"Nothing was erased: {described(account)} is under a hold. "
            "`frontdesk hold --release` ends it."
        ) from None
    except DecidingError:
        raise CommandError(
            f"Nothing was erased: a decision of {described(account)} is on its way to the agent. "
            "Try again when its turn has ended."
        ) from None


async def hold(name: str) -> None:
    async with existing_store() as store:
        account = await customer_named(store, name)
        await Retention(store).hold(account.id)
    since = f"has been held since {moment(account.held_since)}" if account.held_since else "is held"
    tell(f"{described(account)} {since}. Nothing of theirs is deleted until the release.")


async def list_holds() -> None:
    async with existing_store() as store:
        held = await Customers(store.database).held()
    show(f"{moment(one.held_since)}  {described(one)}" for one in held if one.held_since)
    tell(f"{counted(len(held), 'customer')} held.")


async def release(name: str, *, yes: bool) -> None:
    async with existing_store() as store:
        account = await customer_named(store, name)
        if not account.held_since:
            tell(f"{described(account)} is not held.")
            return
        hidden = await Customers(store.database).thread_ids(account.id, only_hidden=True)
        tell(
            f"This releases {described(account)}, held since {moment(account.held_since)},",
            f"and removes {counted(len(hidden), 'conversation')} that they deleted under the hold.",
        )
        if not yes:
            confirm()
        show(removed := await Retention(store).release(account.id))
    tell(f"Released. Removed {counted(len(removed), 'conversation')}.")
