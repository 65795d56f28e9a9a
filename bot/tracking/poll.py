"""Reading listings into the baseline. Nothing else may advance it."""

import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta

from bot.arxiv.listing import ArxivError, Forbidden, Listing, Sighting
from bot.authors.lines import Author, parse_authors
from bot.errors import Failure
from bot.leases import Busy, Lease
from bot.text.folding import plural
from bot.tracking import harvests, set_aside, undecided
from bot.tracking.compare import FIRST_HARVEST, compare, lowest_first_submitted, reaches
from bot.tracking.days import remaining_pages
from bot.tracking.index import indexed
from bot.tracking.matching import Roster, candidate
from bot.tracking.resources import Resources
from storage import baseline, faults, matches, papers
from storage.database import StorageError, Tx
from storage.records import Baseline, Change, ChangeKind, IndexedPaper, Paper, Source

log = logging.getLogger(__name__)

LEASE = timedelta(minutes=10)  # or longer, if a page may take longer
LEASE_MARGIN = timedelta(seconds=100)
PATIENCE = timedelta(minutes=5)  # of a command, with another process that is polling
RECORDS_PER_TRANSACTION = 1500  # about one of arXiv's pages; other writers wait meanwhile
MOST_TRIPPED = 10  # records in one poll. With more it fails, so that the cursor passes none

READING = "The poll (of some records)"  # a fault's name, which begins with its duty's
FEEDS_LACK = (
    "Feeds list only today's papers, without comments, most withdrawals or versions after v5. "
    "Those, and any day whose feeds were not read, are missing for as long as OAI-PMH fails."
)


@dataclass
class Tally:
    """What a poll has read and found so far."""

    records: int = 0
    unreadable: int = 0
    changes: Counter[ChangeKind] = field(default_factory=Counter)
    queued: int = 0
    reading: date | None = None  # the day that a harvest under way has reached

    def __str__(self) -> str:
        kinds = ", ".join(f"{self.changes[k]:,} {k}" for k in ChangeKind if self.changes[k])
        odd = f" ({self.unreadable:,} unreadable)" if self.unreadable else ""
        found = f"{kinds}; {self.queued:,} for your follows" if kinds else "nothing new"
        at = f" (now at {self.reading})" if self.reading else ""
        return f"{plural(self.records, 'record')}{odd}: {found}{at}"


@asynccontextmanager
async def polling(
    resources: Resources,
    progress: Callable[[Tally], None] = lambda _: None,
    patience: timedelta = timedelta(),
) -> AsyncIterator["Poll"]:
    """Raises Busy if another process is still polling when patience runs out."""
    length = max(LEASE, resources.arxiv.longest_page + LEASE_MARGIN)
    lease = Lease(resources.database, resources.clock, "harvest", length)
    async with lease.held(patience):
        yield Poll(resources, lease, await resources.database.read(harvests.load), progress)
        await resources.database.write(set_aside.catch_up, resources.clock.now())


