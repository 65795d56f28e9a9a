"""Sorting the other papers under a name by whether co-authors lead from them to the person."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.authors.namesakes.frequencies import NameFrequencies
from bot.authors.namesakes.records import AuthoredPaper, KnownPerson
from bot.authors.namesakes.ties import SOME_TIE, TELLING, CoauthorCircle, Tie

_LONGEST = 100  # authors; a longer list shows no team, and is costly to compare
_MANY = 5  # papers, among which a co-author of just one is only occasional
_ANCHOR = 1.1  # more than any one co-author can give


class Teams(NamedTuple):
    anchored: Sequence[AuthoredPaper]  # share several co-authors with known papers
    tied: Sequence[AuthoredPaper]  # those, and all to which a chain of co-authors leads
    untied: Sequence[AuthoredPaper]
    strangers: Sequence[AuthoredPaper]  # untied, and of one team with the paper being judged
    apart: bool  # neither that paper nor its team meets the person


def sort_by_ties(profile: KnownPerson, own: CoauthorCircle, frequencies: NameFrequencies) -> Teams:
    """Sort the name's other papers, as evidence about the paper whose circle is `own`."""
    work = own.work
    # A paper is no evidence for itself, as it would be when it is judged again.
    settled = {work.id, *(each.id for each in (*profile.known, *profile.rejected))}
    circles = {
        each.id: CoauthorCircle(profile.name, each, frequencies)
        for each in (*profile.others, *profile.unchosen)
        if each.id not in settled and len(each.authors) <= _LONGEST
    }
    offered = {each.id for each in profile.unchosen}

    def take(start: Sequence[AuthoredPaper]) -> list[AuthoredPaper]:
        """Remove and return the papers to which a chain leads from these."""
        found: list[AuthoredPaper] = []
        reached: list[AuthoredPaper] = []
        while start:
            near = CoauthorCircle.among(circles.values(), start)
            reached += start
            # Once one paper of someone who was not chosen is reached, the rest of theirs follow.
            joined = [each for each in start if each.id in offered]
            start = [
                circle.work
                for circle, tie in near
                if _leads_on(circle, tie, reached, joined if circle.work.id in offered else ())
                and tie.strength > circle.tie(profile.rejected).strength
            ]
            found += [circles.pop(each.id).work for each in start]
        return found

    near = CoauthorCircle.among(circles.values(), profile.known)
    firm = {circle.work.id for circle, tie in near if tie.strength >= _ANCHOR}
    tied = take(profile.known)
    untied = [circle.work for circle in circles.values()]
    apart = own.tie((*profile.known, *tied)).strength < SOME_TIE
    anchored = [each for each in tied if each.id in firm]
    return Teams(anchored, tied, untied, take([work]) if apart else (), apart)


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
