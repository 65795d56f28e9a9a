"""What destinations watch for citations, the papers behind that, and who was seen to cite them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from enum import StrEnum, auto
from typing import Any, NamedTuple

from sqlalchemy import delete, func, insert, select, update

from storage.database import Tx
from storage.paper_ids import is_arxiv
from storage.records import ChangeKind, Outcome
from storage.sql import batches, insert_many
from storage.tables import changes, citations, destinations, extras, pages, versions, watched_papers
from storage.tables import citation_watches as watches


class WatchKind(StrEnum):
    PAPER = auto()
    PERSON = auto()
    GROUP = auto()


class Watch(NamedTuple):
    """One `citations` command."""

    destination: str
    subject: WatchKind
    key: str  # a paper's id, a follow's number or a group's name
    added_by: str
    since: date
    follow_id: int | None = None
    paper_id: str | None = None
    alias: str = ""  # the id that was typed, if it only led to the paper
    listed_on: date | None = None  # when its papers were last worked out
    basis: str = ""  # and a fingerprint of from what
    id: int = 0


class SourceProgress(NamedTuple):
    """How far one source has been read for one watched paper."""

    records: Sequence[str] = ()  # its ids there
    read: Sequence[str] = ()  # those that have had their silent first reading
    citations: int = 0  # as it counts them
    found_on: date | None = None  # when `records` and `citations` were last asked for
    read_on: date | None = None


class WatchedPaper(NamedTuple):
    """A paper whose citations a destination is told of."""

    destination: str
    paper_id: str
    keys: str  # every id that it has, with spaces
    title: str
    author_line: str
    since: date
    watches: Sequence[int]  # those behind it
    progress: Mapping[str, SourceProgress]  # by source

    def progress_at(self, source: str) -> SourceProgress:
        return self.progress.get(source, SourceProgress())

    def with_progress(self, source: str, progress: SourceProgress) -> "WatchedPaper":
        return self._replace(progress={**self.progress, source: progress})


class Citation(NamedTuple):
    """One paper's citation of one watched paper."""

    destination: str
    cited: str
    citing: str
    keys: str  # every id that the citing paper has, with spaces
    title: str
    author_line: str
    venue: str
    published: date | None
    source: str  # as it is credited
    own: bool  # the two papers share an author
    news_on: date | None  # None if it was taken in silently
    sketch: str = ""
    context: str = ""  # the sentence that cites


class NewPaper(NamedTuple):
    """A paper that arXiv announced, and how the reading of its page went."""

    id: str
    version: int
    day: date
    categories: str  # with spaces
    problem: str | None  # None until the page is tried, and empty if it was read


def new_papers(tx: Tx, since: date) -> list[NewPaper]:
    """Return the papers announced on or after a day, newest first."""
    new = changes.c
    stored, page = (
        (table.c.paper_id == new.paper_id) & (table.c.version == new.version)
        for table in (versions, pages)
    )
    query = (
        select(new.paper_id, new.version, new.day, versions.c.categories, pages.c.problem)
        .select_from(changes.join(versions, stored).outerjoin(pages, page))
        .where(new.kind == ChangeKind.NEW, new.day >= since)
        .order_by(new.day.desc(), new.paper_id)
    )
    return [NewPaper(*row) for row in tx.execute(query) if is_arxiv(row[0])]


def add_watch(tx: Tx, watch: Watch) -> None:
    tx.execute(insert(watches), {k: v for k, v in watch._asdict().items() if k != "id"})


def remove_watches(tx: Tx, ids: Collection[int]) -> None:
    tx.execute(delete(watches).where(watches.c.id.in_(ids)))


def watches_of(tx: Tx, destination: str) -> list[Watch]:
    query = select(watches).where(watches.c.destination == destination).order_by(watches.c.id)
    return [
        Watch(**{**row, "subject": WatchKind(row["subject"])})
        for row in tx.execute(query).mappings()
    ]


def watching(tx: Tx) -> list[str]:
    """Return the destinations that have a watch, or papers left over from one."""
    theirs = select(watches.c.destination).union(select(watched_papers.c.destination))
    present = destinations.c.address.in_(theirs) & destinations.c.removed_at.is_(None)
    return sorted(tx.scalars(select(destinations.c.address).where(present)))


def mark_listed(tx: Tx, ids: Collection[int], day: date, basis: str) -> None:
    tx.execute(update(watches).where(watches.c.id.in_(ids)).values(listed_on=day, basis=basis))


