"""The few things that SQLite and PostgreSQL spell differently."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, TypeVar
from zlib import crc32

from sqlalchemy import Connection, Table, func, select

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql, sqlite

T = TypeVar("T")


def is_sqlite(tx: Connection) -> bool:
    return tx.dialect.name == "sqlite"


def upsert(tx: Connection, table: Table) -> "sqlite.Insert | postgresql.Insert":
    """An INSERT that can be told what to do on conflict."""
    if is_sqlite(tx):
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def serialize(tx: Connection, subject: str) -> None:
    """Wait for other writers of this subject. SQLite's writers never overlap anyway."""
    if not is_sqlite(tx):
        tx.execute(select(func.pg_advisory_xact_lock(crc32(subject.encode()))))


def batches(items: Iterable[T], size: int = 2000) -> Iterator[list[T]]:
    """Both engines limit the parameters of one statement."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
