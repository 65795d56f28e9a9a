"""The few things that SQLite and PostgreSQL spell differently.

Building a statement costs several times as much as running it. So in this package, those that every
digest or tick runs are built once, with named parameters.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar
from zlib import crc32

from sqlalchemy import Column, ColumnElement, Connection, Table, func, select, tuple_

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql, sqlite

T = TypeVar("T")

# After each statement a thread queues for Python's lock again, which is slow if another is busy.
ROWS_PER_STATEMENT = 50


def is_sqlite(tx: Connection) -> bool:
    return tx.dialect.name == "sqlite"


def upsert(tx: Connection, table: Table) -> "sqlite.Insert | postgresql.Insert":
    """An INSERT that can be told what to do on conflict."""
    if is_sqlite(tx):
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def insert_many(
    tx: Connection,
    columns: Sequence[Column[Any]],
    rows: Sequence[tuple[Any, ...]],
    on_conflict: str = "",
) -> None:
    """Straight to the driver: SQLAlchemy's work on each row costs more than SQLite's.

    With DO UPDATE, no two rows may have the same key.
    """
    if not rows:
        return
    width = len(columns)
    values = list(chain.from_iterable(rows))
    for position, column in enumerate(columns):
        if convert := column.type.dialect_impl(tx.dialect).bind_processor(tx.dialect):
            values[position::width] = map(cache(convert), values[position::width])
    names = ", ".join(f'"{column.name}"' for column in columns)
    marks = "(" + ", ".join(["?" if is_sqlite(tx) else "%s"] * width) + ")"
    conflict = on_conflict and f"ON CONFLICT {on_conflict}"
    cut = len(values) - len(rows) % ROWS_PER_STATEMENT * width
    for part, count in ((values[:cut], ROWS_PER_STATEMENT), (values[cut:], 1)):
        if part:
            tx.exec_driver_sql(
                f"INSERT INTO {columns[0].table.name} ({names}) "
                f"VALUES {', '.join([marks] * count)} {conflict}",
                list(map(tuple, batches(part, count * width))),
            )


def serialize(tx: Connection, subject: str) -> None:
    """Wait for other writers of this subject. SQLite's writers never overlap anyway."""
    if not is_sqlite(tx):
        tx.execute(select(func.pg_advisory_xact_lock(crc32(subject.encode()))))


def lock_destination(tx: Connection, address: str) -> None:
    """Take this before changing a destination's follows, or rows that refer to them.

    On PostgreSQL an `unfollow` or `forget` could otherwise delete a row between our reading it and
    our referring to it. Read what you rely on after taking it.
    """
    serialize(tx, f"list {address}")


def unlocked(tx: Connection, table: Table, condition: ColumnElement[bool]) -> ColumnElement[bool]:
    """Narrow a condition to the rows that no other writer holds.

    For a sweep across destinations, which locks rows in no set order. It cannot deadlock if it
    never waits, and the next sweep takes what it left.
    """
    if is_sqlite(tx):
        return condition
    free = select(*table.primary_key).where(condition).with_for_update(skip_locked=True)
    return tuple_(*table.primary_key).in_(free.correlate(None))


def batches(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Split items, by default for IN lists. A statement with many more is large to keep."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
