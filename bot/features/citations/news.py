"""Which citations are news. Pure: what a source lists is compared with what was seen before."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from bot.authors.likeness import compatible, is_abbreviated
from bot.authors.lines import parse_authors
from bot.tracking.sameness import Shelf, is_notice
from storage.citations import Citation, Progress, Watched
from storage.paper_ids import is_arxiv

# A first reading goes so far back, so that a journal version is known for its preprint's.
HISTORY = timedelta(days=730)
MOST_TITLE = 500
MOST_AUTHORS = 500
AUTHORS_TO_RECOGNISE = 30  # kept of a paper that is no news
SMALL_TEAMS = 50  # pairs of authors; among more, "Y. Wang" on both sides is as likely chance


class Sighting(NamedTuple):
    """A citing paper, as a source lists it."""

    id: str
    keys: frozenset[str]
    title: str
    authors: Sequence[str]
    venue: str
    published: date | None
    fresh: bool  # new by its dates, and not part of a first reading


class Reading(NamedTuple):
    """What a source says of one watched paper."""

    paper: Watched
    progress: Progress
    sightings: Sequence[Sighting] = ()


def shelved(rows: Iterable[Citation]) -> Shelf[Citation]:
    shelf: Shelf[Citation] = Shelf()
    for row in rows:
        shelve(shelf, row)
    return shelf


def shelve(shelf: Shelf[Citation], row: Citation) -> None:
    shelf.add(row, set(row.keys.split()), row.title, row.author_line)


def twin_on(shelf: Shelf[Citation], row: Citation) -> Citation | None:
    return next(iter(shelf.find(set(row.keys.split()), row.title, row.author_line)), None)


def compare(
    reading: Reading, seen: Sequence[Citation], source: str, today: date
) -> tuple[list[Citation], list[Citation]]:
    """The citations that were not seen before, and those that were and have gained an id."""
    known = {key for row in seen for key in row.keys.split()}
    strangers = [s for s in reading.sightings if not s.keys <= known and not is_notice(s.title)]
    if not strangers:
        return [], []
    paper, shelf = reading.paper, shelved(seen)
    itself: Shelf[str] = Shelf()  # a journal version may cite its own preprint
    itself.add(paper.paper_id, set(paper.keys.split()), paper.title, paper.author_line)
    rows = {row.citing: row for row in seen}
    changed = set()
    # What is no news goes on record first. Of two new versions, arXiv's is told.
    for one in sorted(strangers, key=lambda s: (s.fresh, not is_arxiv(s.id), not s.venue, s.id)):
        row = _citation(paper, one, source, today)
        if twin := twin_on(shelf, row):
            keys = one.keys.union(rows[twin.citing].keys.split())
            row = rows[twin.citing]._replace(keys=" ".join(sorted(keys)))
        elif itself.find(set(one.keys), row.title, row.author_line):
            continue
        rows[row.citing] = row
        changed.add(row.citing)
        shelve(shelf, row)
    before = {row.citing for row in seen}
    return [rows[id] for id in sorted(changed - before)], [rows[id] for id in changed & before]


def _citation(paper: Watched, one: Sighting, source: str, today: date) -> Citation:
    authors = ", ".join(one.authors[: MOST_AUTHORS if one.fresh else AUTHORS_TO_RECOGNISE])
    return Citation(
        paper.destination,
        paper.paper_id,
        one.id,
        " ".join(sorted(one.keys)),
        one.title[:MOST_TITLE],
        authors,
        one.venue[:MOST_TITLE],
        one.published,
        source,
        one.fresh and share_an_author(paper.author_line, authors),
        today if one.fresh else None,
    )


def share_an_author(one: str, other: str) -> bool:
    ours, theirs = ([author.name for author in parse_authors(line)] for line in (one, other))
    small = len(ours) * len(theirs) <= SMALL_TEAMS
    pairs = ((a, b) for a in ours for b in theirs if a.block == b.block and compatible(a, b))
    return any(small or not (is_abbreviated(a) or is_abbreviated(b)) for a, b in pairs)


def by_paper(papers: Iterable[Watched]) -> Iterator[list[Watched]]:
    """Each paper for all destinations that watch it, so that a source is asked about it once."""
    found: dict[str, list[Watched]] = {}
    for paper in papers:
        found.setdefault(paper.paper_id, []).append(paper)
    return iter(found.values())
