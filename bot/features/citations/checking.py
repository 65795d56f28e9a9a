"""Checking every watch. Each step is saved with the news in it, so a check may stop anywhere."""

import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from bot.duties import DutyContext
from bot.errors import Failure
from bot.features.citations import KIND, from_openalex, from_semantic_scholar, listing, news
from bot.features.citations.news import Reading
from bot.leases import Busy, Lease
from bot.ratelimit.fairness import Priority
from bot.sources import openalex, semantic_scholar
from bot.sources.batching import in_turns
from bot.sources.openalex.catalogue import catalogue
from bot.sources.openalex.client import OutOfCredit
from bot.text.folding import plural
from bot.tracking.resources import Resources
from storage import citations, extras
from storage.citations import Citation, Watched
from storage.database import Tx
from storage.sql import lock_destination

log = logging.getLogger(__name__)

LEASE = timedelta(minutes=20)  # renewed with each step
REMEMBERED = 3000  # citing papers, among which a version that cites another paper is looked for

Readings = Callable[[Resources, Sequence[Watched], bool], AsyncIterator[list[Reading]]]

READERS: Sequence[tuple[str, str, Readings]] = (
    (openalex.NAME, openalex.SOURCE.title, from_openalex.readings),
    (semantic_scholar.NAME, semantic_scholar.TITLE, from_semantic_scholar.readings),
)


async def check_now(resources: Resources) -> str:
    check = Check(resources)
    try:
        await check.run(again=True)
    except Failure as error:
        raise Failure(f"Not all citations were checked. {error}") from error
    return str(check) if check.watched else ""


async def check_as_duty(context: DutyContext) -> None:
    check = Check(context.resources)
    await check.run(again=context.once)
    if check.queued:
        log.info("%s", check)


class Check:
    """One pass over all destinations' watches, at each source that is on."""

    def __init__(self, resources: Resources) -> None:
        self._resources, self._database = resources, resources.database
        self._lease = Lease(resources.database, resources.clock, "check for citations", LEASE)
        self._today = resources.clock.now().date()
        self._failures: list[str] = []
        self._postponed = False
        self.watched = 0
        self.queued: set[tuple[str, str]] = set()  # destinations and citing papers

    def __str__(self) -> str:
        found = plural(len(self.queued), "citing paper") if self.queued else "nothing new"
        later = " The rest waits for tomorrow's credits." if self._postponed else ""
        return f"Checked the citations of {plural(self.watched, 'paper')}: {found}.{later}"

    async def run(self, again: bool = False) -> None:
        """With `again`, what was read today is read once more. Raises Failure only at the end."""
        readers = [reader for reader in READERS if self._resources.contacts(reader[0])]
        addresses = await self._database.read(citations.watching) if readers else []
        if not addresses:
            return
        async with self._lease.held():
            spare = again and await self._has_credits_to_spare()
            papers = in_turns([await self._watched_in(address) for address in addresses])
            self.watched = len({paper.paper_id for paper in papers})
            for name, title, readings in readers:
                once_more = spare if name == openalex.NAME else again
                with self._may_fail():
                    async for some in readings(self._resources, papers, once_more):
                        self.queued |= await self._database.write(self._record, name, title, some)
        if self._failures:
            raise Failure(" ".join(dict.fromkeys(self._failures)))

    @contextmanager
    def _may_fail(self) -> Iterator[None]:
        try:
            yield
        except OutOfCredit:
            self._postponed = True
        except Busy:
            raise
        except Failure as error:
            self._failures.append(str(error))

    async def _has_credits_to_spare(self) -> bool:
        ask = catalogue(self._resources)
        return not ask or (await ask.client.account()).can_spare

    async def _watched_in(self, address: str) -> list[Watched]:
        read, write = self._database.read, self._database.write
        await write(listing.prune, address)
        ask = catalogue(self._resources, Priority.HARVEST)
        grounds = await read(listing.grounds_of, address, bool(ask))
        again = all(watch.listed_on == self._today for watch in grounds.watches)
        if grounds.is_due(self._today) and (not again or await self._has_credits_to_spare()):
            works = None
            with self._may_fail():
                works = await listing.works_of(ask, grounds) if ask else {}
            listed = await read(listing.work_out, address, grounds, works or {})

            def store(tx: Tx) -> None:
                self._lease.renew(tx)
                listing.store(tx, address, listed, complete=works is not None)
                if works is not None:
                    ids = [watch.id for watch in grounds.watches]
                    citations.mark_listed(tx, ids, self._today, grounds.basis)

            await write(store)
        return list((await read(citations.watched_in, address)).values())

    def _record(
        self, tx: Tx, source: str, title: str, readings: Sequence[Reading]
    ) -> set[tuple[str, str]]:
        """What was seen and the queue move together, so a crash loses and repeats nothing."""
        self._lease.renew(tx)
        by_destination = defaultdict(list)
        for reading in readings:
            by_destination[reading.paper.destination].append(reading)
        queued = set()
        for address, its in sorted(by_destination.items()):
            lock_destination(tx, address)
            watched = citations.watched_in(tx, address, (r.paper.paper_id for r in its))
            # A watch may have been undone while the source was asked.
            its = [r for r in its if r.paper.paper_id in watched]
            seen = citations.citing(tx, address, (r.paper.paper_id for r in its if r.sightings))
            rows, fresh, moved_on = [], [], []
            for reading in its:
                paper = watched[reading.paper.paper_id]
                new, known = news.compare(reading, seen[paper.paper_id], title, self._today)
                rows += [*known, *(row for row in new if not row.news_on)]
                fresh += [row for row in new if row.news_on]
                progress = {**paper.progress, source: reading.progress}
                moved_on.append(paper._replace(progress=progress))
            fresh = _under_first_ids(tx, address, fresh)
            citations.save(tx, list({(r.cited, r.citing): r for r in (*rows, *fresh)}.values()))
            citations.save_watched(tx, moved_on)
            extras.queue(tx, address, KIND, (row.citing for row in fresh))
            waiting = set(extras.waiting(tx, address).get(KIND, ())) if fresh else set()
            queued |= {(address, row.citing) for row in fresh if row.citing in waiting}
        return queued


def _under_first_ids(tx: Tx, address: str, fresh: Sequence[Citation]) -> list[Citation]:
    """A paper that cites several watched ones is queued under one id, and so only once."""
    told = news.shelved(citations.latest(tx, address, REMEMBERED) if fresh else ())
    rows = []
    for row in fresh:
        twin = news.twin_on(told, row)
        rows.append(row._replace(citing=twin.citing) if twin else row)
        news.shelve(told, rows[-1])
    return rows
