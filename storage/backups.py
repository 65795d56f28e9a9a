"""Backups. One is always a SQLite file, so that it also moves data between engines."""

from contextlib import closing
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory

from sqlalchemy import URL, delete, func, insert, select, text

from storage import search
from storage.database import Database, Tx
from storage.errors import StorageError
from storage.sql import is_sqlite
from storage.tables import baseline, destinations, leases, metadata, versions


def back_up(source: Database, path: Path) -> None:
    """A snapshot, safe beside a running service. The file appears only when it is whole."""
    with TemporaryDirectory(dir=path.parent, prefix=".byline-") as folder:
        partial = Path(folder) / path.name
        with closing(_open(partial)) as target:
            _copy(source, target)
        partial.replace(path)


def restore(path: Path, target: Database) -> None:
    # Opening may migrate, and the backup itself has to stay as it is.
    with TemporaryDirectory() as folder:
        copy = copyfile(path, Path(folder) / path.name)
        with closing(_open(copy)) as source:
            _copy(source, target)


def is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1 << 20)
    return start.startswith(b"SQLite format 3\0") and b"pk_baseline" in start


def _open(path: Path) -> Database:
    database = Database(URL.create("sqlite", database=str(path)).render_as_string())
    database.migrate()
    return database


def _copy(source: Database, target: Database) -> None:
    with source.transaction(write=False) as old, target.transaction(write=True) as new:
        if any(new.execute(select(t).limit(1)).first() for t in (destinations, baseline, versions)):
            raise StorageError(f"The database ({target.name}) is not empty; nothing was changed.")
        for table in metadata.sorted_tables:
            if table is leases:
                continue
            new.execute(delete(table))
            rows = old.execute(select(table).execution_options(yield_per=2000))
            for batch in rows.mappings().partitions():
                new.execute(insert(table), [dict(row) for row in batch])
        search.index_after(new, 0)
        _continue_numbering(new)


def _continue_numbering(tx: Tx) -> None:
    """PostgreSQL's sequences do not notice rows that came with their own numbers."""
    if is_sqlite(tx):
        return
    for table in metadata.sorted_tables:
        if (column := table.autoincrement_column) is not None:
            tx.execute(
                text("SELECT setval(pg_get_serial_sequence(:table, :column), :last)"),
                {
                    "table": table.name,
                    "column": column.name,
                    "last": tx.scalar(select(func.max(column))) or 1,
                },
            )
