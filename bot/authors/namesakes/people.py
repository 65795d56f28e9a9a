"""Sort the results of a name search into the people who probably wrote them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from bot.authors.names import Likeness, Name, likeness
from bot.authors.namesakes.affiliations import shared_affiliation
from bot.authors.namesakes.frequencies import NameFrequencies, NoFrequencies
from bot.authors.namesakes.rarity import COMMON, CROWDED, PROLIFIC, commonness, is_initial
from bot.authors.namesakes.records import AuthoredPaper, KnownPerson, Signature
from bot.authors.namesakes.ties import CoauthorCircle, possibly_tied
from bot.authors.namesakes.topics import fields
from bot.authors.namesakes.verdicts import Judge

_SMALL_SHARE = 0.15  # under a rare name, a smaller share of the papers is the same person's
_CONVINCING = 3  # papers that must hang together to show that a common name has one bearer
_MANY = 10  # papers
_ENOUGH = 50  # papers that show one bearer even when the search has more results
_ALIKE = 0.85  # the probability from which a team is taken for the same person's
_LEADERS, _SAMPLE = 3, 3  # teams that others may join; papers judged of each other team
_SHOWN = 3

_Group = list[AuthoredPaper]


@dataclass(frozen=True, slots=True)
class Namesake:
    works: tuple[AuthoredPaper, ...]  # in the order given
    categories: tuple[str, ...]  # the most frequent few, in that order
    coauthors: tuple[str, ...]  # likewise, as display names
    spellings: tuple[str, ...] = ()  # their name as printed, the most frequent first; no initials


def likely_people(
    name: Name, works: Sequence[AuthoredPaper], frequencies: NameFrequencies
) -> list[Namesake]:
    """Group the works by the person who probably wrote them, the largest group first.

    Works that lack the name are left out. Where some carry it in full, so are those with only an
    initial, or with another spelling that no co-author ties to it and that has fewer papers.
    """
    signed = {work.id: found for work in works if (found := work.signature(name))}
    works = list({work.id: work for work in works if work.id in signed}.values())
    groups = [works] if name.collective and works else _teams(name, works, signed, frequencies)
    if not name.collective and not is_initial(name):
        groups = _by_subject(name, _by_spelling(name, groups, signed, frequencies), frequencies)
    order = {work.id: place for place, work in enumerate(works)}
    groups = [sorted(group, key=lambda work: order[work.id]) for group in groups]
    groups.sort(key=lambda group: (-len(group), order[group[0].id]))
    return [_person(group, signed) for group in groups]


def is_rare(
    name: Name, works: Sequence[AuthoredPaper], total: int, frequencies: NameFrequencies
) -> bool:
    """Whether a name search's results, of which there are `total`, are one person's."""
    if name.collective:
        return True
    if total > PROLIFIC:
        return False
    people = likely_people(name, works, frequencies)
    if expects_namesakes(name, frequencies):
        return len(people) == 1 and len(people[0].works) >= max(min(total, _ENOUGH), _CONVINCING)
    return len(people) <= 1


def leading(people: Sequence[Namesake]) -> Namesake | None:
    """Return the person who is plainly meant: they have many papers, and the others one each."""
    sizes = [len(person.works) for person in people]
    if not sizes or sizes[0] < max(_MANY, (1 - _SMALL_SHARE) * sum(sizes)):
        return None
    return people[0] if max(sizes[1:], default=1) == 1 else None


def expects_namesakes(name: Name, frequencies: NameFrequencies | None = None) -> bool:
    """Whether several people are likely to have the name. Without an index, the priors decide."""
    return is_initial(name) or commonness(name, frequencies or NoFrequencies()) >= COMMON


def _teams(
    name: Name,
    works: Sequence[AuthoredPaper],
    signed: dict[str, Signature],
    frequencies: NameFrequencies,
) -> list[_Group]:
    """Papers joined by co-authors or an affiliation, unless their spellings conflict."""
    circles = {work.id: CoauthorCircle(name, work, frequencies) for work in works}
    near = possibly_tied(name, works)

    def linked(one: _Group, other: _Group) -> bool:
        if not any(
            circles[work.id].links(each) or shared_affiliation(name, work, [each]).ordinary
            for work in one
            for each in other
            if each.id in near[work.id]
        ):
            return False
        here, there = ({signed[work.id].author.name for work in each} for each in (one, other))
        return all(likeness(a, b) for a in here for b in there)

    return _merged(([work] for work in works), linked)


def _by_spelling(
    name: Name, teams: list[_Group], signed: dict[str, Signature], frequencies: NameFrequencies
) -> list[_Group]:
    """The teams worth offering, with those under one uncommon spelling joined."""
    printed = {key: found.author.name for key, found in signed.items()}
    in_full = {key for key, found in signed.items() if found.likeness is Likeness.SAME}
    spelling = {
        key: name.key if key in in_full else each.key
        for key, each in printed.items()
        if key in in_full or not is_initial(each)
    }
    counts = Counter(spelling.values())

    def spellings(group: _Group) -> set[str]:
        return {spelling[work.id] for work in group if work.id in spelling}

    joined = {each for team in teams if name.key in spellings(team) for each in spellings(team)}
    wanted = joined | {each for each in counts if counts[each] > counts[name.key]}
    groups = [team for team in teams if spellings(team) & wanted] or teams
    examples = {spelling[key]: printed[key] for key in spelling} | {name.key: name}
    for each in sorted(wanted):
        if not (
            expects_namesakes(name, frequencies) and expects_namesakes(examples[each], frequencies)
        ):
            under = [group for group in groups if each in spellings(group)]
            groups = [*_split_by_field(under), *(g for g in groups if each not in spellings(g))]
    return groups


def _by_subject(name: Name, groups: list[_Group], frequencies: NameFrequencies) -> list[_Group]:
    """Join teams that share a subject, since a group leader's may share no co-author."""
    common = commonness(name, frequencies)
    # Under a crowded name a like subject shows nothing, unless a middle name narrows it.
    if common < COMMON or (common >= CROWDED and name.full_key == name.key):
        return groups
    rest = sorted(groups, key=len, reverse=True)
    people: list[_Group] = []
    while len(rest) > 1 and len(rest[0]) > 1 and len(people) < _LEADERS:
        leader, *others = rest
        judge, rest = Judge(KnownPerson(name, tuple(leader)), frequencies), []
        for team in others:
            chances = [judge.verdict(work).probability for work in team[:_SAMPLE]]
            if fmean(chances) >= _ALIKE:
                leader = leader + team
            else:
                rest.append(team)
        people.append(leader)
    return people + rest


