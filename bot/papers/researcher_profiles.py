"""What another source knows of a researcher, for their card."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, Self

from bot.authors.names import Name
from bot.papers.citation_counts import Figures
from bot.papers.index import newest_first
from storage.paper_ids import is_arxiv
from storage.records import Follow, Paper


class CardSubject(NamedTuple):
    """The person to look up. A source finds them by their follow or papers, never by name."""

    name: Name
    follow: Follow | None
    papers: Sequence[str]  # on arXiv, newest first
    mixed: bool = False  # they seem to be by several people
    since: date | None = None

    @classmethod
    def of(cls, name: Name, follow: Follow | None, papers: Sequence[Paper], mixed: bool) -> Self:
        # `--anyone` follows a name, not a person, unless it was also said who is meant.
        if follow and follow.wish.anyone and not (follow.wish.orcid or follow.wish.profiles):
            follow = None
        return cls(name, follow, [p.id for p in newest_first(papers) if is_arxiv(p.id)], mixed)


@dataclass(frozen=True)
class Credit:
    """A paper on a researcher's profile."""

    id: str  # arXiv's, if it has one
    keys: frozenset[str]  # every id of every version
    paper: Paper  # as the source has it, with only the first authors
    role: str
    figures: Figures


@dataclass(frozen=True)
class Career:
    """A researcher's profiles and totals. If none was found, `lacking` says why."""

    source: str  # its title
    profiles: tuple[str, ...] = ()  # their addresses, the most cited first
    affiliations: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    works: int | None = None
    citations: int | None = None
    h_index: int | None = None
    citations_by_year: tuple[tuple[int, int], ...] = ()  # in which the cited works appeared
    coauthors: tuple[tuple[str, int], ...] = ()
    credits: tuple[Credit, ...] = ()  # the most cited and the newest
    lacking: str = ""


def author_role(place: int, authors: Sequence[Name]) -> str:
    """Name the role of the author at `place`, from 0. An alphabetical list has no roles."""
    if len(authors) == 1:
        return "sole author"
    if place in (0, len(authors) - 1) and not _is_alphabetical(authors):
        return "senior author" if place else "first author"
    return f"author {place + 1:,} of {len(authors):,}"


def _is_alphabetical(authors: Sequence[Name]) -> bool:
    """Whether the surnames are sorted, with van der Berg under V or B and no collaborations."""
    last = ""
    for name in (name for name in authors if not name.collective):
        parts = name.surname.replace("-", "").split()
        filings = ("".join(parts[start:]) for start in range(len(parts)))
        if not (last := min((filing for filing in filings if filing >= last), default="")):
            return False
    return True
