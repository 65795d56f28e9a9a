"""Sort the results of a name search into the people who probably wrote them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from bot.authors.identity.census import Census
from bot.authors.identity.rarity import COMMON, PROLIFIC, commonness, is_initial
from bot.authors.identity.records import Signature, Work
from bot.authors.identity.ties import Circle, same_affiliation
from bot.authors.identity.topics import fields
from bot.authors.names import Likeness, Name, likeness

_LINK = 0.5  # one co-author whose own name is not common, or several whose names are
_SIDELINE = 0.15  # under a rare name, a smaller share of the papers is the same person's
_CONVINCING = 3  # papers that must hang together to show that a common name has one bearer
_SHOWN = 3

_Group = list[Work]


@dataclass(frozen=True, slots=True)
class Person:
    works: tuple[Work, ...]  # in the order given
    categories: tuple[str, ...]  # the most frequent few, in that order
    coauthors: tuple[str, ...]  # likewise, as display names


def likely_people(name: Name, works: Sequence[Work], census: Census) -> list[Person]:
    """The largest first.

    Works that lack the name are left out. Where some carry it in full, so are those with only
    an initial or a short form that nothing ties to them.
    """
    signed = {work.id: found for work in works if (found := work.signature(name))}
    works = list({work.id: work for work in works if work.id in signed}.values())
    groups = [works] if name.collective and works else _teams(name, works, signed, census)
    if not is_initial(name):
        in_full = {key for key, found in signed.items() if found.likeness is Likeness.SAME}
        named = [group for group in groups if any(work.id in in_full for work in group)]
        if named:
            groups = named if _expects_namesakes(name, census) else _careers(named)
    order = {work.id: place for place, work in enumerate(works)}
    groups = [sorted(group, key=lambda work: order[work.id]) for group in groups]
    groups.sort(key=lambda group: (-len(group), order[group[0].id]))
    return [_person(group, signed) for group in groups]


def is_rare(name: Name, works: Sequence[Work], total: int, census: Census) -> bool:
    """Whether a name search's results, of which there are `total`, are one person's."""
    if name.collective:
        return True
    if total > PROLIFIC:
        return False
    people = likely_people(name, works, census)
    if _expects_namesakes(name, census):
        return len(people) == 1 and len(people[0].works) >= max(total, _CONVINCING)
    return len(people) <= 1


def _expects_namesakes(name: Name, census: Census) -> bool:
    return is_initial(name) or commonness(name, census) >= COMMON


def _teams(
    name: Name, works: Sequence[Work], signed: dict[str, Signature], census: Census
) -> list[_Group]:
    """Papers joined by co-authors or an affiliation, unless their spellings conflict."""
    circles = {work.id: Circle(name, work, census) for work in works}

    def linked(one: _Group, other: _Group) -> bool:
        if not any(
            circles[work.id].tie([each]).strength >= _LINK or same_affiliation(name, work, [each])
            for work in one
            for each in other
        ):
            return False
        here, there = ({signed[work.id].author.name for work in each} for each in (one, other))
        return all(likeness(a, b) for a in here for b in there)

    return _merged(([work] for work in works), linked)


def _careers(teams: list[_Group]) -> list[_Group]:
    """One person with a rare name has many teams; only a sizeable one in another field is not."""

    def fields_of(group: _Group) -> set[str]:
        return fields(category for work in group for category in work.categories)

    recurring = {work.id for team in teams if len(team) > 1 for work in team}
    merged = _merged(teams, lambda one, other: bool(fields_of(one) & fields_of(other)))
    main, *others = sorted(merged, key=len, reverse=True)
    least = _SIDELINE * sum(map(len, teams))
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


def _person(works: _Group, signed: dict[str, Signature]) -> Person:
    categories = Counter(category for work in works for category in work.categories)
    papers: Counter[str] = Counter()
    displays: dict[str, str] = {}
    for work in works:
        for author in work.authors:
            if author.name.key != signed[work.id].author.name.key:
                papers[author.name.key] += 1
                displays.setdefault(author.name.key, author.name.display)
    return Person(
        tuple(works),
        tuple(category for category, _ in categories.most_common(_SHOWN)),
        tuple(displays[key] for key, _ in papers.most_common(_SHOWN)),
    )
