"""Deciding which citations are news, by comparing what a source lists with those seen before."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from bot.authors.likeness import compatible, is_abbreviated
from bot.authors.lines import parse_authors
from bot.papers.same_paper import VersionIndex, is_notice, sketch_of
from storage.features.citations import Citation, SourceProgress, WatchedPaper
from storage.paper_ids import is_arxiv

# A first reading goes this far back, so that later journal versions are matched to preprints.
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
    context: str = ""  # the sentence that cites


class CitationListing(NamedTuple):
    """What a source says of one watched paper."""

    paper: WatchedPaper
    progress: SourceProgress
    citing: Sequence[CitingPaper] = ()


def _indexed(rows: Iterable[Citation]) -> VersionIndex[Citation]:
    index: VersionIndex[Citation] = VersionIndex()
    for row in rows:
        _add_to(index, row)
    return index


def _add_to(index: VersionIndex[Citation], row: Citation) -> None:
    index.add(row, set(row.keys.split()), row.title, row.author_line, row.sketch)


def _other_version(
    index: VersionIndex[Citation], row: Citation, one: CitingPaper
) -> Citation | None:
    versions = index.find(set(one.keys), row.title, row.author_line, sketch_of(one.abstract))
    return versions[0] if versions else None


def compare(
    listings: Sequence[CitationListing],
    seen: Mapping[str, Sequence[Citation]],
    earlier_news: Sequence[Citation],
    source: str,
    today: date,
) -> tuple[list[Citation], list[Citation]]:
    """Return one destination's rows to store silently, and its rows that are news.

    `seen` has the stored rows of each watched paper, and `earlier_news` the news about any of them.
    """
    silent, fresh = [], {}
    index = _indexed(earlier_news)
    for listing in listings:
        for row, one in _changed(listing, seen.get(listing.paper.paper_id, ()), source, today):
            if one is None:
                silent.append(row)
                continue
            # A paper that cites several watched ones is queued under one id, and so only once.
            version = _other_version(index, row, one)
            row = row._replace(citing=version.citing) if version else row
            fresh[row.cited, row.citing] = row
            _add_to(index, row)
    return [row for row in silent if (row.cited, row.citing) not in fresh], list(fresh.values())


def _changed(
    listing: CitationListing, seen: Sequence[Citation], source: str, today: date
) -> list[tuple[Citation, CitingPaper | None]]:
    """Return the rows that are new or have gained an id, with the citing paper if it is news."""
    known = {key: row.citing for row in seen for key in row.keys.split()}
    unseen = [s for s in listing.citing if not (s.keys <= known.keys() or is_notice(s.title))]
    if not unseen:
        return []
    paper, index = listing.paper, _indexed(seen)
    itself: VersionIndex[str] = VersionIndex()  # a journal version may cite its own preprint
    itself.add(paper.paper_id, set(paper.keys.split()), paper.title, paper.author_line)
    rows = {row.citing: row for row in seen}
    changed: dict[str, CitingPaper | None] = {}
    # Old papers are recorded first. Of two new versions of one paper, arXiv's is the news.
    for one in sorted(unseen, key=lambda s: (s.fresh, not is_arxiv(s.id), not s.venue, s.id)):
        row = _citation(paper, one, source, today)
        same = next((known[key] for key in sorted(one.keys) if key in known), None)
        if one.fresh and not same:  # only news is worth a search by its text
            if version := _other_version(index, row, one):
                same = version.citing
            elif itself.find(set(one.keys), row.title, row.author_line):
                continue
        if same:
            keys = one.keys.union(rows[same].keys.split())
            row = rows[same]._replace(keys=" ".join(sorted(keys)))
        rows[row.citing] = row
        changed.setdefault(row.citing, one if one.fresh and not same else None)
        known |= dict.fromkeys(one.keys, row.citing)
        _add_to(index, row)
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
        one.context,
    )


def share_an_author(one: str, other: str) -> bool:
    ours, theirs = ([author.name for author in parse_authors(line)] for line in (one, other))
    small = len(ours) * len(theirs) <= SMALL_TEAMS
    pairs = ((a, b) for a in ours for b in theirs if a.block == b.block and compatible(a, b))
    return any(small or not (is_abbreviated(a) or is_abbreviated(b)) for a, b in pairs)


def by_paper(papers: Iterable[WatchedPaper]) -> list[list[WatchedPaper]]:
    """Group the destinations that watch each paper, so that a source is asked once."""
    found: dict[str, list[WatchedPaper]] = {}
    for paper in papers:
        found.setdefault(paper.paper_id, []).append(paper)
    return list(found.values())
