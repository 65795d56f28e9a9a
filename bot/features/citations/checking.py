"""Checking every watch. Each step is saved with the news in it, so a check may stop anywhere."""

import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

from bot.base.computing import compute
from bot.base.leases import Busy, Lease
from bot.base.ratelimit.fairness import Priority
from bot.commands.task_context import TaskContext
from bot.digests.entries import CITES
from bot.errors import Failure
from bot.features.citations import from_arxiv, from_openalex, from_semantic_scholar, listing, news
from bot.features.citations.news import CitationListing
from bot.sources import openalex, semantic_scholar
from bot.sources.batching import in_turns
from bot.sources.openalex.catalogue import catalogue
from bot.sources.openalex.client import OutOfCredit
from bot.sources.resources import Resources
from bot.text.folding import plural
from storage.database import Tx, on_behalf_of
from storage.features import citations
from storage.features.citations import Citation, WatchedPaper
from storage.follows import destinations
from storage.outbox import extras
from storage.records import Outcome
from storage.sql import batches, lock_destination
from storage.upkeep import restores

log = logging.getLogger(__name__)

LEASE = timedelta(minutes=20)  # renewed with each step
REMEMBERED = 3000  # citing papers whose other versions are looked for, beside all that were posted
ROWS_PER_WRITE = 500

Reader = Callable[[Resources, Sequence[WatchedPaper], bool], AsyncIterator[list[CitationListing]]]

_Source = tuple[str, str, Reader]  # with its name and its title

READERS: Sequence[_Source] = (
    (from_arxiv.NAME, from_arxiv.TITLE, from_arxiv.listings),
    (openalex.NAME, openalex.SOURCE.title, from_openalex.listings),
    (semantic_scholar.NAME, semantic_scholar.TITLE, from_semantic_scholar.listings),
)


async def check_now(resources: Resources) -> str:
    check = CitationCheck(resources)
    try:
        await check.run(again=True)
    except Failure as error:
        raise Failure(f"Not all citations were checked. {error}") from error
    return str(check) if check.watched else ""


async def check_as_task(context: TaskContext) -> None:
    check = CitationCheck(context.resources)
    await check.run(again=context.once)
    if check.queued:
        log.info("%s", check)


async def check_pages(resources: Resources) -> None:
    """Search the pages that have just been read. If that cannot be done, the next check does it."""
    with suppress(Failure):
        await CitationCheck(resources).run(among=READERS[:1])


