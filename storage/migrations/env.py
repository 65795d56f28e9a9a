"""Runs migrations inside the caller's transaction, so that a failed one leaves no trace."""

from alembic import context

from storage.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    transactional_ddl=True,
    target_metadata=metadata,  # for its naming convention
)
context.run_migrations()
