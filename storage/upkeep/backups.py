"""Backups. One is always a SQLite file, so that it also moves data between engines."""

import os
import re
import secrets
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import NamedTuple

from sqlalchemy import URL, Table, delete, func, insert, select, text

from storage.database import Database, Tx
from storage.errors import StorageError
from storage.papers import search
from storage.sql import is_sqlite
from storage.tables import (
    baseline,
    destinations,
    digests,
    events,
    follows,
    leases,
    metadata,
    versions,
)
from storage.upkeep import state

APPLICATION_ID = b"Byln"  # at byte 68 of a SQLite file's header
# For so long, the database that a backup came from is trusted to show what was posted since.
# Later, another copy may have been in service.
MOVING = timedelta(hours=1)
# Buttons hold follows' ids, so a restore passes over any that were given out since the backup.
# It skips this many to twice as many, at random, so that two restores of one backup differ too.
IDS_PASSED_OVER = 1_000_000

_ORIGIN = "backup"  # in a backup's state: when it was taken, and of which SQLite file
_SENT = """
    SELECT address,
        (SELECT max(id) FROM digests WHERE destination = address),
        (SELECT count(message_id) FROM posts JOIN digests ON id = digest_id
            WHERE destination = address),
        (SELECT count(message_id) FROM notices WHERE destination = address)
    FROM destinations
"""

# Given the backup's time, and the destinations that were sent anything since, if that is known.
Finish = Callable[[Tx, datetime, set[str] | None], object]


class RestoreRefused(StorageError):
    """The file or the target does not allow a restore."""


class BackupContents(NamedTuple):
    destinations: int
    follows: int
    papers: int


def back_up(source: Database, path: Path) -> BackupContents:
    """Write a snapshot, safely beside a running service. The file appears only when whole."""
    original = str(Path(source.name).resolve()) if source.is_sqlite else None
    origin = {"at": datetime.now(UTC).isoformat(), "file": original}
    with _scratch(path.parent, "byline-partial-") as folder:
        partial = folder / "backup.db"
        partial.touch(0o600)
        with (
            closing(_open(partial)) as target,
            source.transaction(write=False) as old,
            target.transaction(write=True) as new,
        ):
            contents = _copy(old, new)
            state.put(new, _ORIGIN, origin)
        try:
            with closing(sqlite3.connect(partial)) as file:
                # Closing merges the write-ahead log too, but keeps quiet if the disk is full.
                file.execute("PRAGMA journal_mode = DELETE")
                file.execute(f"PRAGMA application_id = {int.from_bytes(APPLICATION_ID)}")
        except sqlite3.Error as error:
            raise StorageError(f"The copy failed: {error}.") from error
        partial.replace(path)
    return contents


def restore(path: Path, target: Database, finish: Finish = lambda *_: None) -> BackupContents:
    """Fill an empty database from a backup, or from a SQLite database, even one in use.

    `finish` runs last in the same transaction.
    """
    now = datetime.now(UTC)
    # Opening may migrate, and the backup itself has to stay as it is.
    with _scratch(Path(gettempdir()), "byline-restore-") as folder:
        copy = folder / "backup.db"
        _checked_copy(path, copy)
        with (
            closing(_open(copy)) as source,
            source.transaction(write=False) as old,
            target.transaction(write=True) as new,
        ):
            if not is_empty(new):
                raise RestoreRefused(f"the database ({target.name}) is not empty")
            contents = _copy(old, new)
            passed_over = IDS_PASSED_OVER + secrets.randbelow(IDS_PASSED_OVER)
            _count_on_from(new, follows, _last_id(old, follows) + passed_over)
            taken, served = _last_activity(old) or now, None
            if origin := state.get(old, _ORIGIN):
                state.put(new, _ORIGIN, None)
                taken = datetime.fromisoformat(origin["at"])
                if origin["file"] and now - taken < MOVING:
                    served = _served_since(copy, Path(origin["file"]))
            finish(new, taken, served)
            return contents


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
    """Copy and check a database through SQLite, since its file alone lacks what its log holds."""
    try:
        with (
            closing(_read_only(path)) as old,
            closing(sqlite3.connect(copy)) as new,
        ):
            if not old.execute("SELECT 1 FROM sqlite_master WHERE name = 'baseline'").fetchone():
                raise RestoreRefused("it is not a backup of Byline's")
            old.backup(new)
            if new.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise RestoreRefused("it is damaged")
    except sqlite3.Error as error:
        raise RestoreRefused(str(error)) from error