def watched_in(
    tx: Tx, destination: str, ids: Iterable[str] | None = None
) -> dict[str, WatchedPaper]:
    query = select(watched_papers).where(watched_papers.c.destination == destination)
    column = watched_papers.c.paper_id
    queries = [query] if ids is None else [query.where(column.in_(b)) for b in batches(ids)]
    return {
        row["paper_id"]: WatchedPaper(**{**row, "progress": _progress(row["progress"])})
        for query in queries
        for row in tx.execute(query.order_by(column)).mappings()
    }


def save_watched(tx: Tx, papers: Sequence[WatchedPaper]) -> None:
    here = watched_papers.c
    for destination in {paper.destination for paper in papers}:
        for batch in batches(p.paper_id for p in papers if p.destination == destination):
            gone = (here.destination == destination) & here.paper_id.in_(batch)
            tx.execute(delete(watched_papers).where(gone))
    rows = [
        paper._asdict() | {"progress": {s: _plain(its) for s, its in paper.progress.items()}}
        for paper in papers
    ]
    if rows:
        tx.execute(insert(watched_papers), rows)


def remove_watched(tx: Tx, destination: str, ids: Iterable[str], untold: Collection[str]) -> None:
    """Stop watching the papers, and delete their citations.

    Citations that were posted stay, so that their other versions are recognised. `untold` names
    those that were news but were not posted yet.
    """
    for batch in batches(ids):
        here = watched_papers.c.destination == destination
        tx.execute(delete(watched_papers).where(here, watched_papers.c.paper_id.in_(batch)))
        theirs = delete(citations).where(
            citations.c.destination == destination, citations.c.cited.in_(batch)
        )
        tx.execute(theirs.where(citations.c.news_on.is_(None)))
        for some in batches(untold):
            tx.execute(theirs.where(citations.c.citing.in_(some)))


def _progress(stored: Mapping[str, Sequence[Any]]) -> dict[str, SourceProgress]:
    return {
        source: SourceProgress(records, read, counted, *(d and date.fromisoformat(d) for d in days))
        for source, (records, read, counted, *days) in stored.items()
    }


def _plain(progress: SourceProgress) -> list[Any]:
    return [value.isoformat() if isinstance(value, date) else value for value in progress]


def citing(tx: Tx, destination: str, cited: Iterable[str]) -> dict[str, list[Citation]]:
    """Return the stored citations of these papers, by the cited paper."""
    found: dict[str, list[Citation]] = defaultdict(list)
    for batch in batches(cited):
        for row in _where(tx, destination, citations.c.cited.in_(batch)):
            found[row.cited].append(row)
    return found


def made_by(tx: Tx, destination: str, ids: Iterable[str]) -> list[Citation]:
    """Return the citations by these papers that were news."""
    news = citations.c.news_on.is_not(None)
    return [
        row
        for batch in batches(ids)
        for row in _where(tx, destination, news, citations.c.citing.in_(batch))
    ]


def latest(tx: Tx, destination: str, limit: int) -> list[Citation]:
    """Return the citations by the last `limit` citing papers that were news."""
    query = select(citations.c.citing).where(
        citations.c.destination == destination, citations.c.news_on.is_not(None)
    )
    query = query.group_by(citations.c.citing)
    newest = query.order_by(func.min(citations.c.news_on).desc(), citations.c.citing).limit(limit)
    return made_by(tx, destination, list(tx.scalars(newest)))


def posted(tx: Tx, destination: str) -> list[Citation]:
    """Return the citations by every paper that a digest has shown."""
    shown = select(extras.c.paper_id).where(
        extras.c.destination == destination, extras.c.outcome == Outcome.POSTED
    )
    return _where(tx, destination, citations.c.news_on.is_not(None), citations.c.citing.in_(shown))


def save(tx: Tx, rows: Sequence[Citation]) -> None:
    """Insert the citations. Of one that is stored already, only the keys change."""
    keys = '(destination, cited, citing) DO UPDATE SET "keys" = excluded."keys"'
    insert_many(tx, list(citations.c), rows, keys)


def _where(tx: Tx, destination: str, *conditions: Any) -> list[Citation]:
    query = select(citations).where(citations.c.destination == destination, *conditions)
    return [Citation(*row) for row in tx.execute(query.order_by(*citations.primary_key))]
