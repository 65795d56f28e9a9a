"""Times that were stored while the clock was ahead, and would hold work up until then."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Text, and_, delete, exists, or_, select, update

from storage.database import Tx
from storage.paper_ids import is_arxiv
from storage.tables import (
    changes,
    destinations,
    digests,
    events,
    faults,
    notices,
    page_requests,
    pages,
    posts,
    versions,
)
from storage.upkeep import state

SLACK = timedelta(minutes=10)  # between replicas' clocks
LONGEST_WAIT = timedelta(days=1)  # of any back-off
LOOK_BACK = timedelta(days=7)  # in history, for a message whose attempt has no believable time

_UNTIMED = "attempts untimed until"

# Moments that have happened, and so cannot be ahead of now.
_PAST = (
    destinations.c.removed_at,
    digests.c.composed_at,
    posts.c.sent_at,
    notices.c.queued_at,
    faults.c.since,
    versions.c.stored_at,
    pages.c.fetched_at,
    page_requests.c.wanted_at,
)
_ATTEMPTS = (posts.c.attempted_at, notices.c.attempted_at)
_WAITS = (destinations.c.retry_at, notices.c.retry_at, faults.c.tell_at, pages.c.retry_at)


def is_behind(tx: Tx, now: datetime) -> bool:
    """Whether arXiv has announced papers on a later day, so that it is `now` that is wrong.

    Stored times lie in the future then too, but they are true, and must be left alone.
    """
    later = changes.c.day > now.date() + timedelta(days=1)  # a feed can bear tomorrow's date
    return any(map(is_arxiv, tx.scalars(select(changes.c.paper_id).where(later).limit(1000))))


def any_stored(tx: Tx, now: datetime) -> bool:
    """Whether any stored time is further ahead than it can rightly be."""
    ahead = [column > now + SLACK for column in (*_PAST, *_ATTEMPTS, events.c.at)]
    ahead += [column > now + SLACK + LONGEST_WAIT for column in _WAITS]
    ahead.append(_expired_early(now))
    return bool(tx.scalar(select(or_(*(exists().where(condition) for condition in ahead)))))


def pull_back(tx: Tx, now: datetime) -> None:
    """Reset the times that are too far ahead, and revive the notices that expired early."""
    limit = now + SLACK
    for columns, beyond, instead in (
        (_PAST, limit, now),
        (_ATTEMPTS, limit, now - LOOK_BACK),
        (_WAITS, limit + LONGEST_WAIT, now),
    ):
        for column in columns:
            tx.execute(update(column.table).where(column > beyond).values({column: instead}))
    tx.execute(delete(events).where(events.c.at > limit))
    tx.execute(update(notices).where(_expired_early(now)).values(pending=True))
    untime_attempts(tx, now)


def untime_attempts(tx: Tx, now: datetime) -> None:
    """Note that each attempt stored so far may have been made, or made again, at a later time."""
    state.put(tx, _UNTIMED, now.timestamp())


def is_timed(tx: Tx, attempted_at: datetime) -> bool:
    """Whether an attempt's stored time is when it was made, and not only the earliest possible."""
    return attempted_at.timestamp() > (state.get(tx, _UNTIMED) or 0)


def _expired_early(now: datetime) -> ColumnElement[bool]:
    """Select the notices that were given up before their time. Withdrawn ones have no cards."""
    unposted = ~notices.c.pending & notices.c.message_id.is_(None)
    return and_(unposted, notices.c.expires_at > now + SLACK, notices.c.cards.cast(Text) != "[]")
