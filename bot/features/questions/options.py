"""The people offered for a shared name: their order, their cards, and who was not chosen."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from bot.authors.names import Name, names_among, parse_name
from bot.authors.namesakes import Namesake, likely_people, work_of
from bot.authors.namesakes.people import expects_namesakes
from bot.follows.following import in_group
from bot.identity.learning import PAPERS_PER_NAME, other_spellings
from bot.identity.pages import institution, newest_pages
from bot.messages import Button, Call, Card, Span, Tone, line
from bot.papers.cards import title_of
from bot.papers.citation_counts import CACHED_FIGURES
from bot.papers.name_frequencies import IndexFrequencies
from bot.papers.revisions.venues import accepted_at
from bot.papers.spellings import papers_like
from bot.text.categories import subject
from bot.text.folding import plural
from storage.database import Tx
from storage.follows import follows
from storage.papers import papers
from storage.papers.pages import PageId
from storage.records import Follow, FollowKind, Paper

MOST_OFFERED = 4

_Offer = tuple[Namesake, list[str]]  # with their co-authors who are followed here


def option_cards(
    tx: Tx, person: Follow, people: Sequence[Namesake], now: datetime, first: bool
) -> list[Card]:
    """Return a card for each person offered. Unless it is the `first` choice, a press adds them."""
    name, found = parse_name(person.wish.name), []
    for offer in _offers(tx, person, people)[: MOST_OFFERED - (not first)]:
        theirs = _papers(tx, offer[0])
        best = _best_known(tx, name, theirs, now)
        found.append(_card(person, offer, best, institution(tx, name, theirs), first))
    return found


def option_pages(tx: Tx, person: Follow, people: Sequence[Namesake]) -> list[PageId]:
    """Return a page for each person offered, to show where they work."""
    offers = _offers(tx, person, people)
    return [page for each, _ in offers for page in newest_pages(_papers(tx, each), 1)]


def _papers(tx: Tx, candidate: Namesake) -> list[Paper]:
    return list(papers.latest(tx, (work.id for work in candidate.works)).values())


def _offers(tx: Tx, person: Follow, people: Sequence[Namesake]) -> list[_Offer]:
    """Offer first those who write with the person's group, then with others on the list."""
    listed = [f for f in follows.of(tx, person.destination) if f.wish.kind is FollowKind.AUTHOR]
    followed, group = (
        {name.key for name in names_among(f.wish.name for f in some)}
        - {parse_name(person.wish.name).key}
        for some in (listed, in_group(listed, person.wish.group))
    )

    def colleagues(candidate: Namesake, among: set[str]) -> list[str]:
        names = (author.name for work in candidate.works for author in work.authors)
        ours = {name.key: name for name in names if name.key in among}
        # A co-author with a common name may be a namesake too, but hardly two of one group.
        several = len(ours.keys() & group) > 1
        return [name.display for name in ours.values() if several or not expects_namesakes(name)]

    def rank(candidate: Namesake) -> tuple[bool, bool]:
        return not colleagues(candidate, group), not colleagues(candidate, followed)

    ranked = sorted(people, key=rank)[:MOST_OFFERED]
    if people and people[0] not in ranked:  # the most published
        ranked[-1] = people[0]
    return [(each, colleagues(each, group) or colleagues(each, followed)) for each in ranked]


def _best_known(tx: Tx, name: Name, theirs: Sequence[Paper], now: datetime) -> tuple[Paper, int]:
    """Return their most cited paper and its count, as far as counts are stored.

    Without counts, take a published paper, then one that they led, then the most revised.
    """
    ids = [paper.id for paper in theirs]
    cited = {id: its.citations for id, its in CACHED_FIGURES.get(tx, ids, now).items() if its}

    def renown(paper: Paper) -> tuple[object, ...]:
        work = work_of(paper)
        signed = work.signature(name)
        led = signed is not None and signed.position in (0, len(work.authors) - 1)
        published = bool(paper.journal_ref or paper.doi or accepted_at(paper.comments))
        return cited.get(paper.id) or 0, published, led, paper.version, paper.order

    best = max(theirs, key=renown)
    return best, cited.get(best.id) or 0


def _card(person: Follow, offer: _Offer, best: tuple[Paper, int], place: str, first: bool) -> Card:
    (candidate, colleagues), (paper, citations) = offer, best
    field = ", ".join(dict.fromkeys(map(subject, candidate.categories[:2])))
    company = " and ".join(candidate.coauthors[:2])
    title = ", ".join(filter(None, [field, company and f"with {company}"])) or "Writes alone"
    spellings = other_spellings(person, [candidate])
    printed = f", printed as {' or '.join(candidate.spellings[:2])}" if spellings else ""
    rows = [
        line(
            f"{plural(len(candidate.works), 'paper')}{printed}, such as ",
            Span(title_of(paper, 120), italic=True, url=paper.url),
            f" ({plural(citations, 'citation')})" if citations else "",
        )
    ]
    if place:
        rows.insert(0, line(place))
    if colleagues:
        rows.append(line(f"Writes with {' and '.join(colleagues[:2])}, followed here."))
    # The paper shown is the one that was recognised, so it is among those given.
    theirs = list(dict.fromkeys([paper.id, *(work.id for work in candidate.works)]))[:2]
    choose = Call.of("follow", name=person.title, paper=theirs, reset=first)
    return Card(
        title=title[0].upper() + title[1:],
        lines=tuple(rows),
        buttons=(Button("This one" if first else "This one too", choose, primary=True),),
        tone=Tone.QUESTION,
    )


def not_chosen(tx: Tx, person: Follow, given: Collection[str], first: bool) -> tuple[str, ...]:
    """Return the papers that count against, now that these were given as the person's.

    The `first` choice leaves out the others who were offered. A later one only takes people back.
    """
    name = parse_name(person.wish.name)
    works = [work_of(paper) for paper in papers_like(tx, name, PAPERS_PER_NAME)]
    people = likely_people(name, works, IndexFrequencies(tx))
    meant = [each for each in people if any(work.id in given for work in each.works)]
    offered = (work.id for each, _ in _offers(tx, person, people) for work in each.works)
    theirs = {*given, *(work.id for each in meant for work in each.works)}
    return tuple(sorted(set(offered if first else person.wish.unchosen) - theirs))


def store_not_chosen(tx: Tx, person: Follow, paper_ids: tuple[str, ...]) -> None:
    if follow := follows.locked(tx, person.id):
        follows.rewrite(tx, [replace(follow, wish=replace(follow.wish, unchosen=paper_ids))])
        papers.keep(tx, paper_ids)
