"""What the sample bank lends, and its arithmetic.

The payment and each month's interest are rounded half-up; the last payment clears the balance.
"""

from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property

from babel.numbers import format_currency, get_currency_precision

ANNUAL_RATE = Decimal("7.5")
SHORTEST_TERM, LONGEST_TERM = 6, 240
USUAL_TERMS = (12, 24, 36, 48, 60)
AMOUNT_LIMITS = {
    "USD": (Decimal(1_000), Decimal(2_000_000)),
    "EUR": (Decimal(1_000), Decimal(2_000_000)),
    "KRW": (Decimal(1_000_000), Decimal(2_000_000_000)),
}


def rounded(amount: Decimal, currency: str) -> Decimal:
    return amount.quantize(Decimal(10) ** -get_currency_precision(currency), ROUND_HALF_UP)


def money(amount: Decimal, currency: str) -> str:
    return format_currency(amount, currency, locale="en_US")


@dataclass(frozen=True)
class Instalment:
    period: int
    payment: Decimal
    principal: Decimal
    interest: Decimal
    balance: Decimal


@dataclass(frozen=True)
class Loan:
    principal: Decimal
    currency: str
    months: int
    annual_rate: Decimal = ANNUAL_RATE

    @property
    def monthly_payment(self) -> Decimal:
        rate = self.annual_rate / 1200
        return rounded(self.principal * rate / (1 - (1 + rate) ** -self.months), self.currency)

    @cached_property
    def schedule(self) -> tuple[Instalment, ...]:
        balance, payment, rows = self.principal, self.monthly_payment, []
        for period in range(1, self.months + 1):
            # Dividing last keeps an exact half cent exact.
            interest = rounded(balance * self.annual_rate / 1200, self.currency)
            repaid = balance if period == self.months else payment - interest
            balance -= repaid
            rows.append(Instalment(period, repaid + interest, repaid, interest, balance))
        return tuple(rows)

    @property
    def total_interest(self) -> Decimal:
        return sum((row.interest for row in self.schedule), Decimal(0))
