"""Backups. One is always a SQLite file, so that it also moves data between engines."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sqlalchemy import URL, Table, delete, func, insert, select, text

from storage import search
from storage.database import Database, Tx
from storage.errors import StorageError
from storage.sql import is_sqlite
from storage.tables import baseline, destinations, follows, leases, metadata, versions

APPLICATION_ID = b"Byln"  # at byte 68 of a SQLite file's header


class Unusable(StorageError):
    """The file or the target does not allow a restore."""


class Contents(NamedTuple):
    destinations: int
    follows: int
    papers: int


def back_up(source: Database, path: Path) -> Contents:
    """A snapshot, safe beside a running service. The file appears only when it is whole."""
    with TemporaryDirectory(dir=path.parent, prefix=".byline-") as folder:
        partial = Path(folder) / "backup.db"
        partial.touch(0o600)
        with closing(_open(partial)) as target:
            contents = _copy(source, target)
        try:
            with closing(sqlite3.connect(partial)) as file:
                # Closing merges the write-ahead log too, but keeps quiet if the disk is full.
                file.execute("PRAGMA journal_mode = DELETE")
                file.execute(f"PRAGMA application_id = {int.from_bytes(APPLICATION_ID)}")
        except sqlite3.Error as error:
            raise StorageError(f"The copy failed: {error}.") from error
        partial.replace(path)
    return contents


def restore(path: Path, target: Database) -> Contents:
    """`path` is a backup, or a SQLite database of Byline's, even one in use."""
    # Opening may migrate, and the backup itself has to stay as it is.
    with TemporaryDirectory() as folder:
        copy = Path(folder) / "backup.db"
        _checked_copy(path, copy)
        with closing(_open(copy)) as source:
            return _copy(source, target)


def is_backup(path: Path) -> bool:
    """Whether the file is a backup: unlike a database in service, it has no write-ahead log."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(72)
    return header[68:] == APPLICATION_ID and header[18] == 1


def is_empty(tx: Tx) -> bool:
    tables = (destinations, baseline, versions)
    return not any(tx.execute(select(table).limit(1)).first() for table in tables)


def _checked_copy(path: Path, copy: Path) -> None:
    """Through SQLite, since a copy of the file alone would lack what its log holds."""
    try:
        with (
            closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as old,
            closing(sqlite3.connect(copy)) as new,
        ):
            if not old.execute("SELECT 1 FROM sqlite_master WHERE name = 'baseline'").fetchone():
                raise Unusable("it is not a backup of Byline's")
            old.backup(new)
            if new.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise Unusable("it is damaged")
    except sqlite3.Error as error:
        raise Unusable(str(error)) from error


def _open(path: Path) -> Database:
    database = Database(URL.create("sqlite", database=str(path)).render_as_string())
    database.migrate(keep_copy=False)
    return database


def _copy(source: Database, target: Database) -> Contents:
    with source.transaction(write=False) as old, target.transaction(write=True) as new:
        if not is_empty(new):
            raise Unusable(f"the database ({target.name}) is not empty")
        for table in metadata.sorted_tables:
            if table is leases:
                continue
            new.execute(delete(table))
            rows = old.execute(select(table).execution_options(yield_per=2000))
            for batch in rows.mappings().partitions():
                new.execute(insert(table), [dict(row) for row in batch])
        search.index_after(new, 0)
        continue_numbering(new, metadata.sorted_tables)
        counts = (select(func.count()).select_from(t) for t in (destinations, follows, baseline))
        return Contents(*(new.execute(count).scalar_one() for count in counts))


def continue_numbering(tx: Tx, tables: Iterable[Table]) -> None:
    """PostgreSQL's sequences do not notice rows that came with their own numbers."""
    if is_sqlite(tx):
        return
    for table in tables:
        if (column := table.autoincrement_column) is not None:
            tx.execute(
                text("SELECT setval(pg_get_serial_sequence(:table, :column), :last)"),
                {
                    "table": table.name,
                    "column": column.name,
                    "last": tx.scalar(select(func.max(column))) or 1,
                },
            )
