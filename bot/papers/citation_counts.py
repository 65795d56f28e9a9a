"""Venues and citation counts, which other sources add to a paper if they answer in time."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import TypeAdapter

from bot.errors import Failure
from bot.papers.cache import LAZILY, Cache
from bot.sources import openalex
from bot.sources.resources import Resources
from storage.paper_ids import is_arxiv
from storage.papers.papers import set_retracted
from storage.records import Paper

FOR_A_CARD = 2.0  # seconds
FOR_A_LIST = 30.0
BATCH = 50
# By a work's form, which a stored journal paper has as its comments.
ENTRY_TYPES = {"": "article", "conference-paper": "inproceedings", "book-chapter": "incollection"}


class Imprint(NamedTuple):
    """Where a paper was published, as a citation gives it."""

    kind: str  # BibTeX's entry type
    venue: str
    year: int = 0
    volume: str = ""
    number: str = ""
    pages: str = ""
    doi: str = ""
    retracted: bool = False


@dataclass(frozen=True)
class Figures:
    """What one source says of a paper."""

    source: str  # its title, which is shown beside them
    venue: str = ""  # never arXiv
    citations: int | None = None
    open_access: bool | None = None
    open_url: str = ""
    retracted: bool = False
    imprint: Imprint | None = None


# By paper id. None means that the source lacks the paper.
CACHED_FIGURES: Cache[Figures | None] = Cache("figures", TypeAdapter(Figures | None, config=LAZILY))


class FiguresFound(NamedTuple):
    by_id: dict[str, Figures]
    lacking: str = ""  # why some may be missing, if a source failed


async def figures_of(
    resources: Resources, papers: Sequence[Paper], asker: str, seconds: float = FOR_A_LIST
) -> FiguresFound:
    """Fetch the papers' figures from OpenAlex or the cache. A failure is returned, not raised."""
    database, now = resources.database, resources.clock.now()
    found = await database.read(CACHED_FIGURES.get, [paper.id for paper in papers], now)
    wanted = list({paper.id: paper for paper in papers if paper.id not in found}.values())
    fresh: dict[str, Figures | None] = {}
    lacking = ""
    if wanted and resources.contacts(openalex.NAME):
        from bot.papers.openalex_lookups import figures

        patience = seconds if seconds <= FOR_A_CARD else None
        try:
            async with asyncio.timeout(seconds):
                for start in range(0, len(wanted), BATCH):
                    batch = wanted[start : start + BATCH]
                    fresh |= await figures(resources, batch, asker, patience)
        except TimeoutError:
            lacking = f"{openalex.SOURCE.title} is slow to answer."
        except Failure as error:
            lacking = str(error)
    if fresh:
        await database.write(CACHED_FIGURES.put, fresh, now)
    # Only the journal's own record can say that a retraction no longer stands.
    if told := {id: f.retracted for id, f in fresh.items() if f and (f.retracted or f.imprint)}:
        await database.write(set_retracted, told)
    return FiguresFound({id: its for id, its in (found | fresh).items() if its}, lacking)


def venue_of(paper: Paper) -> str:
    """Return the venue of a paper from outside arXiv. arXiv's journal references are free text."""
    return "" if is_arxiv(paper.id) else paper.journal_ref.removesuffix(f" ({paper.year})")
