"""Work that is failing now, and whether the operator has been told."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, exists, select, update

from storage.database import Tx
from storage.sql import batches, upsert
from storage.tables import destinations, faults
from storage.upkeep import state

PRIVATE = "\n"  # in a reason, what follows it is shown in its own destination alone


class Failing(NamedTuple):
    work: str  # "The poll", "The digest for slack:C0123ABCD"
    destination: str | None  # None for work that serves all
    reason: str
    since: datetime
    tell_at: datetime | None  # when the operator is to be told; None once that is done
    serious: bool = True  # it keeps papers from readers, so the service is not ready

    @property
    def public_reason(self) -> str:
        return self.reason.partition(PRIVATE)[0]


def record(tx: Tx, failing: Failing) -> None:
    """If it was failing already, it keeps its start, and the operator is not told again."""
    if failing.destination:
        owner = select(destinations.c.address).with_for_update(read=True, key_share=True)
        if not tx.scalar(owner.where(destinations.c.address == failing.destination)):
            return
    insert = upsert(tx, faults).values(failing._asdict())
    latest = {"reason": failing.reason, "serious": failing.serious}
    tx.execute(insert.on_conflict_do_update(index_elements=["work"], set_=latest))
    if failing.tell_at:
        tell_by(tx, failing.work, failing.tell_at)


def tell_by(tx: Tx, work: str, moment: datetime) -> None:
    later = (faults.c.work == work) & (faults.c.tell_at > moment)
    tx.execute(update(faults).where(later).values(tell_at=moment))


def clear(tx: Tx, work: str) -> None:
    tx.execute(delete(faults).where(faults.c.work == work))


def clear_others(tx: Tx, kind: str, failing: Collection[str]) -> None:
    """Clears the work whose name begins with `kind`, except for these destinations."""
    query = select(faults.c.work, faults.c.destination).where(faults.c.work.startswith(kind))
    for work, destination in tx.execute(query).all():
        if destination not in failing:
            clear(tx, work)


def current(tx: Tx, destination: str | None = None) -> list[Failing]:
    """One destination's; or all, but for destinations at rest, where nothing is being tried."""
    query = select(*(faults.c[name] for name in Failing._fields)).order_by(faults.c.since)
    if destination:
        query = query.where(faults.c.destination == destination)
    else:
        resting = destinations.c.paused | destinations.c.removed_at.is_not(None)
        its = destinations.c.address == faults.c.destination
        query = query.where(~exists().where(its, resting))
    return [Failing(*row) for row in tx.execute(query)]


def is_failing(tx: Tx, work: str) -> bool:
    return tx.scalar(select(faults.c.work).where(faults.c.work == work)) is not None


def mark_told(tx: Tx, works: list[str]) -> None:
    for batch in batches(works):
        tx.execute(update(faults).where(faults.c.work.in_(batch)).values(tell_at=None))


def try_writing(tx: Tx) -> None:
    """Leaves nothing behind. A read-only PostgreSQL refuses no transaction, only a write."""
    state.put(tx, "write probe", True)
    state.put(tx, "write probe", None)
