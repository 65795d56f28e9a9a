"""A follow's earlier papers: fetching them, and telling whose are still undecided."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from bot.authors.names import Name, names_among, parse_name
from bot.authors.namesakes import work_of
from bot.authors.namesakes.people import expects_namesakes
from bot.authors.namesakes.ties import CoauthorCircle
from bot.base.computing import compute
from bot.base.ratelimit.fairness import Priority
from bot.errors import BadInput
from bot.follows.edits import HELD_BACK
from bot.follows.keys import is_readable
from bot.identity.learning import PAPERS_PER_NAME, TOLD, learn, newest_known
from bot.papers import index
from bot.papers.finder import PaperFinder
from bot.papers.name_frequencies import IndexFrequencies
from bot.papers.spellings import to_search
from bot.papers.titles import resolve_titles
from bot.sources.arxiv.fetching import ArxivRefusal
from bot.sources.resources import Resources
from storage.database import Tx
from storage.follows import follows, matches
from storage.paper_ids import is_arxiv
from storage.papers import papers
from storage.records import Evidence, Follow, FollowKind, HistoryDue, Paper

NAMES_PER_REQUEST = 5
COAUTHOR_SEARCHES, COAUTHORS_PER_SEARCH = 2, 40


async def fetch_waiting(resources: Resources, *, urgent_only: bool = False) -> bool:
    """Fetch earlier papers for one batch of imported follows. Returns False if none was due."""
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
    """Fetch these follows' earlier papers and learn from them. After ArxivError they stay due."""
    database = resources.database
    names = [parse_name(follow.wish.name) for follow in batch]
    limit = PAPERS_PER_NAME * len(batch)
    spellings = [spelling for name in names for spelling in to_search(name)]
    reply = await resources.arxiv.by_authors(spellings, limit, turn=turn, asker=asker)
    found = [sighting.paper for sighting in reply.sightings]
    await index.store(database, found, resources.clock.now(), for_good=False)

    known = await database.read(follows.evidence_of, [follow.id for follow in batch])
    complete = (reply.total or 0) <= limit
    for follow, name in zip(batch, names, strict=True):
        if not complete and len(batch) > 1:
            # A common name may have crowded the others out.
            await database.write(follows.change, follow.id, history_due=HistoryDue.ALONE)
            continue
        await _fetch_evidence(resources, follow, turn, asker)
        total = await compute(_count_under, name, found) if complete else reply.total
        due = HistoryDue.NO if complete else HistoryDue.ALONE
        await database.write(follows.change, follow.id, history_due=due, history_total=total)
        # Before the first search, the person was only a guess from the few papers stored.
        await learn(database, follow.id, afresh=follow.history_total is None)
        try:
            if not complete:
                with suppress(ArxivRefusal):  # asking again would not help
                    await _fetch_with_coauthors(resources, follow, turn, asker)
                await database.write(follows.change, follow.id, history_due=HistoryDue.NO)
        finally:
            await database.write(_judge_again_if_learnt, follow, known[follow.id])


async def _fetch_with_coauthors(
    resources: Resources, follow: Follow, turn: Priority, asker: str
) -> None:
    """Search for the name beside the person's co-authors, and then beside those that this finds.

    The newest papers under a common name cover only weeks, and few of them are the person's.
    """
    database, name, asked = resources.database, parse_name(follow.wish.name), set[str]()
    for _ in range(COAUTHOR_SEARCHES if name.given and not follow.wish.anyone else 0):
        coauthors = await database.read(_coauthors, follow.id, name)
        new = [each for each in coauthors if each not in asked][:COAUTHORS_PER_SEARCH]
        asked.update(new)
        reply = await resources.arxiv.by_coauthors(
            name.display, new, PAPERS_PER_NAME, turn=turn, asker=asker
        )
        if not (found := [sighting.paper for sighting in reply.sightings]):
            return
        await index.store(database, found, resources.clock.now(), for_good=False)
        await learn(database, follow.id, older=found)


def _coauthors(tx: Tx, follow_id: int, name: Name) -> list[str]:
    """Return the uncommonly named co-authors on the newest papers of someone with a common name."""
    frequencies = IndexFrequencies(tx)
    works = [work_of(paper) for paper in newest_known(tx, follow_id, PAPERS_PER_NAME)]
    if not (works and expects_namesakes(name, frequencies)):
        return []
    return [c.display for c in CoauthorCircle(name, works[0], frequencies).telling(works).values()]


def _judge_again_if_learnt(tx: Tx, follow: Follow, before: Mapping[str, Evidence]) -> None:
    """Queue the papers that were held back for want of the evidence that has now come."""
    if follows.locked(tx, follow.id) and follows.evidence_of(tx, [follow.id])[follow.id] != before:
        matches.requeue(tx, follow.id, None, HELD_BACK)


def _count_under(name: Name, found: Sequence[Paper]) -> int:
    return sum(index.lists(paper, name) for paper in found)


async def _fetch_evidence(resources: Resources, follow: Follow, turn: Priority, asker: str) -> None:
    """Fetch the papers that the follow names by id, by title or through an author page."""
    database, arxiv, wish = resources.database, resources.arxiv, follow.wish
    evidence = (await database.read(follows.evidence_of, [follow.id]))[follow.id]
    wanted = [*evidence, *wish.unchosen]
    stored = await database.read(papers.latest, wanted)
    finder = PaperFinder(resources, asker, turn)
    await finder.fetch_by_ids(id for id in wanted if id not in stored and is_arxiv(id))
    resolved = await database.read(resolve_titles, parse_name(wish.name), wish.publications)
    if titles := [title for title in wish.publications if title not in resolved]:
        await finder.fetch_by_titles(titles)
    on_page: Sequence[Paper] = ()
    if wish.orcid and not any(kind in TOLD for kind in evidence.values()):
        try:
            _, on_page = await arxiv.author_page(wish.orcid, turn=turn, asker=asker)
        except BadInput:  # most ORCIDs are not linked to an arXiv account
            on_page = ()

    def credit(tx: Tx) -> None:
        if follows.locked(tx, follow.id):
            follows.add_evidence(tx, follow.id, Evidence.KNOWN, (paper.id for paper in on_page))

    await index.store(database, on_page, resources.clock.now(), for_good=False)
    if on_page:
        await database.write(credit)


def undecided(tx: Tx, destination: str) -> list[Follow]:
    """Return the follows whose name is likely to be shared, and of whom no paper is known."""
    people = [f for f in follows.of(tx, destination) if f.wish.kind is FollowKind.AUTHOR]
    shared = [follow for follow in people if not follow.wish.anyone and _may_be_shared(follow)]
    evidence = follows.evidence_of(tx, (follow.id for follow in shared))
    return [f for f in shared if {*TOLD, Evidence.HISTORY}.isdisjoint(evidence[f.id].values())]


def _may_be_shared(follow: Follow) -> bool:
    if (follow.history_people or 0) > 1:
        return True
    # By the built-in estimates: the index would be asked twice for each name of a long list.
    names = names_among([follow.wish.name]) if follow.history_total != 0 else ()
    return any(name.given and expects_namesakes(name) for name in names)