class Poll:
    """One process's turn at reading listings, under the harvest's lease."""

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
        self._tripped: set[str] = set()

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
            why = self._resources.arxiv.why_offline
            raise Failure(f"arXiv is not contacted while {why}. Poll saved files.")
        clock = self._resources.clock
        past, today = self.past, clock.now().date()
        past.resume(today)
        await self._moved_on()
        try:
            async for page in remaining_pages(self._resources.arxiv, past, today, self._moved_on):
                await self._read_page(page)
        except ArxivError as error:
            await self.save()  # which renews the lease for the feeds
            reason = str(error).rstrip(".") + "."
            if not isinstance(error, Forbidden):
                reason += await self._fall_back()
                await self._resources.database.write(set_aside.catch_up, clock.now())
            past.fail(reason, clock.now())
            await self.save()
            raise Failure(f"{reason} The next poll goes on from {past.next_day}.") from error
        floor = past.floor or past.floor_so_far
        while taken := await self._resources.database.write(self._take_undecided, floor):
            self._count(*taken)
        await self._resources.database.write(self._report_left_out)
        self.tally.reading = None
        past.succeed(past.newest, floor, self.tally.changes.total(), clock.now())
        await self.save()

    async def _read_page(self, page: Listing) -> None:
        past, ready = self.past, page.sightings
        past.newest = max(filter(None, [past.newest, *(s.day for s in ready)]), default=None)
        past.leave_out(page.left_out)
        self.tally.unreadable += page.unreadable
        await self._resources.database.write(self._lease.renew)
        if past.floor is None:
            assert past.began is not None
            past.floor_so_far = lowest_first_submitted(ready, past.began, past.floor_so_far)
            if below := [s for s in ready if not reaches(s.paper.id, past.floor_so_far)]:
                await self._resources.database.write(self._put_off, below)
            ready = tuple(s for s in ready if reaches(s.paper.id, past.floor_so_far))
        await self._take(ready, past.floor or past.floor_so_far)
        self._progress(self.tally)

    async def _moved_on(self) -> None:
        await self.save()
        self.tally.reading = self.past.next_day
        self._progress(self.tally)

    def _report_left_out(self, tx: Tx) -> None:
        """As a fault, so that `status` shows it and the operator hears of it once."""
        if self.past.left_out:
            now = self._resources.clock.now()
            reason = f"Left out: {', '.join(self.past.left_out)}. The log has the cause."
            faults.record(tx, faults.Failing(READING, None, reason, now, now, serious=False))
        else:
            faults.clear(tx, READING)

    async def _fall_back(self) -> str:
        read = 0
        try:
            async for feed in self._resources.arxiv.feeds():
                await self.read(feed)
                read += 1
        except ArxivError:
            if not read:
                return " The daily feeds failed too."
            return f" Some daily feeds stood in. {FEEDS_LACK}"
        return f" The daily feeds stood in. {FEEDS_LACK}"

    async def save(self) -> None:
        def write(tx: Tx) -> None:
            self._lease.renew(tx)
            harvests.save(tx, self.past)

        await self._resources.database.write(write)

    async def _take(self, sightings: Sequence[Sighting], floor: str | None) -> None:
        for start in range(0, len(sightings), RECORDS_PER_TRANSACTION):
            page = sightings[start : start + RECORDS_PER_TRANSACTION]
            tripped = await self._take_by_halves(page, floor)
            if len(tripped) == len(page):
                raise tripped[0][1]  # none got through, so none is to blame
            for paper, error in tripped:
                self._leave_out(paper, error)

    async def _take_by_halves(
        self, page: Sequence[Sighting], floor: str | None
    ) -> list[tuple[Paper, Exception]]:
        """Returns the records that trip a bug in storing or matching. The others are taken."""
        try:
            taken = await self._resources.database.write(self._take_page, page, floor)
        except (Busy, StorageError):
            raise
        except Exception as error:
            if not (half := len(page) // 2):
                return [(page[0].paper, error)]
            tripped = []
            for part in (page[:half], page[half:]):
                tripped += await self._take_by_halves(part, floor)
                if len(tripped) > MOST_TRIPPED:
                    raise
            return tripped
        self._count(*taken)
        return []

    def _leave_out(self, paper: Paper, error: Exception) -> None:
        """Raises the error once so many have failed that no record can be to blame."""
        if paper.id not in self._tripped:
            self._tripped.add(paper.id)
            self.tally.unreadable += 1
            log.error("Reading arXiv's record %s failed", paper.id, exc_info=error)
        if len(self._tripped) > MOST_TRIPPED:
            raise error
        self.past.leave_out([paper.id])

    def _count(self, records: int, changes: list[Change], queued: int) -> None:
        self.tally.records += records
        self.tally.changes.update(change.kind for change in changes)
        self.tally.queued += queued
        self._progress(self.tally)

    def _put_off(self, tx: Tx, sightings: Sequence[Sighting]) -> None:
        self._lease.renew(tx)
        items = [(s, parsed[1]) for s in sightings if (parsed := self._parsed(s.paper))]
        papers.store(tx, [item for _, item in items], self._resources.clock.now())
        undecided.add(tx, [sighting for sighting, _ in items])

    def _take_undecided(self, tx: Tx, floor: str | None) -> tuple[int, list[Change], int] | None:
        page = undecided.take(tx, RECORDS_PER_TRANSACTION)
        return None if page is None else self._take_page(tx, page, floor)

    def _parsed(self, paper: Paper) -> tuple[Sequence[Author], IndexedPaper] | None:
        """None if the record trips a bug. It is then left out and reported, and the rest go on."""
        try:
            authors = parse_authors(paper.author_line)
            return authors, indexed(paper, authors)
        except Exception as error:
            self._leave_out(paper, error)
            return None

    def _take_page(
        self, tx: Tx, page: Sequence[Sighting], floor: str | None
    ) -> tuple[int, list[Change], int]:
        """Baseline and queue move together or not at all, so a crash loses and repeats nothing."""
        self._lease.renew(tx)
        known = baseline.of(tx, {sighting.paper.id for sighting in page})
        moved: dict[str, Baseline] = {}
        fresh: dict[tuple[str, int], IndexedPaper] = {}
        authors: dict[tuple[str, int], Sequence[Author]] = {}
        changes = []
        for sighting in page:
            paper = sighting.paper
            before = known.get(paper.id)
            listed, change = compare(before, sighting, floor)
            if listed != before or paper.version < listed.version:
                if not (parsed := self._parsed(paper)):
                    continue
                authors[paper.id, paper.version], fresh[paper.id, paper.version] = parsed
            if listed != before:
                known[paper.id] = moved[paper.id] = listed
            if change:
                changes.append(change)
        if not fresh:
            return len(page), [], 0

        stored = papers.store(tx, list(fresh.values()), self._resources.clock.now())
        baseline.advance(tx, moved, changes)
        found = self._roster.match_all(
            tx, [candidate(c, stored[c.paper_id], authors[c.paper_id, c.version]) for c in changes]
        )
        matches.queue(tx, found)
        if changes:
            first = min(change.day for change in changes)
            set_aside.note(tx, self._roster, first, self._resources.clock.now())
        queued = {(follow.destination, change.paper_id) for follow, change in found}
        return len(page), changes, len(queued)
