"""The inputs and the result of judging whether a paper is a followed person's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from bot.authors.index import AuthorIndex
from bot.authors.likeness import likest
from bot.authors.lines import Author, parse_authors
from bot.authors.names import Likeness, Name, likeness
from bot.text.folding import words
from storage.records import Paper

_FEW_AUTHORS = 100  # with more, an index is quicker than comparing a name with each


class Signature(NamedTuple):
    """The place in an author list where a followed name appears."""

    author: Author
    position: int
    likeness: Likeness


@dataclass(frozen=True)
class AuthoredPaper:
    """A paper as evidence. It remembers what is worked out from it, so reuse instances."""

    id: str
    title: str
    abstract: str
    authors: tuple[Author, ...]
    categories: tuple[str, ...] = ()
    affiliations: tuple[str, ...] = ()  # the paper's, tied to no author

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(words(f"{self.title} {self.abstract}"))

    @cached_property
    def title_words(self) -> frozenset[str]:
        return frozenset(words(self.title))

    @cached_property
    def blocks(self) -> Mapping[str, Sequence[Name]]:
        """The people among its authors, by surname and first initial."""
        blocks = defaultdict(list)
        for author in self.authors:
            if not author.name.collective:
                blocks[author.name.block].append(author.name)
        return dict(blocks)

    @cached_property
    def full_names(self) -> frozenset[str]:
        """The keys of the people among them whose given name is printed."""
        return frozenset(n.key for block, its in self.blocks.items() for n in its if n.key != block)

    @cached_property
    def _index(self) -> AuthorIndex:
        return AuthorIndex(author.name for author in self.authors)

    @cached_property
    def _by_key(self) -> Mapping[str, Sequence[int]]:
        places = defaultdict(list)
        for at, author in enumerate(self.authors):
            places[author.name.key].append(at)
        return places

    @cached_property
    def _signatures(self) -> dict[Name, Signature | None]:
        return {}

    def _near(self, name: Name) -> Sequence[int]:
        """The places to look. A long list is indexed only if it lacks the usual spelling."""
        if len(self.authors) <= _FEW_AUTHORS:
            return range(len(self.authors))
        filed = self._by_key.get(name.key, ())
        if any(likeness(name, self.authors[at].name) is Likeness.SAME for at in filed):
            return filed
        return self._index.near(name)

    def signature(self, name: Name) -> Signature | None:
        """The author most like this name, if any is."""
        if name not in self._signatures:
            near = self._near(name)
            best, found = likest(name, [self.authors[place].name for place in near])
            places = (near[n] for n in found)
            self._signatures[name] = max(
                (Signature(self.authors[place], place, best) for place in places),
                key=lambda each: each.author.name.full_key == name.full_key,
                default=None,
            )
        return self._signatures[name]


def work_of(paper: Paper) -> AuthoredPaper:
    # TeX is left in the text: decoding is slow, and the index counts words of the raw text too.
    return _work(paper.id, paper.title, paper.abstract, paper.author_line, paper.categories)


# One paper is judged for many follows. What it remembers grows with its authors.
@cached(LRUCache(15_000, lambda work: len(work.authors) + 100), lock=Lock())
def _work(
    id: str, title: str, abstract: str, line: str, categories: tuple[str, ...]
) -> AuthoredPaper:
    return AuthoredPaper(id, title, abstract, parse_authors(line), categories)


@dataclass(frozen=True, slots=True)
class KnownPerson:
    """What one destination believes about one followed person."""

    name: Name
    known: Sequence[AuthoredPaper] = ()
    rejected: Sequence[AuthoredPaper] = ()
    others: Sequence[AuthoredPaper] = ()  # have the name, and nobody has said whose they are
    unchosen: Sequence[AuthoredPaper] = ()  # of the people who were offered, and not chosen
    coauthors: Sequence[Name] = ()  # stated on an imported profile page
    history_total: int | None = None  # results of the search for the name
    history_people: int | None = None  # likely people among those results


class Colleague(NamedTuple):
    """Someone else whom the destination follows."""

    name: Name
    in_group: bool = False  # the person's own


class Decision(StrEnum):
    SURE = auto()
    ASK = auto()
    SKIP = auto()


@dataclass(frozen=True, slots=True)
class Verdict:
    decision: Decision
    probability: float  # that the paper is theirs; it ranks questions
    reason: str
    probable: bool = False  # an ASK that is likely enough to be posted as "probably"

    @property
    def posted(self) -> bool:
        return self.decision is Decision.SURE or self.probable
