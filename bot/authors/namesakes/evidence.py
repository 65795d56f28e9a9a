"""Everything that speaks for or against one paper being a followed person's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import log, log1p, sqrt
from typing import NamedTuple

from bot.authors.names import Likeness, Name, likeness
from bot.authors.namesakes.frequencies import NameFrequencies
from bot.authors.namesakes.rarity import COMMON, PROLIFIC, commonness, has_rare_surname, is_initial
from bot.authors.namesakes.records import AuthoredPaper, KnownPerson, Signature
from bot.authors.namesakes.ties import SOME_TIE, CoauthorCircle, Tie, same_affiliation
from bot.authors.namesakes.topics import Distance, closeness, distance, similarities

_CROWDED = 0.75  # the least commonness of a name whose search results show namesakes
_COLLEAGUE = 0.7  # what another follow is worth, against a co-author
_FEWEST, _MOST = 2, 10  # papers; the labelled cases say nothing of fewer or more
_RECENT = 30  # papers that show what a person works on

_LONGEST = 100  # authors; a longer list shows no team, and is costly to compare
_ANCHOR = 1.1  # more than any one co-author can give


@dataclass(frozen=True, slots=True)
class Signals:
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
    subject: float = 0.0  # closeness to the known papers and those tied to them, taken together
    senior: float = 0.0  # signs late in the list, both here and as a rule
    strangers: int = 0  # earlier papers of its team, none of which is tied to a known one
    theirs: int = 0  # known papers, and those tied to them
    familiar: bool = False  # a rare surname, beside two known co-authors with distinctive names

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
        strangers = min(self.strangers, _MOST)
        return {
            "bias": 1.0,
            "commonness": self.commonness,
            "distinctive spelling": self.distinctive,
            "co-authors": log1p(self.direct),
            "co-authors of a common name": log1p(self.direct) * self.commonness,
            "second-degree co-authors": log1p(self.indirect.strength),
            "rejected co-authors": log1p(self.rejected.strength),
            "topic": sqrt(self.topic),
            "subject": self.subject,
            "rejected topic": sqrt(self.rejected_topic),
            "seniority gap": self.seniority_gap,
            "senior": self.senior,
            "known papers": log(min(max(self.known, _FEWEST), _MOST) / _FEWEST),
            "unconnected team": log1p(strangers),
            "larger team": max(0.0, log((1 + strangers) / max(self.theirs, _FEWEST))),
        }


def gather_in_steps(
    profile: KnownPerson, work: AuthoredPaper, signature: Signature, frequencies: NameFrequencies
) -> Iterator[Signals]:
    """Yield the signals without the subject, and then with it.

    The subject costs the most and can only speak for the paper, so a caller may stop early.
    """
    name, printed = profile.name, signature.author.name
    spellings = _spellings(name, profile.known)
    in_full = [each for each in (name, *spellings) if not is_initial(each)]
    vague = is_initial(printed) or not any(_in_full(each, printed) for each in in_full)
    circle = CoauthorCircle(name, work, frequencies)
    # A paper is no evidence for itself, as it would be when its revision is judged.
    settled = {work.id, *(each.id for each in (*profile.known, *profile.rejected))}
    presumed = [each for each in profile.presumed if each.id not in settled]
    near = [each for each in presumed if circle.tie([each]).people]
    namesakes = sum(each.key == printed.key for each in _spellings(name, profile.rejected))
    away = distance(work, profile.known)
    elsewhere = away in (Distance.SAME_FIELD, Distance.OTHER_FIELD)
    teams = _sort_by_ties(profile, work, frequencies)
    theirs = [*profile.known, *teams.tied]
    here, usual = _place(name, [work]), _place(name, theirs)
    distinctive_coauthors = circle.distinctive_coauthors(profile.known, profile.coauthors)
    # "Adarsh Thorn" is rare, but that does not help to tell whether he is the A. Thorn followed.
    shared = name if vague and is_initial(name) else printed
    evidence = Signals(
        commonness=max(_commonness(profile, shared, frequencies), COMMON if namesakes else 0.0),
        vague=vague,
        other_spelling=bool(spellings) and not any(likeness(each, printed) for each in spellings),
        distinctive=printed.full_key != printed.key
        and any(each.full_key == printed.full_key for each in (name, *spellings)),
        known=len(profile.known),
        namesakes=namesakes,
        coauthors=circle.tie(profile.known),
        stated=circle.tie_to_names(profile.coauthors),
        colleagues=circle.tie_to_names(() if vague and elsewhere else profile.colleagues),
        indirect=circle.tie(teams.anchored),
        presumed=circle.tie(near),
        second_team=bool(near) and _is_second_team(near, presumed, profile, frequencies),
        rejected=circle.tie(profile.rejected),
        topic=_mean_of_best(similarities(work, profile.known, frequencies)),
        rejected_topic=_mean_of_best(similarities(work, profile.rejected, frequencies)),
        distance=away,
        affiliation=same_affiliation(name, work, profile.known),
        seniority_gap=0.0 if here is None or usual is None else abs(here - usual),
        senior=(here or 0.0) * (usual or 0.0),
        strangers=len(teams.strangers),
        theirs=len(theirs),
        familiar=has_rare_surname(printed, frequencies)
        and len(list(islice(distinctive_coauthors, 2))) == 2,
    )
    yield evidence
    recent = [*profile.known[-_RECENT:], *teams.tied[-_RECENT:]]
    yield replace(evidence, subject=closeness(work, recent, frequencies))


def _in_full(name: Name, printed: Name) -> bool:
    """Whether all of the name is printed, as Zico Kolter is in J. Zico Kolter."""
    found = likeness(name, printed)
    return found is Likeness.SAME or (found is Likeness.INITIAL and printed.given[1:] == name.given)


def _spellings(name: Name, works: Sequence[AuthoredPaper]) -> list[Name]:
    return [signature.author.name for work in works if (signature := work.signature(name))]


def _commonness(profile: KnownPerson, printed: Name, frequencies: NameFrequencies) -> float:
    crowded = (profile.history_people or 0) > 1 or (profile.history_total or 0) > PROLIFIC
    return max(commonness(printed, frequencies), _CROWDED if crowded else 0.0)


def _is_second_team(
    team: Sequence[AuthoredPaper],
    presumed: Sequence[AuthoredPaper],
    profile: KnownPerson,
    frequencies: NameFrequencies,
) -> bool:
    """Whether this team never meets the only known one, which suggests a namesake.

    Even a rare name can have two bearers. A confirmed paper, or a third team, shows instead that
    the person works with many.
    """

    def meets_known(work: AuthoredPaper) -> bool:
        others = (each for each in profile.known if each.id != work.id)
        return CoauthorCircle(profile.name, work, frequencies).tie(others).people > 0

    if not profile.known or any(map(meets_known, team)):
        return False
    members = {work.id for work in team}
    return all(meets_known(each) for each in (*profile.known, *presumed) if each.id not in members)


def _mean_of_best(values: list[float]) -> float:
    best = sorted(values)[-3:]
    return sum(best) / len(best) if best else 0.0


def _place(name: Name, works: Sequence[AuthoredPaper]) -> float | None:
    """The mean place in their author lists, from 0 to 1. Students sign first and leaders last."""
    places = [
        signature.position / (len(work.authors) - 1)
        for work in works
        if len(work.authors) > 1 and (signature := work.signature(name))
    ]
    return sum(places) / len(places) if places else None


class _TiedPapers(NamedTuple):
    anchored: Sequence[AuthoredPaper]  # sure, and tied to known papers firmly enough to be evidence
    tied: Sequence[AuthoredPaper]  # share a co-author with known papers
    strangers: Sequence[AuthoredPaper]  # share none, but form a team with the paper being judged


def _sort_by_ties(
    profile: KnownPerson, work: AuthoredPaper, frequencies: NameFrequencies
) -> _TiedPapers:
    # A paper is no evidence for itself, as it would be when it is judged again.
    settled = {work.id, *(each.id for each in (*profile.known, *profile.rejected))}
    presumed = {each.id for each in profile.presumed}
    met = {block for each in profile.known for block in each.blocks} - {profile.name.block}
    anchored, tied, loose = [], [], []
    for other in {each.id: each for each in (*profile.presumed, *profile.doubted)}.values():
        if other.id in settled or len(other.authors) > _LONGEST:
            continue
        circle = CoauthorCircle(profile.name, other, frequencies)
        strength = 0.0 if met.isdisjoint(other.blocks) else circle.tie(profile.known).strength
        if strength < SOME_TIE or strength <= circle.tie(profile.rejected).strength:
            loose.append(other)
            continue
        tied.append(other)
        # It takes several co-authors from confirmed papers, never from other presumed ones, so
        # one coincidence cannot start a chain that ends at a namesake.
        if strength >= _ANCHOR and other.id in presumed:
            anchored.append(other)
    return _TiedPapers(
        anchored, tied, _separate_team(profile, work, loose, tied, frequencies) if loose else ()
    )


def _separate_team(
    profile: KnownPerson,
    start: AuthoredPaper,
    others: list[AuthoredPaper],
    tied: list[AuthoredPaper],
    frequencies: NameFrequencies,
) -> list[AuthoredPaper]:
    """Return the papers linked to `start` by co-authors, unless the person's are too."""
    team = [start]
    for member in team:
        circle = CoauthorCircle(profile.name, member, frequencies)
        if circle.tie((*profile.known, *tied)).strength >= SOME_TIE:
            return []
        joined = {each.id for each in others if circle.tie([each]).strength >= SOME_TIE}
        team += [each for each in others if each.id in joined]
        others = [each for each in others if each.id not in joined]
    return team[1:]
