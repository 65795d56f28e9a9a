"""A follow's earlier papers: fetching them, and deciding which count as evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.authors.identity import (
    Decision,
    MemoryCensus,
    Person,
    Profile,
    Work,
    is_rare,
    judge,
    likely_people,
    work_of,
)
from bot.authors.identity.people import expects_namesakes, leading
from bot.authors.identity.topics import fields
from bot.authors.names import Name, parse_name
from bot.errors import BadInput
from bot.ratelimit.fairness import Priority
from bot.text.ids import Ref
from bot.tracking.census import IndexCensus
from bot.tracking.following import names_among
from bot.tracking.index import lists, newest_first, papers_by, remember
from bot.tracking.keys import is_readable
from bot.tracking.resources import Resources
from bot.tracking.spellings import papers_like, to_search
from bot.tracking.titles import resolve_titles
from storage import follows, matches, papers
from storage.database import Tx
from storage.paper_ids import is_arxiv
from storage.records import Evidence, Follow, FollowKind, HistoryDue, Paper

NAMES_PER_REQUEST = 5
PAPERS_PER_NAME = 100

_A_CAREER = 3  # papers
_TOLD = (Evidence.KNOWN, Evidence.CONFIRMED)


@dataclass(frozen=True)
class History:
    """What the index holds under a followed name."""

    papers: Sequence[Paper]  # newest first: the person's, or the name's while it is undecided
    choices: Sequence[Person] = ()  # likely people, when someone has to say which is meant
    others: Sequence[Person] = ()  # once that is said, those who were not meant
    other_spellings: Sequence[str] = ()  # of the person's name, on their papers


async def fetch_waiting(resources: Resources, *, urgent_only: bool = False) -> bool:
    """One batch of the histories that imports left to do. False when there were none."""
    due = await resources.database.read(
        follows.awaiting_history, NAMES_PER_REQUEST, with_waiting_papers=True
    )
    if not due and not urgent_only:
        due = await resources.database.read(
            follows.awaiting_history, NAMES_PER_REQUEST, with_waiting_papers=False
        )
    if unreadable := [follow for follow in due if not is_readable(follow)]:
        for follow in unreadable:  # or it would hold up every destination's
            await resources.database.write(follows.change, follow.id, history_due=HistoryDue.NO)
        return True
    batch = [follow for follow in due if follow.history_due is HistoryDue.IN_BATCH] or due[:1]
    if batch:
        await fetch(resources, batch, Priority.BACKGROUND)
    return bool(batch)


async def fetch(
    resources: Resources, batch: Sequence[Follow], turn: Priority, asker: str = ""
) -> None:
    """Raises ArxivError, and then the history stays due."""
    database = resources.database
    names = [parse_name(follow.wish.name) for follow in batch]
    limit = PAPERS_PER_NAME * len(batch)
    spellings = [spelling for name in names for spelling in to_search(name)]
    reply = await resources.arxiv.by_authors(spellings, limit, turn=turn, asker=asker)
    found = [sighting.paper for sighting in reply.sightings]
    await database.write(remember, found, resources.clock.now(), for_good=False)

    complete = (reply.total or 0) <= limit
    for follow, name in zip(batch, names, strict=True):
        if not complete and len(batch) > 1:
            # A common name may have crowded the others out.
            await database.write(follows.change, follow.id, history_due=HistoryDue.ALONE)
            continue
        await _fetch_evidence(resources, follow, turn, asker)
        total = sum(lists(paper, name) for paper in found) if complete else reply.total
        await database.write(
            follows.change, follow.id, history_due=HistoryDue.NO, history_total=total
        )
        await database.write(learn, follow.id)


async def _fetch_evidence(resources: Resources, follow: Follow, turn: Priority, asker: str) -> None:
    """The papers that the follow names by id, by title or through an author page."""
    database, arxiv, wish = resources.database, resources.arxiv, follow.wish
    evidence = (await database.read(follows.evidence_of, [follow.id]))[follow.id]
    stored = await database.read(papers.latest, evidence)
    found = []
    if missing := [Ref(paper) for paper in evidence if paper not in stored and is_arxiv(paper)]:
        found += await arxiv.papers(missing, turn=turn, asker=asker)
    resolved = await database.read(resolve_titles, parse_name(wish.name), wish.publications)
    if titles := [title for title in wish.publications if title not in resolved]:
        reply = await arxiv.by_titles(titles[:20], turn=turn, asker=asker)
        found += [sighting.paper for sighting in reply.sightings]
    claimed: Sequence[Paper] = ()
    if wish.orcid and not any(kind in _TOLD for kind in evidence.values()):
        try:
            _, claimed = await arxiv.author_page(wish.orcid, turn=turn, asker=asker)
        except BadInput:  # most ORCIDs are not linked to an arXiv account
            claimed = ()

    def store(tx: Tx) -> None:
        remember(tx, [*found, *claimed], resources.clock.now(), for_good=False)
        if follows.locked(tx, follow.id):
            follows.add_evidence(tx, follow.id, Evidence.KNOWN, (paper.id for paper in claimed))

    await database.write(store)


def learn(tx: Tx, follow_id: int) -> History:
    """Work out afresh which stored papers under the name are the person's."""
    follow = follows.locked(tx, follow_id)
    if follow is None:
        return History(())
    name = parse_name(follow.wish.name)
    if follow.wish.anyone or name.collective:
        return History(papers_by(tx, name, PAPERS_PER_NAME))
    found = papers_like(tx, name, PAPERS_PER_NAME)
    if found and (first := work_of(found[0]).signature(name)) and first.author.name.collective:
        return History(found)

    resolved = resolve_titles(tx, name, follow.wish.publications)
    follows.add_evidence(tx, follow_id, Evidence.KNOWN, resolved.values())
    evidence = follows.evidence_of(tx, [follow_id])[follow_id]
    follows.drop_evidence(tx, follow_id, [Evidence.HISTORY])
    told = {paper for paper, kind in evidence.items() if kind in _TOLD}
    rejected = {paper for paper, kind in evidence.items() if kind is Evidence.REJECTED}
    pool = {paper.id: paper for paper in found} | papers.latest(tx, sorted(told)[-PAPERS_PER_NAME:])
    works = [work_of(paper) for paper in pool.values()]
    census = IndexCensus(tx)
    people = likely_people(name, works, census)
    bearers = 1 if leading(people) else len(people)
    if follow.history_total is not None or bearers > 1:
        follows.change(tx, follow_id, history_people=bearers)

    # Papers that a poll matched are left out, since a digest judges each of them. Adopting one
    # here would skip that judgement, and make its co-authors evidence for further papers.
    matched = pool.keys() & matches.papers_of(tx, follow_id)
    news = {paper for paper in matched if evidence.get(paper) not in (Evidence.HISTORY, *_TOLD)}
    left_out = news | _with_namesakes(tx, name, works, told, rejected)
    rest = [work for work in works if work.id not in left_out]
    # Once a history has been adopted, the name's rarity is judged without the papers left out.
    # Otherwise one new paper by a namesake would reopen the question of who is meant.
    among = rest if Evidence.HISTORY in evidence.values() else works
    main = leading(people if among is works else likely_people(name, among, census))
    if not (told or main or is_rare(name, among, follow.history_total or len(among), census)):
        return History(found, people)

    everyone, people = people, likely_people(name, rest, census) if left_out else people
    # Only papers that print the full name can pick the person: "A. Quill" could be anyone.
    in_full = [w for w in works if any(a.name.key == name.key for a in w.authors)]
    anchors = told or {work.id for work in (main.works if main else in_full)}
    if not anchors and any(person.spellings for person in everyone):
        # Only another spelling is printed. A paper or two under it may well be someone else's.
        if len(everyone[0].works) < _A_CAREER:
            return History(found, everyone)
        anchors = {work.id for work in everyone[0].works}
    meant = [p for p in people if any(w.id in anchors for w in p.works)]
    theirs = [w for p in meant for w in p.works]
    if not told and fields_of(theirs) & fields_of(w for w in in_full if w.id in rejected):
        theirs = []  # the name has two bearers in this field, and nothing says which is meant
    adopted = {work.id for work in theirs}
    follows.add_evidence(tx, follow_id, Evidence.HISTORY, adopted)
    posted = {paper for paper in news if evidence.get(paper) is Evidence.PRESUMED}
    return History(
        newest_first(pool[paper] for paper in adopted | posted),
        others=[person for person in people if person.works[0].id not in adopted],
        other_spellings=other_spellings(follow, meant),
    )


