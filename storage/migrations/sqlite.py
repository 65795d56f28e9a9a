"""The care that an upgrade needs on SQLite, where altering a table means rebuilding it."""

import glob
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, event

from storage.errors import StorageError

_REBUILT = "_alembic_tmp_"  # Alembic's prefix for a table's replacement


@contextmanager
def upgrading(tx: Connection) -> Iterator[None]:
    """A transaction with foreign keys off. With them on, rebuilding a table cascades its deletes.

    SQLite ignores the switch inside a transaction, so it is made outside.
    """
    tx.exec_driver_sql("PRAGMA foreign_keys = OFF")
    try:
        tx.exec_driver_sql("BEGIN IMMEDIATE")
        yield
        tx.commit()
    finally:
        tx.rollback()
        tx.exec_driver_sql("PRAGMA foreign_keys = ON")


def copy_aside(path: Path, revision: str) -> None:
    """Leave byline.db.schema-0001 beside byline.db. The copy gets that name once it is whole.

    The caller holds the write lock, so whatever an earlier attempt left can be deleted.
    """
    aside = path.with_name(f"{path.name}.schema-{revision}")
    partial = aside.with_name(f"{aside.name}.partial")
    try:
        for hidden in path.parent.glob(f".byline-*/{glob.escape(path.name)}"):  # of schema 0012
            shutil.rmtree(hidden.parent)
        partial.unlink(missing_ok=True)
        partial.touch(0o600)
        with closing(sqlite3.connect(path)) as old, closing(sqlite3.connect(partial)) as new:
            new.execute("PRAGMA journal_mode = OFF")
            old.backup(new)
            new.execute("PRAGMA journal_mode = DELETE")
        partial.replace(aside)
    except (sqlite3.Error, OSError) as error:
        with suppress(OSError):
            partial.unlink()
        raise StorageError(
            f"The database was not upgraded, as it could not be copied to {aside} first: {error}."
        ) from error


@contextmanager
def safe_rebuilds(tx: Connection) -> Iterator[None]:
    """Keeps what Alembic's rebuild of a table drops, and checks the foreign keys afterwards."""
    tables = "SELECT name, sql FROM sqlite_master WHERE type = 'table'"
    existing = {name for name, _ in tx.exec_driver_sql(tables)}
    numbered = "sqlite_sequence" in existing
    counters = tx.exec_driver_sql("SELECT name, seq FROM sqlite_sequence").all() if numbered else []

    def keep_options(table: Table, connection: Connection, **_: Any) -> None:
        if connection is tx and table.name.startswith(_REBUILT):
            name = table.name.removeprefix(_REBUILT)
            sql = tx.exec_driver_sql(f"{tables} AND name = ?", (name,)).one().sql
            table.dialect_options["sqlite"]["autoincrement"] = "AUTOINCREMENT" in sql
            table.dialect_options["sqlite"]["with_rowid"] = "WITHOUT ROWID" not in sql

    event.listen(Table, "before_create", keep_options)
    try:
        yield
    finally:
        event.remove(Table, "before_create", keep_options)
    # A rebuilt table counts on from its highest row, and would reuse the ids of deleted ones.
    for name, last in counters:
        tx.exec_driver_sql(
            "UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (last, name)
        )
    if orphan := tx.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise StorageError(
            f"The upgrade was undone: a row of {orphan[0]} would refer to nothing in {orphan[2]}."
        )
