"""Which citations are news. Pure: what a source lists is compared with what was seen before."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from bot.authors.likeness import compatible, is_abbreviated
from bot.authors.lines import parse_authors
from bot.papers.sameness import VersionIndex, is_notice, sketch_of
from storage.features.citations import Citation, SourceProgress, WatchedPaper
from storage.paper_ids import is_arxiv

# A first reading goes so far back, so that a journal version is known for its preprint's.
HISTORY = timedelta(days=730)
MOST_TITLE = 500
MOST_AUTHORS = 500
AUTHORS_TO_RECOGNISE = 30  # kept of a paper that is no news
SMALL_TEAMS = 50  # pairs of authors; among more, "Y. Wang" on both sides is as likely chance


class CitingPaper(NamedTuple):
    """A citing paper, as a source lists it."""

    id: str
    keys: frozenset[str]
    title: str
    authors: Sequence[str]
    venue: str
    published: date | None
    fresh: bool  # new by its dates, and not part of a first reading
    appeared: date | None  # at the source
    abstract: str
    is_preprint: bool


class CitationListing(NamedTuple):
    """What a source says of one watched paper."""

    paper: WatchedPaper
    progress: SourceProgress
    sightings: Sequence[CitingPaper] = ()


def _shelved(rows: Iterable[Citation]) -> VersionIndex[Citation]:
    shelf: VersionIndex[Citation] = VersionIndex()
    for row in rows:
        _shelve(shelf, row)
    return shelf


def _shelve(shelf: VersionIndex[Citation], row: Citation) -> None:
    shelf.add(row, set(row.keys.split()), row.title, row.author_line, row.sketch)


def _twin_on(shelf: VersionIndex[Citation], row: Citation, one: CitingPaper) -> Citation | None:
    twins = shelf.find(set(one.keys), row.title, row.author_line, sketch_of(one.abstract))
    return twins[0] if twins else None


def compare(
    readings: Sequence[CitationListing],
    seen: Mapping[str, Sequence[Citation]],
    told: Sequence[Citation],
    source: str,
    today: date,
) -> tuple[list[Citation], list[Citation]]:
    """One destination's rows to store silently, and its rows that are news.

    `seen` has the earlier rows of each watched paper, and `told` the earlier news of any.
    """
    silent, fresh = [], {}
    shelf = _shelved(told)
    for reading in readings:
        for row, one in _changed(reading, seen.get(reading.paper.paper_id, ()), source, today):
            if one is None:
                silent.append(row)
                continue
            # A paper that cites several watched ones is queued under one id, and so only once.
            twin = _twin_on(shelf, row, one)
            row = row._replace(citing=twin.citing) if twin else row
            fresh[row.cited, row.citing] = row
            _shelve(shelf, row)
    return [row for row in silent if (row.cited, row.citing) not in fresh], list(fresh.values())


def _changed(
    reading: CitationListing, seen: Sequence[Citation], source: str, today: date
) -> list[tuple[Citation, CitingPaper | None]]:
    """The rows that are new or have gained an id. Those that are news come with their sighting."""
    known = {key: row.citing for row in seen for key in row.keys.split()}
    strangers = [s for s in reading.sightings if not (s.keys <= known.keys() or is_notice(s.title))]
    if not strangers:
        return []
    paper, shelf = reading.paper, _shelved(seen)
    itself: VersionIndex[str] = VersionIndex()  # a journal version may cite its own preprint
    itself.add(paper.paper_id, set(paper.keys.split()), paper.title, paper.author_line)
    rows = {row.citing: row for row in seen}
    changed: dict[str, CitingPaper | None] = {}
    # What is no news goes on record first. Of two new versions, arXiv's is told.
    for one in sorted(strangers, key=lambda s: (s.fresh, not is_arxiv(s.id), not s.venue, s.id)):
        row = _citation(paper, one, source, today)
        same = next((known[key] for key in sorted(one.keys) if key in known), None)
        if one.fresh and not same:  # only news is worth a search by its text
            if twin := _twin_on(shelf, row, one):
                same = twin.citing
            elif itself.find(set(one.keys), row.title, row.author_line):
                continue
        if same:
            keys = one.keys.union(rows[same].keys.split())
            row = rows[same]._replace(keys=" ".join(sorted(keys)))
        rows[row.citing] = row
        changed.setdefault(row.citing, one if one.fresh and not same else None)
        known |= dict.fromkeys(one.keys, row.citing)
        _shelve(shelf, row)
    return [(rows[id], one) for id, one in sorted(changed.items())]


def _citation(paper: WatchedPaper, one: CitingPaper, source: str, today: date) -> Citation:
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
        sketch_of(one.abstract) if one.is_preprint else "",
    )


def share_an_author(one: str, other: str) -> bool:
    ours, theirs = ([author.name for author in parse_authors(line)] for line in (one, other))
    small = len(ours) * len(theirs) <= SMALL_TEAMS
    pairs = ((a, b) for a in ours for b in theirs if a.block == b.block and compatible(a, b))
    return any(small or not (is_abbreviated(a) or is_abbreviated(b)) for a, b in pairs)


def by_paper(papers: Iterable[WatchedPaper]) -> Iterator[list[WatchedPaper]]:
    """Each paper for all destinations that watch it, so that a source is asked about it once."""
    found: dict[str, list[WatchedPaper]] = {}
    for paper in papers:
        found.setdefault(paper.paper_id, []).append(paper)
    return iter(found.values())
