"""What the judge asks of the index: counts of names and words, and who wrote with whom."""

from collections.abc import Sequence
from typing import Protocol

from bot.authors.namesakes.records import AuthoredPaper


class NameFrequencies(Protocol):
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
