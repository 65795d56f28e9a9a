"""The full-text index: FTS5 on SQLite, a generated tsvector on PostgreSQL.

Authors are found through it too. Unlike a B-tree of authorships, it takes new papers at the
same speed however many it holds.
"""

from collections.abc import Iterable, Sequence
from zlib import crc32

from sqlalchemy import bindparam, text

from storage.database import Tx
from storage.records import IndexedPaper
from storage.sql import is_sqlite

# Ranking every paper that says "model" would take seconds, so only the newest matches compete.
RANKED = 1000

_COLUMNS = "title, abstract, terms"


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
                f"SELECT number, {_COLUMNS} FROM versions WHERE number > :number"
            ),
            {"number": number},
        )


def unindex(tx: Tx, numbers: Sequence[int]) -> None:
    if is_sqlite(tx):
        statement = text(
            f"INSERT INTO search (search, rowid, {_COLUMNS}) "
            f"SELECT 'delete', number, {_COLUMNS} FROM versions WHERE number IN :numbers"
        )
        tx.execute(statement.bindparams(bindparam("numbers", numbers, expanding=True)))


def by_authors(tx: Tx, name_keys: Iterable[str], limit: int) -> list[str]:
    """Ids of papers that list any of these names, most recently stored first."""
    tokens = [_token(key) for key in name_keys]
    if not tokens:
        return []
    if is_sqlite(tx):
        match = " OR ".join(tokens)
        statement = """
            SELECT paper_id FROM versions WHERE number IN (
                SELECT rowid FROM search WHERE search MATCH :match ORDER BY rowid DESC LIMIT :limit
            ) ORDER BY number DESC"""
    else:
        match = " | ".join(tokens)
        # "+ 0" keeps the planner from walking the whole table backwards for a rare name.
        statement = """
            SELECT paper_id FROM versions WHERE search @@ to_tsquery('simple', :match)
            ORDER BY number + 0 DESC LIMIT :limit"""
    return list(dict.fromkeys(tx.scalars(text(statement), {"match": match, "limit": limit})))


def by_words(tx: Tx, words: Sequence[str], limit: int) -> list[str]:
    """Ids of papers with all these folded words, best first: those with them in the title lead."""
    if not words:
        return []
    found = _ranked(tx, words, limit, title_only=True)
    if len(found) < limit:
        found += _ranked(tx, words, limit, title_only=False)
    return list(dict.fromkeys(found))[:limit]


def _ranked(tx: Tx, words: Sequence[str], limit: int, *, title_only: bool) -> list[str]:
    plain = ["".join(filter(str.isalnum, word)) for word in words]
    if is_sqlite(tx):
        match = " ".join(f'"{word}"' for word in plain)
        match = f"title : ({match})" if title_only else match
        statement = """
            SELECT paper_id FROM (
                SELECT number, score FROM (
                    SELECT rowid AS number, bm25(search, 8, 1, 4) AS score FROM search
                    WHERE search MATCH :match ORDER BY rowid DESC LIMIT :ranked
                ) ORDER BY score LIMIT :limit
            ) JOIN versions USING (number) ORDER BY score"""
    else:
        match = " & ".join(f"'{word}'" + (":A" if title_only else "") for word in plain if word)
        statement = """
            SELECT paper_id FROM (
                SELECT paper_id, search FROM versions WHERE search @@ to_tsquery('english', :match)
                ORDER BY number DESC LIMIT :ranked
            ) AS newest
            ORDER BY ts_rank(search, to_tsquery('english', :match), 1) DESC LIMIT :limit"""
    return list(tx.scalars(text(statement), {"match": match, "ranked": RANKED, "limit": limit}))
