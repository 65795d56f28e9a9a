"""Which pages a digest needs: its papers' own, and both versions' of a revision."""

from collections import Counter
from collections.abc import Iterable, Sequence

from bot.sources.resources import Resources
from storage.database import Tx, on_behalf_of
from storage.follows import destinations, follows, matches
from storage.papers import pages
from storage.papers.pages import PageId, Urgency
from storage.records import Change, ChangeKind, Destination, FollowKind, Match, Outcome

# A topic with more waiting papers than this gets no pages, since a digest shows few of them.
FEW = 20


def needed_pages(
    tx: Tx, destination: Destination, waiting: Sequence[Match]
) -> tuple[list[PageId], list[PageId]]:
    """Return the pages for followed people's papers, and those for topics' papers."""
    kinds = {follow.id: follow.wish.kind for follow in follows.of(tx, destination.address)}
    shown = {ChangeKind.NEW} | ({ChangeKind.REVISED} if destination.revisions != "none" else set())
    of_topics = shown if destination.topics == "all" else {ChangeKind.NEW}
    people, topics = [], []
    for match in waiting:
        if kinds.get(match.follow_id) is FollowKind.AUTHOR:
            people += [match.change] if match.change.kind in shown else []
        elif match.change.kind in of_topics:
            topics.append(match)
    sizes = Counter(match.follow_id for match in topics)
    return _pages_of(people), _pages_of(m.change for m in topics if sizes[m.follow_id] <= FEW)


def _pages_of(changes: Iterable[Change]) -> list[PageId]:
    """Return each paper's newest page, followed by the one that it will be compared with."""
    versions: dict[str, list[Change]] = {}
    for change in changes:
        versions.setdefault(change.paper_id, []).append(change)
    found = []
    for paper_id, its in versions.items():
        found.append((paper_id, max(change.version for change in its)))
        starts = [change.from_version for change in its if change.from_version]
        if starts and all(change.kind is ChangeKind.REVISED for change in its):
            found.append((paper_id, min(starts)))
    return found


async def queue_needed(resources: Resources) -> None:
    """Queue the pages for all that waits. Call it after a poll, whose own write must stay short."""

    def missing(tx: Tx, destination: Destination) -> list[list[PageId]]:
        waiting = matches.with_outcome(tx, destination.address, Outcome.WAITING)
        both = needed_pages(tx, destination, waiting) if waiting else ([], [])
        return [pages.unsettled(tx, wanted) for wanted in both]

    database = resources.database
    for destination in await database.read(destinations.owed) if resources.pages else ():
        with on_behalf_of(address := destination.address):
            both = await database.read(missing, destination)
            for wanted, urgency in zip(both, (Urgency.FOLLOWED, Urgency.BACKGROUND), strict=True):
                if wanted:
                    await database.write(
                        pages.want, address, wanted, urgency, resources.clock.now()
                    )