def _open(path: Path) -> Database:
    database = Database(URL.create("sqlite", database=str(path)).render_as_string())
    database.migrate(keep_copy=False)
    return database


@contextmanager
def _scratch(parent: Path, prefix: str) -> Iterator[Path]:
    """Make a private folder for a copy, after deleting any that killed processes left."""
    import psutil

    for left in parent.iterdir():
        found = re.fullmatch(rf"{prefix}([0-9]{{1,9}})-\w+", left.name)
        # In a container, each process may have the same number.
        if found and (int(found[1]) == os.getpid() or not psutil.pid_exists(int(found[1]))):
            shutil.rmtree(left, ignore_errors=True)
    with TemporaryDirectory(dir=parent, prefix=f"{prefix}{os.getpid()}-") as folder:
        yield Path(folder)


def _copy(old: Tx, new: Tx) -> BackupContents:
    for table in metadata.sorted_tables:
        if table is leases:
            continue
        new.execute(delete(table))
        rows = old.execute(select(table).execution_options(yield_per=2000))
        for batch in rows.mappings().partitions():
            new.execute(insert(table), [dict(row) for row in batch])
    continue_numbering(new, metadata.sorted_tables, old)
    search.index_after(new, 0)
    counts = (select(func.count()).select_from(t) for t in (destinations, follows, baseline))
    return BackupContents(*(new.execute(count).scalar_one() for count in counts))


def _last_id(tx: Tx, table: Table) -> int:
    """Return the highest id that was ever given out, which a deleted row may have had."""
    column = table.autoincrement_column
    assert column is not None
    counter = (
        "SELECT seq FROM sqlite_sequence WHERE name = :table"
        if is_sqlite(tx)
        else "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, :column)::regclass)"
    )
    counted = tx.scalar(text(counter), {"table": table.name, "column": column.name})
    return max(counted or 0, tx.scalar(select(func.max(column))) or 0)


def _count_on_from(tx: Tx, table: Table, last: int) -> None:
    assert table.autoincrement_column is not None
    values = {"table": table.name, "column": table.autoincrement_column.name, "last": last or 1}
    if not is_sqlite(tx):
        tx.execute(text("SELECT setval(pg_get_serial_sequence(:table, :column), :last)"), values)
    elif table.dialect_options["sqlite"]["autoincrement"]:
        tx.execute(text("DELETE FROM sqlite_sequence WHERE name = :table"), values)
        tx.execute(text("INSERT INTO sqlite_sequence VALUES (:table, :last)"), values)


def continue_numbering(tx: Tx, tables: Iterable[Table], source: Tx) -> None:
    """Set the id counters past the rows that were copied in, and past the source's counters."""
    for table in tables:
        if table.autoincrement_column is not None:
            _count_on_from(tx, table, _last_id(source, table))


def _last_activity(tx: Tx) -> datetime | None:
    moments = (digests.c.composed_at, versions.c.stored_at, events.c.at)
    return max(filter(None, (tx.scalar(select(func.max(m))) for m in moments)), default=None)


def _served_since(copy: Path, original: Path) -> set[str] | None:
    """Return the destinations sent anything since the backup, or None if the original is gone."""
    try:
        then, now = _sent(copy), _sent(original)
    except sqlite3.Error:
        return None
    return {address for address in then if then[address] != now.get(address)} if now else None


def _sent(path: Path) -> dict[str, list[int]]:
    with closing(_read_only(path)) as file:
        return {address: marks for address, *marks in file.execute(_SENT)}


def _read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
