"""Migrations run inside the caller's transaction, which holds the catalog's write lock."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
