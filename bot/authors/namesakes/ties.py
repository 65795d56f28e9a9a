"""Co-authors and affiliations that papers have in common."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bot.authors.names import Name, compatible
from bot.authors.namesakes.frequencies import NameFrequencies
from bot.authors.namesakes.rarity import COMMON, commonness, has_rare_surname, is_initial
from bot.authors.namesakes.records import AuthoredPaper
from bot.text.folding import words

SOME_TIE = 0.3  # one co-author, unless very commonly named or lost in a long author list

_TEAM = 15  # in longer author lists people need not know each other
_LOOKED_UP = 12  # names whose rarity is asked for; they stand for any beyond them
_COMMON_NAME_DISCOUNT = 0.8
_INSTITUTION_WORDS = frozenset(
    words("university universite universitat institute department dept school college of the for")
)


class Tie(NamedTuple):
    people: int
    strength: float  # 1 for each rarely named co-author on papers of ordinary size


class CoauthorCircle:
    """The co-authors of a followed name on one paper, to be compared with others."""

    def __init__(self, name: Name, work: AuthoredPaper, frequencies: NameFrequencies) -> None:
        self._work = work
        self._frequencies = frequencies
        signature = work.signature(name)
        self._own = {name.block, signature.author.name.block} if signature else {name.block}
        self._rarities: dict[Name, float] = {}

    def tie(self, others: Iterable[AuthoredPaper]) -> Tie:
        """Measure the co-authors shared with those works. Each counts once, at their closest."""
        shared: dict[str, tuple[float, Name]] = {}
        for other in others:
            closeness = _size_weight(max(len(self._work.authors), len(other.authors)))
            for block in (self._work.blocks.keys() & other.blocks.keys()) - self._own:
                if block in shared and shared[block][0] >= closeness:
                    continue
                if name := _in_both(self._work.blocks[block], other.blocks[block]):
                    shared[block] = closeness, name
        return self._weigh(shared)

    def is_tied(self, other: AuthoredPaper, strength: float) -> bool:
        """Whether the tie to that work has this strength. A quick bound spares comparing names."""
        alike = len((self._work.blocks.keys() & other.blocks.keys()) - self._own)
        at_best = alike * _size_weight(max(len(self._work.authors), len(other.authors)))
        return at_best >= strength and self.tie([other]).strength >= strength

    def tie_to_names(self, names: Iterable[Name]) -> Tie:
        closeness = _size_weight(len(self._work.authors))
        shared = {}
        for listed in names:
            here = self._work.blocks.get(listed.block, ())
            if listed.block not in self._own and (name := _in_both(here, [listed])):
                shared[listed.block] = closeness, name
        return self._weigh(shared)

    def distinctive_coauthors(
        self, works: Iterable[AuthoredPaper], names: Iterable[Name]
    ) -> Iterator[Name]:
        """Yield the co-authors shared with those works and names who have uncommon names."""
        seen = set(self._own)
        for blocks in (*(work.blocks for work in works), *({n.block: [n]} for n in names)):
            for block in (self._work.blocks.keys() & blocks.keys()) - seen:
                if name := _in_both(self._work.blocks[block], blocks[block]):
                    seen.add(block)
                    frequencies = self._frequencies
                    if (
                        has_rare_surname(name, frequencies)
                        or commonness(name, frequencies) < COMMON
                    ):
                        yield name

    def _weigh(self, shared: dict[str, tuple[float, Name]]) -> Tie:
        ranked = sorted(shared.values(), key=lambda each: (-each[0], each[1].key))
        if not ranked:
            return Tie(0, 0.0)
        first, rest = ranked[:_LOOKED_UP], ranked[_LOOKED_UP:]
        mean = sum(self._rarity(name) for _, name in first) / len(first)
        strength = sum(closeness * self._rarity(name) for closeness, name in first)
        return Tie(len(ranked), strength + mean * sum(closeness for closeness, _ in rest))

    def _rarity(self, name: Name) -> float:
        if name not in self._rarities:
            self._rarities[name] = 1 - _COMMON_NAME_DISCOUNT * commonness(name, self._frequencies)
        return self._rarities[name]


def possibly_tied(name: Name, works: Sequence[AuthoredPaper]) -> dict[str, set[str]]:
    """For each work, those with which it could share a co-author or an affiliation."""
    marks = {work.id: set(work.blocks) - {name.block} for work in works}
    bearing = defaultdict(set)
    for work in works:
        marks[work.id].update(*_affiliations(name, work))
        for mark in marks[work.id]:
            bearing[mark].add(work.id)
    return {id: set().union(*(bearing[mark] for mark in its)) for id, its in marks.items()}


def _size_weight(authors: int) -> float:
    return _TEAM / max(_TEAM, authors)


def _in_both(here: Sequence[Name], there: Sequence[Name]) -> Name | None:
    """Return a name that is in both lists, in the vaguer of its two spellings."""
    for one in here:
        for other in there:
            if one.key == other.key or compatible(one, other):
                return other if is_initial(other) else one
    return None


def same_affiliation(name: Name, work: AuthoredPaper, others: Iterable[AuthoredPaper]) -> bool:
    """Whether the name carries an affiliation here that it carries on one of the others."""
    here = _affiliations(name, work)
    return bool(here) and any(
        len(one & two) >= 0.6 * len(one | two)
        for other in others
        for two in _affiliations(name, other)
        for one in here
    )


def _affiliations(name: Name, work: AuthoredPaper) -> list[set[str]]:
    signature = work.signature(name)
    places = (
        {word for word in words(place) if not word.isdigit()} - _INSTITUTION_WORDS
        for place in (signature.author.affiliations if signature else ())
    )
    return [place for place in places if place]
