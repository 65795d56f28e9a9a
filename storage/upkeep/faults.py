"""The one record of what is failing now: why, since when, and whether anyone has been told."""

from collections.abc import Collection, Sequence
from datetime import datetime
from enum import Enum
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, bindparam, delete, exists, select, update

from storage.database import Tx
from storage.sql import upsert
from storage.tables import destinations, faults
from storage.upkeep import state

PRIVATE = "\n"  # in a reason, what follows it is shown in its own destination alone


class Work(Enum):
    """Everything that can fail. Its name is stored, and its value is what people read."""

    TICK = "The tick"
    POLL = "The poll"
    POLL_RECORDS = "The poll (of some records)"
    POLL_DAYS = "The poll (of some days)"
    SAVED_LISTING = "Reading a saved listing"
    MATCHING = "Matching"
    HISTORY = "Fetching history"
    PAGES = "Reading pages"
    UNREAD_PAGES = "Reading papers' pages"
    JOURNALS = "Reading OpenAlex"
    LIKED_PAPERS = "Fetching liked papers"
    READING_GROUP = "The reading group"
    CITATIONS = "Checking citations"
    SUMMARIES = "Writing summaries"
    PAUSES = "Ending pauses"
    FIRST_DIGESTS = "Preparing first digests"
    DIGEST = "The digest"
    PART_OF_DIGEST = "Part of the digest"
    QUESTIONS = "Asking about doubtful papers"
    HELD_PAPERS = "Telling of held papers"
    NOTICE = "A notice"
    TIDYING = "Tidying"
    LEASES = "Releasing leases"
    ALARMS = "Telling the operator"
    WRITING = "Writing to the database"  # never stored, as it could not be
    # The causes that lie outside Byline: a source is down, or a destination refuses posts.
    ARXIV = "arXiv"
    OPENALEX = "OpenAlex"
    SUSPENSION = "Posting"

    def title(self, destination: str | None) -> str:
        """Return it as the subject of a sentence: "The digest for slack:C0123ABCD"."""
        joint = "of" if self is Work.READING_GROUP else "for"
        return f"{self.value} {joint} {destination}" if destination else self.value


class Failing(NamedTuple):
    work: Work
    destination: str | None  # None for work that serves all
    reason: str
    since: datetime
    tell_at: datetime | None = None  # when someone is to be told; None if nobody is left to tell
    serious: bool = False  # it keeps papers from readers, so the service is not ready

    @property
    def title(self) -> str:
        return self.work.title(self.destination)

    @property
    def public_reason(self) -> str:
        return self.reason.partition(PRIVATE)[0]


_OUTSIDE = (Work.ARXIV.name, Work.OPENALEX.name, Work.SUSPENSION.name)
_ALL = select(*(faults.c[name] for name in Failing._fields)).order_by(faults.c.since, faults.c.id)
_REASONS = select(faults.c.work, faults.c.reason).where(
    faults.c.work.in_(bindparam("works")), faults.c.destination == bindparam("here")
)
_RESTING = destinations.c.paused | destinations.c.removed_at.is_not(None)
_ACTIVE = ~exists().where(destinations.c.address == faults.c.destination, _RESTING)


def record(tx: Tx, failing: Failing) -> None:
    """Store a failure. Work that was failing already keeps its start, and is not told again."""
    if failing.destination:
        owner = select(destinations.c.address).with_for_update(read=True, key_share=True)
        if not tx.scalar(owner.where(destinations.c.address == failing.destination)):
            return
    earlier = update(faults).where(_is(failing.work, failing.destination))
    if not tx.execute(earlier.values(reason=failing.reason, serious=failing.serious)).rowcount:
        row = failing._asdict() | {"work": failing.work.name}
        tx.execute(upsert(tx, faults).values(row).on_conflict_do_nothing())
    elif failing.tell_at:
        tell_by(tx, failing.tell_at, failing.work, failing.destination)


def tell_by(tx: Tx, moment: datetime, work: Work, destination: str | None = None) -> None:
    """Bring the time of telling forward, unless the failure has been told already."""
    later = _is(work, destination) & (faults.c.tell_at > moment)
    tx.execute(update(faults).where(later).values(tell_at=moment))


def mark_told(tx: Tx, told: Collection[Failing]) -> None:
    for failing in told:
        its = _is(failing.work, failing.destination)
        tx.execute(update(faults).where(its).values(tell_at=None))


def clear(tx: Tx, work: Work, destination: str | None = None) -> None:
    tx.execute(delete(faults).where(_is(work, destination)))


def clear_except(tx: Tx, work: Work, still_failing: Collection[str]) -> None:
    """Clear this work's failures in all destinations but these."""
    for address in tx.scalars(select(faults.c.destination).where(faults.c.work == work.name)).all():
        if address not in still_failing:
            clear(tx, work, address)


def get(tx: Tx, work: Work, destination: str | None = None) -> Failing | None:
    row = tx.execute(_ALL.where(_is(work, destination))).first()
    return _failing(row) if row else None


def first_reason(tx: Tx, works: Sequence[Work], destination: str) -> str:
    """Return why the first of these that fails for the destination does, or an empty string."""
    names = [work.name for work in works]
    found = dict(tx.execute(_REASONS, {"works": names, "here": destination}).all())
    return next((found[name] for name in names if name in found), "")


def current(tx: Tx) -> list[Failing]:
    """List Byline's failing work, oldest first, without that of paused or removed destinations.

    Outages and suspensions are left to `get`, as each has a report of its own.
    """
    return list(map(_failing, tx.execute(_ALL.where(_ACTIVE, faults.c.work.not_in(_OUTSIDE)))))


def any_suspended(tx: Tx, reason: str) -> bool:
    """Whether a destination is suspended for this reason, other than a paused or removed one."""
    same = (faults.c.work == Work.SUSPENSION.name, faults.c.reason == reason)
    return tx.execute(_ALL.where(_ACTIVE, *same).limit(1)).first() is not None


def try_writing(tx: Tx) -> bool:
    """Write a row and delete it. A read-only PostgreSQL refuses no transaction, only a write."""
    state.put(tx, "write probe", True)
    state.put(tx, "write probe", None)
    return True


def _is(work: Work, destination: str | None) -> ColumnElement[bool]:
    return (faults.c.work == work.name) & (faults.c.destination == destination)


def _failing(row: Row[Any]) -> Failing:
    return Failing._make((Work[row.work], *row[1:]))
