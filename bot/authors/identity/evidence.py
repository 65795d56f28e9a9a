"""Everything that speaks for or against one paper being a followed person's."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log1p, sqrt

from bot.authors.identity.census import Census
from bot.authors.identity.rarity import COMMON, PROLIFIC, commonness, is_initial
from bot.authors.identity.records import Profile, Signature, Work
from bot.authors.identity.ties import Circle, Tie, same_affiliation
from bot.authors.identity.topics import Distance, distance, similarities
from bot.authors.names import Likeness, Name, likeness

_CROWDED = 0.75  # the least commonness of a name whose search results show namesakes
_COLLEAGUE = 0.7  # what another follow is worth, against a co-author
_ANCHOR = 1.1  # more than any one co-author can give


@dataclass(frozen=True, slots=True)
class Evidence:
    commonness: float
    vague: bool  # printed as an initial, or a short form or order not yet seen on a known paper
    other_spelling: bool  # cannot be the name printed on any known paper
    distinctive: bool  # has a middle name or initial that the person is known to use
    known: int
    namesakes: int  # rejected papers that bear the very name
    coauthors: Tie  # with known papers
    stated: Tie  # with the co-authors on a profile page
    colleagues: Tie
    indirect: Tie  # with presumed papers that are firmly tied to known ones
    presumed: Tie  # with any presumed paper
    second_team: bool  # its team recurs, and has nothing to do with the only one known
    rejected: Tie
    topic: float
    rejected_topic: float
    distance: Distance
    affiliation: bool
    seniority_gap: float

    @property
    def common(self) -> bool:
        return self.commonness >= COMMON

    @property
    def direct(self) -> float:
        return max(
            self.coauthors.strength, self.stated.strength, _COLLEAGUE * self.colleagues.strength
        )

    def features(self) -> dict[str, float]:
        """The terms whose weights are fitted."""
        return {
            "bias": 1.0,
            "commonness": self.commonness,
            "distinctive spelling": self.distinctive,
            "co-authors": log1p(self.direct),
            "second-degree co-authors": log1p(self.indirect.strength),
            "rejected co-authors": log1p(self.rejected.strength),
            "topic": sqrt(self.topic),
            "rejected topic": sqrt(self.rejected_topic),
            "namesakes": log1p(self.namesakes),
            # Scaled, so that a place in the author list cannot put a rare name in doubt.
            "seniority gap": self.seniority_gap * self.commonness,
        }


def gather(profile: Profile, work: Work, signature: Signature, census: Census) -> Evidence:
    name, printed = profile.name, signature.author.name
    spellings = _spellings(name, profile.known)
    in_full = [each for each in (name, *spellings) if not is_initial(each)]
    vague = is_initial(printed) or all(likeness(each, printed) < Likeness.SAME for each in in_full)
    circle = Circle(name, work, census)
    # A paper is no evidence for itself, as it would be when its revision is judged.
    settled = {work.id, *(each.id for each in (*profile.known, *profile.rejected))}
    presumed = [each for each in profile.presumed if each.id not in settled]
    near = [each for each in presumed if circle.tie([each]).people]
    namesakes = sum(each.key == printed.key for each in _spellings(name, profile.rejected))
    return Evidence(
        commonness=max(_commonness(profile, printed, census), COMMON if namesakes else 0.0),
        vague=vague,
        other_spelling=bool(spellings) and not any(likeness(each, printed) for each in spellings),
        distinctive=printed.full_key != printed.key
        and any(each.full_key == printed.full_key for each in (name, *spellings)),
        known=len(profile.known),
        namesakes=namesakes,
        coauthors=circle.tie(profile.known),
        stated=circle.tie_to_names(profile.coauthors),
        colleagues=circle.tie_to_names(profile.colleagues),
        indirect=circle.tie(each for each in near if _anchored(each, profile, census)),
        presumed=circle.tie(near),
        second_team=bool(near) and _is_second_team(near, presumed, profile, census),
        rejected=circle.tie(profile.rejected),
        topic=_mean_of_best(similarities(work, profile.known, census)),
        rejected_topic=_mean_of_best(similarities(work, profile.rejected, census)),
        distance=distance(work, profile.known),
        affiliation=same_affiliation(name, work, profile.known),
        seniority_gap=_seniority_gap(name, work, profile.known),
    )


def _spellings(name: Name, works: Sequence[Work]) -> list[Name]:
    return [signature.author.name for work in works if (signature := work.signature(name))]


def _commonness(profile: Profile, printed: Name, census: Census) -> float:
    crowded = (profile.history_people or 0) > 1 or (profile.history_total or 0) > PROLIFIC
    return max(commonness(printed, census), _CROWDED if crowded else 0.0)


def _anchored(presumed: Work, profile: Profile, census: Census) -> bool:
    """Whether a presumed paper may vouch for others.

    It takes several co-authors from confirmed papers, never from other presumed ones, so one
    coincidence cannot start a chain that ends at a namesake.
    """
    circle = Circle(profile.name, presumed, census)
    strength = circle.tie(profile.known).strength
    return strength >= _ANCHOR and strength > circle.tie(profile.rejected).strength


def _is_second_team(
    team: Sequence[Work], presumed: Sequence[Work], profile: Profile, census: Census
) -> bool:
    """Even a rare name can have two bearers, and two teams that never meet are the sign of it.

    A yes, or a third team, shows a person who works with many, and the doubt does not come back.
    """

    def meets_known(work: Work) -> bool:
        others = (each for each in profile.known if each.id != work.id)
        return Circle(profile.name, work, census).tie(others).people > 0

    if not profile.known or any(map(meets_known, team)):
        return False
    members = {work.id for work in team}
    return all(meets_known(each) for each in (*profile.known, *presumed) if each.id not in members)


def _mean_of_best(values: list[float]) -> float:
    best = sorted(values)[-3:]
    return sum(best) / len(best) if best else 0.0


def _seniority_gap(name: Name, work: Work, known: Sequence[Work]) -> float:
    """Students sign first and group leaders last, and few change places quickly."""
    here = _place(name, work)
    places = [place for each in known if (place := _place(name, each)) is not None]
    return abs(here - sum(places) / len(places)) if places and here is not None else 0.0


def _place(name: Name, work: Work) -> float | None:
    signature = work.signature(name)
    if signature is None or len(work.authors) < 2:
        return None
    return signature.position / (len(work.authors) - 1)
