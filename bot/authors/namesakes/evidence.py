"""Everything that speaks for or against one paper being a followed person's."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from math import log, log1p

from bot.authors.names import Likeness, Name, likeness
from bot.authors.namesakes.affiliations import SharedAffiliation, shared_affiliation
from bot.authors.namesakes.frequencies import NameFrequencies
from bot.authors.namesakes.rarity import (
    COMMON,
    CROWDED,
    PROLIFIC,
    commonness,
    has_rare_surname,
    is_initial,
)
from bot.authors.namesakes.records import AuthoredPaper, Colleague, KnownPerson, Signature
from bot.authors.namesakes.teams import Teams
from bot.authors.namesakes.ties import NO_TIE, SOME_TIE, TEAM, Tie
from bot.authors.namesakes.topics import Distance, Subjects, distance

_COLLEAGUE = 0.7  # what another follow is worth, against a co-author
_MOST = 10  # papers; the labelled cases say little of more
_RECENT = 30  # papers that show what a person works on


@dataclass(frozen=True, slots=True)
class Signals:
    commonness: float
    vague: bool  # printed as an initial, or a short form or order not yet seen on a known paper
    other_spelling: bool  # cannot be the name printed on any known paper
    distinctive: bool  # has a middle name or initial that the person is known to use
    authors: int
    known: int
    theirs: int  # known papers, and those tied to them
    untied: int  # the other papers under the name
    rivals: int  # those of them in one of its categories, if the name is very common
    strangers: int  # those by this paper's team, if it never meets the person
    unchosen: bool  # that team was offered, and not chosen
    namesakes: int  # rejected papers that bear the very name
    coauthors: Tie  # with known papers
    stated: Tie  # with the co-authors on a profile page
    colleagues: Tie
    group: Tie
    anchored: Tie  # with papers that share several co-authors with known ones
    circle: Tie  # with known papers, and all that are tied to them
    regularity: int  # how many of those the most regular co-author here is on
    rejected: Tie
    familiar: bool  # a rare surname, beside two known co-authors with distinctive names
    vouched: bool  # an initial in their category, beside one such co-author
    affiliation: SharedAffiliation
    rejected_subject: float
    distance: Distance
    seniority_gap: float
    senior: float  # signs late in the list, both here and as a rule
    subject: float = 0.0  # closeness to the known papers and those tied to them, taken together
    bridged: Tie = NO_TIE  # with the other co-authors of their co-authors

    @property
    def common(self) -> bool:
        return self.commonness >= COMMON

    @property
    def direct(self) -> float:
        return max(
            self.coauthors.strength, self.stated.strength, _COLLEAGUE * self.colleagues.strength
        )

    @property
    def bridge(self) -> float:
        return min(1.0, self.bridged.strength / SOME_TIE)

    def features(self) -> dict[str, float]:
        """The terms whose weights are fitted."""
        return {
            "bias": 1.0,
            "commonness": self.commonness,
            "others' rate": max(0.0, log((1 + self.untied) / (1 + self.theirs))),
            "distinctive spelling": self.distinctive,
            "co-authors": log1p(max(self.direct, self.anchored.strength)),
            "wider circle": log1p(max(self.direct, self.circle.strength)) * self.commonness,
            "regular co-author": log(max(1, self.regularity)),
            "separate team": log1p(min(self.strangers, _MOST)),
            "rejected co-authors": log1p(self.rejected.strength),
            "affiliation": self.affiliation.ordinary,
            "giant affiliation": self.affiliation.giant,
            "other affiliation": self.affiliation.elsewhere * self.commonness,
            "subject": self.subject,
            "rejected subject": self.rejected_subject,
            "seniority gap": self.seniority_gap,
            "senior": self.senior,
        }


class Gatherer:
    """Gathers the signals about any number of papers, and works out the person's side once."""

    def __init__(self, profile: KnownPerson, frequencies: NameFrequencies) -> None:
        self._profile = profile
        self._frequencies = frequencies
        self._spellings = set(_spellings(profile.name, profile.known))
        self._teams = Teams(profile, frequencies)
        self._subjects = Subjects(frequencies)
        self._coauthors: dict[tuple[str, ...], dict[str, Name]] = {}

    def signals(
        self, work: AuthoredPaper, signature: Signature, colleagues: Sequence[Colleague] = ()
    ) -> Signals:
        """Return all but `subject` and `bridged`, which cost the most and may not be needed."""
        profile, frequencies, teams = self._profile, self._frequencies, self._teams
        name, known, printed = profile.name, profile.known, signature.author.name
        spellings = self._spellings
        in_full = [each for each in (name, *spellings) if not is_initial(each)]
        vague = is_initial(printed) or not any(_in_full(each, printed) for each in in_full)
        circle = teams.circle(work)
        namesakes = sum(each.key == printed.key for each in _spellings(name, profile.rejected))
        away = distance(work, known)
        if vague and away in (Distance.SAME_FIELD, Distance.OTHER_FIELD):
            colleagues = ()
        theirs, untied = [*known, *teams.tied(work)], teams.untied(work)
        to_theirs = circle.tie(theirs)
        team = [work, *teams.strangers(work, _MOST)] if to_theirs.strength < SOME_TIE else []
        here, usual = _place(name, [work]), _place(name, theirs)
        telling = len(list(islice(circle.distinctive_coauthors(known, profile.coauthors), 2)))
        # "Adarsh Thorn" is rare, but that does not show him to be the A. Thorn followed.
        shared = name if vague and is_initial(name) else printed
        # "D. Zeno Quill" shows only an initial of Dara Quill, and he goes by another name.
        renamed = vague and printed.key == printed.block and not is_initial(printed)
        renamed &= bool(in_full) and not any(_same_middle_initial(n, printed) for n in in_full)
        shared = shared._replace(given=shared.given[:1]) if renamed else shared
        by_name = commonness(shared, frequencies, in_company=len(work.authors) > 2 * TEAM)
        rating = max(by_name, CROWDED if (profile.history_total or 0) > PROLIFIC else 0.0)
        several = namesakes or (profile.history_people or 0) > 1
        # Under a less common name, untied papers are as likely to be by the person's other teams.
        rivals = untied if rating >= CROWDED else ()
        categories = set(work.categories)
        return Signals(
            commonness=max(rating, COMMON if several else 0.0),
            vague=vague,
            other_spelling=renamed
            or (bool(spellings) and not any(likeness(each, printed) for each in spellings)),
            distinctive=printed.full_key != printed.key
            and any(each.full_key == printed.full_key for each in (name, *spellings)),
            authors=len(work.authors),
            known=len(known),
            theirs=len(theirs),
            untied=len(untied),
            rivals=sum(not categories.isdisjoint(each.categories) for each in rivals),
            strangers=len(team[1:]),
            unchosen=any(each.id == one.id for each in profile.unchosen for one in team),
            namesakes=namesakes,
            coauthors=circle.tie(known),
            stated=circle.tie_to_names(profile.coauthors),
            colleagues=circle.tie_to_names(each.name for each in colleagues),
            group=circle.tie_to_group(each.name for each in colleagues if each.in_group),
            anchored=circle.tie(teams.anchored(work)) if to_theirs.people else NO_TIE,
            circle=to_theirs,
            regularity=circle.regularity(theirs) if to_theirs.people else 0,
            rejected=circle.tie(profile.rejected),
            familiar=telling == 2 and has_rare_surname(printed, frequencies),
            vouched=is_initial(printed) and telling > 0 and away is Distance.SAME_CATEGORY,
            affiliation=shared_affiliation(name, work, theirs),
            rejected_subject=self._subjects.closeness(work, profile.rejected[-_RECENT:]),
            distance=away,
            seniority_gap=0.0 if here is None or usual is None else abs(here - usual),
            senior=(here or 0.0) * (usual or 0.0),
        )

    def subject(self, work: AuthoredPaper) -> float:
        return self._subjects.closeness(work, self._recent(work))

    def bridged(self, work: AuthoredPaper) -> Tie:
        circle, recent = self._teams.circle(work), self._recent(work)
        if (ids := tuple(each.id for each in recent)) not in self._coauthors:
            self._coauthors[ids] = circle.telling(recent[::-1])
        return circle.through(self._coauthors[ids])

    def _recent(self, work: AuthoredPaper) -> list[AuthoredPaper]:
        return [*self._teams.tied(work)[:_RECENT], *self._profile.known[-_RECENT:]]


def _in_full(name: Name, printed: Name) -> bool:
    """Whether the name is spelt out, as Zeno Quill and Dara Zeno Quill are in D. Zeno Quill."""
    found, rest = likeness(name, printed), printed.given[1:]
    spelt = any(len(part) > 1 for part in rest) and rest in (name.given, name.given[1:])
    return found is Likeness.SAME or (found is Likeness.INITIAL and spelt)


def _same_middle_initial(name: Name, printed: Name) -> bool:
    return any(a[0] == b[0] for a, b in zip(name.given[1:], printed.given[1:], strict=False))


def _spellings(name: Name, works: Sequence[AuthoredPaper]) -> list[Name]:
    return [signature.author.name for work in works if (signature := work.signature(name))]


def _place(name: Name, works: Sequence[AuthoredPaper]) -> float | None:
    """The mean place in their author lists, from 0 to 1. Students sign first and leaders last."""
    places = [
        signature.position / (len(work.authors) - 1)
        for work in works
        if len(work.authors) > 1 and (signature := work.signature(name))
    ]
    return sum(places) / len(places) if places else None
