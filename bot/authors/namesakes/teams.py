"""Sorting the other papers under a name by whether co-authors lead from them to the person."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from bot.authors.namesakes.frequencies import NameFrequencies
from bot.authors.namesakes.records import AuthoredPaper, KnownPerson
from bot.authors.namesakes.ties import TELLING, CoauthorCircle, Tie

_LONGEST = 100  # authors; a longer list shows no team, and is costly to compare
_MANY = 5  # papers, among which a co-author of just one is only occasional
_ANCHOR = 1.1  # more than any one co-author can give


class Teams:
    """A name's undecided papers, sorted once for all the papers that are judged against them."""

    def __init__(self, profile: KnownPerson, frequencies: NameFrequencies) -> None:
        self._name, self._frequencies = profile.name, frequencies
        self._rejected = profile.rejected
        self._offered = {each.id for each in profile.unchosen}
        settled = {each.id for each in (*profile.known, *profile.rejected)}
        self._circles = {
            each.id: CoauthorCircle(profile.name, each, frequencies)
            for each in (*profile.others, *profile.unchosen)
            if each.id not in settled and len(each.authors) <= _LONGEST
        }
        # Ids by co-author. Surname and initial would be too wide a net for names printed in full.
        self._by_key: dict[str, set[str]] = defaultdict(set)
        self._by_block: dict[str, set[str]] = defaultdict(set)
        for id, circle in self._circles.items():
            for block in circle.blocks:
                self._by_block[block].add(id)
                for name in circle.work.blocks[block]:
                    self._by_key[name.key].add(id)
        near = self._near(profile.known, set(self._circles))
        self._anchors = {circle.work.id for circle, tie in near if tie.strength >= _ANCHOR}
        self._steps = list(self._chain(profile.known, set(self._circles)))
        self._untied = self._circles.keys() - {each.id for each in chain(*self._steps)}

    def circle(self, work: AuthoredPaper) -> CoauthorCircle:
        known = self._circles.get(work.id)
        if known and known.work == work:  # and not another version
            return known
        return CoauthorCircle(self._name, work, self._frequencies)

    def tied(self, work: AuthoredPaper) -> list[AuthoredPaper]:
        """Return the papers to which a chain of co-authors leads from the known ones.

        A paper is no evidence for itself, so the chain stops at the step that reaches this one.
        """
        found: list[AuthoredPaper] = []
        for step in self._steps:
            found += (others := [each for each in step if each.id != work.id])
            if len(others) < len(step):
                break
        return found

    def anchored(self, work: AuthoredPaper) -> list[AuthoredPaper]:
        """Return the tied papers that share several co-authors with known ones."""
        return [each for each in self.tied(work) if each.id in self._anchors]

    def untied(self, work: AuthoredPaper) -> list[AuthoredPaper]:
        return [self._circles[id].work for id in self._untied if id != work.id]

    def strangers(self, work: AuthoredPaper, enough: int) -> list[AuthoredPaper]:
        """Return enough of its team's untied papers; all of them if one may have been offered."""
        team = chain.from_iterable(self._chain([work], self._untied - {work.id}))
        return list(islice(team, None if self._offered else enough))

    def _chain(
        self, start: Sequence[AuthoredPaper], left: set[str]
    ) -> Iterator[list[AuthoredPaper]]:
        """Follow co-authors from these papers through those `left`. Yields each step's papers."""
        reached: list[AuthoredPaper] = []
        while start:
            reached += start
            # Once one paper of someone who was not chosen is reached, the rest of theirs follow.
            joined = [each for each in start if each.id in self._offered]
            start = [
                circle.work
                for circle, tie in self._near(start, left)
                if _leads_on(
                    circle, tie, reached, joined if circle.work.id in self._offered else ()
                )
                and tie.strength > circle.tie(self._rejected).strength
            ]
            left = left - {each.id for each in start}
            yield start

    def _near(
        self, works: Iterable[AuthoredPaper], among: set[str]
    ) -> list[tuple[CoauthorCircle, Tie]]:
        """Return the papers `among` these ids that may meet those works, each with its tie."""
        met: dict[str, dict[str, AuthoredPaper]] = defaultdict(dict)
        for work in works:
            for block in work.blocks.keys() & self._by_block.keys():
                keys = {name.key for name in work.blocks[block]}
                alike = [self._by_key[key] for key in (block, *keys)]
                for ids in [self._by_block[block]] if block in keys else alike:
                    for id in ids & among:
                        met[id][work.id] = work
        return [(self._circles[id], self._circles[id].tie(met[id].values())) for id in sorted(met)]


def _leads_on(
    circle: CoauthorCircle,
    tie: Tie,
    reached: Sequence[AuthoredPaper],
    joined: Sequence[AuthoredPaper],
) -> bool:
    """Whether a chain runs through this paper. A lone co-author counts by how regular they are."""
    if tie.people > 1 or tie.strength < TELLING:
        return tie.links
    if circle.tie(joined).people:
        return True
    return circle.regularity(reached) > 1 or (tie.links and len(reached) < _MANY)
