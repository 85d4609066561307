"""Customers, their logins, and their threads."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

MOMENT = sa.DateTime(timezone=True)
RUNNING = sa.text("outcome IS NULL")


def owner(table: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"frontdesk_{table}.id", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "frontdesk_customers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("username", sa.Text),
        sa.Column("email", sa.Text),
        sa.Column("held_since", MOMENT),
        sa.Column("minute_began", sa.Double, nullable=False, server_default="0"),
        sa.Column("turns_this_minute", sa.Integer, nullable=False, server_default="0"),
    )
    op.create_table(
        "frontdesk_logins",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("customer_id", sa.Text, owner("customers"), nullable=False, index=True),
        sa.Column("session_id", sa.Text, index=True),
        sa.Column("tokens", sa.Text, nullable=False),
        sa.Column("authenticated_at", MOMENT, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("active_at", MOMENT, nullable=False),
    )
    op.create_table(
        "frontdesk_threads",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("customer_id", sa.Text, owner("customers"), nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("search_title", sa.Text, nullable=False),
        sa.Column("turn_count", sa.Integer, nullable=False),
        sa.Column("hidden", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("created_at", MOMENT, nullable=False),
        sa.Column("active_at", MOMENT, nullable=False),
        sa.Index("ix_frontdesk_threads_history", "customer_id", "active_at", "id"),
    )
    op.create_table(
        "frontdesk_turns",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("thread_id", sa.Uuid, owner("threads"), nullable=False),
        sa.Column("customer_id", sa.Text, owner("customers"), nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("message_id", sa.Uuid, nullable=False),
        sa.Column("started_at", MOMENT, nullable=False),
        sa.Column("prompt", sa.Text, nullable=False),
        sa.Column("pick", sa.Text),
        sa.Column("outcome", sa.Text),
        sa.Column("lease_ends", sa.Double, nullable=False),
        sa.Column("stop_requested", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("helpful", sa.Boolean),
        sa.Column("comment", sa.Text),
        sa.Column("search_text", sa.Text, nullable=False),
        sa.Column("entries", sa.Text, nullable=False, server_default="[]"),
        sa.UniqueConstraint("thread_id", "number", name="uq_frontdesk_turns_number"),
        sa.UniqueConstraint("customer_id", "message_id", name="uq_frontdesk_turns_message"),
        sa.Index(
            "ix_frontdesk_turns_running",
            "thread_id",
            unique=True,
            postgresql_where=RUNNING,
            sqlite_where=RUNNING,
        ),
    )
    op.create_table(
        "frontdesk_pieces",
        sa.Column("turn_id", sa.Uuid, owner("turns"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("entries", sa.Text, nullable=False),
    )
