"""The metadata of each version."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from sqlalchemy import Row, bindparam, delete, func, select

from storage.database import Tx
from storage.paper_ids import is_arxiv
from storage.papers import dois, names, search
from storage.papers.candidates import ON_ARXIV
from storage.records import IndexedPaper, Paper, Source
from storage.sql import batches, insert_many, serialize
from storage.tables import kept, versions

Versions = dict[int, Paper]  # in ascending order

# In characters. PostgreSQL allows 1 MB for a row's text index and 2,704 bytes for a key.
MAX_TITLE = 2_000
MAX_ABSTRACT = 20_000  # ten times what arXiv accepts
MAX_WORDS = 100_000
MAX_NAME = 300
MAX_NAMES = 15_000  # authors by whom a paper can be looked up

_FIRST_LOAD = 56  # rows; most searches need no more
_FIELDS = [column for column in versions.c if column.name not in ("terms", "stored_at")]
_WRITTEN = [column for column in versions.c if column.name != "number"]
_OF_PAPERS = (
    select(*_FIELDS)
    .where(versions.c.paper_id.in_(bindparam("ids")))
    .order_by(versions.c.paper_id, versions.c.version)
)
_TEXTS = _OF_PAPERS.with_only_columns(*versions.c["paper_id", "title", "abstract", "author_line"])


def store(
    tx: Tx, fresh: Sequence[IndexedPaper], now: datetime, first_listed: Container[str] = ()
) -> dict[str, Versions]:
    """Add or improve metadata. Returns every stored version of these papers.

    `first_listed` has the ids that a poll is adding to the baseline.
    """
    serialize(tx, "versions")
    stored: dict[str, Versions] = {}
    numbers: dict[tuple[str, int], int] = {}
    for row in _rows(tx, {item.paper.id for item in fresh}):
        stored.setdefault(row.paper_id, {})[row.version] = _paper(row)
        numbers[row.paper_id, row.version] = row.number

    first_seen, listed = [], {}
    rows = {}
    for item in map(_bounded, fresh):
        paper = item.paper
        if paper.id not in stored and is_arxiv(paper.id):
            first_seen.append(item)
        if paper.id in first_listed:
            listed[paper.id] = item
        known = stored.setdefault(paper.id, {})
        if any(other.retracted for other in known.values()):
            paper = replace(paper, retracted=True)
        if (old := known.get(paper.version)) and (paper := _merged(old, paper)) == old:
            continue
        known[paper.version] = paper
        rows[paper.id, paper.version] = _row(paper, search.terms(item), now)

    remove(tx, [numbers[key] for key in rows if key in numbers])
    if rows:
        last = tx.scalar(select(func.max(versions.c.number))) or 0
        insert_many(tx, _WRITTEN, list(rows.values()))
        search.index_after(tx, last)
        written = (stored[paper_id][version] for paper_id, version in rows)
        dois.add(tx, ((doi, p.id) for p in written if p.doi for doi in dois.journal_ids(p)))
    names.count(tx, first_seen, list(listed.values()))
    return {paper_id: dict(sorted(known.items())) for paper_id, known in stored.items()}


def _bounded(item: IndexedPaper) -> IndexedPaper:
    """Cut down to what PostgreSQL can index. The author line, which follows match, stays whole."""
    paper = item.paper
    if len(paper.title) > MAX_TITLE or len(paper.abstract) > MAX_ABSTRACT:
        paper = replace(
            paper, title=paper.title[:MAX_TITLE], abstract=paper.abstract[:MAX_ABSTRACT]
        )
    plausible = (name for name in item.names.items() if len(name[0]) <= MAX_NAME)
    listed = dict(islice(plausible, MAX_NAMES))
    return item._replace(paper=paper, names=listed, words=item.words[:MAX_WORDS])


def _merged(old: Paper, new: Paper) -> Paper:
    """Merge two records of a version: the richer source's text, with gaps filled from the other."""
    rich, poor = (new, old) if new.source >= old.source else (old, new)
    return replace(
        rich,
        journal_ref=rich.journal_ref or poor.journal_ref,
        doi=rich.doi or poor.doi,
        withdrawn=rich.withdrawn or poor.withdrawn,
        retracted=rich.retracted or poor.retracted,
        submitted={**poor.submitted, **rich.submitted},
    )


