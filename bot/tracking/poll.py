"""Reading listings into the baseline. Nothing else may advance it."""

import pickle
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta
from tempfile import TemporaryFile

from bot.arxiv.listing import ArxivError, Forbidden, Listing, Sighting
from bot.authors.lines import parse_authors
from bot.errors import Failure
from bot.leases import Lease
from bot.text.folding import plural
from bot.tracking import harvests
from bot.tracking.compare import FIRST_HARVEST, compare, lowest_first_submitted, reaches
from bot.tracking.index import indexed
from bot.tracking.matching import Roster, candidate
from bot.tracking.resources import Resources
from storage import baseline, matches, papers
from storage.database import Tx
from storage.records import Baseline, Change, ChangeKind, Paper, Source

LEASE = timedelta(minutes=10)
PATIENCE = timedelta(minutes=5)  # of a command, with another process that is polling
RECORDS_PER_TRANSACTION = 1500  # about one of arXiv's pages; other writers wait meanwhile


@dataclass
class Tally:
    records: int = 0
    unreadable: int = 0
    changes: Counter[ChangeKind] = field(default_factory=Counter)
    queued: int = 0

    def __str__(self) -> str:
        kinds = ", ".join(f"{self.changes[k]:,} {k}" for k in ChangeKind if self.changes[k])
        odd = f" ({self.unreadable:,} unreadable)" if self.unreadable else ""
        found = f"{kinds}; {self.queued:,} for your follows" if kinds else "nothing new"
        return f"{plural(self.records, 'record')}{odd}: {found}"


@asynccontextmanager
async def polling(
    resources: Resources,
    progress: Callable[[Tally], None] = lambda _: None,
    patience: timedelta = timedelta(),
) -> AsyncIterator["Poll"]:
    """Raises Busy if another process is still polling when patience runs out."""
    lease = Lease(resources.database, resources.clock, "harvest", LEASE)
    async with lease.held(patience):
        yield Poll(resources, lease, await resources.database.read(harvests.load), progress)


class Poll:
    def __init__(
        self,
        resources: Resources,
        lease: Lease,
        past: harvests.Harvests,
        progress: Callable[[Tally], None],
    ) -> None:
        self.tally = Tally()
        self.past = past
        self._resources = resources
        self._lease = lease
        self._progress = progress
        self._roster = Roster()

    async def read(self, listing: Listing) -> None:
        """A feed or a saved reply, as of its own date. The cursor stays where it is."""
        floor = lowest_first_submitted(listing.sightings, listing.day - FIRST_HARVEST)
        self.tally.unreadable += listing.unreadable
        await self._take(listing.sightings, floor)
        if listing.source is Source.FEED:
            self.past.note_feed(listing)
            await self.save()

    async def harvest(self) -> None:
        """Raises Failure unless the harvest was complete, even if the feeds stood in."""
        if self._resources.offline:
            raise Failure("BYLINE_OFFLINE is set, so arXiv was not contacted. Poll saved files.")
        clock = self._resources.clock
        if self.past.began is None:
            self.past.began = clock.now().date() - FIRST_HARVEST
            await self.save()
        try:
            newest, floor = await self._read_pages(self.past.began)
        except ArxivError as error:
            reason = str(error).rstrip(".") + "."
            if not isinstance(error, Forbidden):
                reason += await self._fall_back()
            self.past.fail(reason, clock.now())
            await self.save()
            raise Failure(f"{reason} The next good harvest will catch up.") from error
        self.past.succeed(newest, floor, self.tally.changes.total(), clock.now())
        await self.save()

    async def _read_pages(self, began: date) -> tuple[date | None, str | None]:
        newest, floor = None, self.past.floor
        # Until the first harvest is complete the floor may still fall, so what lies below it
        # cannot be judged yet. It waits on disk: a week of arXiv is tens of megabytes.
        with TemporaryFile() as undecided:
            pages_on_disk = 0
            async for page in self._resources.arxiv.harvest(self.past.start()):
                ready: Sequence[Sighting] = page.sightings
                newest = max(filter(None, [newest, *(s.day for s in ready)]), default=None)
                if self.past.floor is None:
                    floor = lowest_first_submitted(ready, began, floor)
                    pickle.dump([s for s in ready if not reaches(s.paper.id, floor)], undecided)
                    pages_on_disk += 1
                    ready = [s for s in ready if reaches(s.paper.id, floor)]
                self.tally.unreadable += page.unreadable
                await self._resources.database.write(self._lease.renew)
                await self._take(ready, floor)
            undecided.seek(0)
            for _ in range(pages_on_disk):
                await self._take(pickle.load(undecided), floor)
        return newest, floor

    async def _fall_back(self) -> str:
        read = 0
        try:
            async for feed in self._resources.arxiv.feeds():
                await self.read(feed)
                read += 1
        except ArxivError:
            return " Some daily feeds stood in." if read else " The daily feeds failed too."
        return " The daily feeds stood in."

    async def save(self) -> None:
        def write(tx: Tx) -> None:
            self._lease.renew(tx)
            harvests.save(tx, self.past)

        await self._resources.database.write(write)

    async def _take(self, sightings: Sequence[Sighting], floor: str | None) -> None:
        for start in range(0, len(sightings), RECORDS_PER_TRANSACTION):
            page = sightings[start : start + RECORDS_PER_TRANSACTION]
            changes, queued = await self._resources.database.write(self._take_page, page, floor)
            self.tally.records += len(page)
            self.tally.changes.update(change.kind for change in changes)
            self.tally.queued += queued
            self._progress(self.tally)

    def _take_page(
        self, tx: Tx, page: Sequence[Sighting], floor: str | None
    ) -> tuple[list[Change], int]:
        """Baseline and queue move together or not at all, so a crash loses and repeats nothing."""
        self._lease.renew(tx)
        known = baseline.of(tx, {sighting.paper.id for sighting in page})
        moved: dict[str, Baseline] = {}
        fresh: dict[tuple[str, int], Paper] = {}
        changes = []
        for sighting in page:
            paper = sighting.paper
            before = known.get(paper.id)
            listed, change = compare(before, sighting, floor)
            if listed != before:
                known[paper.id] = moved[paper.id] = listed
            if listed != before or paper.version < listed.version:
                fresh[paper.id, paper.version] = paper
            if change:
                changes.append(change)
        if not fresh:
            return [], 0

        authors = {key: parse_authors(paper.author_line) for key, paper in fresh.items()}
        items = [indexed(paper, authors[key]) for key, paper in fresh.items()]
        stored = papers.store(tx, items, self._resources.clock.now())
        baseline.advance(tx, moved, changes)
        found = self._roster.match_all(
            tx, [candidate(c, stored[c.paper_id], authors[c.paper_id, c.version]) for c in changes]
        )
        matches.queue(tx, found)
        papers.keep(tx, (change.paper_id for _, change in found))
        return changes, len({(follow.destination, change.paper_id) for follow, change in found})