class CitationCheck:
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

    async def run(self, again: bool = False, among: Sequence[_Source] = READERS) -> None:
        """Check what is due, or with `again` everything. Raises Failure only at the end."""
        readers = [reader for reader in among if self._is_on(reader[0])]
        addresses = await self._database.read(citations.watching) if readers else []
        if not addresses:
            return
        async with self._lease.held():
            spare = again and await self._has_credits_to_spare()
            papers = in_turns([await self._refresh_watched(address) for address in addresses])
            self.watched = len({paper.paper_id for paper in papers})
            for name, title, read in readers:
                once_more = spare if name == openalex.NAME else again
                with self._step():
                    async for some in read(self._resources, papers, once_more):
                        await self._record(name, title, some)
        if self._failures:
            raise Failure(" ".join(dict.fromkeys(self._failures)))

    def _is_on(self, source: str) -> bool:
        resources = self._resources
        return bool(resources.pages) if source == from_arxiv.NAME else resources.contacts(source)

    @contextmanager
    def _step(self) -> Iterator[None]:
        """Run a step. A failure, or running out of credits, is noted and does not stop the next."""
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

    async def _refresh_watched(self, address: str) -> list[WatchedPaper]:
        """Return the destination's watched papers, after working them out again if due."""
        read, write = self._database.read, self._database.write
        await write(listing.prune, address)
        ask = catalogue(self._resources, Priority.HARVEST)
        inputs = await read(listing.read_inputs, address, bool(ask))
        again = all(watch.listed_on == self._today for watch in inputs.watches)
        if inputs.is_due(self._today) and (not again or await self._has_credits_to_spare()):
            works = None
            with self._step():
                works = await listing.works_of(ask, inputs) if ask else {}
            listed = await read(listing.watched_papers, address, inputs, works or {})

            def store(tx: Tx) -> None:
                self._lease.renew(tx)
                listing.store(tx, address, listed, complete=works is not None)
                if works is not None:
                    ids = [watch.id for watch in inputs.watches]
                    citations.mark_listed(tx, ids, self._today, inputs.basis)

            await write(store)
        return list((await read(citations.watched_in, address)).values())

    async def _record(self, source: str, title: str, listings: Sequence[CitationListing]) -> None:
        """Save and queue the citations, and then the progress.

        Each row is queued in the transaction that saves it, so a crash loses and repeats nothing.
        The lease keeps other checks from writing meanwhile.
        """
        by_destination = defaultdict(list)
        for listed in listings:
            by_destination[listed.paper.destination].append(listed)
        read, write = self._database.read, self._database.write
        for address, its in by_destination.items():
            with on_behalf_of(address):
                seen, earlier_news = await read(_seen_before, address, its)
                silent, fresh = await compute(
                    news.compare, its, seen, earlier_news, title, self._today
                )
                held = await read(_maybe_posted, address, source, its) if fresh else set()
                for rows in batches(silent, ROWS_PER_WRITE):
                    await write(self._save, address, rows)
                for rows in batches(sorted(fresh, key=lambda row: row.citing), ROWS_PER_WRITE):
                    self.queued |= await write(self._queue, address, rows, held)
                for some in batches(its, ROWS_PER_WRITE):
                    await write(self._advance, address, source, some)

    def _still_watched(self, tx: Tx, address: str, ids: set[str]) -> dict[str, WatchedPaper]:
        """Lock the destination and return the papers whose watch was not undone meanwhile."""
        self._lease.renew(tx)
        lock_destination(tx, address)
        return citations.watched_in(tx, address, ids)

    def _save(self, tx: Tx, address: str, rows: Sequence[Citation]) -> list[Citation]:
        watched = self._still_watched(tx, address, {row.cited for row in rows})
        rows = [row for row in rows if row.cited in watched]
        citations.save(tx, rows)
        return rows

    def _queue(
        self, tx: Tx, address: str, rows: Sequence[Citation], held: set[str]
    ) -> set[tuple[str, str]]:
        rows = self._save(tx, address, rows)
        doubtful = (row.citing for row in rows if not held.isdisjoint(row.keys.split()))
        extras.queue(tx, address, CITES, doubtful, Outcome.HELD)
        extras.queue(tx, address, CITES, (row.citing for row in rows))
        waiting = set(extras.waiting(tx, address).get(CITES, ()))
        return {(address, row.citing) for row in rows if row.citing in waiting}

    def _advance(
        self, tx: Tx, address: str, source: str, listings: Sequence[CitationListing]
    ) -> None:
        reached = {listed.paper.paper_id: listed.progress for listed in listings}
        watched = self._still_watched(tx, address, set(reached)).values()
        citations.save_watched(tx, [p.with_progress(source, reached[p.paper_id]) for p in watched])


def _seen_before(
    tx: Tx, address: str, listings: Sequence[CitationListing]
) -> tuple[dict[str, list[Citation]], list[Citation]]:
    """Return these papers' stored rows and, if there may be news, all the earlier news."""
    seen = citations.citing(tx, address, (r.paper.paper_id for r in listings if r.citing))
    known = {(row.cited, key) for rows in seen.values() for row in rows for key in row.keys.split()}
    may_be_news = any(
        one.fresh and (listed.paper.paper_id, one.id) not in known
        for listed in listings
        for one in listed.citing
    )
    if not may_be_news:
        return seen, []
    earlier_news = (*citations.posted(tx, address), *citations.latest(tx, address, REMEMBERED))
    return seen, list(dict.fromkeys(earlier_news))


def _maybe_posted(
    tx: Tx, address: str, source: str, listings: Sequence[CitationListing]
) -> set[str]:
    """Return the ids of the citing papers that may have been posted before a restore."""
    destination = destinations.get(tx, address)
    if not (destination and restores.day_of(destination)):
        return set()
    # Pages come in over days, so an earlier reading does not show that this one is new.
    by_reading = source != from_arxiv.NAME
    return {
        one.id
        for paper, _, citing in listings
        for one in citing
        if restores.may_repeat(
            destination, paper.progress_at(source).read_on if by_reading else None, one.appeared
        )
    }
