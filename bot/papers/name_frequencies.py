"""How common names and words are in the local index, and who wrote with whom."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log
from threading import Lock

from cachetools import LRUCache, cached

from bot.authors.namesakes import AuthoredPaper, work_of
from bot.text.folding import words
from storage.database import Tx
from storage.papers import names, papers, search

WORD_SAMPLE = 2000
_JOINING = 20  # papers
_LONGEST_LINE = 1000  # characters; a longer author line joins nobody, and is slow to read


@dataclass(frozen=True)
class _Totals:
    """The costly counts, which hardly move until the index has grown by a twentieth."""

    names: int
    word_shares: dict[str, float]


@cached(LRUCache(2), key=lambda tx, *rest: rest, lock=Lock())
def _totals(tx: Tx, database: str, size_class: int) -> _Totals:
    texts = papers.newest_texts(tx, WORD_SAMPLE)
    counts = Counter(word for text in texts for word in set(words(text)))
    return _Totals(names.distinct(tx), {word: n / len(texts) for word, n in counts.items()})


@cached(LRUCache(20_000), key=lambda tx, *rest: rest, lock=Lock())
def _names_with(tx: Tx, database: str, size: int, surname: str, given: str) -> int:
    """Count the names with this part. The count is cached until the index changes in size."""
    return names.distinct(tx, surname=surname, given=given)


class IndexFrequencies:
    """Counts over the stored papers, valid for the length of one transaction."""

    def __init__(self, tx: Tx) -> None:
        self._tx = tx
        self._database = str(tx.engine.url)

    @cached_property
    def papers(self) -> int:
        return names.papers_counted(self._tx)

    @property
    def names(self) -> int:
        return self._totals.names

    def names_with_surname(self, surname: str) -> int:
        return _names_with(self._tx, self._database, self.papers, surname, "") if surname else 0

    def names_with_given(self, given: str) -> int:
        return _names_with(self._tx, self._database, self.papers, "", given) if given else 0

    def word_share(self, word: str) -> float:
        return self._totals.word_shares.get(word, 0.0)

    def papers_joining(self, these: Sequence[str], those: Sequence[str]) -> list[AuthoredPaper]:
        found = papers.latest(self._tx, search.by_coauthors(self._tx, these, those, _JOINING))
        return [work_of(p) for p in found.values() if len(p.author_line) <= _LONGEST_LINE]

    @cached_property
    def _totals(self) -> _Totals:
        return _totals(self._tx, self._database, int(log(self.papers + 1, 1.05)))
