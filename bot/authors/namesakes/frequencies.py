"""What the judge asks of the index: counts of names and words, and who wrote with whom."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from bot.authors.names import Name
from bot.authors.namesakes.records import AuthoredPaper


@dataclass
class Derived:
    """What has been worked out from the counts, kept as a name's papers are compared often."""

    rarities: dict[Name, float] = field(default_factory=dict)
    word_weights: dict[str, float] = field(default_factory=dict)
    vectors: dict[tuple[str, str], dict[str, float]] = field(default_factory=dict)  # by text


class NameFrequencies(Protocol):
    derived: Derived  # has to be emptied when the counts change

    @property
    def papers(self) -> int:
        """How many papers are indexed."""
        return 0

    @property
    def names(self) -> int:
        """How many distinct values of Name.key they carry."""
        return 0

    def names_with_surname(self, surname: str) -> int:
        """How many distinct keys have this first part."""
        return 0

    def names_with_given(self, given: str) -> int:
        """How many distinct keys have this second part."""
        return 0

    def word_share(self, word: str) -> float:
        """The share of papers with this folded word in their title or abstract."""
        return 0

    def papers_joining(self, these: Sequence[str], those: Sequence[str]) -> Sequence[AuthoredPaper]:
        """Some papers that have an author from each list of keys."""
        return ()


class NoFrequencies(NameFrequencies):
    """An empty index, with which only the priors count."""

    def __init__(self) -> None:
        self.derived = Derived()
