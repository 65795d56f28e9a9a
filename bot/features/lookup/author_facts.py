"""What an author card says, put together from arXiv, another source and an imported profile."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Generic, NamedTuple, TypeVar

from bot.authors.names import Name
from bot.identity.persons_papers import LikelyPapers, Whose
from bot.papers import cards
from bot.papers.citation_counts import Figures
from bot.papers.paper_cards import own_venue, spelt_date
from bot.papers.researcher_profiles import Career, Credit, author_role
from bot.papers.same_paper import VersionIndex, keys_of
from storage.paper_ids import is_arxiv
from storage.records import Paper, Wish

T = TypeVar("T")

ARXIV, IMPORTED = "arXiv", "imported profile"
COAUTHORS_SHOWN = 8
MOST_CITED = 50
CROWD = 100  # on a paper with more authors, being listed together says nothing


class Sourced(NamedTuple, Generic[T]):
    items: Sequence[T]
    source: str


class PaperRow(NamedTuple):
    """One paper. arXiv's own title and date come before another source's."""

    id: str
    paper: Paper
    credit: Credit | None

    @property
    def date(self) -> str:
        """The date, as exactly as it is known: "2026-11-04", "2026-11", "2026" or empty."""
        first = self.paper.submitted.get(1)
        if not is_arxiv(self.paper.id):
            return spelt_date(first.date()) if first else ""
        return f"{first:%Y-%m-%d}" if first else "{}-{:02}".format(*self.paper.order)

    @property
    def figures(self) -> Figures:
        told = self.credit.figures if self.credit else Figures(ARXIV)
        is_open = is_arxiv(self.id) or told.open_access
        venue = told.venue or (own_venue(self.paper) if self.paper.id == self.id else "")
        return Figures(told.source, venue, told.citations, is_open, retracted=told.retracted)

    def role(self, name: Name) -> str:
        if self.credit and self.paper is self.credit.paper:
            return self.credit.role
        authors = cards.names_on(self.paper)
        own = cards.positions(authors, name)
        ends = [place for place in own if place in (0, len(authors) - 1)]
        return author_role((ends or own)[0], authors) if own else ""


@dataclass(frozen=True)
class AuthorFacts:
    name: Name
    stored: LikelyPapers
    career: Career
    imported: Wish  # this destination's follow, or an empty one
    rows: Sequence[PaperRow]  # newest first
    since: date | None
    caveat: str  # why arXiv could not be asked
    institution: str = ""  # by their newest papers

    @property
    def newest(self) -> list[PaperRow]:
        since = self.since.isoformat() if self.since else ""
        return [row for row in self.rows if row.date >= since[: len(row.date) or None]]

    @property
    def most_cited(self) -> list[PaperRow]:
        counted = [(row.credit.figures.citations or 0, row) for row in self.newest if row.credit]
        ranked = sorted(counted, key=lambda pair: -pair[0])
        return [row for citations, row in ranked[:MOST_CITED] if citations]

    @property
    def affiliations(self) -> Sourced[str]:
        if self.institution:
            return Sourced([self.institution], ARXIV)
        return Sourced(self.career.affiliations, self.career.source)

    @property
    def topics(self) -> Sourced[str]:
        if self.imported.interests:
            return Sourced(self.imported.interests, IMPORTED)
        return Sourced(self.career.topics, self.career.source)

    @property
    def categories(self) -> list[tuple[str, int]]:
        return Counter(
            c for paper in self.stored.papers for c in paper.categories[:1]
        ).most_common()

    @property
    def coauthors(self) -> Sourced[tuple[str, int]]:
        if self.career.coauthors:
            return Sourced(self.career.coauthors, self.career.source)
        if counted := _coauthors(self.name, self.stored.papers):
            return Sourced(counted, ARXIV)
        return Sourced(self.imported.coauthors, IMPORTED)


def has_profile(wish: Wish) -> bool:
    return any((*wish.about, wish.interests, wish.publications, wish.coauthors))


def rows_of(
    stored: LikelyPapers, career: Career, rejected: set[str], linked: bool
) -> list[PaperRow]:
    """Merge the stored papers with the profile's, newest first, leaving out rejected ones."""
    credits: VersionIndex[Credit] = VersionIndex()
    for credit in career.credits:
        credits.add(credit, set(credit.keys), credit.paper.title, credit.paper.author_line)
    rows: list[PaperRow] = []
    shown: VersionIndex[Paper] = VersionIndex()
    for paper in sorted(stored.papers, key=lambda paper: not is_arxiv(paper.id)):
        marks = keys_of(paper), paper.title, paper.author_line[:500]
        if is_arxiv(paper.id) or not shown.find(*marks):
            shown.add(paper, *marks)
            same = credits.find(*marks)
            own = [c for c in same if paper.id in c.keys or not is_arxiv(c.id)]
            rows.append(PaperRow(paper.id, paper, own[0] if own else None))
    taken = {row.credit.id for row in rows if row.credit}
    # The follow's profile says who is meant, and these papers were found by the name only.
    by_name = linked and career.credits and stored.whose is not Whose.FOLLOWED
    if by_name and len(taken) <= len(rows) / 2:
        rows = [row for row in rows if row.credit]
    others = (c for c in career.credits if c.id not in taken and rejected.isdisjoint(c.keys))
    rows += [PaperRow(credit.id, credit.paper, credit) for credit in others]
    return sorted(rows, key=lambda row: (row.date, row.paper.order), reverse=True)


def _coauthors(name: Name, found: Sequence[Paper]) -> list[tuple[str, int]]:
    counts: Counter[str] = Counter()
    printed: dict[str, str] = {}
    lists = (cards.names_on(paper) for paper in found if not _plainly_a_crowd(paper.author_line))
    for authors in (authors for authors in lists if len(authors) <= CROWD):
        own = [n for n, other in enumerate(authors) if other.key == name.key]
        own = own or cards.positions(authors, name)
        others = {other.key: other.display for n, other in enumerate(authors) if n not in own}
        counts.update(others.keys())
        for key, display in others.items():
            printed.setdefault(key, display)
    return [(printed[key], count) for key, count in counts.most_common(COAUTHORS_SHOWN)]


def _plainly_a_crowd(author_line: str) -> bool:
    """Whether the commas alone show too many authors, allowing for those in affiliations."""
    return author_line.count(",") > CROWD * (4 if author_line.count("(") > CROWD / 10 else 1)
