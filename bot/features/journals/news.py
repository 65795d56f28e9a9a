"""Deciding which works on a person's profiles are news, by comparing them with those seen."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from bot.features.journals.recency import is_recent
from bot.papers.same_paper import VersionIndex, is_notice, keys_of, sketch_of
from bot.sources.openalex.records import OpenAlexWork
from storage.features.profiles import Link, ProfilePaper
from storage.paper_ids import is_arxiv
from storage.records import ChangeKind, Paper

MOST_AUTHORS = 30  # kept of each work, to recognise it by
MOST_TITLE = 500
BURST = 3  # if more works than this arrive that OpenAlex has long known, profiles were merged
LONG_KNOWN = timedelta(days=10)
FLOOD = 10  # new papers of one person at once, and one more for each day since the last reading


class ProfileWork(NamedTuple):
    """A work, with the links of one follow that lead to it."""

    work: OpenAlexWork
    links: Sequence[Link]
    by_orcid: bool = False  # it bears the follow's own ORCID
    wanted_since: date | None = None  # when the follow began to bring papers from outside arXiv

    @property
    def last_read(self) -> date | None:
        """The day on which its links were last read, or None in a first reading."""
        days = (link.read_on for link in self.links if link.watched and link.read_on)
        return min(days, default=None)


class News(NamedTuple):
    kind: ChangeKind  # NEW or PUBLISHED
    paper_id: str  # for PUBLISHED, the preprint's
    work: OpenAlexWork


class Comparison(NamedTuple):
    listed: list[ProfilePaper]  # to remember
    news: list[News]
    withheld: int  # recent papers that seem to have come with another profile


def keys_in(work: OpenAlexWork) -> set[str]:
    return {f"openalex:{work.id}", *(f"doi:{doi}" for doi in work.dois), *work.arxiv_ids}


def unseen(works: Iterable[ProfileWork], listed: Sequence[ProfilePaper]) -> list[ProfileWork]:
    """Return the papers that are new, or that have gained an id, a venue or an abstract."""
    rows = {row.work_id: row for row in listed}

    def is_seen(work: OpenAlexWork) -> bool:
        if not (row := rows.get(work.id)):
            return False
        gains = (work.is_published and not row.venue) or (not row.sketch and _sketch(work))
        return keys_in(work) <= set(row.keys.split()) and not gains

    papers = (one for one in works if one.work.is_paper and not is_notice(one.work.title))
    return [one for one in papers if not is_seen(one.work)]


def compare(
    works: Sequence[ProfileWork],
    listed: Sequence[ProfilePaper],
    on_arxiv: Iterable[Paper],
    today: date,
) -> Comparison:
    """Work out what to store and what is news. `on_arxiv` has the stored papers under the name."""
    # An abstract alone gives no preprint a second journal version.
    in_journals = {row.paper_id for row in listed if row.venue}
    index: VersionIndex[ProfilePaper] = VersionIndex()
    for row in listed:
        _add_to(index, row, in_journals)
    preprints: VersionIndex[str] = VersionIndex()
    for paper in on_arxiv:
        sketch = "" if paper.id in in_journals else sketch_of(paper.abstract)
        preprints.add(paper.id, keys_of(paper), paper.title, paper.author_line, sketch)
    before = {row.work_id: row for row in listed}
    merged = _was_merged([one for one in works if one.work.id not in before])

    def is_fresh(one: ProfileWork) -> bool:
        return _is_recent_for_follow(one, today) and (
            not merged or _is_since(one, one.work.created)
        )

    def order(one: ProfileWork) -> tuple[object, ...]:
        """Old works are recorded first. Of two new versions, the journal's is the news."""
        work = one.work
        return is_fresh(one), not work.arxiv_ids, not work.is_published, not work.dois, work.id

    rows, new, published, recent = [], [], [], 0
    for one in sorted(works, key=order):
        work, paper, keys = one.work, one.work.paper, keys_in(one.work)
        title = work.title[:MOST_TITLE]
        authors = ", ".join(each.in_line for each in work.authorships[:MOST_AUTHORS])
        sketch = _sketch(work)
        twins = index.find(keys, title, authors, sketch)
        ids = [*(row.paper_id for row in twins), *work.arxiv_ids]
        ids += preprints.find(keys, title, authors, sketch)
        paper_id = next(filter(is_arxiv, ids), ids[0] if ids else paper.id)
        # A merged record is as old as its preprint, however new the article.
        as_article = one._replace(work=replace(work, created=today)) if twins else one
        recent += not ids and _is_recent_for_follow(one, today)
        if not ids and is_fresh(one):
            new.append(one)
        elif ids and _is_now_published(work, twins) and is_fresh(as_article):
            published.append(News(ChangeKind.PUBLISHED, paper_id, work))
        old = before.get(work.id)
        row = ProfilePaper(
            one.links[0].follow_id,
            work.id,
            paper_id,
            " ".join(sorted(keys.union(old.keys.split() if old else ()))),
            title,
            authors,
            paper.journal_ref if work.is_published else old.venue if old else "",
            paper.doi,
            one.by_orcid,
            " ".join(link.key for link in one.links),
            sketch,
        )
        rows.append(row)
        _add_to(index, row, in_journals)
    if _is_flood(new, today):
        new = [one for one in new if _is_since(one, one.work.published)]
        new = [] if _is_flood(new, today) else new
    news = [News(ChangeKind.NEW, one.work.paper.id, one.work) for one in new]
    return Comparison(rows, news + published, recent - len(new))


def _sketch(work: OpenAlexWork) -> str:
    """Return the abstract's sketch, or none for an article that could pass for a preprint."""
    return sketch_of(work.abstract) if work.is_published or work.is_preprint else ""


def _add_to(index: VersionIndex[ProfilePaper], row: ProfilePaper, in_journals: set[str]) -> None:
    sketch = "" if row.venue or row.paper_id in in_journals else row.sketch
    index.add(row, set(row.keys.split()), row.title, row.author_line, sketch)


def _is_recent_for_follow(one: ProfileWork, today: date) -> bool:
    """Whether the work is recent enough to be news for this follow.

    A first reading may wait days for credits, and what has appeared meanwhile is news.
    """
    work, since = one.work, one.wanted_since
    if work.retracted:
        return False
    if one.last_read:
        return is_recent(work, today, one.last_read)
    return bool(since and work.created and since < work.created <= today and is_recent(work, today))


def _is_since(one: ProfileWork, day: date | None) -> bool:
    """Whether the day is not before the last reading, give or take OpenAlex's daily update."""
    return bool(day and one.last_read and day >= one.last_read - timedelta(days=1))


def _is_flood(new: Sequence[ProfileWork], today: date) -> bool:
    since = min((one.last_read or today for one in new), default=today)
    return len(new) > FLOOD + (today - since).days


def _is_now_published(work: OpenAlexWork, twins: Sequence[ProfilePaper]) -> bool:
    """Whether this is the paper's first journal version. A known DOI does not count."""
    doi = work.paper.doi
    return work.is_published and not any(row.venue or (doi and row.doi == doi) for row in twins)


def _was_merged(arrivals: Sequence[ProfileWork]) -> bool:
    """Whether the new works seem to come from another profile that was merged in."""
    long_known = sum(
        bool(one.last_read and one.work.created and one.work.created < one.last_read - LONG_KNOWN)
        for one in arrivals
        if not one.work.arxiv_ids
    )
    return long_known > BURST or any(link.moved for one in arrivals for link in one.links)
