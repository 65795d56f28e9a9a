"""Citations at Semantic Scholar: counts are read daily, and a list only if its count changed."""

from collections.abc import AsyncIterator, Mapping, Sequence
from datetime import date, timedelta

from bot.features.citations.news import HISTORY, CitationListing, CitingPaper, by_paper
from bot.features.journals.recency import LAST_YEAR_COUNTS, RECENT, is_within
from bot.sources.resources import Resources
from bot.sources.semantic_scholar import NAME
from bot.sources.semantic_scholar.client import (
    ScholarRefusal,
    SemanticScholar,
    SemanticScholarError,
)
from bot.sources.semantic_scholar.records import ScholarPaper
from storage.features.citations import WatchedPaper
from storage.paper_ids import is_arxiv

LIST_ANYWAY = timedelta(days=30)  # a count can hide one citation that came and one that went
MOST_LISTS = 300  # papers in one check, at about a second each; the rest wait for the next


async def listings(
    resources: Resources, papers: Sequence[WatchedPaper], again: bool
) -> AsyncIterator[list[CitationListing]]:
    client: SemanticScholar = resources.sources[NAME]()
    today = resources.clock.now().date()
    due = [paper for paper in papers if again or paper.progress_at(NAME).found_on != today]
    records = await client.counts(key for paper in due for key in paper.keys.split())
    unchanged, changed = [], []
    for paper in due:
        before = paper.progress_at(NAME)
        # Ask by one of our ids for each record: Semantic Scholar's own change when it merges two.
        ours = sorted(paper.keys.split(), key=is_arxiv)
        keys = {records[key].id: key for key in ours if key in records}.values()
        its = {key: records[key].citations for key in keys}
        now = before._replace(records=sorted(its), citations=sum(its.values()), found_on=today)
        same = now.citations == before.citations and its.keys() <= set(before.read)
        if not its:
            unchanged.append(CitationListing(paper, before._replace(found_on=today)))
        elif not now.citations:
            unchanged.append(CitationListing(paper, now._replace(read=now.records, read_on=today)))
        elif same and is_within(before.read_on, LIST_ANYWAY, today):
            unchanged.append(CitationListing(paper, now))
        else:
            changed.append((same or not before.read, paper.with_progress(NAME, now)))
    yield unchanged

    refused = None
    in_order = [paper for _, paper in sorted(changed, key=lambda one: one[0])]
    for watchers in by_paper(in_order)[:MOST_LISTS]:
        since = min(_start(paper, today) for paper in watchers)
        ids = sorted({record for paper in watchers for record in paper.progress_at(NAME).records})
        try:
            citing = {id: await client.citing(id, since) for id in ids}
        except SemanticScholarError as error:
            # The cause may be this paper, so it waits a day and the next check starts after it.
            its_own = (paper for paper in due if paper.paper_id == watchers[0].paper_id)
            yield [
                CitationListing(paper, paper.progress_at(NAME)._replace(found_on=today))
                for paper in its_own
            ]
            if not isinstance(error, ScholarRefusal):
                raise
            refused = error
        else:
            yield [_listing(paper, citing, today) for paper in watchers]
    if refused:
        raise refused


def _start(paper: WatchedPaper, today: date) -> date:
    """Return the date to list from: a 1 January, which is the date of papers with only a year."""
    its = paper.progress_at(NAME)
    back = RECENT if set(its.records) <= set(its.read) else HISTORY
    return date((min(today, its.read_on or paper.since) - back).year, 1, 1)


def _listing(
    paper: WatchedPaper, citing: Mapping[str, Sequence[ScholarPaper]], today: date
) -> CitationListing:
    its = paper.progress_at(NAME)
    last = min(today, its.read_on or paper.since)

    def is_fresh(one: ScholarPaper, cited: str) -> bool:
        day = one.published
        if cited not in its.read:  # a first reading: only what appeared while it waited
            return day is not None and max(paper.since, last - RECENT) < day <= today
        if day is None or (day.month, day.day) == (1, 1):
            return (day.year if day else one.year or 0) >= (last - LAST_YEAR_COUNTS).year
        return day >= last - RECENT

    citing_papers = [
        CitingPaper(
            one.keys[0],
            frozenset(one.keys),
            one.title,
            one.authors,
            one.venue,
            one.published,
            is_fresh(one, cited),
            one.published if one.published and one.published <= today else None,
            one.abstract,
            is_arxiv(one.keys[0]),
        )
        for cited in its.records
        for one in citing[cited]
        if one.keys and one.is_paper  # without an id it has no link, and may yet get one
    ]
    return CitationListing(paper, its._replace(read=its.records, read_on=today), citing_papers)
