"""Citations at OpenAlex: a hundred watched papers in a request, re-read by date each day."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from itertools import chain

from bot.base.ratelimit.fairness import Priority
from bot.features.citations.news import HISTORY, CitationListing, CitingPaper, by_paper
from bot.features.journals.news import keys_in
from bot.features.journals.recency import (
    earlier_window,
    is_recent,
    is_up_to_date,
    is_within,
    windows,
)
from bot.papers.openalex_lookups import could_be_one
from bot.sources.batching import Batches
from bot.sources.openalex import NAME
from bot.sources.openalex.catalogue import MOST_VALUES, PER_PAGE, Catalogue
from bot.sources.openalex.client import OpenAlex, OutOfCredit
from bot.sources.openalex.records import OpenAlexWork
from bot.sources.replies import Refused
from bot.sources.resources import Resources
from storage.features.citations import SourceProgress, WatchedPaper
from storage.records import Paper
from storage.sql import batches

FIND_AGAIN = timedelta(days=7)  # work ids move, and journal versions appear
FIND_UNKNOWN_AGAIN = timedelta(days=3)
SHORT_LIST = 100  # papers
MUCH_CITED = 1000  # such a paper is read alone, newest first
PAGES_ALONE = 3
CITATIONS_AT_ONCE = 5000  # the most that a batch's papers may have in total
MOST_PAGES = 20  # of a batch
COSTLY = 4 * CITATIONS_AT_ONCE  # citations of one destination's papers; about thirty credits a day
LEFT_BY_DAILY = 0.6  # the share of the day's credits that costly lists' daily readings leave
LEFT_BY_ALL = 0.5  # the share that all work for such lists leaves

_Step = Callable[[Catalogue, Sequence[WatchedPaper], date], AsyncIterator[list[CitationListing]]]
_Steps = Sequence[tuple[_Step, Callable[[SourceProgress], object]]]  # each with what it is due for


async def listings(
    resources: Resources, papers: Sequence[WatchedPaper], again: bool
) -> AsyncIterator[list[CitationListing]]:
    """Yield the citations of the papers that are due, the daily readings first.

    Raises Refused or OutOfCredit at the end, if any paper had to be left.
    """
    client: OpenAlex = resources.sources[NAME]()
    now = resources.clock.now()
    today = now.date()
    current = {(paper.destination, paper.paper_id): paper for paper in papers}

    def to_find(its: SourceProgress) -> bool:
        wait = FIND_AGAIN if its.records else FIND_UNKNOWN_AGAIN
        return again or not is_within(its.found_on, wait, today)

    def had_first_reading(its: SourceProgress) -> bool:
        return bool(its.records) and set(its.records) <= set(its.read)

    def to_read(its: SourceProgress) -> bool:
        return had_first_reading(its) and (again or not is_up_to_date(its.read_on, now))

    # A short list's first reading is cheap, and need not wait for a long one's.
    unread = Counter(
        paper.destination for paper in papers if not had_first_reading(paper.progress_at(NAME))
    )
    short = {p.destination for p in papers if unread[p.destination] <= SHORT_LIST}
    long = unread.keys() - short
    daily: _Steps = [(_read, to_read)]
    weekly: _Steps = [(_find, lambda its: its.records and to_find(its))]
    first: _Steps = [
        (_find, lambda its: not its.records and to_find(its)),
        (_read, lambda its: its.records and not had_first_reading(its)),
    ]
    soon, later = Catalogue(client, Priority.HARVEST), Catalogue(client, Priority.BACKGROUND)

    def rounds() -> Iterator[tuple[Catalogue, set[str], _Steps]]:
        """Yield the steps in order. Costly lists come last, and leave credits for others."""
        costly = partial(_costly, current.values())  # which changes as papers are found
        yield soon, (short | long) - costly(), [*daily, *weekly]
        yield replace(soon, leaving=LEFT_BY_DAILY), costly(), daily
        yield replace(soon, leaving=LEFT_BY_ALL), costly(), weekly
        for step in first:
            yield soon, short - costly(), [step]
        for step in first:
            yield later, long - costly(), [step]
        yield replace(later, leaving=LEFT_BY_ALL), costly(), first

    refused = postponed = None
    for ask, whose, (step, is_due) in ((a, w, one) for a, w, steps in rounds() for one in steps):
        due = [
            p for p in current.values() if p.destination in whose and is_due(p.progress_at(NAME))
        ]
        due.sort(
            key=lambda paper: paper.progress_at(NAME).read_on or date.min
        )  # longest unread first
        try:
            async for some in step(ask, due, today):
                for paper, progress, _ in some:
                    current[paper.destination, paper.paper_id] = paper.with_progress(NAME, progress)
                yield some
        except OutOfCredit as error:
            postponed = error
        except Refused as error:
            refused = error
    if left := refused or postponed:
        raise left


def _costly(papers: Iterable[WatchedPaper]) -> set[str]:
    """Return the destinations whose papers cost many credits to read.

    A paper that is read alone costs about as much as a full batch.
    """
    weights: Counter[str] = Counter()
    for paper in papers:
        citations = paper.progress_at(NAME).citations
        weights[paper.destination] += citations if citations < MUCH_CITED else CITATIONS_AT_ONCE
    return {destination for destination, weight in weights.items() if weight > COSTLY}


async def _find(
    ask: Catalogue, papers: Sequence[WatchedPaper], today: date
) -> AsyncIterator[list[CitationListing]]:
    """Look up each paper's records. A preprint and its journal version are often cited apart."""
    todo = Batches(batches(by_paper(papers), MOST_VALUES))
    for groups in todo:
        batch = list(chain.from_iterable(groups))
        with todo.trying(groups):
            works = await ask.of_papers(key for paper in batch for key in paper.keys.split())
            yield [_found(paper, works, today) for paper in batch]


