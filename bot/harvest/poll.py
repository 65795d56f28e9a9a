"""Reading listings into the baseline. Nothing else may advance it.

Records are compared, parsed and matched in no transaction, and then written in short ones. The
harvest's lease keeps the baseline still in between, and every write checks that it is still held.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from bot.authors.lines import Author, parse_authors
from bot.base.halving import Halving
from bot.base.leases import Busy, Lease
from bot.errors import Failure
from bot.harvest import harvest_state, queueing, set_aside, undecided
from bot.harvest.compare import FIRST_HARVEST, compare, lowest_first_submitted
from bot.harvest.days import remaining_pages
from bot.harvest.matching import ChangedPaper, FollowIndex, candidate, needs_page
from bot.papers.index import indexed
from bot.sources.arxiv.listing import ArxivError, Forbidden, Listing, Sighting
from bot.sources.resources import Resources
from bot.text.folding import clip, plural
from storage.database import StorageError, Tx
from storage.follows import follows
from storage.papers import baseline, papers
from storage.records import Baseline, Change, ChangeKind, Follow, IndexedPaper, Paper, Source
from storage.sql import batches
from storage.upkeep import faults, restores
from storage.upkeep.faults import Failing, Work

log = logging.getLogger(__name__)

LEASE = timedelta(minutes=10)  # or longer, if a page may take longer
LEASE_MARGIN = timedelta(seconds=100)
PATIENCE = timedelta(minutes=5)  # how long a command waits for another process's poll
RECORDS_PER_STEP = 1500  # about one of arXiv's pages
ROWS_PER_WRITE = 5000  # of names and matches; other writers wait meanwhile
ROWS_PER_RECORD = 20  # which cost about as much as storing and indexing its text
REMATCHES = 3  # how often a batch is matched again because follows were added meanwhile
MOST_LEFT_OUT = 10  # records in one poll. With more it fails, and the cursor stays before them

FEEDS_LACK = (
    "Feeds list only today's papers, without comments, most withdrawals or versions after v5. "
    "Those, and any day whose feeds were not read, are missing for as long as OAI-PMH fails."
)


@dataclass
class PollTally:
    """What a poll has read and found so far."""

    records: int = 0
    unreadable: int = 0
    changes: Counter[ChangeKind] = field(default_factory=Counter)
    queued: int = 0
    reading: date | None = None  # the day that a harvest under way has reached
    unread: str = ""  # the gaps that a finished harvest has left

    def __str__(self) -> str:
        kinds = ", ".join(f"{self.changes[k]:,} {k}" for k in ChangeKind if self.changes[k])
        odd = f" ({self.unreadable:,} unreadable)" if self.unreadable else ""
        found = f"{kinds}; {self.queued:,} for your follows" if kinds else "nothing new"
        at = f" (now at {self.reading})" if self.reading else ""
        unread = f". {self.unread}" if self.unread else ""
        return f"{plural(self.records, 'record')}{odd}: {found}{at}{unread}"


class _Update(NamedTuple):
    """What is to be written for one record."""

    sighting: Sighting
    item: IndexedPaper
    authors: Sequence[Author]
    listed: Baseline | None  # None if its baseline stays as it is
    change: Change | None
    is_first: bool  # the baseline lacks its paper


_Waits = Callable[[Sighting], bool]  # whether a record that the baseline lacks is to stay undecided


@asynccontextmanager
async def polling(
    resources: Resources,
    progress: Callable[[PollTally], None] = lambda _: None,
    patience: timedelta = timedelta(),
) -> AsyncIterator["Poll"]:
    """Hold the harvest's lease for a poll. Raises Busy if it is still taken after `patience`."""
    length = max(LEASE, resources.arxiv.longest_page + LEASE_MARGIN)
    lease = Lease(resources.database, resources.clock, "harvest", length)
    async with lease.held(patience):
        await resources.database.write(restores.pull_back, resources.clock.now())
        yield Poll(resources, lease, await resources.database.read(harvest_state.load), progress)
        await set_aside.catch_up(resources.database, lease, resources.clock.now())
        await resources.database.write(restores.set_unpolled, False)


