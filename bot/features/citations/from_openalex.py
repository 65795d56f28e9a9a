"""Citations at OpenAlex: a hundred watched papers in a request, re-read by date each day."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from itertools import chain

from bot.base.ratelimit.fairness import Priority
from bot.features.citations.news import HISTORY, CitationListing, CitingPaper, by_paper
from bot.features.journals.news import RECENT, is_recent, keys_in, windows
from bot.features.journals.polling import UPDATED_BY
from bot.papers.openalex_lookups import could_be_one
from bot.sources.batching import Batches
from bot.sources.openalex import NAME
from bot.sources.openalex.catalogue import MOST_VALUES, PER_PAGE, Catalogue
from bot.sources.openalex.client import OpenAlex, OutOfCredit
from bot.sources.openalex.records import Work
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
CITATIONS_AT_ONCE = 5000  # that a batch's papers have ever had
MOST_PAGES = 20  # of a batch
COSTLY = 4 * CITATIONS_AT_ONCE  # citations of one destination's papers; about thirty credits a day
LEFT_BY_DAILY = 0.6  # of the day's credits, by costly lists' daily readings
LEFT_BY_ALL = 0.5  # and by all work for such lists

_Step = Callable[[Catalogue, Sequence[WatchedPaper], date], AsyncIterator[list[CitationListing]]]
_Steps = Sequence[tuple[_Step, Callable[[SourceProgress], object]]]  # each with what it is due for


async def readings(
    resources: Resources, papers: Sequence[WatchedPaper], again: bool
) -> AsyncIterator[list[CitationListing]]:
    """Daily work goes first. Raises Refused or OutOfCredit at the end, if any had to be left."""
    client: OpenAlex = resources.sources[NAME]()
    now = resources.clock.now()
    today, updated = now.date(), (now - UPDATED_BY).date()
    current = {(paper.destination, paper.paper_id): paper for paper in papers}

    def to_find(its: SourceProgress) -> bool:
        wait = FIND_AGAIN if its.records else FIND_UNKNOWN_AGAIN
        return again or not (its.found_on and today - wait < its.found_on <= today)

    def is_begun(its: SourceProgress) -> bool:
        return bool(its.records) and set(its.records) <= set(its.read)

    def to_read(its: SourceProgress) -> bool:
        return is_begun(its) and (again or not (its.read_on and updated <= its.read_on <= today))

    # A short list's first reading is cheap, and need not wait for a long one's.
    unbegun = Counter(paper.destination for paper in papers if not is_begun(_progress(paper)))
    short = {p.destination for p in papers if unbegun[p.destination] <= SHORT_LIST}
    long = unbegun.keys() - short
    daily: _Steps = [(_read, to_read)]
    weekly: _Steps = [(_find, lambda its: its.records and to_find(its))]
    first: _Steps = [
        (_find, lambda its: not its.records and to_find(its)),
        (_read, lambda its: its.records and not is_begun(its)),
    ]
    soon, later = Catalogue(client, Priority.HARVEST), Catalogue(client, Priority.BACKGROUND)

    def rounds() -> Iterator[tuple[Catalogue, set[str], _Steps]]:
        """Costly lists come after the others, and always leave them credits."""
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
        due = [p for p in current.values() if p.destination in whose and is_due(_progress(p))]
        due.sort(key=lambda paper: _progress(paper).read_on or date.min)  # longest unread first
        try:
            async for some in step(ask, due, today):
                for paper, progress, _ in some:
                    moved_on = paper._replace(progress={NAME: progress})
                    current[paper.destination, paper.paper_id] = moved_on
                yield some
        except OutOfCredit as error:
            postponed = error
        except Refused as error:
            refused = error
    if left := refused or postponed:
        raise left


def _progress(paper: WatchedPaper) -> SourceProgress:
    return paper.progress.get(NAME, SourceProgress())


def _costly(papers: Iterable[WatchedPaper]) -> set[str]:
    """Destinations. A paper that is read alone costs about as much as a full batch."""
    weights: Counter[str] = Counter()
    for paper in papers:
        citations = _progress(paper).citations
        weights[paper.destination] += citations if citations < MUCH_CITED else CITATIONS_AT_ONCE
    return {destination for destination, weight in weights.items() if weight > COSTLY}


async def _find(
    ask: Catalogue, papers: Sequence[WatchedPaper], today: date
) -> AsyncIterator[list[CitationListing]]:
    """Each paper's records: a preprint and its journal version are often cited apart."""
    todo = Batches(batches(by_paper(papers), MOST_VALUES))
    for groups in todo:
        batch = list(chain.from_iterable(groups))
        with todo.trying(groups):
            works = await ask.of_papers(key for paper in batch for key in paper.keys.split())
            yield [_found(paper, works, today) for paper in batch]


def _found(paper: WatchedPaper, works: dict[str, list[Work]], today: date) -> CitationListing:
    ours = Paper(paper.paper_id, 1, paper.title, paper.author_line)
    named = (work for key in paper.keys.split() for work in works.get(key, ()))
    its = {work.id: work.citations for work in named if could_be_one(ours, work.paper)}
    progress = _progress(paper)._replace(records=sorted(its), citations=sum(its.values()))
    return CitationListing(paper, progress._replace(found_on=today))


def _packed(papers: Iterable[WatchedPaper]) -> list[list[list[WatchedPaper]]]:
    """Batches, each in the place of its first paper."""
    packed: list[list[list[WatchedPaper]]] = []
    batch: list[list[WatchedPaper]] = []
    records = citations = 0
    for same in by_paper(papers):
        its = max(map(_progress, same), key=lambda progress: progress.citations)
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
    todo = Batches(_packed(papers))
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
            yield [_reading(paper, by_record, today, complete) for paper in batch]


async def _citing(
    ask: Catalogue, papers: Sequence[WatchedPaper], today: date, alone: bool
) -> tuple[list[Work], bool]:
    """The works that cite any of them, and whether those that could be news are all there."""
    records = sorted({record for paper in papers for record in _progress(paper).records})
    since = min(today, *(_progress(paper).read_on or paper.since for paper in papers))
    recent = windows(since)
    earlier = []
    if any(set(_progress(paper).records) - set(_progress(paper).read) for paper in papers):
        earlier = [f"from_publication_date:{since - HISTORY},to_publication_date:{since - RECENT}"]
    found: dict[str, Work] = {}
    complete, pages = True, PAGES_ALONE if alone else MOST_PAGES
    for dates in (*recent, *earlier):
        answer = await ask.works(
            "cites", records, dates, references=True, most_pages=pages, newest=alone
        )
        found |= {work.id: work for work in answer.found}
        complete &= answer.total <= pages * PER_PAGE or dates in earlier
        if not complete and not alone:
            break
    return list(found.values()), complete


def _reading(
    paper: WatchedPaper, citing: dict[str, list[Work]], today: date, complete: bool
) -> CitationListing:
    its = _progress(paper)

    def is_fresh(work: Work) -> bool:
        if work.retracted or not is_recent(work, today, its.read_on or paper.since):
            return False
        if complete and not set(work.references).isdisjoint(its.read):
            return True
        # A first reading may wait days for credits, and what OpenAlex has gained meanwhile is news.
        # The same goes for a further record of the paper, and where only the newest are read.
        first = paper.since + timedelta(days=0 if its.read else 1)
        return work.created is not None and first <= work.created <= today

    works = {work.id: work for record in its.records for work in citing.get(record, ())}
    sightings = [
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
    return CitationListing(paper, its._replace(read=its.records, read_on=today), sightings)
