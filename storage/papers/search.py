"""The full-text index: FTS5 on SQLite, a generated tsvector on PostgreSQL.

Authors are found through it too. Unlike a B-tree of authorships, it takes new papers at the
same speed however many it holds.

Only arXiv's papers are found. Others are stored for one destination, and must not show in another.
"""

from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from typing import Any
from zlib import crc32

from sqlalchemy import bindparam, func, select, text

from storage.database import Tx
from storage.records import IndexedPaper
from storage.sql import is_sqlite
from storage.tables import versions

# Ranking every paper that says "model" would take seconds, so only the newest matches compete.
RANKED = 400

_COLUMNS = "title, abstract, terms"
_INDEXED = "instr(paper_id, ':') = 0"  # SQLite's index leaves the others out; PostgreSQL's cannot
ON_ARXIV = ~versions.c.paper_id.contains(":")
TEXT_SEARCH = "byline"  # PostgreSQL's configuration: Porter's stems and no stop words, as in FTS5
SHELF = 4096  # versions that PostgreSQL's index files under one number; the schema has it too


def terms(item: IndexedPaper) -> str:
    return " ".join([item.words, *map(_token, item.names)])


def _token(name_key: str) -> str:
    """One word that no tokenizer splits. Callers check the authors, so a collision is harmless."""
    return f"au{crc32(name_key.encode())}"


def index_after(tx: Tx, number: int) -> None:
    # One statement for all rows: a trigger would make FTS5 write a segment for each.
    if is_sqlite(tx):
        tx.execute(
            text(
                f"INSERT INTO search (rowid, {_COLUMNS}) "
                f"SELECT number, {_COLUMNS} FROM versions WHERE number > :number AND {_INDEXED}"
            ),
            {"number": number},
        )


def unindex(tx: Tx, numbers: Sequence[int]) -> None:
    if is_sqlite(tx):
        statement = text(
            f"INSERT INTO search (search, rowid, {_COLUMNS}) "
            f"SELECT 'delete', number, {_COLUMNS} FROM versions "
            f"WHERE number IN :numbers AND {_INDEXED}"
        )
        tx.execute(statement.bindparams(bindparam("numbers", numbers, expanding=True)))


def by_authors(tx: Tx, name_keys: Iterable[str], limit: int) -> list[str]:
    """Ids of papers that list any of these names, most recently stored first."""
    match = (" OR " if is_sqlite(tx) else " | ").join(map(_token, name_keys))
    numbers = _newest(tx, match, limit) if match else []
    return list(dict.fromkeys(_ids(tx, numbers, limit)))


def by_words(tx: Tx, words: Sequence[str], limit: int) -> list[str]:
    """Ids of papers with all these folded words, best first: those with them in the title lead."""
    if not (match := _all_of(tx, words)):
        return []
    # The shorter a title, the more of it the words are.
    in_title = _newest(tx, match, RANKED, title_only=True)
    found = _ids(tx, in_title, limit, func.length(versions.c.title))
    if len(found) < limit:
        found += _most_relevant(tx, match, limit)
    return list(dict.fromkeys(found))[:limit]


def by_votes(tx: Tx, searches: Mapping[tuple[str, ...], float], each: int, limit: int) -> list[str]:
    """Ids of the papers with most votes. A search gives its weight to its newest matches."""
    votes: dict[int, float] = {}
    for words, weight in searches.items():
        if match := _all_of(tx, words):
            for number in _newest(tx, match, each):
                votes[number] = votes.get(number, 0) + weight
    return list(dict.fromkeys(_ids(tx, nlargest(limit, votes, key=votes.__getitem__), limit)))


def _all_of(tx: Tx, words: Sequence[str]) -> str:
    plain = filter(None, ("".join(filter(str.isalnum, word)) for word in words))
    if is_sqlite(tx):
        return " ".join(f'"{word}"' for word in plain)
    return " & ".join(f"'{word}'" for word in plain)


def _most_relevant(tx: Tx, match: str, limit: int) -> list[str]:
    if not is_sqlite(tx):
        rank = text(f"ts_rank(search, to_tsquery('{TEXT_SEARCH}', :match), 1) DESC")
        return _ids(tx, _newest(tx, match, RANKED), limit, rank.bindparams(match=match))
    statement = text("""
        SELECT paper_id FROM (
            SELECT number, score FROM (
                SELECT rowid AS number, bm25(search, 8, 1, 4) AS score FROM search
                WHERE search MATCH :match ORDER BY rowid DESC LIMIT :ranked
            ) ORDER BY score LIMIT :limit
        ) JOIN versions USING (number) ORDER BY score""")
    return list(tx.scalars(statement, {"match": match, "ranked": RANKED, "limit": limit}))


def _ids(tx: Tx, numbers: Sequence[int], limit: int, *order: Any) -> list[str]:
    query = select(versions.c.paper_id).where(versions.c.number.in_(numbers))
    return list(tx.scalars(query.order_by(*order, versions.c.number.desc()).limit(limit)))


def _newest(tx: Tx, match: str, limit: int, *, title_only: bool = False) -> list[int]:
    if not is_sqlite(tx):
        vector = "ts_filter(search, '{a}')" if title_only else "search"
        return _newest_in_postgres(tx, vector, match, limit)
    statement = text(
        "SELECT rowid FROM search WHERE search MATCH :match ORDER BY rowid DESC LIMIT :limit"
    )
    match = f"title : ({match})" if title_only else match
    return list(tx.scalars(statement, {"match": match, "limit": limit}))


def _newest_in_postgres(tx: Tx, vector: str, match: str, limit: int) -> list[int]:
    """The index gives matches in no order, so it is asked for ever longer spans of the past."""
    statement = text(f"""
        SELECT number FROM versions
        WHERE {vector} @@ to_tsquery('{TEXT_SEARCH}', :match)
        AND strpos(paper_id, ':') = 0 AND ARRAY[number / {SHELF}] && CAST(:shelves AS integer[])
        ORDER BY number + 0 DESC LIMIT :limit""")  # "+ 0", or it would walk the table backwards
    end, span = (tx.scalar(text("SELECT max(number) FROM versions")) or 0) // SHELF + 1, 2
    found: list[int] = []
    while end > 0 and len(found) < limit:
        shelves = list(range(max(end - span, 0), end))
        values = {"match": match, "shelves": shelves, "limit": limit - len(found)}
        found += tx.scalars(statement, values)
        end, span = end - span, span * 4
    return found
