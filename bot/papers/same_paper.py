"""Whether two records are one paper, such as a preprint and its journal version."""

import re
from collections import defaultdict
from difflib import SequenceMatcher
from functools import lru_cache
from heapq import nlargest
from itertools import accumulate, pairwise
from typing import Generic, NamedTuple, TypeVar
from zlib import crc32

from bot.authors.lines import parse_authors
from bot.text.folding import words
from bot.text.tex import readable
from storage.paper_ids import is_arxiv
from storage.records import Paper

T = TypeVar("T")

NEAR = 75  # per cent of two titles' letters; only closer ones are compared word by word
RESPELT = 80  # per cent of two words' letters
WORDS_PER_ADDITION = 6  # a title of so many words may gain or lose one
HASHES = 32  # in the sketch of an abstract
SAME_TEXT = 0.6  # the share of their pairs of words that two versions of an abstract have in common
STEM = 5  # letters, by which a word of an abstract is known
SHORTEST_ABSTRACT = 10  # words
LONGEST_ABSTRACT = 3000  # characters that are compared
FIRST_WORDS = 40  # of a title, by which an item is filed
FIRST_AUTHORS = 80  # characters of an author line, likewise
MOST_SCORED = 1000  # entries of a VersionIndex, in one search
MOST_COMPARED = 8  # items, in one search

# "Tides" is "Tides, Part I", but not "Tides II".
_FILLERS = frozenset(words("a an the of on in for to and with by via from part i"))
_NUMERAL = re.compile(r"\w*\d\w*|x{0,3}(?:ix|iv|v?i{0,3})")
_OPPOSITE = re.compile("non|un|in|ir|im|anti|semi|quasi|hyper|hypo|super|sub|pre|post|inter|intra")
_SEQUELS = frozenset(words("revisited again not no without comment reply supplement addendum"))
_NOTICE = re.compile(
    r"(?:(?:author|publisher) correction|errat(?:um|a)|corrigend(?:um|a)|correction(?:s? to|(?=:))"
    r"|retraction(?: note| notice|(?=:))|retracted(?=:| article)|author response|decision letter"
    r"|supplementa(?:ry|l) (?:materials?|information|data|figures?|tables?))\b",
    re.IGNORECASE,
)


def is_notice(title: str) -> bool:
    """Whether it is an erratum or the like. Publishers file many of them as articles."""
    return bool(_NOTICE.match(title))


def keys_of(paper: Paper) -> set[str]:
    """Return the paper's own id, and the journal's DOI that arXiv lists."""
    return {paper.id, *(f"doi:{doi}" for doi in paper.doi.lower().split())}


@lru_cache(maxsize=8192)
def _title_words(title: str) -> tuple[str, ...]:
    found = words(readable(title).replace("∞", " infinity "))
    return tuple(word for word in found if word not in _FILLERS) or tuple(found)


def same_title(one: str, other: str) -> bool:
    """Whether titles agree apart from case, TeX, dashes, spelling and a few added words."""
    ours, theirs = _title_words(one), _title_words(other)
    if "".join(ours) == "".join(theirs):
        return bool(ours)
    added = 0
    for tag, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        old, new = "".join(ours[a:b]), "".join(theirs[c:d])
        changed = (*ours[a:b], *theirs[c:d])
        if old == new:
            continue
        if any(_NUMERAL.fullmatch(word) or word in _SEQUELS for word in changed):
            return False
        if tag == "replace" and not _respelt(old, new):
            return False
        if tag != "replace" and any(map(_OPPOSITE.fullmatch, changed)):
            return False
        added += len(changed) * (tag != "replace")
    return added <= min(len(ours), len(theirs)) // WORDS_PER_ADDITION


def _respelt(old: str, new: str) -> bool:
    from rapidfuzz import fuzz

    prefixes = {found and found[0] for found in map(_OPPOSITE.match, (old, new))}
    return len(prefixes) == 1 and fuzz.ratio(old, new) >= RESPELT


def same_authors(one: str, other: str) -> bool:
    """Whether most of the shorter author line is in the longer, in any order."""
    shorter, longer = sorted(map(parse_authors, (one, other)), key=len)
    surnames = {author.name.parts[-1] for author in longer}
    parts = {part for author in longer for part in author.name.parts if len(part) > 1}
    # Either may print a second surname, or the surname first.
    shared = sum(
        author.name.parts[-1] in parts or not surnames.isdisjoint(author.name.parts)
        for author in shorter
    )
    return shared > len(shorter) / 2


