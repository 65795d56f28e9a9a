"""What another source knows of a researcher, for their card."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from bot.authors.names import Name
from bot.papers.figures import Figures
from storage.records import Follow, Paper


class CardSubject(NamedTuple):
    """Whose card it is. A source goes by the follow or by the papers, never by the name alone."""

    name: Name
    follow: Follow | None
    papers: Sequence[str]  # on arXiv, newest first
    mixed: bool = False  # they seem to be by several people
    since: date | None = None


@dataclass(frozen=True)
class Credit:
    """One of their papers."""

    id: str  # arXiv's, if it has one
    keys: frozenset[str]  # every id of every version
    paper: Paper  # as the source has it, with only the first authors
    role: str
    figures: Figures


@dataclass(frozen=True)
class Career:
    """With no profile, all else is empty, and `lacking` says why."""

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
    """`place` counts from 0. In an alphabetical list, neither end says anything of a role."""
    if len(authors) == 1:
        return "sole author"
    if place in (0, len(authors) - 1) and not _is_alphabetical(authors):
        return "senior author" if place else "first author"
    return f"author {place + 1:,} of {len(authors):,}"


def _is_alphabetical(authors: Sequence[Name]) -> bool:
    """Van der Berg may be filed under V or B. A collaboration's name is not filed at all."""
    last = ""
    for name in (name for name in authors if not name.collective):
        parts = name.surname.replace("-", "").split()
        filings = ("".join(parts[start:]) for start in range(len(parts)))
        if not (last := min((filing for filing in filings if filing >= last), default="")):
            return False
    return True
