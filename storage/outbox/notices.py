"""Queued notices, and edits of messages that are already posted."""

from dataclasses import asdict, dataclass, field, fields
from datetime import datetime
from typing import Any

from sqlalchemy import Text, delete, func, or_, select, update

from storage.database import Tx
from storage.sql import upsert
from storage.tables import destinations, notices


@dataclass(frozen=True, slots=True)
class Notice:
    """A message outside a digest, or the new content of a digest's message."""

    destination: str
    key: str  # unique in its destination
    post_key: str  # the delivery key of its message
    headline: str
    cards: list[dict[str, Any]]
    queued_at: datetime
    recipient: str = ""  # a user, for their direct messages; empty for the destination itself
    or_here: bool = False  # goes to the destination if the recipient cannot be reached
    in_place: bool = False  # always one message, which later content replaces
    of_digest: bool = False  # an edit of the digest's message that has `post_key`
    expires_at: datetime | None = None
    rest: list[dict[str, Any]] = field(default_factory=list)  # cards for further messages
    simplified: int = 0  # how often a refusal has made it plainer
    revision: int = 0  # counts changes of content, so that one made during a send is not lost
    pending: bool = True  # the platform lacks the current content
    attempted_at: datetime | None = None  # set while an attempt's outcome is unknown
    message_id: str | None = None
    fault: str = ""
    failures: int = 0
    retry_at: datetime | None = None


def add(tx: Tx, notice: Notice) -> bool:
    """Queue a notice. Returns False if its key is taken or its destination does not exist."""
    # Locked, so that a `forget` on another replica waits instead of failing the insert.
    owner = select(destinations.c.address).with_for_update(read=True, key_share=True)
    if not tx.scalar(owner.where(destinations.c.address == notice.destination)):
        return False
    added = upsert(tx, notices).values(asdict(notice)).on_conflict_do_nothing()
    return tx.execute(added.returning(notices.c.id)).first() is not None


def get(tx: Tx, destination: str, key: str) -> Notice | None:
    """Read a notice, and lock it until the write ends."""
    return next(iter(_where(tx, _is(destination, key), lock=True)), None)


def change(tx: Tx, destination: str, key: str, /, **values: Any) -> None:
    tx.execute(update(notices).where(_is(destination, key)).values(values))


def pending(tx: Tx, destination: str) -> list[Notice]:
    return _where(tx, notices.c.destination == destination, notices.c.pending)


def starting_with(tx: Tx, destination: str, prefix: str) -> list[Notice]:
    """Read and lock the notices whose keys have this prefix."""
    found = notices.c.key.startswith(prefix, autoescape=True)
    return _where(tx, notices.c.destination == destination, found, lock=True)


def mentioning(tx: Tx, destination: str, text: str) -> list[Notice]:
    """Read and lock the notices, but not edits, with this text anywhere in their cards."""
    found = or_(*(c.cast(Text).contains(text) for c in (notices.c.cards, notices.c.rest)))
    return _where(tx, notices.c.destination == destination, ~notices.c.of_digest, found, lock=True)


def due(tx: Tx, now: datetime | None = None) -> list[str]:
    """List the destinations with a notice to send; with `now`, one that is not backing off.

    A paused destination gets edits, but no new message.
    """
    is_edit = notices.c.of_digest | notices.c.message_id.is_not(None)
    query = (
        select(notices.c.destination)
        .join(destinations)
        .where(notices.c.pending, destinations.c.removed_at.is_(None))
        .where(is_edit | ~destinations.c.paused)
    )
    if now:
        query = query.where(func.coalesce(notices.c.retry_at, now) <= now)
    return list(tx.scalars(query.distinct()))


def postpone(tx: Tx, destination: str, until: datetime) -> None:
    here = (notices.c.destination == destination) & notices.c.pending
    tx.execute(update(notices).where(here).values(retry_at=until))


def count_pending(tx: Tx) -> int:
    return tx.scalar(select(func.count()).where(notices.c.pending)) or 0


def drop_pending(tx: Tx, destination: str) -> None:
    """Drop the notices that were never posted. Their keys stay taken; edits still go out."""
    unposted = notices.c.message_id.is_(None) & ~notices.c.of_digest
    here = (notices.c.destination == destination) & notices.c.pending
    tx.execute(update(notices).where(here, unposted).values(pending=False, cards=[], rest=[]))


def expire(tx: Tx, before: datetime) -> None:
    """Empty old notices. Their keys stay, so that none repeats."""
    done = ~notices.c.pending & (notices.c.queued_at < before)
    tx.execute(delete(notices).where(done, notices.c.of_digest))
    filled = notices.c.cards.cast(Text) != "[]"
    tx.execute(update(notices).where(done, ~notices.c.in_place, filled).values(cards=[]))


def _is(destination: str, key: str) -> Any:
    return (notices.c.destination == destination) & (notices.c.key == key)


def _where(tx: Tx, *conditions: Any, lock: bool = False) -> list[Notice]:
    query = select(*(notices.c[f.name] for f in fields(Notice))).where(*conditions)
    query = query.order_by(notices.c.queued_at, notices.c.id)
    rows = tx.execute(query.with_for_update() if lock else query)
    return [Notice(**row) for row in rows.mappings()]
