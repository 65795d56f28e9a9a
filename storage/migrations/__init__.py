"""Alembic migrations. A released one is never edited: add another and move HEAD."""

from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from storage.errors import StorageError
from storage.sql import serialize

if TYPE_CHECKING:
    from alembic.config import Config

# Named here so that an ordinary start does not pay for importing Alembic.
HEAD = "0001"


def is_current(tx: Connection) -> bool:
    return _revision(tx) == HEAD


def upgrade(tx: Connection) -> None:
    from alembic import command
    from alembic.script import ScriptDirectory

    serialize(tx, "migrations")
    config = configure(tx)
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if (found := _revision(tx)) and found not in known:
        raise StorageError(
            f"The database was written by a newer Byline (schema {found}; this one knows up to "
            f"{HEAD}). Upgrade Byline; nothing was changed."
        )
    command.upgrade(config, HEAD)


def configure(tx: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": tx})
    config.set_main_option("script_location", "storage:migrations")
    return config


def _revision(tx: Connection) -> str | None:
    if not inspect(tx).has_table("alembic_version"):
        return None
    return tx.scalar(text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]
