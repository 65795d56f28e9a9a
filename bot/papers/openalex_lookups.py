"""A paper by its DOI, and any paper's venue and citations."""

from collections.abc import Sequence
from dataclasses import replace

from bot.authors.lines import parse_authors
from bot.base.ratelimit.fairness import Priority
from bot.errors import Failure
from bot.papers import index
from bot.papers.citation_counts import CACHED_FIGURES, ENTRY_TYPES, Figures, Imprint
from bot.sources.openalex import SOURCE
from bot.sources.openalex.catalogue import Catalogue, catalogue
from bot.sources.openalex.client import OutOfCredit
from bot.sources.openalex.records import OpenAlexWork
from bot.sources.resources import Resources
from bot.text.folding import words
from storage.paper_ids import is_arxiv
from storage.papers.dois import journal_ids
from storage.records import Paper


def could_be_one(preprint: Paper, published: Paper) -> bool:
    """Whether they share an author or the title. Sources sometimes merge unrelated papers."""
    ours, theirs = (
        {author.name.surname for author in parse_authors(paper.author_line)}
        for paper in (preprint, published)
    )
    return bool(ours & theirs) or words(preprint.title) == words(published.title)


async def look_up(resources: Resources, paper_id: str, asker: str) -> tuple[Paper, str] | None:
    """Return OpenAlex's record of a paper, and its arXiv id if it has one.

    The request is free, so it still works when the day's credits are spent.
    """
    if (ask := catalogue(resources, asker=asker)) is None:
        raise Failure(f"{SOURCE.title} is turned off here.")
    if (work := await ask.work(paper_id)) is None:
        return None
    paper = replace(work.paper, abstract=work.abstract)
    found = {paper.id: figures_from([work])}
    await resources.database.write(CACHED_FIGURES.put, found, resources.clock.now())
    return paper, next(iter(work.arxiv_ids), "")


async def figures(
    resources: Resources, papers: Sequence[Paper], asker: str, patience: float | None
) -> dict[str, Figures | None]:
    ask = catalogue(resources, Priority.LOOKUP, asker, patience)
    if ask is None:
        return {}
    if len(papers) == 1:
        works = await _records_of(ask, papers[0])
        await _refresh(resources, papers[0], works)
        return {papers[0].id: figures_from(works)}
    ids = {paper.id: [paper.id, *journal_ids(paper)[:1]] for paper in papers}
    found = await ask.of_papers(id for its in ids.values() for id in its)
    return {
        paper_id: figures_from([work for id in its for work in found.get(id, ())])
        for paper_id, its in ids.items()
    }


async def _refresh(resources: Resources, paper: Paper, works: Sequence[OpenAlexWork]) -> None:
    """Store a journal paper again if its record reads otherwise by now. No poll would do so."""
    for fresh in (replace(work.paper, abstract=paper.abstract) for work in works):
        if fresh.id == paper.id and fresh != paper:
            await index.store(resources.database, [fresh], resources.clock.now(), for_good=False)


async def _records_of(ask: Catalogue, paper: Paper) -> list[OpenAlexWork]:
    """Fetch a paper's records, usually in one request. Without credits, use free requests."""
    works: list[OpenAlexWork] = []
    spent = None
    if is_arxiv(paper.id):
        pages = (f"{scheme}://arxiv.org/abs/{paper.id}" for scheme in ("http", "https"))
        try:
            works += (await ask.works("locations.landing_page_url", pages, most_pages=1)).found
        except OutOfCredit as error:
            spent = error
    for id in ([] if works else [paper.id]) + journal_ids(paper)[:1]:
        if not any(id.removeprefix("doi:") in work.dois for work in works):
            works += filter(None, [await ask.work(id)])
    if spent and not works:
        raise spent
    return works


def figures_from(records: Sequence[OpenAlexWork]) -> Figures | None:
    """Add up one paper's records. OpenAlex often splits its citations among its versions."""
    works = list({work.id: work for work in records}.values())
    if not works:
        return None
    main = main_record(works)
    on_arxiv = any(work.arxiv_ids for work in works)
    # A university's archive that holds a copy of an arXiv paper is not its venue.
    venue = main.venue if main.is_published or not on_arxiv else ""
    known = [work.open_access for work in works if work.open_access is not None]
    return Figures(
        SOURCE.title,
        venue,
        sum(work.citations for work in works),
        on_arxiv or (any(known) if known else None),
        next((work.open_url for work in (main, *works) if work.open_url), ""),
        any(work.retracted for work in works),
        _imprint(main) if venue else None,
    )


def main_record(works: Sequence[OpenAlexWork]) -> OpenAlexWork:
    return max(works, key=lambda work: (work.is_published, work.citations))


def _imprint(work: OpenAlexWork) -> Imprint:
    year = work.published.year if work.published else 0
    kind = ENTRY_TYPES.get(work.form, "misc") if work.is_published else "misc"
    place = work.volume, work.issue, work.pages
    return Imprint(kind, work.venue, year, *place, work.doi, work.retracted)