class Poll:
    """One process's turn at reading listings, under the harvest's lease."""

    def __init__(
        self,
        resources: Resources,
        lease: Lease,
        past: harvest_state.HarvestState,
        progress: Callable[[PollTally], None],
    ) -> None:
        self.tally = PollTally()
        self.past = past
        self._resources = resources
        self._database = resources.database
        self._lease = lease
        self._progress = progress
        self._follow_index = FollowIndex()
        self._left_out: set[str] = set()

    async def read(self, listing: Listing) -> None:
        """Read a feed or a saved reply, as of its own date. The cursor stays where it is."""
        floor = lowest_first_submitted(listing.sightings, listing.day - FIRST_HARVEST)
        await self._store(listing.sightings, floor)
        self._count(listing)
        if listing.source is Source.FEED:
            self.past.note_feed(listing)
            await self._checkpoint()

    async def harvest(self) -> None:
        """Read each day up to today. Raises Failure if that fails, even if the feeds stood in."""
        if self._resources.offline:
            why = self._resources.arxiv.why_offline
            raise Failure(f"arXiv is not contacted while {why}. Poll saved files.")
        clock = self._resources.clock
        past, today = self.past, clock.now().date()
        past.resume(today)
        await self._save_progress()
        try:
            async for page in remaining_pages(
                self._resources.arxiv, past, today, self._save_progress
            ):
                await self._read_page(page, today)
        except ArxivError as error:
            await self._checkpoint()  # which renews the lease for the feeds
            reason = str(error).rstrip(".") + "."
            if not isinstance(error, Forbidden):
                reason += await self._fall_back()
                await set_aside.catch_up(self._database, self._lease, clock.now())
            past.last_attempt = clock.now()
            await self._database.write(self._finish, {Work.ARXIV: reason})
            raise Failure(f"{reason} The next poll goes on from {past.next_day}.") from error
        await self._decide(today)
        self.tally.reading, self.tally.unread = None, _unread(past.gaps)
        past.succeed(self.tally.changes.total(), clock.now())
        left_out = ", ".join(past.left_out)
        reasons = {
            Work.ARXIV: "",
            Work.POLL_RECORDS: left_out and f"Left out: {left_out}. The log has the cause.",
            Work.POLL_DAYS: self.tally.unread and f"{self.tally.unread}.",
        }
        await self._database.write(self._finish, reasons)

    async def _read_page(self, page: Listing, today: date) -> None:
        past, seen = self.past, page.sightings
        past.newest = max(filter(None, [past.newest, *(s.day for s in seen)]), default=None)
        past.leave_out(page.left_out)
        await self._database.write(self._lease.renew)
        if past.floor is None:
            assert past.began is not None
            past.floor_so_far = lowest_first_submitted(seen, past.began, past.floor_so_far)
        waits = partial(undecided.must_wait, past=past, today=today, harvesting=True)
        await self._store(seen, past.floor or past.floor_so_far, waits)
        self._count(page)

    async def _decide(self, today: date) -> None:
        """Store the undecided records that can be judged now, and ask the feeds about the rest."""
        database, past = self._database, self.past
        listed = await database.read(undecided.load)
        waiting, doubtful = set(), set()
        for batch in batches(listed.items(), RECORDS_PER_STEP):
            ready = []
            for sighting in await database.read(undecided.sightings, dict(batch)):
                if not undecided.must_wait(sighting, past, today, harvesting=False):
                    ready.append(sighting)
                    continue
                waiting.add(sighting.paper.id)
                if undecided.needs_feed(sighting, past, today):
                    doubtful.add(sighting.paper.id)
            await self._store(ready, past.floor or past.floor_so_far)
        if listed:
            await self._checkpoint()  # which renews the lease for the feeds
            await database.write(undecided.keep_only, waiting)
        # A feed also has most of what a gap in its day holds.
        has_gap = any(day >= today - harvest_state.OVERLAP for day in past.gaps)
        if has_gap or doubtful:
            with suppress(ArxivError):  # the next poll asks again
                async for feed in self._resources.arxiv.feeds():
                    wanted = [s for s in feed.sightings if has_gap or s.paper.id in doubtful]
                    await self._store(wanted, None)

    async def _save_progress(self) -> None:
        await self._checkpoint()
        self.tally.reading = self.past.next_day
        self._progress(self.tally)

    def _finish(self, tx: Tx, reasons: Mapping[Work, str]) -> None:
        """Save the harvest's state with its faults. An empty reason clears one."""
        self._save(tx)
        now = self._resources.clock.now()
        for work, reason in reasons.items():
            if reason:
                faults.record(tx, Failing(work, None, reason, now, now))
            else:
                faults.clear(tx, work)

    async def _fall_back(self) -> str:
        """Read the feeds in place of a failed harvest. Returns how that went, for its fault."""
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

    async def _checkpoint(self) -> None:
        """Save the harvest's state, and renew its lease."""
        await self._database.write(self._save)

    def _save(self, tx: Tx) -> None:
        self._lease.renew(tx)
        harvest_state.save(tx, self.past)

    async def _store(
        self, sightings: Sequence[Sighting], floor: str | None, waits: _Waits = lambda _: False
    ) -> None:
        """Store records and queue their changes. One that causes a crash is left out."""
        for page in batches(sightings, RECORDS_PER_STEP):
            todo, failed = Halving([page], in_order=True), []
            for batch in todo:
                try:
                    await self._store_batch(batch, floor, waits)
                except (Busy, StorageError):
                    raise
                except Exception as error:
                    if not todo.halve(batch):
                        failed.append((batch[0].paper, error))
                    if len(failed) == len(page) or len(failed) > MOST_LEFT_OUT:
                        raise  # so many fail that the records are not to blame
            for paper, cause in failed:
                self._leave_out(paper, cause)

    def _leave_out(self, paper: Paper, error: Exception) -> None:
        """Log and skip a record. Raises its error once too many have been left out."""
        if paper.id not in self._left_out:
            self._left_out.add(paper.id)
            self.tally.unreadable += 1
            log.error("Reading arXiv's record %s failed", paper.id, exc_info=error)
        if len(self._left_out) > MOST_LEFT_OUT:
            raise error
        self.past.leave_out([paper.id])

    def _count(self, listing: Listing) -> None:
        self.tally.records += len(listing.sightings)
        self.tally.unreadable += listing.unreadable
        self._progress(self.tally)

    async def _store_batch(
        self, page: Sequence[Sighting], floor: str | None, waits: _Waits
    ) -> None:
        database = self._database
        known = await database.read(baseline.of, {sighting.paper.id for sighting in page})
        unpublished = await database.read(undecided.unpublished, self.past)
        updates = await asyncio.to_thread(self._compare, page, known, unpublished, floor, waits)
        rematches = REMATCHES
        while updates:
            last_follow = await database.read(follows.last_id)
            stored = await database.read(papers.versions_of, [u.item.paper.id for u in updates])
            candidates = await asyncio.to_thread(_candidates, updates, stored)
            found = await self._follow_index.match_all(database, candidates)
            while some := _one_write(updates, found):
                if not await database.write(
                    self._write, some, found, last_follow if rematches else None
                ):
                    rematches -= 1
                    break
                updates = updates[len(some) :]
                changes = [update.change for update in some if update.change]
                self.tally.changes.update(change.kind for change in changes)
                pairs = ((f, c) for c in changes for f in found.get(c, ()))
                self.tally.queued += len(
                    {(f.destination, c.paper_id) for f, c in pairs if not needs_page(f.wish)}
                )
                self._progress(self.tally)

    def _compare(
        self,
        page: Sequence[Sighting],
        known: dict[str, Baseline],
        unpublished: set[str],
        floor: str | None,
        waits: _Waits,
    ) -> list[_Update]:
        """Work out what to write for each record. One that crashes the parser is left out."""
        updates = []
        for sighting in page:
            paper = sighting.paper
            before = known.get(paper.id)
            listed, change = compare(before, sighting, floor, self.past.began)
            is_first = before is None
            if is_first and not change and listed.published and paper.id in unpublished:
                before = listed._replace(published=False)
                listed, change = compare(before, sighting, floor)
            if listed == before and paper.version == listed.version:
                continue
            try:
                authors = parse_authors(paper.author_line)
                item = indexed(paper, authors)
            except Exception as error:
                self._leave_out(paper, error)
                continue
            if listed == before or (before is None and waits(sighting)):
                updates.append(_Update(sighting, item, authors, None, None, is_first))
            else:
                known[paper.id] = listed
                updates.append(_Update(sighting, item, authors, listed, change, is_first))
        return updates

    def _write(
        self,
        tx: Tx,
        updates: Sequence[_Update],
        found: Mapping[Change, Sequence[Follow]],
        last_follow: int | None,
    ) -> bool:
        """Advance the baseline and queue the matches at once, so that a crash loses nothing.

        Writes nothing, and returns False, if a follow has been added after `last_follow`.
        """
        self._lease.renew(tx)
        if last_follow is not None and follows.last_id(tx) > last_follow:
            return False
        now = self._resources.clock.now()
        changes = [update.change for update in updates if update.change]
        moved = {u.item.paper.id: u.listed for u in updates if u.listed}
        first_listed = {u.item.paper.id for u in updates if u.is_first and u.listed}
        papers.store(tx, [update.item for update in updates], now, first_listed)
        baseline.advance(tx, moved, changes)
        queueing.queue(tx, changes, [(follow, c) for c in changes for follow in found.get(c, ())])
        undecided.add(tx, [u.sighting for u in updates if u.is_first and not u.listed])
        if changes:
            set_aside.note(tx, self._follow_index, min(change.day for change in changes), now)
        return True


def _candidates(
    updates: Sequence[_Update], stored: dict[str, papers.Versions]
) -> list[ChangedPaper]:
    """Pair each change with its paper as it will be stored, in the richest source's words."""
    for paper in (update.item.paper for update in updates):
        versions = stored.setdefault(paper.id, {})
        if paper.source >= versions.get(paper.version, paper).source:
            versions[paper.version] = paper
    return [candidate(u.change, stored[u.change.paper_id], u.authors) for u in updates if u.change]


def _one_write(
    updates: Sequence[_Update], found: Mapping[Change, Sequence[Follow]]
) -> Sequence[_Update]:
    """Return the first updates, as many as fit in one transaction and at least one."""
    rows = 0
    for count, update in enumerate(updates):
        matched = found.get(update.change, ()) if update.change else ()
        rows += ROWS_PER_RECORD + len(update.item.names) + len(matched)
        if count and rows > ROWS_PER_WRITE:
            return updates[:count]
    return updates


def _unread(gaps: Mapping[date, Sequence[str]]) -> str:
    days = (f"{day} ({', '.join(sets) or 'all'})" for day, sets in sorted(gaps.items()))
    listed = clip(", ".join(days), 300)
    return listed and f"arXiv fails to list {listed}, so each poll asks for that again"
