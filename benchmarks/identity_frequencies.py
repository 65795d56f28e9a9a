"""Counts of names and words, kept in memory in place of the database's index."""

from collections import Counter
from collections.abc import Iterable, Sequence

from bot.authors.namesakes import AuthoredPaper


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

    def papers_joining(self, these: Sequence[str], those: Sequence[str]) -> list[AuthoredPaper]:
        """None: the identity set holds people's future papers, so it may only be counted."""
        return []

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