def _found(
    paper: WatchedPaper, works: dict[str, list[OpenAlexWork]], today: date
) -> CitationListing:
    ours = Paper(paper.paper_id, 1, paper.title, paper.author_line)
    named = (work for key in paper.keys.split() for work in works.get(key, ()))
    its = {work.id: work.citations for work in named if could_be_one(ours, work.paper)}
    progress = paper.progress_at(NAME)._replace(records=sorted(its), citations=sum(its.values()))
    return CitationListing(paper, progress._replace(found_on=today))


def _batches(papers: Iterable[WatchedPaper]) -> list[list[list[WatchedPaper]]]:
    """Pack the papers into batches, in their order. A much cited paper is a batch alone."""
    packed: list[list[list[WatchedPaper]]] = []
    batch: list[list[WatchedPaper]] = []
    records = citations = 0
    for same in by_paper(papers):
        its = max((paper.progress_at(NAME) for paper in same), key=lambda one: one.citations)
        if its.citations >= MUCH_CITED:
            packed.append([same])
            continue
        records, citations = records + len(its.records), citations + its.citations
        if not batch or records > MOST_VALUES or citations > CITATIONS_AT_ONCE:
            packed.append(batch := [])
            records, citations = len(its.records), its.citations
        batch.append(same)
    return packed


async def _read(
    ask: Catalogue, papers: Sequence[WatchedPaper], today: date
) -> AsyncIterator[list[CitationListing]]:
    todo = Batches(_batches(papers))
    for groups in todo:
        batch, alone = list(chain.from_iterable(groups)), len(groups) == 1
        with todo.trying(groups):
            works, complete = await _citing(ask, batch, today, alone)
            if not (complete or alone):  # one of them is cited more than its count says
                todo.halve(groups)
                continue
            by_record = defaultdict(list)
            for work in (work for work in works if work.is_paper):
                for cited in work.references:
                    by_record[cited].append(work)
            yield [_listing(paper, by_record, today, complete) for paper in batch]


async def _citing(
    ask: Catalogue, papers: Sequence[WatchedPaper], today: date, alone: bool
) -> tuple[list[OpenAlexWork], bool]:
    """Return the works that cite any of the papers, and whether all recent ones were read."""
    progress = [paper.progress_at(NAME) for paper in papers]
    records = sorted({record for its in progress for record in its.records})
    since = min(today, *(paper.progress_at(NAME).read_on or paper.since for paper in papers))
    is_first = any(set(its.records) - set(its.read) for its in progress)
    earlier = [earlier_window(since - HISTORY, since)] if is_first else []
    found: dict[str, OpenAlexWork] = {}
    complete, pages = True, PAGES_ALONE if alone else MOST_PAGES
    for dates in (*windows(since), *earlier):
        answer = await ask.works(
            "cites", records, dates, references=True, most_pages=pages, newest=alone
        )
        found |= {work.id: work for work in answer.found}
        complete &= answer.total <= pages * PER_PAGE or dates in earlier
        if not complete and not alone:
            break
    return list(found.values()), complete


def _listing(
    paper: WatchedPaper, citing: dict[str, list[OpenAlexWork]], today: date, complete: bool
) -> CitationListing:
    its = paper.progress_at(NAME)

    def is_fresh(work: OpenAlexWork) -> bool:
        if work.retracted or not is_recent(work, today, its.read_on or paper.since):
            return False
        if complete and not set(work.references).isdisjoint(its.read):
            return True
        # A first reading may wait days for credits, and what OpenAlex has gained meanwhile is news.
        # The same goes for a further record of the paper, and where only the newest are read.
        first = paper.since + timedelta(days=0 if its.read else 1)
        return work.created is not None and first <= work.created <= today

    works = {work.id: work for record in its.records for work in citing.get(record, ())}
    citing_papers = [
        CitingPaper(
            work.paper_id,
            frozenset(keys_in(work)),
            work.title,
            [authorship.name for authorship in work.authorships],
            "" if work.arxiv_ids and not work.is_published else work.venue,
            work.published,
            is_fresh(work),
            work.created,
            work.abstract,
            work.is_preprint,
        )
        for work in works.values()
    ]
    return CitationListing(paper, its._replace(read=its.records, read_on=today), citing_papers)
