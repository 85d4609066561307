"""The record of a binding pick: who agreed, when, to what, and what was in front of them."""

from datetime import datetime
from uuid import UUID

from conversation.entries import Entries, Option
from conversation.values import Frozen


class Decision(Frozen):
    id: UUID  # also the id of the turn that delivers it
    conversation_id: UUID
    customer_id: str
    customer_name: str
    authenticated_at: datetime
    decided_at: datetime
    question: str
    options: tuple[Option, ...]
    answer: Option
    shown: Entries
