"""Every author name seen, with its count of papers. Retention leaves these counts alone."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, Select, Text, bindparam, func, select

from storage import state
from storage.database import Tx
from storage.records import IndexedPaper
from storage.sql import insert_many
from storage.tables import names

_PAPERS = "index.papers"


class Counted(NamedTuple):
    key: str
    display: str
    papers: int


def count(tx: Tx, first_seen: Sequence[IndexedPaper]) -> None:
    if not first_seen:
        return
    state.put(tx, _PAPERS, papers_counted(tx) + len(first_seen))
    papers = Counter(chain.from_iterable(item.names for item in first_seen))
    display: dict[str, str] = {}
    for item in first_seen:
        display.update(item.names)
    rows = [(key, _given_first(key), display[key], papers[key]) for key in sorted(papers)]
    insert_many(
        tx, list(names.c), rows, "(key) DO UPDATE SET papers = names.papers + excluded.papers"
    )


def _given_first(key: str) -> str:
    surname, _, given = key.partition(" ")
    return f"{given} {surname}".strip()


def papers_counted(tx: Tx) -> int:
    return int(state.get(tx, _PAPERS) or 0)


def distinct(tx: Tx, *, surname: str = "", given: str = "") -> int:
    query = _counting(bool(surname), bool(given))
    return tx.scalar(query, {"surname": f"{surname} ", "given": f"{given} "}) or 0


@cache
def _counting(by_surname: bool, by_given: bool) -> Select[Any]:
    query = select(func.count()).select_from(names)
    if by_surname:
        query = query.where(_starts(names.c.key, bindparam("surname", type_=Text)))
    if by_given:
        query = query.where(_starts(names.c.given_first, bindparam("given", type_=Text)))
    return query


def starting(tx: Tx, prefix: str, limit: int, *, given_first: bool = False) -> list[Counted]:
    """The most published of the first few thousand names whose key begins so."""
    column = names.c.given_first if given_first else names.c.key
    near = select(names).where(_starts(column, prefix)).order_by(column).limit(5000).subquery()
    query = select(near.c.key, near.c.display, near.c.papers)
    rows = tx.execute(query.order_by(near.c.papers.desc(), near.c.key).limit(limit))
    return [Counted(*row) for row in rows]


def _starts(column: Column[Any], prefix: str | ColumnElement[str]) -> ColumnElement[bool]:
    return (column >= prefix) & (column < prefix + "\U0010ffff")
