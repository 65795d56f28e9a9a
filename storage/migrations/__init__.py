"""Alembic migrations. A released one is never edited: add another and move HEAD."""

from contextlib import nullcontext
from threading import Lock
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from storage.errors import StorageError
from storage.migrations import sqlite
from storage.sql import is_sqlite, serialize

if TYPE_CHECKING:
    from alembic.config import Config

# Named here so that an ordinary start does not pay for importing Alembic.
HEAD = "0018"

# Alembic keeps its connection in a global, so a second thread's steps would reach the first's.
_ONE_AT_A_TIME = Lock()


def is_current(tx: Connection) -> bool:
    return _revision(tx) == HEAD


def require_current(tx: Connection) -> None:
    """Keeps a running process from writing to a schema that it does not know."""
    found = tx.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if found != HEAD:
        raise _too_new(found)


def outdated_revision(tx: Connection) -> str | None:
    """The schema to upgrade from. None for an empty or a current database."""
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory.from_config(configure(tx)).walk_revisions()
    if (found := _revision(tx)) and found not in {script.revision for script in scripts}:
        raise _too_new(found)
    return None if found == HEAD else found


def upgrade(tx: Connection) -> None:
    """On SQLite, foreign keys have to be off before the transaction begins."""
    from alembic import command

    serialize(tx, "migrations")
    if outdated_revision(tx) and not is_sqlite(tx):
        # Every writer reads this table first, so none overlaps the upgrade.
        tx.execute(text("LOCK TABLE alembic_version"))
    with _ONE_AT_A_TIME, sqlite.safe_rebuilds(tx) if is_sqlite(tx) else nullcontext():
        command.upgrade(configure(tx), HEAD)


def _too_new(found: str | None) -> StorageError:
    return StorageError(
        f"The database was written by a newer Byline (schema {found}; this one knows up to "
        f"{HEAD}). Upgrade Byline; nothing was changed."
    )


def configure(tx: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": tx})
    config.set_main_option("script_location", "storage:migrations")
    return config


def _revision(tx: Connection) -> str | None:
    if not inspect(tx).has_table("alembic_version"):
        return None
    return tx.scalar(text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]