def _split_by_field(teams: list[_Group]) -> list[_Group]:
    """Join a rare name's teams into one person, except sizeable ones in other fields."""

    def fields_of(group: _Group) -> set[str]:
        return fields(category for work in group for category in work.categories)

    recurring = {work.id for team in teams if len(team) > 1 for work in team}
    merged = _merged(teams, lambda one, other: bool(fields_of(one) & fields_of(other)))
    main, *others = sorted(merged, key=len, reverse=True)
    least = _SMALL_SHARE * sum(map(len, teams))
    apart = []
    for group in others:
        if len(group) >= least and fields_of(group) and any(w.id in recurring for w in group):
            apart.append(group)
        else:
            main = main + group
    return [main, *apart]


def _merged(groups: Iterable[_Group], linked: Callable[[_Group, _Group], bool]) -> list[_Group]:
    merged: list[_Group] = []
    for group in groups:
        apart = []
        for other in merged:
            if linked(group, other):
                group = group + other
            else:
                apart.append(other)
        merged = [*apart, group]
    return merged


def _person(works: _Group, signed: dict[str, Signature]) -> Namesake:
    categories = Counter(category for work in works for category in work.categories)
    papers: Counter[str] = Counter()
    displays: dict[str, str] = {}
    for work in works:
        own = signed[work.id].author.name.key
        others = [name for name, _ in work.authors if name.key != own]
        papers.update([name.key for name in others])
        for name in others:
            displays.setdefault(name.key, name.display)
    printed = [signed[work.id].author.name for work in works]
    usual = Counter(each.display for each in printed if not is_initial(each))
    forms = {each.display: each.key for each in printed}
    spellings: dict[str, str] = {}
    for display, _ in usual.most_common():
        spellings.setdefault(forms[display], display)
    return Namesake(
        tuple(works),
        tuple(category for category, _ in categories.most_common(_SHOWN)),
        tuple(displays[key] for key, _ in papers.most_common(_SHOWN)),
        tuple(spellings.values()),
    )
