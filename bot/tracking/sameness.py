"""Whether two records are one paper, such as a preprint and its journal version."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Generic, TypeVar

from bot.authors.lines import parse_authors
from bot.text.folding import words
from bot.text.tex import readable
from storage.records import Paper

T = TypeVar("T")

NEAR = 75  # per cent of two titles' letters; only closer ones are compared word by word
RESPELT = 80  # per cent of two words' letters
WORDS_PER_ADDITION = 6  # a title of so many words may gain or lose one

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
    """Its ids: its own, and the journal's DOI that arXiv lists."""
    return {paper.id, *(f"doi:{doi}" for doi in paper.doi.lower().split())}


@lru_cache(maxsize=8192)
def _title_words(title: str) -> tuple[str, ...]:
    found = words(readable(title).replace("∞", " infinity "))
    return tuple(word for word in found if word not in _FILLERS) or tuple(found)


def same_title(one: str, other: str) -> bool:
    """Whatever the case, TeX, dashes and spelling. One word for another makes another paper."""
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
    """Most of the shorter author line is in the longer, in any order."""
    shorter, longer = sorted(map(parse_authors, (one, other)), key=len)
    surnames = {author.name.parts[-1] for author in longer}
    parts = {part for author in longer for part in author.name.parts if len(part) > 1}
    # Either may print a second surname, or the surname first.
    shared = sum(
        author.name.parts[-1] in parts or not surnames.isdisjoint(author.name.parts)
        for author in shorter
    )
    return shared > len(shorter) / 2


class Shelf(Generic[T]):
    """Items that stand for papers, to be found again by any id or by title and authors."""

    def __init__(self) -> None:
        self._items: list[tuple[T, str, str]] = []
        self._letters: list[str] = []
        self._places: dict[str, list[int]] = {}

    def add(self, item: T, keys: set[str], title: str, author_line: str) -> None:
        for key in keys:
            self._places.setdefault(key, []).append(len(self._items))
        self._items.append((item, title, author_line))
        self._letters.append("".join(_title_words(title)))

    def find(self, keys: set[str], title: str, author_line: str) -> list[T]:
        """Those that are this paper, in the order in which they were added."""
        from rapidfuzz import fuzz, process

        places = {place for key in keys for place in self._places.get(key, ())}
        letters = "".join(_title_words(title))
        near = process.extract(
            letters, self._letters, scorer=fuzz.ratio, score_cutoff=NEAR, limit=None
        )
        for _, _, place in near:
            _, its_title, its_authors = self._items[place]
            if same_title(title, its_title) and same_authors(author_line, its_authors):
                places.add(place)
        return [self._items[place][0] for place in sorted(places)]
