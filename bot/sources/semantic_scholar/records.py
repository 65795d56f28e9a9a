"""Semantic Scholar's papers, read from its JSON. Any field may be null or absent."""

from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from bot.text.dois import parse_id
from bot.text.folding import one_line
from storage.paper_ids import is_arxiv

FIELDS = "title,externalIds,publicationDate,year,authors,venue,publicationTypes,abstract"

_NOT_PAPERS = frozenset({"Dataset", "Editorial", "News"})


class ScholarPaper(NamedTuple):
    """One paper. A preprint and its journal version often share one."""

    id: str  # Semantic Scholar's own; empty for a reference that it could not place
    keys: tuple[str, ...]  # as Byline writes ids, arXiv's first
    title: str
    authors: tuple[str, ...]
    venue: str
    published: date | None
    year: int | None
    citations: int
    is_paper: bool
    abstract: str  # compared, and never posted


def read_record(row: dict[str, Any]) -> ScholarPaper:
    external = row.get("externalIds") or {}
    refs = (parse_id(str(external.get(name) or "")) for name in ("ArXiv", "DOI"))
    names = (one_line(author.get("name")) for author in row.get("authors") or ())
    id, venue, title = (one_line(row.get(name)) for name in ("paperId", "venue", "title"))
    published = None
    with suppress(ValueError):
        published = date.fromisoformat(row.get("publicationDate") or "")
    return ScholarPaper(
        id,
        tuple(dict.fromkeys(ref.id for ref in refs if ref)),
        title,
        tuple(filter(None, names)),
        "" if venue.lower() in ("arxiv", "arxiv.org") else venue,
        published,
        int(row["year"]) if row.get("year") else None,
        int(row.get("citationCount") or 0),
        bool(title) and _NOT_PAPERS.isdisjoint(row.get("publicationTypes") or ()),
        one_line(row.get("abstract")),
    )


def id_there(paper_id: str) -> str:
    """Convert a paper's id to Semantic Scholar's form; empty if it has none."""
    if is_arxiv(paper_id):
        return f"ARXIV:{paper_id}"
    scheme, _, doi = paper_id.partition(":")
    leaves_the_path = {".", ".."} & set(doi.split("/"))
    return f"DOI:{doi}" if scheme == "doi" and not leaves_the_path else ""
