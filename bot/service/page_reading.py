"""Working through the queue of pages, and telling whoever waited for each."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta

from bot.base.faults import recorded
from bot.base.logs import logged
from bot.commands.task_context import TaskContext
from bot.features.channel import page_status
from bot.features.citations import checking
from bot.harvest import affiliation_topics
from bot.identity.answers import judge_with_page
from bot.identity.pages import PURPOSE as IDENTITY
from bot.papers.pages.fetching import fetch
from bot.sources.arxiv.pages import PageClient, PagesStopped
from bot.sources.resources import Resources
from storage.database import Tx, on_behalf_of
from storage.papers import pages
from storage.papers.pages import PageId, Urgency
from storage.upkeep.faults import Work

log = logging.getLogger(__name__)

LONGEST_READING = timedelta(minutes=5)

# By the purpose of a request: what is done for its destination once the page is read or given up.
# After a crash it may be called again for the same page.
ON_ARRIVAL: dict[str, Callable[[Resources, str, PageId], Awaitable[object]]] = {
    IDENTITY: judge_with_page,
}


async def pages_due(context: TaskContext) -> bool:
    def is_due(tx: Tx, client: PageClient) -> bool:
        urgency = pages.most_urgent(tx, context.now)
        return urgency is not None and not client.availability(tx, urgency).stopped

    client = context.resources.pages
    return client is not None and await context.database.read(is_due, client)


async def awaiting_pages(context: TaskContext) -> set[str]:
    """Return the destinations whose next pages are on their way, for a digest with no set time."""

    def expecting(tx: Tx, client: PageClient) -> set[str]:
        now, found = context.now, client.availability(tx, Urgency.FOLLOWED)
        patience = min(timedelta(seconds=max(20 * found.pace, 10)), LONGEST_READING)
        return set() if found.stopped else pages.expecting(tx, now - patience, now)

    client = context.resources.pages
    return await context.database.read(expecting, client) if client else set()


async def read_as_task(context: TaskContext) -> None:
    # The service finishes the page in hand, since nobody waits for it to end.
    if await read_waiting(context.resources, strict=context.once) and not context.once:
        await checking.check_pages(context.resources)  # in `run --once` a whole check follows


async def read_waiting(
    resources: Resources, progress: Callable[[int], None] = lambda _: None, *, strict: bool = True
) -> int:
    """Read the pages that wait, most urgent first, for five minutes. Returns how many it tried."""
    if not (client := resources.pages):
        return 0
    database, clock = resources.database, resources.clock
    start, count = clock.now(), 0
    end = start + LONGEST_READING
    with suppress(TimeoutError, PagesStopped):
        async with asyncio.timeout(LONGEST_READING.total_seconds() if strict else None):
            # By the time of the start, so that a page which fails is not tried again at once.
            while clock.now() < end and (request := await database.read(pages.next_request, start)):
                page, urgency = request
                tried = (await database.read(pages.get, [page])).get(page)
                if tried is None or tried.retry_at:
                    await fetch(resources, client, page, tried, urgency, end if strict else None)
                    progress(count := count + 1)
                await _tell_askers(resources, page, start)
    await affiliation_topics.release_all(resources)
    await page_status.watch(resources)
    return count


async def _tell_askers(resources: Resources, page: PageId, start: datetime) -> None:
    """Finish the requests for a page, unless it is to be tried again. No asker stops another."""
    database = resources.database
    tried = (await database.read(pages.get, [page])).get(page)
    # A retry that is still due could not be made, and would hold up the queue for ever.
    if tried and tried.retry_at and tried.retry_at > start:
        return
    for address, purpose in await database.read(pages.askers, page):
        with on_behalf_of(address):
            if act := ON_ARRIVAL.get(purpose):
                with logged(log, Work.PAGES.title(address)):
                    async with recorded(database, resources.clock, Work.PAGES, address):
                        await act(resources, address, page)
            await database.write(pages.finish, page, address, purpose)
