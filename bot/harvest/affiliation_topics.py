"""Topics with `aff:`. A paper that meets the rest of one is unread until its page comes."""

import logging
from collections.abc import Iterable, Sequence
from datetime import timedelta

from bot.base.logs import logged
from bot.harvest import queueing
from bot.harvest.matching import needs_page
from bot.papers.pages.fetching import stored_outlines
from bot.query.document import Document
from bot.query.topics import stored_topic
from bot.sources.resources import Resources
from storage.database import Tx, on_behalf_of
from storage.follows import destinations, follows, matches
from storage.papers import baseline, pages, papers
from storage.papers.pages import Urgency
from storage.records import Change, ChangeKind, Follow, Match, Outcome
from storage.sql import batches, lock_destination

log = logging.getLogger(__name__)

LONGEST_WAIT = timedelta(days=14)  # of later listings; then a paper counts as having no page
PER_STEP = 100
NO_PAGE = "no affiliation could be read for it"

Candidate = tuple[Follow, Change]


async def release_all(resources: Resources) -> None:
    """Call it after a harvest and after reading pages: only a released paper makes a digest due."""
    for address in await resources.database.read(matches.with_unread):
        with logged(log, f"Matching affiliations for {address}"), on_behalf_of(address):
            await release(resources, address)


async def release(resources: Resources, address: str) -> None:
    """Pass on the unread papers that have turned out to match, and ask for the others' pages."""
    database = resources.database
    unread = await database.read(matches.with_outcome, address, Outcome.UNREAD)
    may_come = bool(resources.pages or resources.offline)
    wanted = []
    for batch in batches(unread, PER_STEP):
        candidates = await database.read(_candidates, address, batch)
        judged = await database.read(judge, candidates, may_come)
        if decided := [(one, outcome) for one, outcome in judged if outcome is not Outcome.UNREAD]:
            await database.write(_settle, address, decided)
        wanted += [change for (_, change), outcome in judged if outcome is Outcome.UNREAD]
    place = await database.read(destinations.get, address) if wanted else None
    if resources.pages and place and not (place.suspended or place.removed_at):
        newest_first = [c[:2] for c in sorted(wanted, key=lambda c: c.day, reverse=True)]
        await database.write(pages.want, address, newest_first, Urgency.SCAN, resources.clock.now())


def replayed(tx: Tx, found: Sequence[Candidate]) -> tuple[list[Candidate], list[Candidate]]:
    """Split past matches into those that hold, and those whose pages have yet to tell."""
    known = [one for one in found if not needs_page(one[0].wish)]
    doubtful = [one for one in found if needs_page(one[0].wish)]
    judged = judge(tx, doubtful) if doubtful else []
    known += [one for one, outcome in judged if outcome is Outcome.WAITING]
    return known, [one for one, outcome in judged if outcome is Outcome.UNREAD]


def _candidates(tx: Tx, address: str, unread: Sequence[Match]) -> list[Candidate]:
    its = {id: follows.get(tx, id) for id in {match.follow_id for match in unread}}
    return [(follow, match.change) for match in unread if (follow := its[match.follow_id])]


def judge(
    tx: Tx, candidates: Sequence[Candidate], pages_may_come: bool = True
) -> list[tuple[Candidate, Outcome | None]]:
    """Return each candidate with its outcome, or with None where it does not match.

    That is WAITING for a match, UNREAD while its page may yet come, and MUTED if nothing tells.
    """
    wanted = {(change.paper_id, change.version) for _, change in candidates}
    tried, outlines = pages.get(tx, wanted), stored_outlines(tx, wanted)
    stored = papers.versions_of(tx, {id for id, _ in wanted})
    latest = baseline.announcement_days(tx, 1)
    places = (destinations.get(tx, address) for address in {f.destination for f, _ in candidates})
    new_only = {place.address for place in places if place and place.topics == "new"}

    def outcome(follow: Follow, change: Change) -> Outcome | None:
        page = change.paper_id, change.version
        paper = stored.get(change.paper_id, {}).get(change.version)
        if not paper or (change.kind is not ChangeKind.NEW and follow.destination in new_only):
            return None
        outline = outlines.get(page)
        document = Document(paper, (*outline.institutions, *outline.addresses) if outline else ())
        met = [c for c in stored_topic(follow.wish.name).clauses if c.matches(document)]
        is_overdue = not pages_may_come or any(day - change.day > LONGEST_WAIT for day in latest)
        if not (is_overdue or (page in tried and tried[page].retry_at is None)):
            is_sure = any(not any(t.is_affiliation for t in clause.excluded) for clause in met)
            return Outcome.WAITING if is_sure else Outcome.UNREAD
        return Outcome.WAITING if met else None if document.affiliations else Outcome.MUTED

    return [(candidate, outcome(*candidate)) for candidate in candidates]


def _settle(tx: Tx, address: str, decided: Iterable[tuple[Candidate, Outcome | None]]) -> None:
    lock_destination(tx, address)
    its = [(one, outcome) for one, outcome in decided if matches.remove_unread(tx, *one)]
    queueing.queue_known(tx, [one for one, outcome in its if outcome is Outcome.WAITING])
    untold = [one for one, outcome in its if outcome is Outcome.MUTED]
    matches.settle(tx, address, [Match(f.id, c, Outcome.MUTED, NO_PAGE) for f, c in untold])
