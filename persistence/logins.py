"""Rows for logins and for the customers that they name. Tokens arrive here already encrypted."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, delete, insert, or_, select, update

from persistence.database import Database
from persistence.tables import customers, logins

IDS_A_QUERY = 5000
ADD = insert(logins)
CHANGE = update(logins).where(logins.c.id == bindparam("login"))
FIND = select(logins, customers.c.name).join(customers).where(logins.c.id == bindparam("login"))


@dataclass(frozen=True, slots=True)
class Customer:
    id: str
    name: str
    username: str | None = None
    email: str | None = None


@dataclass(frozen=True, slots=True)
class Login:
    id: str
    customer_id: str
    session_id: str | None
    tokens: str
    authenticated_at: datetime
    created_at: datetime
    active_at: datetime
    name: str = ""


class LoginRows:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._existing = select(logins.c.id).where(database.among(logins.c.id, "ids"))
        self.lock = database.lock

    async def add(self, customer: Customer, login: Login) -> None:
        details = {"name": customer.name, "username": customer.username, "email": customer.email}
        upsert = self._database.insert(customers).values(id=customer.id, **details)
        async with self._database.transaction() as run:
            await run(upsert.on_conflict_do_update(index_elements=["id"], set_=details))
            await run(ADD, {column.name: getattr(login, column.name) for column in logins.c})

    async def find(self, login_id: str) -> Login | None:
        rows = await self._database.run(FIND, {"login": login_id})
        return Login(*rows[0]) if rows else None

    async def touch(self, login_id: str, now: datetime) -> None:
        await self._database.run(CHANGE, {"login": login_id, "active_at": now})

    async def save_tokens(self, login_id: str, tokens: str) -> None:
        await self._database.run(CHANGE, {"login": login_id, "tokens": tokens})

    async def missing(self, login_ids: Collection[str]) -> set[str]:
        ids, gone = list(login_ids), set(login_ids)
        for start in range(0, len(ids), IDS_A_QUERY):
            some = {"ids": ids[start : start + IDS_A_QUERY]}
            gone -= {row.id for row in await self._database.run(self._existing, some)}
        return gone

    async def remove(self, login_id: str) -> list[Login]:
        return await self._remove(logins.c.id == login_id)

    async def remove_session(self, session_id: str) -> list[Login]:
        return await self._remove(logins.c.session_id == session_id)

    async def remove_customer(self, customer_id: str) -> list[Login]:
        return await self._remove(logins.c.customer_id == customer_id)

    async def remove_expired(self, idle_since: datetime, created_before: datetime) -> list[Login]:
        return await self._remove(
            or_(logins.c.active_at < idle_since, logins.c.created_at < created_before)
        )

    async def _remove(self, which: ColumnElement[bool]) -> list[Login]:
        rows = await self._database.run(delete(logins).where(which).returning(logins))
        return [Login(*row) for row in rows]
