"""Counting a customer's running turns must not read all that they ever took."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    running = sa.text("outcome IS NULL")
    op.create_index(
        "ix_frontdesk_turns_customer_running",
        "frontdesk_turns",
        ["customer_id", "outcome"],
        postgresql_where=running,
        sqlite_where=running,
    )
