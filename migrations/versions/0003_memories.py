"""What a protocol keeps for a thread between turns."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    thread = sa.ForeignKey("frontdesk_threads.id", ondelete="CASCADE")
    op.create_table(
        "frontdesk_memories",
        sa.Column("thread_id", sa.Uuid, thread, primary_key=True),
        sa.Column("last_turn", sa.Integer, nullable=False),
        sa.Column("content", sa.Text, nullable=False),
    )
