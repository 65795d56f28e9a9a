"""Deleting what is no longer needed. The baseline and receipts stay, so nothing can repeat."""

from datetime import date, datetime
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, delete, exists, or_, select, tuple_, update

from storage import tables
from storage.database import Tx
from storage.follows import destinations
from storage.paper_ids import is_arxiv
from storage.papers import papers
from storage.records import FollowKind, Outcome
from storage.sql import is_sqlite, serialize, unlocked
from storage.tables import (
    changes,
    digests,
    events,
    follows,
    kept,
    matches,
    page_requests,
    pages,
    posts,
    receipts,
    versions,
)

BATCH = 2000

_NEVER_SHOWN = (Outcome.COUNTED, Outcome.MUTED, Outcome.DROPPED, Outcome.HELD)


def _references() -> list[Column[Any]]:
    """Return the `paper_id` column of each table whose rows belong to a destination."""
    return [
        table.c.paper_id
        for table in tables.metadata.sorted_tables
        if "paper_id" in table.c
        and ("destination" in table.c or "follow_id" in table.c)
        and table is not page_requests  # which pass, and must not unpin a paper that was looked up
    ]


def _among(tx: Tx, paper_id: Column[Any], others: Column[Any]) -> ColumnElement[bool]:
    """Test that `paper_id` is in `others`, in the form that this engine answers in one pass."""
    if is_sqlite(tx):
        return paper_id.in_(select(others).where(others.is_not(None)))
    return exists().where(others == paper_id)


def unpin_referenced(tx: Tx) -> None:
    """Leave in `kept` only the papers that nothing refers to, which are those looked up.

    A reference keeps its paper anyway, and lets it go when its destination is forgotten.
    """
    for column in _references():
        tx.execute(delete(kept).where(unlocked(tx, kept, _among(tx, kept.c.paper_id, column))))


def expire_topic_matches(tx: Tx, unshown_before: date, undeliverable_before: date) -> int:
    """Delete one batch of topic matches that were never shown, or wait for a suspended channel."""
    channels = tables.destinations.c
    undeliverable = (
        (matches.c.outcome == Outcome.WAITING)
        & channels.suspended
        & (changes.c.day < undeliverable_before)
    )
    unshown = matches.c.outcome.in_(_NEVER_SHOWN) & (changes.c.day < unshown_before)
    expired = (
        select(*matches.primary_key)
        .join(changes)
        .join(follows, follows.c.id == matches.c.follow_id)
        .join(tables.destinations, channels.address == matches.c.destination)
        .where(follows.c.kind == FollowKind.TOPIC, or_(undeliverable, unshown))
        .limit(BATCH)
        .correlate(None)
    )
    return tx.execute(delete(matches).where(tuple_(*matches.primary_key).in_(expired))).rowcount


class Expired(NamedTuple):
    """A version whose metadata was deleted."""

    paper_id: str
    author_line: str
    was_last: bool  # of an arXiv paper, whose authors therefore no longer count it


def expire_metadata(tx: Tx, before: datetime) -> list[Expired]:
    """Delete old versions that nothing refers to: one batch, so that other writers get a turn."""
    serialize(tx, "versions")
    unused = [~_among(tx, versions.c.paper_id, c) for c in (kept.c.paper_id, *_references())]
    query = select(versions.c.number, versions.c.paper_id, versions.c.author_line)
    expired = tx.execute(query.where(versions.c.stored_at < before, *unused).limit(BATCH)).all()
    papers.remove(tx, [row.number for row in expired])
    users = [
        exists().where(table.c.paper_id == changes.c.paper_id, table.c.version == changes.c.version)
        for table in (versions, matches, receipts)
    ]
    ids = {row.paper_id for row in expired}
    tx.execute(delete(changes).where(changes.c.paper_id.in_(ids), *(~user for user in users)))
    left = set(tx.scalars(select(versions.c.paper_id).where(versions.c.paper_id.in_(ids))))
    return [Expired(id, line, is_arxiv(id) and id not in left) for _, id, line in expired]


def expire_citations(tx: Tx, silent_before: date, undeliverable_before: date) -> int:
    """Delete one batch of citations that were never posted, and are too old to be found again.

    Any that wait for a suspended channel stop waiting first. Posted ones stay, like receipts.
    """
    extras, citations = tables.extras, tables.citations
    its = (citations.c.destination == extras.c.destination) & (
        citations.c.citing == extras.c.paper_id
    )
    stale = select(extras.c.destination, extras.c.paper_id).join(tables.destinations)
    stale = stale.where(
        extras.c.outcome == Outcome.WAITING,
        tables.destinations.c.suspended,
        exists().where(its, citations.c.news_on < undeliverable_before),
    )
    if dropped := [tuple(row) for row in tx.execute(stale.limit(BATCH))]:
        theirs = tuple_(citations.c.destination, citations.c.citing).in_(dropped)
        tx.execute(update(citations).where(theirs).values(news_on=None))
        tx.execute(
            delete(extras).where(tuple_(extras.c.destination, extras.c.paper_id).in_(dropped))
        )
    old = citations.c.news_on.is_(None) & (citations.c.published < silent_before)
    expired = select(*citations.primary_key).where(old).limit(BATCH).correlate(None)
    gone = tx.execute(delete(citations).where(tuple_(*citations.primary_key).in_(expired)))
    return len(dropped) + gone.rowcount


def expire_pages(tx: Tx, before: datetime) -> int:
    """Delete one batch of old outlines. Those of followed people's papers stay, as evidence."""
    of_a_person = exists().where(
        matches.c.paper_id == pages.c.paper_id,
        follows.c.id == matches.c.follow_id,
        follows.c.kind == FollowKind.AUTHOR,
    )
    unused = [~of_a_person, ~_among(tx, pages.c.paper_id, tables.evidence.c.paper_id)]
    old = select(*pages.primary_key).where(pages.c.fetched_at < before, *unused)
    expired = old.limit(BATCH).correlate(None)
    return tx.execute(delete(pages).where(tuple_(*pages.primary_key).in_(expired))).rowcount


def expire_page_requests(tx: Tx, before: datetime) -> None:
    old = unlocked(tx, page_requests, page_requests.c.wanted_at < before)
    tx.execute(delete(page_requests).where(old))


def expire_messages(tx: Tx, before: datetime) -> None:
    """Delete delivered messages and handled events."""
    unfinished = select(posts.c.digest_id).where(posts.c.sent_at.is_(None)).correlate(None)
    tx.execute(delete(posts).where(posts.c.sent_at < before, posts.c.digest_id.not_in(unfinished)))
    done = (digests.c.composed_at < before) & digests.c.id.not_in(unfinished)
    tx.execute(update(digests).where(done, digests.c.entries.is_not(None)).values(entries=None))
    tx.execute(delete(events).where(events.c.at < before))


def expire_saved_calls(tx: Tx, now: datetime, before: datetime) -> None:
    """Delete the calls behind long buttons. Age counts from the first tidying that sees them."""
    actions = tables.actions
    tx.execute(delete(actions).where(unlocked(tx, actions, actions.c.seen_at < before)))
    unseen = unlocked(tx, actions, actions.c.seen_at.is_(None))
    tx.execute(update(actions).where(unseen).values(seen_at=now))


def expire_tenants(tx: Tx, removed_before: datetime) -> None:
    table = tables.destinations
    gone = tx.scalars(select(table.c.address).where(table.c.removed_at < removed_before)).all()
    for address in sorted(gone):
        destinations.remove(tx, address)
