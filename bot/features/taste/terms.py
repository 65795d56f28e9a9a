"""A paper as a bag of terms: its words, pairs of words, authors and categories."""

import re
import string
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from threading import Lock
from typing import NamedTuple
from zlib import crc32

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from bot.text.accents import accented
from bot.text.folding import fold
from storage.records import Paper

Keys = NDArray[np.uint32]
Floats = NDArray[np.float32]

TITLE_COUNT = 3  # a word of the title counts as this many of the abstract
MOST_AUTHORS = 20  # or a large collaboration's names would outweigh its words
MOST_TEXT = 5000  # characters of a title or an abstract
CACHED_TERMS = 1_250_000  # 11 MB: about 6,000 papers, which is more than a day brings

# A key's last two bits tell its kind.
WORD, PAIR, AUTHOR, CATEGORY = range(4)
KIND_WEIGHTS = np.array([1, 0.8, 1.5, 1.5], np.float32)

_FILLER = """a about above across after again against all also although among an and any are as at
    be because been before being between both but by can com could did do does during each either
    for from further github had has have here how however http https if in into is it its may more
    most much must no nor not of on once one only or other our over own paper present propose
    proposed same several should show so some such than that the their them then there these they
    this those though through thus to too towards two under until up upon us use used using very
    via was we well were what when where whether which while who whose why will with within without
    would yet"""
_STOP_WORDS = frozenset(_FILLER.split())
_ENDING = re.compile(r"(?<=\w{4})(?:ization|ation|ing|ed|ion|ive|ity|ize|al|er|ly|e)$")
_PAUSE = re.compile(r"[.,;:()]")
_SPACES = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_AFFILIATION = re.compile(r"\([^()]*\)")


class Terms(NamedTuple):
    keys: Keys  # hashes, each once
    weights: Floats  # before rarity is taken into account


def tokens(text: str) -> list[bytes]:
    """Split text into folded words. Punctuation becomes a stop word, so that no pair spans it."""
    plain = _PAUSE.sub(" a ", fold(accented(text[:MOST_TEXT])))
    return plain.encode(errors="ignore").translate(_SPACES).split()


@lru_cache(maxsize=20_000)
def word_key(token: bytes) -> int:
    """Hash a word's stem. A stop word or a number gives 0."""
    word = token.decode()
    if word in _STOP_WORDS or len(word) < 2 or word.isdigit():
        return 0
    if len(word) > 4 and word.endswith("ies"):
        word = word[:-3] + "y"
    elif len(word) > 3 and word[-1] == "s" and word[-2] not in "sui":
        word = word[:-1]
    return _key(_ENDING.sub("", word), WORD)


def _key(text: str, kind: int) -> int:
    return crc32(text.encode(errors="ignore")) & ~3 | kind


def _pair_keys(words: Keys) -> Keys:
    """Hash each pair of adjacent words. A pair with a stop word gives 0."""
    first, second = words[:-1], words[1:]
    keys: Keys = (first * np.uint32(0x9E3779B1) + second) | np.uint32(PAIR)
    return keys * ((first > 0) & (second > 0))


def spellings(text: str, *, pairs: bool = False) -> dict[int, str]:
    """Map keys back to the text's words."""
    found = tokens(text)
    keys = np.array(list(map(word_key, found)), np.uint32)
    names = dict(zip(keys.tolist(), found, strict=True))
    if pairs:
        names.update(zip(_pair_keys(keys).tolist(), map(b" ".join, pairwise(found)), strict=True))
    return {key: name.decode() for key, name in names.items() if key}


def _content(paper: Paper) -> int:
    return hash((paper.title, paper.abstract, paper.author_line, paper.categories))


@cached(LRUCache(CACHED_TERMS, lambda terms: len(terms.keys) + 50), key=_content, lock=Lock())
def terms_of(paper: Paper) -> Terms:
    """Return a paper's weighted terms, which are cached for all destinations."""
    text = [*tokens(paper.title), b"a"] * TITLE_COUNT + tokens(paper.abstract)
    words = np.fromiter(map(word_key, text), np.uint32, len(text))
    names = fold(accented(_AFFILIATION.sub("", paper.author_line[:MOST_TEXT])))
    authors = filter(None, map(str.strip, names.replace(" and ", ",").split(",")[:MOST_AUTHORS]))
    labels = [_key(name, AUTHOR) for name in authors]
    labels += [_key(category, CATEGORY) for category in paper.categories]
    every = np.concatenate([words, _pair_keys(words), np.array(labels, np.uint32)])
    keys, counts = np.unique(every[every > 0], return_counts=True)
    return Terms(keys, np.sqrt(counts, dtype=np.float32) * KIND_WEIGHTS[keys & 3])


class Background:
    """Papers at large, which tell how common each term is."""

    def __init__(self, papers: Sequence[Paper]) -> None:
        self.papers = {paper.id: terms_of(paper) for paper in papers}
        self.categories = {paper.id: paper.categories for paper in papers}
        # The highest possible key ends the list, so that a search never runs off it.
        keys = [terms.keys for terms in self.papers.values()] + [np.array([2**32 - 1], np.uint32)]
        self._keys, self._counts = np.unique(np.concatenate(keys), return_counts=True)

    def counts(self, keys: Keys) -> NDArray[np.intp]:
        """How many of the papers have each term."""
        at = np.searchsorted(self._keys, keys)
        return np.where(self._keys[at] == keys, self._counts[at], 0)
