"""The role that a follow's new papers ping."""

from collections.abc import Iterable

from sqlalchemy import bindparam, delete, insert, select

from storage.database import Tx
from storage.sql import batches
from storage.tables import follows, pings

_OF = select(pings).join(follows).where(follows.c.destination == bindparam("destination"))


def of(tx: Tx, destination: str) -> dict[int, str]:
    """Return the role of each follow that has one, by the follow's id."""
    return {row.follow_id: row.role for row in tx.execute(_OF, {"destination": destination})}


def choose(tx: Tx, follow_ids: Iterable[int], role: str) -> None:
    """Set the role that these follows ping. An empty role ends the pings."""
    for batch in batches(set(follow_ids)):
        tx.execute(delete(pings).where(pings.c.follow_id.in_(batch)))
        if role:
            tx.execute(insert(pings), [{"follow_id": one, "role": role} for one in batch])
