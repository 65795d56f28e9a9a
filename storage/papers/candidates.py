"""Asking the full-text index for the stored versions that may match. The caller tests each."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from sqlalchemy import ColumnElement, Integer, Select, column, func, or_, select, table, text

from storage.database import Tx
from storage.sql import is_sqlite
from storage.tables import versions

Phrase = tuple[str, ...]  # adjacent folded words

ON_ARXIV = ~versions.c.paper_id.contains(":")
TEXT_SEARCH = "byline"  # PostgreSQL's configuration: Porter's stems and no stop words, as in FTS5
BLOCK = 4096  # versions that PostgreSQL's index files under one number; the schema has it too

_FTS = table("search", column("rowid", Integer))
_LAST = select(func.max(versions.c.number))


@dataclass(frozen=True)
class Sieve:
    """What a version needs to be a candidate."""

    phrases: Sequence[Sequence[Phrase]] = ()  # one from each of these
    title_only: bool = False
    categories: Sequence[str] = ()  # one of these, or a category that begins so
    literals: Sequence[str] = ()  # each of these in its title or abstract, in this case


def expression(tx: Tx, sieve: Sieve) -> str:
    """Write the sieve's phrases as a query in this engine's full-text language."""
    if is_sqlite(tx):
        match = " AND ".join(
            "(" + " OR ".join(f'"{" ".join(phrase)}"' for phrase in choice) + ")"
            for choice in sieve.phrases
        )
        return f"title : ({match})" if sieve.title_only else match
    return " & ".join(
        "(" + " | ".join(" <-> ".join(f"'{word}'" for word in phrase) for phrase in choice) + ")"
        for choice in sieve.phrases
    )


def numbers(tx: Tx, sieve: Sieve, limit: int, *, below: int | None = None) -> list[int]:
    """Return the newest candidates' row numbers. A version stored later has a higher one."""
    conditions = _conditions(tx, sieve)
    if not sieve.phrases:
        query = select(versions.c.number).where(ON_ARXIV, *conditions)
        return _newest(tx, query, versions.c.number, limit, below)
    if is_sqlite(tx):
        match = expression(tx, sieve)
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
    """Search the past span by span, since the index gives matches in no order.

    Every match in a span is read, so each is as long as the matches so far show to be needed.
    """
    match = expression(tx, sieve)
    vector = "ts_filter(search, '{a}')" if sieve.title_only else "search"
    within = text(
        f"{vector} @@ to_tsquery('{TEXT_SEARCH}', :match) "
        f"AND ARRAY[number / {BLOCK}] && CAST(:blocks AS integer[])"
    )
    end = top = (below or tx.scalar(_LAST) or 0) // BLOCK + 1
    span = 2
    found: list[int] = []
    while end > 0 and len(found) < limit:
        blocks = list(range(max(end - span, 0), end))
        query = select(versions.c.number).where(within.bindparams(match=match, blocks=blocks))
        # "+ 0", or it would walk the table backwards.
        found += _newest(
            tx, query.where(*conditions), versions.c.number + 0, limit - len(found), below
        )
        end -= span
        span = ceil((top - end) * (limit - len(found)) / (len(found) or 0.25))
    return found


def _newest(
    tx: Tx, query: Select[Any], number: ColumnElement[int], limit: int, below: int | None
) -> list[int]:
    query = query if below is None else query.where(number < below)
    return list(tx.scalars(query.order_by(number.desc()).limit(limit)).all())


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
    """Sort row numbers by title length, the newest first among equals."""
    query = select(versions.c.number).where(versions.c.number.in_(found))
    return list(tx.scalars(query.order_by(func.length(versions.c.title), versions.c.number.desc())))
