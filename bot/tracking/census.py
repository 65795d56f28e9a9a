"""How common names and words are in the local index."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache

from bot.text.folding import words
from storage import names, papers
from storage.database import Tx

WORD_SAMPLE = 2000


@dataclass(frozen=True)
class _Survey:
    """The costly counts, which hardly move until the index has grown by a twentieth."""

    papers: int
    names: int
    word_shares: dict[str, float]


_surveys: dict[str, _Survey] = {}  # by database


@lru_cache(maxsize=1)
def _shared_counts(database: str, papers: int) -> dict[tuple[str, str], int]:
    """Names arrive only with papers, so all the digests between two polls can share these."""
    return {}


class IndexCensus:
    """A Census that lasts as long as its transaction."""

    def __init__(self, tx: Tx) -> None:
        self._tx = tx

    @cached_property
    def papers(self) -> int:
        return names.papers_counted(self._tx)

    @property
    def names(self) -> int:
        return self._survey.names

    def names_with_surname(self, surname: str) -> int:
        return self._distinct(surname=surname) if surname else 0

    def names_with_given(self, given: str) -> int:
        return self._distinct(given=given) if given else 0

    def word_share(self, word: str) -> float:
        return self._survey.word_shares.get(word, 0.0)

    def _distinct(self, surname: str = "", given: str = "") -> int:
        if (surname, given) not in self._namesakes:
            self._namesakes[surname, given] = names.distinct(self._tx, surname=surname, given=given)
        return self._namesakes[surname, given]

    @cached_property
    def _namesakes(self) -> dict[tuple[str, str], int]:
        return _shared_counts(str(self._tx.engine.url), self.papers)

    @cached_property
    def _survey(self) -> _Survey:
        database = str(self._tx.engine.url)
        survey = _surveys.get(database)
        if survey is None or not survey.papers <= self.papers <= survey.papers * 1.05:
            texts = papers.newest_texts(self._tx, WORD_SAMPLE)
            counts = Counter(word for text in texts for word in set(words(text)))
            shares = {word: count / len(texts) for word, count in counts.items()}
            survey = _surveys[database] = _Survey(self.papers, names.distinct(self._tx), shares)
        return survey
