"""The tables. Each name starts with `frontdesk_`, so they can share a database with any others."""

from datetime import UTC, datetime

from sqlalchemy import (
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    Uuid,
    false,
    text,
)

PREFIX = "frontdesk_"
metadata = MetaData()


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets the zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value if value.tzinfo else value.replace(tzinfo=UTC))


def belongs_to(table: Table) -> ForeignKey:
    return ForeignKey(table.c.id, ondelete="CASCADE")


customers = Table(
    "frontdesk_customers",
    metadata,
    Column("id", Text, primary_key=True),  # the identity provider's `sub`
    Column("name", Text, nullable=False),
    Column("username", Text),
    Column("email", Text),
    Column("held_since", Moment),
    Column("minute_began", Double, nullable=False, server_default="0"),
    Column("turns_this_minute", Integer, nullable=False, server_default="0"),
)

logins = Table(
    "frontdesk_logins",
    metadata,
    Column("id", Text, primary_key=True),  # the SHA-256 of the cookie's value
    Column("customer_id", Text, belongs_to(customers), nullable=False, index=True),
    Column("session_id", Text, index=True),  # Keycloak's `sid`
    Column("tokens", Text, nullable=False),  # encrypted
    Column("authenticated_at", Moment, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("active_at", Moment, nullable=False),
)

threads = Table(
    "frontdesk_threads",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("customer_id", Text, belongs_to(customers), nullable=False),
    Column("title", Text, nullable=False),
    Column("search_title", Text, nullable=False),
    Column("turn_count", Integer, nullable=False),
    Column("hidden", Boolean, nullable=False, server_default=false()),  # deleted under a hold
    Column("created_at", Moment, nullable=False),
    Column("active_at", Moment, nullable=False),
    Index("ix_frontdesk_threads_history", "customer_id", "active_at", "id"),
)

RUNNING = text("outcome IS NULL")
turns = Table(
    "frontdesk_turns",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("thread_id", Uuid, belongs_to(threads), nullable=False),
    Column("customer_id", Text, belongs_to(customers), nullable=False),
    Column("number", Integer, nullable=False),
    Column("message_id", Uuid, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("prompt", Text, nullable=False),
    Column("pick", Text),
    Column("outcome", Text),
    Column("lease_ends", Double, nullable=False),  # seconds, on the database's clock
    Column("stop_requested", Boolean, nullable=False, server_default=false()),
    Column("helpful", Boolean),
    Column("comment", Text),
    Column("search_text", Text, nullable=False),
    Column("entries", Text, nullable=False, server_default="[]"),  # JSON, written when it ends
    UniqueConstraint("thread_id", "number", name="uq_frontdesk_turns_number"),
    UniqueConstraint("customer_id", "message_id", name="uq_frontdesk_turns_message"),
    Index(
        "ix_frontdesk_turns_running",
        "thread_id",
        unique=True,
        postgresql_where=RUNNING,
        sqlite_where=RUNNING,
    ),
    Index(
        "ix_frontdesk_turns_customer_running",
        "customer_id",
        "outcome",  # always NULL here, but it makes SQLite's planner prefer this index
        postgresql_where=RUNNING,
        sqlite_where=RUNNING,
    ),
)

# A running turn's checkpoints. Appending them costs what is new, however long the answer grows.
pieces = Table(
    "frontdesk_pieces",
    metadata,
    Column("turn_id", Uuid, belongs_to(turns), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("entries", Text, nullable=False),
)

memories = Table(
    "frontdesk_memories",
    metadata,
    Column("thread_id", Uuid, belongs_to(threads), primary_key=True),
    Column("last_turn", Integer, nullable=False),
    Column("content", Text, nullable=False),
)

# No foreign keys: a decision outlives its thread, and its customer's erasure.
decisions = Table(
    "frontdesk_decisions",
    metadata,
    Column("id", Uuid, primary_key=True),
    Column("customer_id", Text, nullable=False, index=True),
    Column("thread_id", Uuid, nullable=False),
    Column("decided_at", Moment, nullable=False),
    Column("question", Text, nullable=False),
    Column("answer", Text, nullable=False),
    Column("delivery", Text, nullable=False),
    Column("record", Text, nullable=False),
    Column("receipt", Text, nullable=False),
)

# Every public key that has signed receipts, so that they verify after the secret key changes.
receipt_keys = Table(
    "frontdesk_receipt_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("public_key", Text, nullable=False),
)
