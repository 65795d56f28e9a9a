"""Counts of names and words over the indexed papers."""

from collections import Counter
from collections.abc import Iterable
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


class NoFrequencies(NameFrequencies):
    """An empty index, with which only the priors count."""


class MemoryFrequencies:
    """Counts over the papers that it is given, each id counted once."""

    def __init__(self, works: Iterable[AuthoredPaper] = ()) -> None:
        self._ids: set[str] = set()
        self._keys: set[str] = set()
        self._surnames: Counter[str] = Counter()
        self._givens: Counter[str] = Counter()
        self._words: Counter[str] = Counter()
        for work in works:
            self.add(work)

    def add(self, work: AuthoredPaper) -> None:
        if work.id in self._ids:
            return
        self._ids.add(work.id)
        self._words.update(work.vocabulary)
        for key in {author.name.key for author in work.authors} - self._keys:
            surname, _, given = key.partition(" ")
            self._surnames[surname] += 1
            self._givens[given] += 1
            self._keys.add(key)

    @property
    def papers(self) -> int:
        return len(self._ids)

    @property
    def names(self) -> int:
        return len(self._keys)

    def names_with_surname(self, surname: str) -> int:
        return self._surnames[surname]

    def names_with_given(self, given: str) -> int:
        return self._givens[given]

    def word_share(self, word: str) -> float:
        return self._words[word] / self.papers if self.papers else 0.0
