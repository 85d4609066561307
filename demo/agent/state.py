"""What the agent remembers of a conversation, and what it is told of a turn."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from demo.agent.loans import Loan


@dataclass(frozen=True)
class Offer:
    reference: str
    loan: Loan
    expires_at: datetime

    @property
    def acceptance(self) -> str:
        """The only prompt that accepts this offer."""
        return f"Accept offer {self.reference}"


@dataclass(frozen=True)
class Payout:
    offer: Offer
    decision_id: str
    paid_at: datetime


@dataclass(frozen=True)
class State:
    currency: str = "USD"
    amount: Decimal | None = None
    months: int | None = None
    offer: Offer | None = None  # the only one that can still be accepted
    declined: bool = False
    payouts: tuple[Payout, ...] = ()


@dataclass(frozen=True)
class Turn:
    prompt: str
    customer_name: str
    now: datetime
    reference: str  # unique; it names the offer, if this turn makes one
    decision_id: str | None = None  # present only when the customer confirmed a binding pick