def set_retracted(tx: Tx, retracted: Mapping[str, bool]) -> None:
    """Note, by paper id, whether a journal has retracted it. Papers not stored are passed over."""
    for row in list(_rows(tx, set(retracted))):
        if row.retracted != (now := retracted[row.paper_id]):
            serialize(tx, "versions")
            tx.execute(versions.update().where(versions.c.number == row.number), {"retracted": now})


def remove(tx: Tx, numbers: Iterable[int]) -> None:
    for batch in batches(numbers):
        search.unindex(tx, batch)
        tx.execute(delete(versions).where(versions.c.number.in_(batch)))


def keep(tx: Tx, ids: Iterable[str]) -> None:
    """Exempt these papers from retention."""
    insert_many(tx, list(kept.c), [(paper_id,) for paper_id in sorted(set(ids))], "DO NOTHING")


def versions_of(tx: Tx, ids: Iterable[str]) -> dict[str, Versions]:
    found: dict[str, Versions] = {}
    for row in _rows(tx, set(ids)):
        found.setdefault(row.paper_id, {})[row.version] = _paper(row)
    return found


def latest(tx: Tx, ids: Iterable[str]) -> dict[str, Paper]:
    """Return the highest stored version of each paper, in the order asked for."""
    wanted = list(ids)
    found = {row.paper_id: row for row in _rows(tx, set(wanted))}
    return {paper_id: _paper(found[paper_id]) for paper_id in wanted if paper_id in found}


def texts(tx: Tx, ids: Iterable[str]) -> Iterator[Sequence[str]]:
    """Yield each version's id, title, abstract and author line, which is quicker than a Paper."""
    for batch in batches(ids):
        yield from tx.execute(_TEXTS, {"ids": batch}).all()


def newest_versions(tx: Tx, ids: Sequence[str]) -> dict[str, int]:
    query = select(versions.c.paper_id, func.max(versions.c.version)).group_by(versions.c.paper_id)
    return {row[0]: row[1] for row in tx.execute(query.where(versions.c.paper_id.in_(ids)))}


def numbered(tx: Tx, numbers: Sequence[int]) -> Iterator[tuple[int, Paper]]:
    """Yield these rows in order, loading them in growing batches as they are used."""
    start, size = 0, _FIRST_LOAD
    while batch := numbers[start : start + size]:
        rows = tx.execute(select(*_FIELDS).where(versions.c.number.in_(batch)))
        loaded = {row[0]: _paper(row) for row in rows.all()}
        yield from ((number, loaded[number]) for number in batch)
        start, size = start + size, size + start


def newest_texts(tx: Tx, limit: int) -> list[str]:
    query = select(versions.c.title + " " + versions.c.abstract).where(ON_ARXIV)
    return list(tx.scalars(query.order_by(versions.c.number.desc()).limit(limit)))


def _rows(tx: Tx, ids: Iterable[str]) -> Iterable[Row[Any]]:
    for batch in batches(ids):
        yield from tx.execute(_OF_PAPERS, {"ids": batch}).all()


def _row(paper: Paper, terms: str, now: datetime) -> tuple[Any, ...]:
    """Return the paper's values in the order of the table's columns."""
    return (
        paper.id,
        paper.version,
        now,
        int(paper.source),
        paper.withdrawn,
        " ".join(paper.categories),
        " ".join(f"{n}:{at.timestamp():.0f}" for n, at in paper.submitted.items()),
        paper.title,
        paper.comments,
        paper.journal_ref,
        paper.doi,
        paper.author_line,
        paper.abstract,
        terms,
        paper.retracted,
    )


def _paper(row: Sequence[Any]) -> Paper:
    # Unpacked, since a look-up loads hundreds and a row's attributes are slow.
    _, paper_id, version, source, withdrawn, categories, submitted, *texts, retracted = row
    title, comments, journal_ref, doi, author_line, abstract = texts
    dates = (pair.split(":") for pair in submitted.split())
    return Paper(
        id=paper_id,
        version=version,
        title=title,
        author_line=author_line,
        abstract=abstract,
        categories=tuple(categories.split()),
        comments=comments,
        journal_ref=journal_ref,
        doi=doi,
        withdrawn=withdrawn,
        submitted={int(n): datetime.fromtimestamp(int(at), UTC) for n, at in dates},
        source=Source(source),
        retracted=retracted,
    )
