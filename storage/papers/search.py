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
from storage.paper_ids import id_order
from storage.papers.candidates import TEXT_SEARCH, Phrase, Sieve, expression, numbers
from storage.records import IndexedPaper
from storage.sql import is_sqlite
from storage.tables import baseline, versions

# Ranking every paper that says "model" would take seconds, so only the newest matches compete.
RANKED = 400

_SPARE = 300  # matches read beyond those wanted, since some will be passed over
_COLUMNS = "title, abstract, terms"
_INDEXED = "instr(paper_id, ':') = 0"  # SQLite's index leaves the others out; PostgreSQL's cannot


def terms(item: IndexedPaper) -> str:
    """Return what is indexed beside the title and abstract: folded words, and authors."""
    return " ".join([item.words, *map(_token, item.names)])


def _token(name_key: str) -> str:
    """Hash a name to one word. Callers check the authors, so a collision is harmless."""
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


def unindex(tx: Tx, removed: Sequence[int]) -> None:
    if is_sqlite(tx):
        statement = text(
            f"INSERT INTO search (search, rowid, {_COLUMNS}) "
            f"SELECT 'delete', number, {_COLUMNS} FROM versions "
            f"WHERE number IN :numbers AND {_INDEXED}"
        )
        tx.execute(statement.bindparams(bindparam("numbers", removed, expanding=True)))


def by_authors(tx: Tx, name_keys: Iterable[str], limit: int) -> list[str]:
    """Return the ids of the newest papers that list any of these names.

    These are what a search for the name brings. An older paper, fetched since for some other
    reason, does not take the place of one.
    """
    if not (any_name := [(_token(key),) for key in name_keys]):
        return []
    stored = _ids(tx, numbers(tx, Sieve([any_name]), limit + _SPARE), limit + _SPARE)
    return nlargest(limit, stored, key=id_order)


def by_coauthors(tx: Tx, these: Iterable[str], those: Iterable[str], limit: int) -> list[str]:
    """Return the ids of papers with a name from each of two lists, which are not empty.

    Only those that a poll has listed count, so that what one destination fetches sways no other.
    """
    both = [[(_token(key),) for key in keys] for keys in (these, those)]
    if not (found := numbers(tx, Sieve(both), limit + _SPARE)):
        return []
    listed = select(versions.c.number).join(baseline, baseline.c.paper_id == versions.c.paper_id)
    return _ids(tx, tx.scalars(listed.where(versions.c.number.in_(found))).all(), limit)


def by_words(tx: Tx, words: Sequence[str], limit: int) -> list[str]:
    """Return the ids of papers with all these folded words, those with them in the title first."""
    if not (phrases := _all_of(words)):
        return []
    # The shorter a title, the more of it the words are.
    in_title = numbers(tx, Sieve(phrases, title_only=True), RANKED)
    found = _ids(tx, in_title, limit, func.length(versions.c.title))
    if len(in_title) < limit:
        found += _most_relevant(tx, Sieve(phrases), limit)
    return list(dict.fromkeys(found))[:limit]


def by_votes(tx: Tx, searches: Mapping[tuple[str, ...], float], each: int, limit: int) -> list[str]:
    """Return the ids with most votes. Each search gives its weight to its newest matches."""
    votes: dict[int, float] = {}
    for words, weight in searches.items():
        if phrases := _all_of(words):
            for number in numbers(tx, Sieve(phrases), each):
                votes[number] = votes.get(number, 0) + weight
    return _ids(tx, nlargest(limit, votes, key=votes.__getitem__), limit)


def _all_of(words: Sequence[str]) -> list[list[Phrase]]:
    plain = ("".join(filter(str.isalnum, word)) for word in words)
    return [[(word,)] for word in plain if word]


def _most_relevant(tx: Tx, sieve: Sieve, limit: int) -> list[str]:
    match = expression(tx, sieve)
    if not is_sqlite(tx):
        rank = text(f"ts_rank(search, to_tsquery('{TEXT_SEARCH}', :match), 1) DESC")
        return _ids(tx, numbers(tx, sieve, RANKED), limit, rank.bindparams(match=match))
    statement = text("""
        SELECT paper_id FROM (
            SELECT number, score FROM (
                SELECT rowid AS number, bm25(search, 8, 1, 4) AS score FROM search
                WHERE search MATCH :match ORDER BY rowid DESC LIMIT :ranked
            ) ORDER BY score LIMIT :limit
        ) JOIN versions USING (number) ORDER BY score""")
    return list(tx.scalars(statement, {"match": match, "ranked": RANKED, "limit": limit}))


def _ids(tx: Tx, found: Sequence[int], limit: int, *order: Any) -> list[str]:
    query = select(versions.c.paper_id).where(versions.c.number.in_(found))
    ids = tx.scalars(query.order_by(*order, versions.c.number.desc()).limit(limit))
    return list(dict.fromkeys(ids))
