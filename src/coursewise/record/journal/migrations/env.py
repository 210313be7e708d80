"""Alembic runs this, inside the transaction that `connecting._migrate` has opened."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
