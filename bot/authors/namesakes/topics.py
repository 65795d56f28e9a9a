"""How alike papers are in their words and in their arXiv categories."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import cache
from math import fsum, hypot, log

from bot.authors.namesakes.frequencies import NameFrequencies
from bot.authors.namesakes.records import AuthoredPaper
from bot.text.folding import words

# Never looked up: they say nothing of a subject, and are the index's costliest words to count.
_FILLER = frozenset(
    words(
        """about achieve achieves across address all also among analysis and any approach
        approaches are based been being between both but can compared data demonstrate different
        does due during each effective even existing experimental experiments extensive find first
        for framework from further has have here high how however important improve including into
        introduce its large many method methods model models more most new non not novel often one
        only other our outperforms over paper performance present problem propose proposed provide
        recent results set several show shows significant significantly some state study such task
        tasks than that the their them then there these they this those three through thus towards
        two under use used using various via was well were what when where whether which while with
        within without work yet"""
    )
)
_PRIOR_SHARE, _PRIOR_PAPERS = 0.02, 200  # what is assumed of a word while the index is small
_RAREST = 1e-3  # a floor, or a larger index would make the same word count for more
_SHORTEST = 1.5  # added to a vector's length, so that one word shared by bare titles proves little
_STEM = 6  # letters; "segmenting" and "segmentation" are one word
_TITLE = 2.5  # a word of the title, against one of the abstract

# Archives between which people commonly move. Every archive not listed is physics.
_FIELDS = {
    "cs": {"computing"},
    "eess": {"computing"},
    "stat": {"computing", "mathematics", "economics"},
    "math": {"mathematics"},
    "math-ph": {"mathematics", "physics"},
    "econ": {"economics"},
    "q-fin": {"economics"},
    "q-bio": {"biology"},
}


class Subjects:
    """Compares papers by their words. It weighs each word, and each paper, only once."""

    def __init__(self, frequencies: NameFrequencies) -> None:
        self._frequencies = frequencies
        self._weight = cache(self._weigh)
        self._vectors: dict[str, dict[str, float]] = {}
        self._centres: dict[tuple[str, ...], tuple[dict[str, float], float]] = {}

    def closeness(self, work: AuthoredPaper, others: Sequence[AuthoredPaper]) -> float:
        """The cosine between a paper and the mean of the others: what recurs counts most."""
        if not others:
            return 0.0
        if (ids := tuple(other.id for other in others)) not in self._centres:
            total: dict[str, float] = defaultdict(float)
            for other in others:
                for stem, value in self._vector(other).items():
                    total[stem] += value
            self._centres[ids] = total, hypot(*total.values())
        (centre, length), vector = self._centres[ids], self._vector(work)
        shared = fsum(vector[stem] * centre[stem] for stem in vector.keys() & centre.keys())
        return shared / length if shared else 0.0

    def _vector(self, work: AuthoredPaper) -> dict[str, float]:
        if work.id not in self._vectors:
            values: dict[str, float] = {}
            for word in work.vocabulary - _FILLER:
                value = self._weight(word) * (_TITLE if word in work.title_words else 1.0)
                if value > values.get(stem := word[:_STEM], 0.0):
                    values[stem] = value
            length = hypot(*values.values(), _SHORTEST)
            self._vectors[work.id] = {stem: value / length for stem, value in values.items()}
        return self._vectors[work.id]

    def _weigh(self, word: str) -> float:
        if len(word) <= 2 or word.isdigit():
            return 0.0
        papers = self._frequencies.papers
        with_it = self._frequencies.word_share(word) * papers + _PRIOR_SHARE * _PRIOR_PAPERS
        return log(max(with_it / (papers + _PRIOR_PAPERS), _RAREST)) / log(_RAREST)


class Distance(Enum):
    UNKNOWN = auto()
    SAME_CATEGORY = auto()
    SAME_FIELD = auto()
    OTHER_FIELD = auto()


def distance(work: AuthoredPaper, others: Sequence[AuthoredPaper]) -> Distance:
    theirs = {category for other in others for category in other.categories}
    if not work.categories or not theirs:
        return Distance.UNKNOWN
    if theirs.intersection(work.categories):
        return Distance.SAME_CATEGORY
    return Distance.SAME_FIELD if fields(theirs) & fields(work.categories) else Distance.OTHER_FIELD


def fields(categories: Iterable[str]) -> set[str]:
    archives = {category.partition(".")[0] for category in categories}
    return {field for archive in archives for field in _FIELDS.get(archive, {"physics"})}
