"""Reading decisions, and the public keys that verify their receipts. `turns.py` writes them."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import select

from conversation.turn import Delivery
from persistence.database import Database
from persistence.tables import decisions, receipt_keys
from persistence.threads import only


@dataclass(frozen=True, slots=True)
class DecisionSummary:
    id: UUID
    decided_at: datetime
    question: str
    answer: str
    delivery: Delivery


class Decisions:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, owner: str) -> list[DecisionSummary]:
        """The latest first."""
        columns = decisions.c["id", "decided_at", "question", "answer", "delivery"]
        query = select(*columns).where(decisions.c.customer_id == owner)
        rows = await self._database.run(query.order_by(decisions.c.decided_at.desc()))
        return [DecisionSummary(*row) for row in rows]

    async def receipt(self, owner: str, decision_id: UUID) -> str:
        query = select(decisions.c.receipt).where(
            decisions.c.id == decision_id, decisions.c.customer_id == owner
        )
        return str(only(await self._database.run(query)).receipt)

    async def remember_key(self, public_key: dict[str, Any]) -> None:
        values = {"id": public_key["kid"], "public_key": json.dumps(public_key)}
        await self._database.run(
            self._database.insert(receipt_keys).on_conflict_do_nothing(), values
        )

    async def public_keys(self) -> list[dict[str, Any]]:
        rows = await self._database.run(select(receipt_keys.c.public_key))
        return [json.loads(row.public_key) for row in rows]
