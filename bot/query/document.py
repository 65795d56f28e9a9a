"""A paper prepared for matching. Each part is worked out when a query first needs it."""

import re
import string
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from threading import Lock

from cachetools import RRCache, cached

from bot.authors.lines import parse_authors
from bot.query.tokens import IRREGULAR, plain, singular, stem, tokens
from bot.text.folding import fold, words
from storage.records import Paper

KEPT_BYTES = 12_000_000  # of skeletons: about 12,000 papers

# The characters that can change when a plural is made singular, or words are joined.
_UNSTABLE = (string.punctuation + " seiy").encode()
_IRREGULAR_SINGULARS = tuple(map(singular, IRREGULAR))


def _skeleton(folded: str) -> bytes:
    """Return the text's stable letters, for a quick test that spares splitting it into words."""
    return folded.encode("ascii", "ignore").translate(None, _UNSTABLE)


# Evicted at random: by age, a sweep of a few more papers than fit would find none of them.
@cached(RRCache(KEPT_BYTES, getsizeof=lambda s: len(s) + 200), key=lambda *t: hash(t), lock=Lock())
def skeleton_of(*texts: str) -> bytes:
    """Return the stable letters of a paper's texts, which are cached for all destinations."""
    return b" ".join(_skeleton(fold(plain(text))) for text in texts)


@lru_cache(maxsize=4096)
def required_skeleton(letters: str) -> bytes:
    """Return what the skeleton of any text with these letters must contain."""
    return b"" if any(word in letters for word in _IRREGULAR_SINGULARS) else _skeleton(letters)


@lru_cache(maxsize=256)
def _words_beginning(letters: str) -> re.Pattern[str]:
    # The letters come first, since a pattern that begins with a literal is found faster.
    literal = re.escape(letters)
    return re.compile(rf"{literal}(?<![^\W_]{literal})[^\W_]*(?:\+\+|#)?")


def beginning_of(stem: str) -> str:
    """Return what every word with this stem begins with. The stem of policy ends in i."""
    return stem[: max(len(stem) - 1, 1)]


class Passage:
    """A title, an abstract, an author line or an affiliation."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.verdicts: dict[object, bool] = {}  # by term, since ranking asks again

    @cached_property
    def plain(self) -> str:
        return plain(self.text)

    @cached_property
    def folded(self) -> str:
        return fold(self.plain)

    @cached_property
    def _skeleton(self) -> bytes:
        return _skeleton(self.folded)

    @cached_property
    def tokens(self) -> list[str]:
        return tokens(self.plain)

    @cached_property
    def singulars(self) -> list[str]:
        return list(map(singular, self.tokens))

    @cached_property
    def _closed_up(self) -> str:
        return "".join(self.singulars)

    @cached_property
    def _boundaries(self) -> set[int]:
        return {0, *accumulate(map(len, self.singulars))}

    def has_run(self, letters: str) -> bool:
        """Whether some adjacent whole words, written without spaces, spell these letters."""
        if required_skeleton(letters) not in self._skeleton:
            return False
        start = self._closed_up.find(letters)
        while start >= 0:
            if start in self._boundaries and start + len(letters) in self._boundaries:
                return True
            start = self._closed_up.find(letters, start + 1)
        return False

    def has_word(self, word: str) -> bool:
        return word in _words_beginning(word).findall(self.folded)

    def has_stem(self, wanted: str) -> bool:
        beginning = beginning_of(wanted)
        if beginning not in self.folded:
            return False
        found = _words_beginning(beginning).findall(self.folded)
        return any(len(word) > 2 and stem(word) == wanted for word in found)  # "us" is not "use"


class Document:
    """A paper prepared for matching. Reuse one to test the paper against several queries."""

    def __init__(self, paper: Paper, on_page: Sequence[str] = ()) -> None:
        """`on_page` holds the affiliations that the paper's page gives."""
        self.paper = paper
        self._on_page = on_page
        self.title = Passage(paper.title)
        self.abstract = Passage(paper.abstract)
        self.byline = Passage(paper.author_line)

    @cached_property
    def affiliations(self) -> list[Passage]:
        listed = (
            each for one in parse_authors(self.paper.author_line) for each in one.affiliations
        )
        return [Passage(text) for text in {*self._on_page, *listed}]

    @cached_property
    def authors(self) -> list[list[str]]:
        """Each name's folded words."""
        return [words(author.name.display) for author in parse_authors(self.paper.author_line)]
