"""Co-authors that papers have in common."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from bot.authors.names import Name, compatible
from bot.authors.namesakes.affiliations import institutions
from bot.authors.namesakes.frequencies import NameFrequencies
from bot.authors.namesakes.rarity import COMMON, commonness, has_rare_surname, is_initial
from bot.authors.namesakes.records import AuthoredPaper

SOME_TIE = 0.3  # one co-author, unless very commonly named or lost in a long author list
LINK = 0.4  # two co-authors, however common their names

TEAM = 15  # in longer author lists people need not know each other
_LINK_ALONE = 0.65  # one whose name is not common
_LOOKED_UP = 12  # names whose rarity is asked for; they stand for any beyond them
_BRIDGED = 60  # co-authors whose other co-authors are looked for
TELLING = 0.45  # the least rarity of a name that can join two papers
_COMMON_NAME_DISCOUNT = 0.8


class Tie(NamedTuple):
    people: int
    strength: float  # 1 for each rarely named co-author on papers of ordinary size

    @property
    def links(self) -> bool:
        """Whether it shows one team. One half-common name is too often a coincidence."""
        return self.strength >= (LINK if self.people > 1 else _LINK_ALONE)


NO_TIE = Tie(0, 0.0)


class CoauthorCircle:
    """The co-authors of a followed name on one paper, to be compared with others."""

    def __init__(self, name: Name, work: AuthoredPaper, frequencies: NameFrequencies) -> None:
        self._name = name
        self.work = work
        self._frequencies = frequencies
        signature = work.signature(name)
        self._own = {name.block, signature.author.name.block} if signature else {name.block}
        self._own_keys = {name.key, signature.author.name.key} if signature else {name.key}
        self.blocks = work.blocks.keys() - self._own
        self._rarities: dict[Name, float] = {}

    def tie(self, others: Iterable[AuthoredPaper]) -> Tie:
        """Measure the co-authors shared with those works. Each counts by their smallest team."""
        shared: dict[str, tuple[float, Name]] = {}
        for other in others:
            closeness = _size_weight(max(len(self.work.authors), len(other.authors)))
            for block in other.blocks.keys() & self.blocks:
                if block in shared and shared[block][0] >= closeness:
                    continue
                if name := _in_both(self.work.blocks[block], other.blocks[block]):
                    shared[block] = closeness, name
        return self._weigh(shared)

    def regularity(self, others: Iterable[AuthoredPaper]) -> int:
        """On how many of those works the most regular of these co-authors appears."""
        here = self.work.full_names - self._own_keys if len(self.work.authors) <= 2 * TEAM else ()
        seen = Counter(key for other in others for key in other.full_names.intersection(here))
        return max(seen.values(), default=0)

    def through(self, there: Mapping[str, Name]) -> Tie:
        """Measure the co-authors here who wrote with one of those, on papers without the name.

        Common names and long lists are left out, since they would join anyone to anyone.
        """
        here = {key: name for key, name in self.telling([self.work]).items() if key not in there}
        if not (here and there):
            return NO_TIE
        shared: dict[str, tuple[float, Name]] = {}
        for bridge in self._frequencies.papers_joining(list(here), list(there)):
            if len(bridge.authors) <= TEAM and not bridge.signature(self._name):
                keys = bridge.full_names
                best = max((self._rarity(there[key]) for key in keys & there.keys()), default=0.0)
                for key in keys & here.keys() if best else ():
                    shared[key] = max((best, here[key]), shared.get(key, (0.0, here[key])))
        return self._weigh(shared)

    def telling(self, works: Iterable[AuthoredPaper]) -> dict[str, Name]:
        """The first few co-authors on these works whose names are not common, by key."""
        teams = (work for work in works if len(work.authors) <= TEAM)
        names = {
            name.key: name
            for work in teams
            for block, its in work.blocks.items()
            for name in its
            if block not in self._own and not is_initial(name)
        }
        first = islice(names.items(), _BRIDGED)
        return {key: name for key, name in first if self._rarity(name) >= TELLING}

    def is_tied(self, other: AuthoredPaper, strength: float) -> bool:
        return self._at_best(other) >= strength and self.tie([other]).strength >= strength

    def links(self, other: AuthoredPaper) -> bool:
        return self._at_best(other) >= LINK and self.tie([other]).links

    def _at_best(self, other: AuthoredPaper) -> float:
        """A bound on the tie to that work, which spares comparing names."""
        alike = len(other.blocks.keys() & self.blocks)
        return alike * _size_weight(max(len(self.work.authors), len(other.authors)))

    def tie_to_names(self, names: Iterable[Name]) -> Tie:
        closeness = _size_weight(len(self.work.authors))
        shared = {}
        for listed in names:
            here = self.work.blocks.get(listed.block, ())
            if listed.block not in self._own and (name := _in_both(here, [listed])):
                shared[listed.block] = closeness, name
        return self._weigh(shared)

    def tie_to_group(self, members: Iterable[Name]) -> Tie:
        """Measure the members who are printed in full among the co-authors.

        Each counts by the rarer name of the pair, and not at all if both could be anyone's.
        """
        keys = self.work.full_names - self._own_keys
        if not (here := {name.key: name for name in members if name.key in keys}):
            return NO_TIE
        own = self._rarity(self._name) if self._name.key in self.work.full_names else 0.0
        pairs = [max(own, self._rarity(n)) for n in here.values() if self.tie_to_names([n]).people]
        telling = [rarity for rarity in pairs if rarity >= SOME_TIE]
        return Tie(len(telling), sum(telling) * _size_weight(len(self.work.authors)))

    def distinctive_coauthors(
        self, works: Iterable[AuthoredPaper], names: Iterable[Name]
    ) -> Iterator[Name]:
        """Yield the co-authors shared with those works and names who have uncommon names."""
        seen = set(self._own)
        for blocks in (*(work.blocks for work in works), *({n.block: [n]} for n in names)):
            for block in (self.work.blocks.keys() & blocks.keys()) - seen:
                if name := _in_both(self.work.blocks[block], blocks[block]):
                    seen.add(block)
                    frequencies = self._frequencies
                    if (
                        has_rare_surname(name, frequencies)
                        or commonness(name, frequencies, in_company=True) < COMMON
                    ):
                        yield name

    def _weigh(self, shared: dict[str, tuple[float, Name]]) -> Tie:
        if not shared:
            return NO_TIE
        ranked = sorted(shared.values(), key=lambda each: (-each[0], each[1].key))
        first, rest = ranked[:_LOOKED_UP], ranked[_LOOKED_UP:]
        mean = sum(self._rarity(name) for _, name in first) / len(first)
        strength = sum(closeness * self._rarity(name) for closeness, name in first)
        return Tie(len(ranked), strength + mean * sum(closeness for closeness, _ in rest))

    def _rarity(self, name: Name) -> float:
        if name not in self._rarities:
            common = commonness(name, self._frequencies, in_company=True)
            self._rarities[name] = 1 - _COMMON_NAME_DISCOUNT * common
        return self._rarities[name]


def possibly_tied(name: Name, works: Sequence[AuthoredPaper]) -> dict[str, set[str]]:
    """For each work, those with which it could share a co-author or an affiliation."""
    marks = {work.id: set(work.blocks) - {name.block} for work in works}
    bearing = defaultdict(set)
    for work in works:
        marks[work.id].update(*(each for its in institutions(name, work) for each in its.spellings))
        for mark in marks[work.id]:
            bearing[mark].add(work.id)
    return {id: set().union(*(bearing[mark] for mark in its)) for id, its in marks.items()}


def _size_weight(authors: int) -> float:
    return TEAM / max(TEAM, authors)


def _in_both(here: Sequence[Name], there: Sequence[Name]) -> Name | None:
    """Return a name that is in both lists, in the vaguer of its two spellings."""
    for one in here:
        for other in there:
            if one.key == other.key or compatible(one, other):
                return other if is_initial(other) else one
    return None
