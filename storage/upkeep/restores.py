"""When each destination was restored, and what is held because it may have been posted before."""

from collections import Counter
from datetime import date, datetime, timedelta

from sqlalchemy import func, select, union, update

from storage.database import Tx
from storage.features import citations
from storage.features.citations import SourceProgress
from storage.follows import destinations
from storage.outbox.digests import posts_of
from storage.records import Destination, Outcome
from storage.tables import (
    destination_settings,
    extras,
    follows,
    matches,
    notices,
    posts,
    profile_links,
)
from storage.upkeep import clock_repair, state

_SETTING = "restored"  # stored like a setting, so that it moves and goes with its destination
_UNPOLLED = "not polled since a restore"


def record(tx: Tx, address: str, day: date) -> None:
    destinations.choose(tx, address, _SETTING, day.isoformat())


def day_of(destination: Destination) -> date | None:
    """Return the day of the destination's last restore, in UTC."""
    stored = destination.settings.get(_SETTING)
    return date.fromisoformat(stored) if stored else None


def days(tx: Tx) -> dict[str, date]:
    """Return the day of each destination's last restore."""
    settings = destination_settings.c
    query = select(settings.destination, settings.value).where(settings.name == _SETTING)
    return {address: date.fromisoformat(value) for address, value in tx.execute(query)}


def dated_ahead(tx: Tx, now: datetime) -> list[str]:
    """List the destinations that were restored under a clock that was ahead."""
    today = (now + clock_repair.SLACK).date()
    ahead = [address for address, day in days(tx).items() if day > today]
    return [] if ahead and clock_repair.is_behind(tx, now) else ahead


def pull_back(tx: Tx, now: datetime) -> None:
    """Move restores that are dated in the future to today, or they would hold new papers."""
    for address in dated_ahead(tx, now):
        record(tx, address, now.date())
        read_again(tx, address, now.date())


def unpolled_for(tx: Tx, now: datetime) -> timedelta | None:
    """Return how long a restore has waited for its first poll. The first call stores the start."""
    if not (since := state.get(tx, _UNPOLLED)):
        return None
    if since is True:
        state.put(tx, _UNPOLLED, since := now.isoformat())
    return abs(now - datetime.fromisoformat(since))


def is_unpolled(tx: Tx) -> bool:
    """Whether arXiv has yet to be read in full since a restore."""
    return bool(state.get(tx, _UNPOLLED))


def set_unpolled(tx: Tx, unpolled: bool) -> None:
    state.put(tx, _UNPOLLED, unpolled or None)


def may_repeat(destination: Destination, last_read: date | None, appeared: date | None) -> bool:
    """Whether news from a source other than arXiv may have been posted before a restore.

    That is so if this is its first reading since, and the source had the paper by then.
    """
    restored = day_of(destination)
    if restored is None or (last_read and last_read >= restored):
        return False
    return appeared is None or appeared <= restored


def read_again(tx: Tx, address: str, today: date) -> None:
    """Make its profiles and citations due, with a last reading before today, for `may_repeat`."""
    yesterday = today - timedelta(days=1)
    its = profile_links.c.follow_id.in_(
        select(follows.c.id).where(follows.c.destination == address)
    )
    later = profile_links.c.read_on > yesterday
    tx.execute(update(profile_links).where(its, later).values(read_on=yesterday))

    def due(progress: SourceProgress) -> SourceProgress:
        return progress._replace(
            citations=max(progress.citations - 1, 0),  # an unchanged count would spare the reading
            found_on=progress.found_on and min(progress.found_on, yesterday),
            read_on=progress.read_on and min(progress.read_on, yesterday),
        )

    rewound = [
        paper._replace(progress={source: due(its) for source, its in paper.progress.items()})
        for paper in citations.watched_in(tx, address).values()
    ]
    citations.save_watched(tx, rewound)


def doubt_unsent(tx: Tx, address: str, since: datetime) -> None:
    """Mark its unsent messages as attempted, so that each is looked for in the channel first."""
    queued = (notices.c.destination == address) & notices.c.pending & ~notices.c.of_digest
    for table, unsent in ((posts, posts_of(address)), (notices, queued)):
        untried = table.c.message_id.is_(None) & table.c.attempted_at.is_(None)
        tx.execute(update(table).where(unsent, untried).values(attempted_at=since))


def count_held(tx: Tx, address: str | None = None) -> Counter[str]:
    """Count the held papers of one destination, or of each that was restored."""
    settings = destination_settings.c
    among = [address] if address else select(settings.destination).where(settings.name == _SETTING)
    held = union(
        *(
            select(queue.destination, queue.paper_id).where(
                queue.destination.in_(among), queue.outcome == Outcome.HELD
            )
            for queue in (matches.c, extras.c)
        )
    ).subquery()
    query = select(held.c.destination, func.count()).group_by(held.c.destination)
    return Counter(dict(tx.execute(query).all()))
