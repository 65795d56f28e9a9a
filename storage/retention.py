"""Deleting what is no longer needed. The baseline and receipts stay, so nothing can repeat."""

from datetime import datetime

from sqlalchemy import delete, exists, select, update

from storage import destinations, papers, tables
from storage.database import Tx
from storage.sql import serialize
from storage.tables import changes, digests, events, kept, matches, posts, receipts, versions

BATCH = 2000


def expire_metadata(tx: Tx, before: datetime) -> int:
    """One batch, so that other writers get their turn. Returns how many versions went."""
    serialize(tx, "versions")
    is_kept = exists().where(kept.c.paper_id == versions.c.paper_id)
    query = select(versions.c.number, versions.c.paper_id).where(versions.c.stored_at < before)
    expired = tx.execute(query.where(~is_kept).limit(BATCH)).all()
    papers.remove(tx, [row.number for row in expired])
    users = [
        exists().where(table.c.paper_id == changes.c.paper_id, table.c.version == changes.c.version)
        for table in (versions, matches, receipts)
    ]
    theirs = changes.c.paper_id.in_({row.paper_id for row in expired})
    tx.execute(delete(changes).where(theirs, *(~user for user in users)))
    return len(expired)


def expire_messages(tx: Tx, before: datetime) -> None:
    """Delivered messages and handled events."""
    unfinished = select(posts.c.digest_id).where(posts.c.sent_at.is_(None)).correlate(None)
    tx.execute(delete(posts).where(posts.c.sent_at < before, posts.c.digest_id.not_in(unfinished)))
    done = (digests.c.composed_at < before) & digests.c.id.not_in(unfinished)
    tx.execute(update(digests).where(done, digests.c.entries.is_not(None)).values(entries=None))
    tx.execute(delete(events).where(events.c.at < before))


def expire_tenants(tx: Tx, removed_before: datetime) -> None:
    table = tables.destinations
    gone = tx.scalars(select(table.c.address).where(table.c.removed_at < removed_before)).all()
    for address in gone:
        destinations.remove(tx, address)
