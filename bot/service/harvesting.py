"""When arXiv is harvested, and what is fetched from it in the background."""

import logging
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta

from bot.base.faults import recorded
from bot.base.leases import Lease
from bot.base.logs import logged
from bot.base.ratelimit.fairness import Priority
from bot.base.schedules import next_poll
from bot.commands.task_context import TaskContext
from bot.delivery.outbox import Outbox
from bot.digests.drafting import earlier_versions
from bot.errors import Failure
from bot.features.citations import from_arxiv
from bot.harvest import affiliation_topics, harvest_state
from bot.harvest.poll import PATIENCE, PollTally, polling
from bot.identity import earlier_papers
from bot.papers.finder import PaperFinder
from bot.papers.pages.needed import queue_needed
from bot.sources.resources import Resources
from storage.database import Tx
from storage.errors import StorageError
from storage.features import citations
from storage.follows import follows, matches
from storage.upkeep import faults
from storage.upkeep.clock_repair import SLACK
from storage.upkeep.faults import Work

log = logging.getLogger(__name__)

RETRY_INTERVALS = 300  # a quarter of an hour at arXiv's own pace
SOONEST_RETRY = timedelta(seconds=5)
HISTORY_BATCHES = 3  # in a `run --once`


def retry_pause(context: TaskContext) -> timedelta:
    return max(context.arxiv_interval * RETRY_INTERVALS, SOONEST_RETRY)


async def poll_due(context: TaskContext) -> bool:
    return context.once or await context.database.read(_is_due, context.now, retry_pause(context))


def _is_due(tx: Tx, now: datetime, pause: timedelta) -> bool:
    last = harvest_state.load(tx).last_attempt
    if last is None or last > now + SLACK:  # the clock was ahead
        return True
    due = next_poll(last)
    if outage := faults.get(tx, Work.ARXIV):
        # The longer it has failed, the longer the wait, but never past the next regular poll.
        due = min(due, last + max(pause, (last - outage.since) / 2))
    return due <= now


async def harvest(
    resources: Resources,
    outbox: Outbox,
    progress: Callable[[PollTally], None] = lambda _: None,
    patience: timedelta = timedelta(),
    *,
    only_if: Callable[[], Awaitable[bool]] | None = None,
) -> PollTally:
    """Harvest arXiv, and record how it went.

    `only_if` is asked under the lease, since another replica may just have polled.
    """
    database, clock = resources.database, resources.clock
    async with polling(resources, progress, patience) as poll:
        if resources.offline:
            await poll.harvest()  # refuses, which is no fault
        if only_if and not await only_if():
            return poll.tally
        try:
            async with recorded(database, clock, Work.POLL, vital=True):
                await poll.harvest()
        except Exception as error:
            if not isinstance(error, StorageError) and await resources.arxiv.blocked_until():
                await database.write(faults.tell_by, clock.now(), Work.POLL)
            await outbox.alarms.sound()
            raise
    await _request_scans(resources)
    return poll.tally


async def _request_scans(resources: Resources) -> None:
    """Queue the new papers' pages for topics and citations. Digests and checks ask again."""
    await affiliation_topics.release_all(resources)
    for address in await resources.database.read(citations.watching):
        with logged(log, f"Asking for pages for {address}"):
            await from_arxiv.request_pages(resources, address)


async def poll_as_task(context: TaskContext) -> None:
    def note_progress(_: object = None) -> None:
        context.polling_until = context.now + context.resources.arxiv.longest_silence

    resources, patience = context.resources, PATIENCE if context.once else timedelta()
    note_progress()
    try:
        tally = await harvest(
            resources, context.outbox, note_progress, patience, only_if=lambda: poll_due(context)
        )
        log.info("Read %s.", tally)
        note_progress()
        await queue_needed(resources)
        await fetch_earlier_versions(resources)
    except Failure:
        await queue_needed(resources)  # for what was read before it failed
        raise
    finally:
        context.polling_until = None


async def fetch_earlier_versions(resources: Resources) -> None:
    """Fetch the versions that waiting revisions are compared with, so that no digest has to."""
    waiting = await resources.database.read(matches.changes_to_compare)
    await PaperFinder(resources, turn=Priority.BACKGROUND).versions(earlier_versions(waiting))


async def fetch_history(resources: Resources, *, urgent_only: bool = False) -> bool:
    """Fetch the earlier papers of one batch of follows. Returns False if none was waiting."""
    async with Lease(resources.database, resources.clock, "history", timedelta(minutes=30)).held():
        return await earlier_papers.fetch_waiting(resources, urgent_only=urgent_only)


async def history_due(context: TaskContext) -> bool:
    read = context.database.read
    if context.once:  # its digests wait meanwhile, so a failing arXiv is not asked again
        return not await read(faults.get, Work.ARXIV)
    return bool(await read(follows.awaiting_history, 1, with_waiting_papers=False))


async def history_as_task(context: TaskContext) -> None:
    if context.once:
        for _ in range(HISTORY_BATCHES):
            await fetch_history(context.resources, urgent_only=True)
    else:
        while await fetch_history(context.resources):
            pass
