"""OpenAlex's works and authors, as Byline uses them. Ids are bare: W2741809807, A5025255782."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import NamedTuple

from bot.authors.spelling import GROUP_WORDS
from bot.text.folding import words
from storage.records import Paper, Source

ARXIV_DOI = "10.48550/arxiv."
# Data sets, errata, peer reviews, editorials and whatever type comes next are no news.
PAPER_TYPES = frozenset(
    {"article", "preprint", "conference-paper", "review", "book-chapter", "book", "letter"}
)
_ORGANISATIONS = GROUP_WORDS | frozenset(
    words(
        """organization organisation ministry agency department commission programme program
        authority administration academy federation corporation ltd gmbh investigators study museum
        partnership coalition secretariat government nations national international european
        federal world global"""
    )
)
_ALSO_SURNAMES = frozenset(
    words("center centre college company council hospital office panel union")
)
# What may follow a person's name: an affiliation, or the group that they write for.
_AFTER_NAME = re.compile(r" (?:\(|for the |on behalf of ).*")
_AS_A_PERSON = re.compile(r"^\S+(?:,| \S+$)|\b[A-Z]\b")  # "Council, Ada", two words, or an initial


def is_organisation(name: str) -> bool:
    """Whether an author is one, which OpenAlex does not say."""
    own = _AFTER_NAME.sub("", name)
    telling = _ORGANISATIONS if _AS_A_PERSON.search(own) else _ORGANISATIONS | _ALSO_SURNAMES
    named = len(found := words(own)) > 1 and not telling.isdisjoint(found)
    return named or bool(re.search(r"\w (?:of|for|\w+ on) \w", own))


class Authorship(NamedTuple):
    """One author of one work."""

    name: str  # as printed, given names first
    author_id: str = ""  # often missing, even beside an ORCID
    orcid: str = ""
    profile_name: str = ""
    organisation: bool = False

    @property
    def in_line(self) -> str:
        """The name for an author line, where braces keep an organisation whole."""
        return f"{{{{{self.name}}}}}" if self.organisation else self.name


@dataclass(frozen=True, slots=True)
class OpenAlexWork:
    """One record. A paper may have several, and a record's id may change."""

    id: str
    title: str = ""  # with its markup as TeX
    doi: str = ""  # in lower case; the publisher's where OpenAlex has merged the versions
    type: str = ""
    published: date | None = None  # 1 January where only the year is known
    created: date | None = None  # when OpenAlex first had any copy of it
    authorships: tuple[Authorship, ...] = ()
    truncated: bool = False  # a list shows only the first hundred authors
    venue: str = ""
    in_repository: bool = False  # the venue is a preprint server or a university's archive
    dois: tuple[str, ...] = ()  # of all its locations, without arXiv's own
    arxiv_ids: tuple[str, ...] = ()
    open_access: bool | None = None
    open_url: str = ""
    citations: int = 0
    retracted: bool = False
    references: tuple[str, ...] = ()  # only if they were asked for
    abstract: str = ""  # the publisher's text, so it is compared and never posted
    volume: str = ""
    issue: str = ""
    pages: str = ""  # "12--19"

    @property
    def is_paper(self) -> bool:
        return self.type in PAPER_TYPES and bool(self.title)

    @property
    def is_published(self) -> bool:
        """Whether it is in a journal, proceedings or a book."""
        return bool(self.venue) and not self.is_preprint

    @property
    def is_preprint(self) -> bool:
        return self.type == "preprint" or self.in_repository

    @property
    def form(self) -> str:
        """Its kind, such as "dataset" or "preprint". Empty for a journal article."""
        form = "" if self.type in ("article", "review", "letter", "editorial") else self.type
        is_copy = self.in_repository and form in ("", "conference-paper", "book-chapter")
        return "in a repository" if is_copy else form

    @property
    def paper_id(self) -> str:
        """Byline's id for it, which is arXiv's if it has one."""
        return self.arxiv_ids[0] if self.arxiv_ids else self.paper.id

    @property
    def paper(self) -> Paper:
        """The work as a Paper. It never has an arXiv id, since only arXiv may describe those."""
        day = self.published
        return Paper(
            f"doi:{self.dois[0]}" if self.dois else f"openalex:{self.id}",
            1,
            self.title or "Untitled",
            ", ".join(authorship.in_line for authorship in self.authorships),
            comments=self.form,
            journal_ref=f"{self.venue} ({day.year})" if self.venue and day else self.venue,
            doi=self.dois[0] if self.dois else "",
            submitted={1: datetime.combine(day, time(12), UTC)} if day else {},
            source=Source.OPENALEX,
            retracted=self.retracted,
        )


class Year(NamedTuple):
    year: int
    citations: int


@dataclass(frozen=True, slots=True)
class Profile:
    """An author's record. OpenAlex splits some people into several, and merges others into one."""

    id: str
    name: str
    orcid: str = ""
    works: int = 0
    citations: int = 0
    h_index: int | None = None
    institutions: tuple[str, ...] = ()  # the last known
    topics: tuple[str, ...] = ()  # the commonest first
    years: tuple[Year, ...] = ()  # the earliest first

    @property
    def url(self) -> str:
        return f"https://openalex.org/{self.id}"


class GroupCount(NamedTuple):
    """A row of a grouped list, such as a co-author with the number of shared works."""

    id: str
    name: str
    works: int


class Works(NamedTuple):
    """The answer to a filter."""

    found: list[OpenAlexWork]
    total: int  # as OpenAlex counts them
    malformed: int = 0  # listed, but not among `found`

    @property
    def complete(self) -> bool:
        return len(self.found) + self.malformed >= self.total