@lru_cache(maxsize=4096)
def sketch_of(abstract: str) -> str:
    """Return the lowest hashes of an abstract's word pairs, which compare as the text would.

    After a semicolon come short hashes of all its words. Hashes can be stored where a publisher's
    text may not. Empty for a text too short to tell by.
    """
    found = words(readable(abstract[:LONGEST_ABSTRACT]))
    if len(found) < SHORTEST_ABSTRACT:
        return ""
    pairs = {f"{crc32(' '.join(pair).encode()):08x}" for pair in pairwise(found)}
    return ";".join(map(" ".join, (sorted(pairs)[:HASHES], sorted(set(map(_word_hash, found))))))


def _word_hash(word: str) -> str:
    return f"{crc32(word.removesuffix('s')[:STEM].encode()) & 0xFFFF:04x}"


def _part_numbers(title: str) -> set[str]:
    return {
        w for w in _title_words(title) if _NUMERAL.fullmatch(w) and (w.isdigit() or w.isalpha())
    }


class _Record(NamedTuple):
    title: str
    author_line: str
    sketch: str
    keys: set[str]

    @property
    def pairs(self) -> set[str]:
        return set(self.sketch.partition(";")[0].split())

    @property
    def vocabulary(self) -> set[str]:
        return set(self.sketch.partition(";")[2].split())

    def terms(self) -> set[str]:
        """Return the terms under which a VersionIndex files it.

        A title's beginnings and ends tell it from others of the same words, and survive an edit.
        """
        title = _title_words(self.title)[:FIRST_WORDS]
        ends = (*accumulate(title), *accumulate(reversed(title)))
        return {*title, *ends, *words(self.author_line[:FIRST_AUTHORS]), *self.pairs}

    def is_version_of(self, other: "_Record") -> bool:
        from rapidfuzz import fuzz

        ours, theirs = ("".join(_title_words(one.title)) for one in (self, other))
        same = fuzz.ratio(ours, theirs) >= NEAR and same_title(self.title, other.title)
        same = same or self._is_retitled(other)
        return same and same_authors(self.author_line, other.author_line)

    def _is_retitled(self, other: "_Record") -> bool:
        """Whether the abstracts are nearly the same, and nothing else tells the papers apart.

        A team may write many abstracts from one template, and a loss is worse than a repeat.
        """
        ours, theirs = self.pairs, other.pairs
        sample = sorted(ours | theirs)[:HASHES]
        return (
            len(ours.intersection(theirs, sample)) >= SAME_TEXT * len(sample) > 0
            and not all(any(map(is_arxiv, one.keys)) for one in (self, other))
            and _part_numbers(self.title) == _part_numbers(other.title)
            and self._subject() <= other.vocabulary
            and other._subject() <= self.vocabulary
        )

    def _subject(self) -> set[str]:
        """Return the abstract's words that are in the title, or end one there: muon, dimuon."""
        title = _title_words(self.title)[:FIRST_WORDS]
        ends = (word[start:] for word in title for start in range(1, len(word) - 2))
        return self.vocabulary.intersection(map(_word_hash, {*title, *ends} - _FILLERS))


class VersionIndex(Generic[T]):
    """Items that stand for papers, to be found again by an id, or by authors and title or abstract.

    Add only a preprint's `sketch`, or search only with one: some publishers give every article
    the same text for an abstract. A search does a bounded amount of work, however much is added.
    """

    def __init__(self) -> None:
        self._items: list[tuple[T, _Record]] = []
        self._by_key: dict[str, list[int]] = {}
        self._by_term: dict[str, list[int]] = {}
        self._indexed = 0  # items in `_by_term`, which is filled only when it is needed

    def add(self, item: T, keys: set[str], title: str, author_line: str, sketch: str = "") -> None:
        for key in keys:
            self._by_key.setdefault(key, []).append(len(self._items))
        self._items.append((item, _Record(title, author_line, sketch, keys)))

    def find(self, keys: set[str], title: str, author_line: str, sketch: str = "") -> list[T]:
        """Return the items that are this paper, in the order in which they were added."""
        places = {place for key in keys for place in self._by_key.get(key, ())}
        text = _Record(title, author_line, sketch, keys)
        for place in self._closest(text) if self._items else ():
            if place not in places and text.is_version_of(self._items[place][1]):
                places.add(place)
        return [self._items[place][0] for place in sorted(places)]

    def _closest(self, text: _Record) -> list[int]:
        """Return the places of the few items that share most terms. Rare terms count most."""
        for place in range(self._indexed, len(self._items)):
            for term in self._items[place][1].terms():
                self._by_term.setdefault(term, []).append(place)
        self._indexed = len(self._items)
        scores: dict[int, float] = defaultdict(float)
        left = MOST_SCORED
        for places in sorted((self._by_term.get(t, []) for t in sorted(text.terms())), key=len):
            for place in places[-left:]:
                scores[place] += 1 / len(places)
            if (left := left - len(places)) <= 0:
                break
        return nlargest(MOST_COMPARED, scores, key=scores.__getitem__)
