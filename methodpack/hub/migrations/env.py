"""Alembic's entry. `database.py` has opened the transaction and holds the lock."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
