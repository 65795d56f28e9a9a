"""Deleting what is no longer needed, once a day."""

from datetime import datetime, timedelta

from bot.duties import DutyContext
from bot.tracking.library import CACHED_SEARCHES
from bot.tracking.resources import Resources
from storage import notices, retention, state

MESSAGES_KEPT = timedelta(days=7)
REMOVAL_GRACE = timedelta(days=30)
UNDELIVERABLE_KEPT = timedelta(days=30)  # topic papers, for a channel that cannot be posted to
SAVED_CALLS_KEPT = timedelta(days=90)
TIDY_EVERY = timedelta(days=1)
LEAP = timedelta(days=60)  # since the last tidying: more likely a wrong clock than downtime

_TIDIED = "retention.done"


async def tidy_as_duty(context: DutyContext) -> None:
    await tidy(context.resources, context.retention)


async def tidy(resources: Resources, keep_metadata: timedelta) -> None:
    """At most once a day. Two replicas doing it together would only waste effort."""
    database, now = resources.database, resources.clock.now()
    done = await database.read(state.get, _TIDIED)
    last = datetime.fromisoformat(done) if done else None
    if last and abs(now - last) < TIDY_EVERY:
        return
    # A deletion cannot be undone, so after a leap the clock has a day to prove right.
    as_of = last if last and now - last > LEAP else now
    await database.write(retention.unpin_referenced)
    await database.write(retention.expire_tenants, as_of - REMOVAL_GRACE)
    await database.write(retention.expire_messages, as_of - MESSAGES_KEPT)
    await database.write(notices.expire, as_of - MESSAGES_KEPT)
    await database.write(state.clear, CACHED_SEARCHES)
    await database.write(retention.expire_saved_calls, now, as_of - SAVED_CALLS_KEPT)
    undeliverable = (as_of - UNDELIVERABLE_KEPT).date()
    unshown = min((as_of - keep_metadata).date(), undeliverable)
    while await database.write(retention.expire_topic_matches, unshown, undeliverable):
        pass
    while await database.write(retention.expire_metadata, as_of - keep_metadata):
        pass
    await database.write(state.put, _TIDIED, now.isoformat())
