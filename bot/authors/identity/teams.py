"""A name's unconfirmed papers taken together: those tied to the person, and teams that are not."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.authors.identity.census import Census
from bot.authors.identity.records import Profile, Work
from bot.authors.identity.ties import SOME_TIE, Circle

_LONGEST = 100  # authors; a longer list shows no team, and is costly to compare
_ANCHOR = 1.1  # more than any one co-author can give


class Teams(NamedTuple):
    anchored: Sequence[Work]  # called sure and firmly tied to known papers; they vouch for others
    tied: Sequence[Work]  # share a co-author with known papers
    strangers: Sequence[Work]  # share none, but form a team with the paper being judged


def teams_around(profile: Profile, work: Work, census: Census) -> Teams:
    # A paper is no evidence for itself, as it would be when it is judged again.
    settled = {work.id, *(each.id for each in (*profile.known, *profile.rejected))}
    presumed = {each.id for each in profile.presumed}
    met = {block for each in profile.known for block in each.blocks} - {profile.name.block}
    anchored, tied, loose = [], [], []
    for other in {each.id: each for each in (*profile.presumed, *profile.doubted)}.values():
        if other.id in settled or len(other.authors) > _LONGEST:
            continue
        circle = Circle(profile.name, other, census)
        strength = 0.0 if met.isdisjoint(other.blocks) else circle.tie(profile.known).strength
        if strength < SOME_TIE or strength <= circle.tie(profile.rejected).strength:
            loose.append(other)
            continue
        tied.append(other)
        # It takes several co-authors from confirmed papers, never from other presumed ones, so
        # one coincidence cannot start a chain that ends at a namesake.
        if strength >= _ANCHOR and other.id in presumed:
            anchored.append(other)
    return Teams(anchored, tied, _team_apart(profile, work, loose, tied, census) if loose else ())


def _team_apart(
    profile: Profile, start: Work, others: list[Work], tied: list[Work], census: Census
) -> list[Work]:
    """The papers that a chain of co-authors leads to; none if it leads to the person's as well."""
    team = [start]
    for member in team:
        circle = Circle(profile.name, member, census)
        if circle.tie((*profile.known, *tied)).strength >= SOME_TIE:
            return []
        joined = {each.id for each in others if circle.tie([each]).strength >= SOME_TIE}
        team += [each for each in others if each.id in joined]
        others = [each for each in others if each.id not in joined]
    return team[1:]
