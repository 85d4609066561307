"""Alembic's entry point. `persistence.schema` holds the lock and the transaction around it."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
