"""Deleting what is no longer needed, once a day."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import chain

from bot.authors.lines import parse_authors
from bot.base.computing import compute
from bot.commands.task_context import TaskContext
from bot.delivery import posting
from bot.papers.cache import CACHED_SEARCHES
from bot.sources.resources import Resources
from storage.database import Database
from storage.features import summaries
from storage.outbox import notices
from storage.papers import names
from storage.upkeep import retention, state

MESSAGES_KEPT = timedelta(days=7)
REMOVAL_GRACE = timedelta(days=30)
UNDELIVERABLE_KEPT = timedelta(days=30)  # topic papers and citations, for a closed channel
SAVED_CALLS_KEPT = timedelta(days=90)
SILENT_CITATIONS_KEPT = timedelta(days=3 * 365)  # longer than any reading looks back
PAGES_KEPT = timedelta(days=14)  # unless the paper is a followed person's
PAGE_REQUESTS_KEPT = timedelta(days=7)
TIDY_EVERY = timedelta(days=1)
LEAP = timedelta(days=2)  # a longer time since the last tidying may be a wrong clock

_TIDIED = "retention.done"


async def tidy_as_task(context: TaskContext) -> None:
    await tidy(context.resources, context.retention)


async def tidy(resources: Resources, keep_metadata: timedelta) -> None:
    """Delete what has expired, at most once a day. It needs no lease: twice does no harm."""
    database, now = resources.database, resources.clock.now()
    done = await database.read(state.get, _TIDIED)
    last = datetime.fromisoformat(done) if done else None
    if last and abs(now - last) < TIDY_EVERY:
        return
    # A deletion cannot be undone, so after the clock leaps, ages count from the last tidying.
    if last:
        await _delete(database, now, last if now - last > LEAP else now, keep_metadata)
    await database.write(state.put, _TIDIED, now.isoformat())


async def _delete(
    database: Database, now: datetime, as_of: datetime, keep_metadata: timedelta
) -> None:
    await database.write(retention.unpin_referenced)
    await database.write(retention.expire_tenants, as_of - REMOVAL_GRACE)
    await database.write(retention.expire_messages, as_of - MESSAGES_KEPT)
    await database.write(notices.expire, as_of - MESSAGES_KEPT)
    await database.write(state.clear, CACHED_SEARCHES)
    await database.write(state.clear, posting.SEARCHES)
    await database.write(retention.expire_saved_calls, now, as_of - SAVED_CALLS_KEPT)
    undeliverable = (as_of - UNDELIVERABLE_KEPT).date()
    unshown = min((as_of - keep_metadata).date(), undeliverable)
    while await database.write(retention.expire_topic_matches, unshown, undeliverable):
        pass
    silent = (as_of - SILENT_CITATIONS_KEPT).date()
    while await database.write(retention.expire_citations, silent, undeliverable):
        pass
    await database.write(summaries.expire, as_of - keep_metadata)
    await database.write(retention.expire_page_requests, as_of - PAGE_REQUESTS_KEPT)
    while await database.write(retention.expire_pages, as_of - PAGES_KEPT):
        pass
    while expired := await database.write(retention.expire_metadata, as_of - keep_metadata):
        await database.write(names.discount, await compute(_names_on, expired))


def _names_on(expired: Sequence[retention.Expired]) -> Counter[str]:
    """Count the papers that each name has lost."""
    lines = {version.paper_id: version.author_line for version in expired if version.was_last}
    listed = ({author.name.key for author in parse_authors(line)} for line in lines.values())
    return Counter(chain.from_iterable(listed))
