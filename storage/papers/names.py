"""The names of the stored papers' authors, each with its count of papers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from sqlalchemy import (
    Column,
    ColumnElement,
    Select,
    Text,
    bindparam,
    case,
    delete,
    func,
    select,
    update,
)

from storage.database import Tx
from storage.records import IndexedPaper
from storage.sql import batches, insert_many, serialize
from storage.tables import names
from storage.upkeep import state

_PAPERS = "index.papers"


class NameCount(NamedTuple):
    key: str
    display: str
    papers: int


def count(tx: Tx, first_seen: Sequence[IndexedPaper], first_listed: Sequence[IndexedPaper]) -> None:
    """Count papers that are stored for the first time, and those that a poll first lists."""
    if first_seen:
        state.put(tx, _PAPERS, papers_counted(tx) + len(first_seen))
    papers, listed = (
        Counter(chain.from_iterable(item.names for item in items))
        for items in (first_seen, first_listed)
    )
    display: dict[str, str] = {}
    for item in (*first_listed, *first_seen):
        display.update(item.names)
    rows = [(k, _given_first(k), display[k], papers[k], listed[k]) for k in sorted(display)]
    added = "papers = names.papers + excluded.papers, listed = names.listed + excluded.listed"
    insert_many(tx, list(names.c), rows, f"(key) DO UPDATE SET {added}")


def discount(tx: Tx, lost: Mapping[str, int]) -> None:
    """Take deleted papers off the names' counts, and delete the names that have none left."""
    serialize(tx, "versions")
    for papers in set(lost.values()):
        for keys in batches(key for key in lost if lost[key] == papers):
            theirs = names.c.key.in_(keys)
            tx.execute(delete(names).where(theirs, names.c.papers <= papers))
            listed = case((names.c.listed > papers, names.c.listed - papers), else_=0)
            fewer = update(names).values(papers=names.c.papers - papers, listed=listed)
            tx.execute(fewer.where(theirs))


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


def starting(
    tx: Tx, prefix: str, limit: int, *, given_first: bool = False, listed: bool = False
) -> list[NameCount]:
    """Return the most published of the first few thousand names whose key begins so.

    With `listed`, papers that were only fetched for someone do not count, so that the answer
    tells nobody what others follow.
    """
    column = names.c.given_first if given_first else names.c.key
    papers = names.c.listed if listed else names.c.papers
    query = select(names.c.key, names.c.display, papers.label("papers"))
    near = query.where(_starts(column, prefix), papers > 0).order_by(column).limit(5000).subquery()
    rows = tx.execute(select(near).order_by(near.c.papers.desc(), near.c.key).limit(limit))
    return [NameCount(*row) for row in rows]


def _starts(column: Column[Any], prefix: str | ColumnElement[str]) -> ColumnElement[bool]:
    return (column >= prefix) & (column < prefix + "\U0010ffff")