def other_spellings(follow: Follow, people: Iterable[Person]) -> list[str]:
    key = parse_name(follow.wish.name).key
    return list(dict.fromkeys(s for p in people for s in p.spellings if parse_name(s).key != key))


def undecided(tx: Tx, destination: str) -> list[Follow]:
    """The follows whose name is likely to be shared, and of whom no paper is known."""
    people = [f for f in follows.of(tx, destination) if f.wish.kind is FollowKind.AUTHOR]
    shared = [follow for follow in people if not follow.wish.anyone and _may_be_shared(follow)]
    evidence = follows.evidence_of(tx, (follow.id for follow in shared))
    return [f for f in shared if {*_TOLD, Evidence.HISTORY}.isdisjoint(evidence[f.id].values())]


def _may_be_shared(follow: Follow) -> bool:
    if (follow.history_people or 0) > 1:
        return True
    # By the built-in estimates: the index would be asked twice for each name of a long list.
    names = names_among([follow.wish.name]) if follow.history_total != 0 else ()
    return any(name.given and expects_namesakes(name, MemoryCensus()) for name in names)


def fields_of(works: Iterable[Work]) -> set[str]:
    return fields(category for work in works for category in work.categories)


def _with_namesakes(
    tx: Tx, name: Name, works: Sequence[Work], told: set[str], rejected: set[str]
) -> set[str]:
    """The rejected papers, and those that resemble them more than the person's own."""
    if not rejected:
        return set()
    theirs = papers.latest(tx, sorted(rejected)[-PAPERS_PER_NAME:]).values()
    profile = Profile(
        name=name,
        known=[work for work in works if work.id in told],
        rejected=[work_of(paper) for paper in theirs],
    )
    census = IndexCensus(tx)
    return rejected | {w.id for w in works if judge(profile, w, census).decision is Decision.SKIP}
