"""A reading group's queue, votes and meetings. Writers take `lock_destination` first."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Table, delete, func, select, update

from storage.database import Tx
from storage.papers import papers
from storage.records import Paper
from storage.sql import upsert
from storage.tables import destinations, reading_groups, readings, votes
from storage.upkeep.clock_repair import SLACK


@dataclass(frozen=True, slots=True)
class QueuedPaper:
    """A paper that is queued, was read, or both. Members are the platform's ids."""

    paper: Paper
    position: int
    queued: bool
    added_by: str  # empty for the operator
    presenter: str | None
    presenter_name: str  # empty if the platform did not tell
    read_at: datetime | None
    voters: frozenset[str]

    @property
    def rank(self) -> tuple[int, bool, int]:
        """A sort key: the most votes, then having a presenter, then the longest wait."""
        return -len(self.voters), self.presenter is None, self.position


@dataclass(frozen=True, slots=True)
class MeetingPlan:
    """When a destination's reading group meets, and how far its next meeting has got."""

    destination: str
    schedule: str = ""  # "weekly thu 15:00"; empty if it does not meet
    timezone: str = ""
    weeks: int = 1  # between meetings
    round: int = 0  # counts meetings, and so keeps their notices' keys apart
    meets_at: datetime | None = None
    step: str = ""  # the next to be taken
    due: datetime | None = None  # of that step
    paper_id: str | None = None  # chosen for the next meeting
    list_key: str = ""  # of the notice that shows the queue
    listed_at: datetime | None = None
    skipped: str = ""  # the days of the latest meetings that members called off, with spaces
    # If this lies in the future, the clock was ahead when the next meeting was worked out.
    saved_at: datetime | None = field(default=None, compare=False)


def queue_of(tx: Tx, destination: str) -> list[QueuedPaper]:
    """Return the queued papers, with the one that would win first."""
    return sorted(_readings(tx, destination, readings.c.queued), key=lambda reading: reading.rank)


def get(tx: Tx, destination: str, paper_id: str) -> QueuedPaper | None:
    return next(iter(_readings(tx, destination, readings.c.paper_id == paper_id)), None)


def read_at(tx: Tx, destination: str, moment: datetime) -> list[QueuedPaper]:
    return _readings(tx, destination, readings.c.read_at == moment)


def enqueue(tx: Tx, destination: str, paper_id: str, member: str, title: str = "") -> None:
    """Put a paper, or a titled link, last in the queue with no votes. Its `read_at` is kept."""
    here = readings.c.destination == destination
    last = tx.scalar(select(func.max(readings.c.position)).where(here)) or 0
    fresh = {"position": last + 1, "queued": True, "added_by": member, "presenter": None}
    fresh["title"] = title
    insert = upsert(tx, readings).values(destination=destination, paper_id=paper_id, **fresh)
    tx.execute(insert.on_conflict_do_update(index_elements=list(readings.primary_key), set_=fresh))
    tx.execute(delete(votes).where(_is(votes, destination, paper_id)))


def change(tx: Tx, destination: str, paper_id: str, /, **values: Any) -> None:
    tx.execute(update(readings).where(_is(readings, destination, paper_id)).values(values))


def dequeue(tx: Tx, destination: str, paper_id: str) -> None:
    """Take a paper and its votes out of the queue. An earlier `read_at` is kept."""
    change(tx, destination, paper_id, queued=False, presenter=None)
    never_read = readings.c.read_at.is_(None)
    tx.execute(delete(readings).where(_is(readings, destination, paper_id), never_read))
    tx.execute(delete(votes).where(_is(votes, destination, paper_id)))


def set_vote(tx: Tx, destination: str, paper_id: str, member: str, given: bool) -> None:
    if given:
        row = {"destination": destination, "paper_id": paper_id, "member": member}
        tx.execute(upsert(tx, votes).values(row).on_conflict_do_nothing())
    else:
        tx.execute(delete(votes).where(_is(votes, destination, paper_id), votes.c.member == member))


def group_of(tx: Tx, destination: str) -> MeetingPlan:
    query = select(reading_groups).where(reading_groups.c.destination == destination)
    row = tx.execute(query).mappings().first()
    return MeetingPlan(**row) if row else MeetingPlan(destination)


def save(tx: Tx, group: MeetingPlan) -> None:
    row = asdict(group)
    insert = upsert(tx, reading_groups).values(row)
    tx.execute(insert.on_conflict_do_update(index_elements=["destination"], set_=row))


def due(tx: Tx, now: datetime) -> list[str]:
    """Return the active destinations whose meeting has a step due."""
    active = ~destinations.c.paused & destinations.c.removed_at.is_(None)
    query = select(reading_groups.c.destination).join(destinations)
    wanted = (reading_groups.c.due <= now) | (reading_groups.c.saved_at > now + SLACK)
    return list(tx.scalars(query.where(wanted, active)))


def _is(table: Table, destination: str, paper_id: str) -> ColumnElement[bool]:
    return (table.c.destination == destination) & (table.c.paper_id == paper_id)


def _readings(tx: Tx, destination: str, condition: ColumnElement[bool]) -> list[QueuedPaper]:
    wanted = (readings.c.destination == destination) & condition
    rows = tx.execute(select(readings).where(wanted)).all()
    ids = [row.paper_id for row in rows]
    voters = defaultdict(set)
    theirs = (votes.c.destination == destination) & votes.c.paper_id.in_(ids)
    for paper_id, member in tx.execute(select(votes.c.paper_id, votes.c.member).where(theirs)):
        voters[paper_id].add(member)
    stored = papers.latest(tx, ids)
    stored |= {row.paper_id: Paper(row.paper_id, 1, row.title, "") for row in rows if row.title}
    return [
        QueuedPaper(
            stored[row.paper_id],
            row.position,
            row.queued,
            row.added_by,
            row.presenter,
            row.presenter_name,
            row.read_at,
            frozenset(voters[row.paper_id]),
        )
        for row in rows
        if row.paper_id in stored
    ]
