"""A report's rows: each person's stored papers, merged with those on their profiles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.authors.names import Name
from bot.authors.namesakes import work_of
from bot.identity.persons_papers import JudgedPapers, judged_papers
from bot.papers import cards
from bot.papers.citation_counts import Figures
from bot.papers.researcher_profiles import CardSubject, Credit
from bot.papers.revisions.venues import accepted_at
from bot.papers.same_paper import VersionIndex, keys_of, sketch_of
from bot.text.tex import readable
from storage.database import Tx
from storage.paper_ids import is_arxiv
from storage.papers import papers
from storage.records import Follow, Paper

MOST_PAPERS = 1000  # under one name


class ReportedPerson(NamedTuple):
    name: Name
    follow: Follow | None = None

    @property
    def title(self) -> str:
        return self.follow.title if self.follow else self.name.display


class PublicationList(NamedTuple):
    """The papers under one person's name."""

    person: ReportedPerson
    judged: JudgedPapers
    figures: Mapping[str, Figures]  # by id, of the papers on their profiles

    @property
    def subject(self) -> CardSubject:
        return CardSubject.of(*self.person, self.judged.theirs, self.judged.mixed)


@dataclass(frozen=True)
class Publication:
    """One row of a report."""

    paper: Paper
    authors: Sequence[Name]
    members: Sequence[int]  # positions among the authors
    own_venue: str = ""  # as the authors gave it
    figures: Figures | None = None

    @property
    def venue(self) -> str:
        figures = self.figures or Figures("")
        is_retracted = figures.retracted or self.paper.retracted
        return f"{self.own_venue or figures.venue}{' (retracted)' * is_retracted}".strip()

    @property
    def citations(self) -> int | None:
        return self.figures.citations if self.figures else None

    @property
    def date(self) -> str:
        """The first version's date: "2026-11-04", or the month if the day is unknown."""
        if first := self.paper.submitted.get(1):
            return f"{first:%Y-%m-%d}"
        year, month, _ = self.paper.order
        return f"{year}-{month:02}" if year else ""


def stored_list(tx: Tx, person: ReportedPerson, everyone: Sequence[Follow]) -> PublicationList:
    return PublicationList(person, judged_papers(tx, *person, everyone, MOST_PAPERS), {})


def with_profile(output: PublicationList, credits: Sequence[Credit]) -> PublicationList:
    """Add the papers on the person's profiles, except for any version of one that is excluded."""
    theirs = {paper.id: paper for paper in output.judged.theirs}
    stored: VersionIndex[str] = VersionIndex()
    for paper in (*output.judged.theirs, *output.judged.excluded) if credits else ():
        sketch = sketch_of(paper.abstract) if is_arxiv(paper.id) else ""
        stored.add(paper.id, keys_of(paper), paper.title, paper.author_line, sketch)
    figures = {}
    for credit in credits:
        paper, keys = credit.paper, set(credit.keys)
        ids = stored.find(keys, paper.title, paper.author_line, sketch_of(paper.abstract))
        # Two of arXiv's ids are two papers, however alike.
        ids = [id for id in ids if id in keys or not (is_arxiv(id) and is_arxiv(paper.id))]
        if own := sorted((id for id in ids if id in theirs), key=lambda id: not is_arxiv(id)):
            figures[own[0]] = credit.figures
            for version in (id for id in own[1:] if not is_arxiv(id)):
                del theirs[version]
        elif not ids:
            theirs[paper.id], figures[paper.id] = paper, credit.figures
    judged = output.judged._replace(theirs=list(theirs.values()))
    return PublicationList(output.person, judged, figures)


def publications_of(
    tx: Tx, outputs: Sequence[PublicationList], year: int | None
) -> list[Publication]:
    """Return each paper once, newest first. A journal version counts in its preprint's year."""
    found: dict[str, Paper] = {}
    members: dict[str, list[Name]] = {}
    for output in outputs:
        for paper in output.judged.theirs:
            found[paper.id] = paper
            members.setdefault(paper.id, []).append(output.person.name)
    figures = {id: its for output in outputs for id, its in output.figures.items()}
    journals = _journal_versions(found)
    merged = {paper.id for paper in journals.values()}
    listed = [p for p in found.values() if p.id not in merged and year in (None, p.year)]
    versions = papers.versions_of(tx, (paper.id for paper in listed))
    rows = []
    for paper in listed:
        authors = cards.names_on(paper)
        marked = {n for name in members[paper.id] for n in _positions(paper, authors, name)}
        records = [*versions.get(paper.id, {}).values(), journals.get(paper.id, paper)]
        venue = _venue(records[::-1])
        rows.append(Publication(paper, authors, sorted(marked), venue, figures.get(paper.id)))
    return sorted(rows, key=lambda row: (row.date, row.paper.order), reverse=True)


def _positions(paper: Paper, authors: Sequence[Name], name: Name) -> list[int]:
    """Find the person among the authors, even as Chris for Christopher."""
    if found := cards.positions(authors, name):
        return found
    signed = work_of(paper).signature(name)
    return cards.positions(authors, signed.author.name) if signed else []


def _journal_versions(found: Mapping[str, Paper]) -> dict[str, Paper]:
    """Map each preprint's id to the record of its journal version, if there is one."""
    elsewhere: VersionIndex[Paper] = VersionIndex()
    for paper in (paper for paper in found.values() if not is_arxiv(paper.id)):
        elsewhere.add(paper, keys_of(paper), paper.title, paper.author_line)
    preprints = (paper for paper in found.values() if is_arxiv(paper.id))
    same = {p.id: elsewhere.find(keys_of(p), p.title, p.author_line) for p in preprints}
    return {paper_id: records[0] for paper_id, records in same.items() if records}


def _venue(newest_first: Sequence[Paper]) -> str:
    """Find the venue in any version, since a later one may have lost the comment."""
    references = (readable(paper.journal_ref) for paper in newest_first)
    acceptances = (accepted_at(paper.comments) for paper in newest_first)
    return next(filter(None, references), "") or next(filter(None, acceptances), "")
