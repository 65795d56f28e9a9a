"""Citations in the pages of arXiv's new papers. Each page is searched once, for all watches."""

from collections import Counter
from collections.abc import AsyncIterator, Iterable, Sequence
from datetime import date
from functools import cache

from bot.authors.lines import parse_authors
from bot.base.computing import compute
from bot.features.citations import listing
from bot.features.citations.news import CitationListing, CitingPaper, by_paper
from bot.papers.pages.fetching import stored_outlines
from bot.papers.same_paper import keys_of
from bot.sources.resources import Resources
from bot.text.categories import within
from bot.text.folding import first_of, in_series, plural
from storage.database import Tx, on_behalf_of
from storage.features import citations
from storage.features.citations import NewPaper, WatchedPaper
from storage.paper_ids import is_arxiv
from storage.papers import baseline, pages, papers
from storage.papers.pages import Urgency
from storage.sql import batches
from storage.upkeep import state

NAME, TITLE = "arxiv", "arXiv"
LISTINGS = 7  # the days of announcements for which a new paper's page is waited for
SEARCHED_AGAIN = 2  # of those, for a paper that has just come to be watched
PAGES_PER_STEP = 100
_SEARCHED = "citations.searched"  # the papers of those listings whose pages have been searched


async def request_pages(resources: Resources, address: str) -> None:
    """Queue the pages of new papers in the categories of the destination's watched papers."""

    def unread(tx: Tx) -> list[tuple[str, int]]:
        categories, since = _scope(tx, address)
        days = baseline.announcement_days(tx, LISTINGS)
        if not (categories and days):
            return []
        new = _within(citations.new_papers(tx, _first_day(since, days)), categories)
        return [(paper.id, paper.version) for paper in new if paper.problem is None]

    with on_behalf_of(address):
        if resources.pages and (wanted := await resources.database.read(unread)):
            now = resources.clock.now()
            await resources.database.write(pages.want, address, wanted, Urgency.SCAN, now)


def _scope(tx: Tx, address: str) -> tuple[list[str], date]:
    """Return the watched papers' categories, commonest first, and the day of the first watch."""
    watches = citations.watches_of(tx, address)
    watched = list(citations.watched_in(tx, address).values()) if watches else []
    if not all(watch.listed_on for watch in watches):  # no check has worked out its papers yet
        watched += listing.watched_papers(tx, address, listing.read_inputs(tx, address, False), {})
    ids = {key for paper in watched for key in paper.keys.split() if is_arxiv(key)}
    counts = Counter(name for p in papers.latest(tx, ids).values() for name in p.categories)
    since = min((watch.since for watch in watches), default=date.max)
    return [name for name, _ in counts.most_common()], since


def _first_day(since: date, days: Sequence[date]) -> date:
    """Return the day of the listing that was current when a watch began, if it is among `days`."""
    return max((day for day in days if day <= since), default=min(days))


def _within(new: Iterable[NewPaper], categories: Sequence[str]) -> list[NewPaper]:
    is_wanted = cache(lambda its: within(its.split(), categories))
    return [paper for paper in new if is_wanted(paper.categories)]


async def listings(
    resources: Resources, watched: Sequence[WatchedPaper], again: bool
) -> AsyncIterator[list[CitationListing]]:
    from bot.papers.pages.references import CitedIndex  # most commands need no lxml

    read, today = resources.database.read, resources.clock.now().date()
    # Each harvest asks too, so once a day is enough here.
    due = (paper for paper in watched if again or paper.progress_at(NAME).read_on != today)
    for address in dict.fromkeys(paper.destination for paper in due):
        await request_pages(resources, address)
    if not (watched and (days := await read(baseline.announcement_days, LISTINGS))):
        return
    new = await read(citations.new_papers, _first_day(min(p.since for p in watched), days))
    searched = set(await read(state.get, _SEARCHED) or ())
    if any(not paper.progress_at(NAME).read_on for paper in watched):
        searched -= {paper.id for paper in new if paper.day in days[:SEARCHED_AGAIN]}
    readable = [paper for paper in new if paper.problem == ""]
    unsearched = [paper for paper in readable if paper.id not in searched]
    watchers = {its[0].paper_id: its for its in by_paper(watched)}
    index = CitedIndex()

    def fill_index() -> None:
        for paper in watched:
            index.add(paper.paper_id, paper.keys.split(), paper.title, paper.author_line)

    def search(tx: Tx, batch: Sequence[NewPaper]) -> list[tuple[str, date, CitingPaper]]:
        outlines = stored_outlines(tx, [(one.id, one.version) for one in batch])
        return [
            (cited, one.day, _citing(tx, one, reference.context))
            for one in batch
            if (outline := outlines.get((one.id, one.version)))
            for cited, reference in index.find(outline.references).items()
        ]

    found: dict[tuple[str, str], list[CitingPaper]] = {}
    if unsearched:
        await compute(fill_index)
    for batch in batches(unsearched, PAGES_PER_STEP):
        for cited, day, citing in await read(search, batch):
            for paper in watchers[cited]:
                if day >= _first_day(paper.since, days):
                    found.setdefault((paper.destination, cited), []).append(citing)
    yield [
        CitationListing(paper, paper.progress_at(NAME)._replace(read_on=today), its or ())
        for paper in watched
        if (its := found.get((paper.destination, paper.paper_id)))
        or paper.progress_at(NAME).read_on != today
    ]
    if unsearched:  # only now, so that a crash loses nothing
        await resources.database.write(state.put, _SEARCHED, [paper.id for paper in readable])


def _citing(tx: Tx, new: NewPaper, context: str) -> CitingPaper:
    paper = papers.latest(tx, [new.id])[new.id]
    authors = [author.name.display for author in parse_authors(paper.author_line)]
    keys, day = frozenset(keys_of(paper)), new.day
    return CitingPaper(
        paper.id, keys, paper.title, authors, "", day, True, day, paper.abstract, True, context
    )


def coverage(tx: Tx, address: str, per_day: int) -> str:
    """Say whose references are read for a destination, and what that does not reach."""
    categories, since = _scope(tx, address)
    if not categories:
        return "No new papers are read for citations until a paper on arXiv is watched here."
    said = f"I read the references of new papers in {first_of(categories, 6, ', ')}."
    said += " Papers in other categories, or with no HTML page, are not read."
    if not (days := baseline.announcement_days(tx, LISTINGS)):
        return said
    new = _within(citations.new_papers(tx, min(days)), categories)
    problems = [paper.problem for paper in new if paper.day >= _first_day(since, days)]
    done = [f"read {problems.count(''):,}"]
    if unreadable := sum(map(bool, problems)):
        done.append(f"found no readable page for {unreadable:,}")
    if waiting := problems.count(None):
        done.append(f"not yet reached {waiting:,}")
    said += f" Of the latest {plural(len(problems), 'paper')}, I have {in_series(done)}."
    if (daily := len(new) // len(days)) > per_day:
        said += (
            f" About {daily:,} come with each listing, and the budget allows {per_day:,} a day"
            " at most, so some will be missed."
        )
    return said
