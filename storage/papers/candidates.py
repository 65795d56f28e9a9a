"""Stored versions that may match a query, from the full-text index. The caller tests each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Integer, Select, column, func, or_, select, table, text

from storage.database import Tx
from storage.papers import papers
from storage.papers.search import ON_ARXIV, SHELF, TEXT_SEARCH
from storage.records import Paper
from storage.sql import is_sqlite
from storage.tables import versions

Phrase = tuple[str, ...]  # adjacent folded words

_FTS = table("search", column("rowid", Integer))
_FIRST_LOAD = 56


@dataclass(frozen=True)
class Sieve:
    """What a version needs to be a candidate."""

    phrases: Sequence[Sequence[Phrase]] = ()  # one from each of these
    title_only: bool = False
    categories: Sequence[str] = ()  # one of these, or a category that begins so
    literals: Sequence[str] = ()  # each of these in its title or abstract, in this case


class Candidate(NamedTuple):
    number: int  # higher for a version stored later
    paper: Paper


def numbers(tx: Tx, sieve: Sieve, limit: int, *, below: int | None = None) -> list[int]:
    """The numbers of the newest candidates."""
    conditions = _conditions(tx, sieve)
    if not sieve.phrases:
        query = select(versions.c.number).where(ON_ARXIV, *conditions)
        return _newest(tx, query, versions.c.number, limit, below)
    if is_sqlite(tx):
        match = " AND ".join(
            "(" + " OR ".join(f'"{" ".join(phrase)}"' for phrase in choice) + ")"
            for choice in sieve.phrases
        )
        match = f"title : ({match})" if sieve.title_only else match
        query = select(_FTS.c.rowid).where(text("search MATCH :match").bindparams(match=match))
        if conditions:
            # A subquery, so that the index leads and stops at the limit.
            mine = select(1).where(versions.c.number == _FTS.c.rowid, *conditions)
            query = query.where(mine.exists())
        return _newest(tx, query, _FTS.c.rowid, limit, below)
    return _numbers_in_postgres(tx, sieve, [ON_ARXIV, *conditions], limit, below)


def _numbers_in_postgres(
    tx: Tx, sieve: Sieve, conditions: list[ColumnElement[bool]], limit: int, below: int | None
) -> list[int]:
    """The index gives matches in no order, so it is asked for ever longer spans of the past."""
    match = " & ".join(
        "(" + " | ".join(" <-> ".join(f"'{word}'" for word in phrase) for phrase in choice) + ")"
        for choice in sieve.phrases
    )
    vector = "ts_filter(search, '{a}')" if sieve.title_only else "search"
    within = text(
        f"{vector} @@ to_tsquery('{TEXT_SEARCH}', :match) "
        f"AND ARRAY[number / {SHELF}] && CAST(:shelves AS integer[])"
    )
    end, span = (below or tx.scalar(select(func.max(versions.c.number))) or 0) // SHELF + 1, 2
    found: list[int] = []
    while end > 0 and len(found) < limit:
        shelves = list(range(max(end - span, 0), end))
        query = select(versions.c.number).where(within.bindparams(match=match, shelves=shelves))
        # "+ 0", or it would walk the table backwards.
        found += _newest(
            tx, query.where(*conditions), versions.c.number + 0, limit - len(found), below
        )
        end, span = end - span, span * 4
    return found


def _newest(
    tx: Tx, query: Select[Any], number: ColumnElement[int], limit: int, below: int | None
) -> list[int]:
    query = query if below is None else query.where(number < below)
    return list(tx.scalars(query.order_by(number.desc()).limit(limit)))


def _conditions(tx: Tx, sieve: Sieve) -> list[ColumnElement[bool]]:
    position = func.instr if is_sqlite(tx) else func.strpos
    conditions = [
        or_(position(versions.c.title, literal) > 0, position(versions.c.abstract, literal) > 0)
        for literal in sieve.literals
    ]
    if sieve.categories:
        listed = " " + versions.c.categories
        conditions.append(or_(*(position(listed, f" {name}") > 0 for name in sieve.categories)))
    return conditions


def by_title_length(tx: Tx, found: Sequence[int]) -> list[int]:
    """Shortest first, then newest."""
    query = select(versions.c.number).where(versions.c.number.in_(found))
    return list(tx.scalars(query.order_by(func.length(versions.c.title), versions.c.number.desc())))


def newest_versions(tx: Tx, ids: Sequence[str]) -> dict[str, int]:
    query = select(versions.c.paper_id, func.max(versions.c.version)).group_by(versions.c.paper_id)
    return {row[0]: row[1] for row in tx.execute(query.where(versions.c.paper_id.in_(ids)))}


def load(tx: Tx, found: Sequence[int]) -> Iterator[Candidate]:
    """In this order, and only as far as they are used."""
    start, size = 0, _FIRST_LOAD
    while batch := found[start : start + size]:
        loaded = papers.numbered(tx, batch)
        yield from (Candidate(number, loaded[number]) for number in batch)
        start, size = start + size, size + start
