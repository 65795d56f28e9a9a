"""Composed digests: their frozen messages, and receipts for the changes in them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Select, Text, bindparam, delete, exists, func, insert, select, update
from sqlalchemy.sql import ColumnElement

from storage.database import Tx
from storage.papers.baseline import change_in, key_of
from storage.records import Change, FrozenPost
from storage.sql import batches
from storage.tables import changes, digests, posts, receipts

_UNSENT = posts.c.sent_at.is_(None)
_FIELDS = [field.name for field in fields(FrozenPost)]
_POSTS = (
    select(*(posts.c[name] for name in _FIELDS))
    .join(digests)
    .where(digests.c.destination == bindparam("destination"))
    .order_by(posts.c.digest_id, posts.c.position)
)
_UNSENT_POSTS = _POSTS.where(_UNSENT)
_NEXT_POST = _UNSENT_POSTS.where(~posts.c.set_aside | posts.c.key.in_(bindparam("again"))).limit(1)
_SET_ASIDE = _UNSENT_POSTS.where(posts.c.set_aside).with_only_columns(posts.c.key)
_IS_UNSENT = select(posts.c.key).where(posts.c.key == bindparam("key"), _UNSENT)
_MARK = update(posts).where(posts.c.key == bindparam("which"))
_ADD = insert(digests).returning(digests.c.id)
_ENTRIES = select(digests.c.entries).where(digests.c.id == bindparam("digest"))
_FIRST_MESSAGE = (
    select(posts.c.message_id)
    .where(posts.c.digest_id == bindparam("digest"), posts.c.sent_at.is_not(None))
    .order_by(posts.c.sent_at, posts.c.position)
    .limit(1)
)
_PENDING = exists().where(posts.c.digest_id == digests.c.id, _UNSENT)
_RECEIPTS = (
    select(changes, digests.c.composed_at, _PENDING.label("pending"))
    .select_from(receipts.join(changes).join(digests))
    .where(receipts.c.destination == bindparam("destination"))
    .where(receipts.c.paper_id.in_(bindparam("ids")))
)


class Receipt(NamedTuple):
    change: Change
    composed_at: datetime
    delivered: bool


def add(
    tx: Tx, destination: str, shown: Iterable[Change], entries: list[dict[str, Any]], now: datetime
) -> int:
    row = {"destination": destination, "composed_at": now, "entries": entries}
    digest_id = int(tx.execute(_ADD, row).scalar_one())
    common = {"destination": destination, "digest_id": digest_id}
    if rows := [common | key_of(change) for change in set(shown)]:
        tx.execute(insert(receipts), rows)
    return digest_id


def add_posts(tx: Tx, frozen: Sequence[FrozenPost]) -> None:
    tx.execute(insert(posts), [{name: getattr(post, name) for name in _FIELDS} for post in frozen])


def replace_post(tx: Tx, post: FrozenPost, parts: Sequence[FrozenPost]) -> None:
    """Replace a message with its parts, in its place in the order."""
    later = (posts.c.digest_id == post.digest_id) & (posts.c.position > post.position)
    if not tx.execute(delete(posts).where(posts.c.key == post.key)).rowcount:
        return  # its destination was deleted meanwhile
    tx.execute(update(posts).where(later).values(position=posts.c.position + len(parts) - 1))
    add_posts(tx, parts)


def mark(tx: Tx, key: str, /, **values: Any) -> None:
    tx.execute(_MARK, {"which": key, **values})


def unsent(tx: Tx, destination: str) -> list[FrozenPost]:
    return _frozen(tx, _UNSENT_POSTS, destination)


def next_unsent(tx: Tx, destination: str, again: Collection[str]) -> FrozenPost | None:
    """Return the first unsent message, skipping those set aside unless `again` has their key."""
    return next(iter(_frozen(tx, _NEXT_POST, destination, again=list(again))), None)


def set_aside(tx: Tx, destination: str) -> set[str]:
    """Return the keys of unsent messages that are set aside."""
    return set(tx.scalars(_SET_ASIDE, {"destination": destination}))


def is_unsent(tx: Tx, key: str) -> bool:
    return tx.scalar(_IS_UNSENT, {"key": key}) is not None


def message_of(tx: Tx, key: str) -> str | None:
    found: str | None = tx.scalar(select(posts.c.message_id).where(posts.c.key == key))
    return found


def mentioning(tx: Tx, destination: str, text: str) -> list[FrozenPost]:
    """Read and lock the messages, sent or not, with this text anywhere in their cards."""
    query = _POSTS.where(posts.c.cards.cast(Text).contains(text))
    return _frozen(tx, query.with_for_update(of=posts), destination)


def mark_all_sent(tx: Tx, destination: str, now: datetime) -> None:
    unsent = update(posts).where(_UNSENT, posts_of(destination))
    tx.execute(unsent.values(sent_at=now, message_id=posts.c.key))


def drop_unsent(tx: Tx, destination: str) -> None:
    """Delete the unsent messages. Their receipts stay, so that the papers do not come back."""
    tx.execute(delete(posts).where(_UNSENT, posts_of(destination)))


def posts_of(destination: str) -> ColumnElement[bool]:
    return posts.c.digest_id.in_(select(digests.c.id).where(digests.c.destination == destination))


def _frozen(tx: Tx, query: Select[Any], destination: str, **more: Any) -> list[FrozenPost]:
    rows = tx.execute(query, {"destination": destination, **more})
    return [FrozenPost(**row) for row in rows.mappings()]


def entries_of(tx: Tx, digest_id: int) -> list[dict[str, Any]]:
    return tx.scalar(_ENTRIES, {"digest": digest_id}) or []


def count_unsent(tx: Tx) -> int:
    return tx.scalar(select(func.count()).where(_UNSENT)) or 0


def first_message(tx: Tx, digest_id: int) -> str:
    return tx.scalar(_FIRST_MESSAGE, {"digest": digest_id}) or ""


def receipts_for(tx: Tx, destination: str, paper_ids: Iterable[str]) -> list[Receipt]:
    return [
        Receipt(change_in(row), row.composed_at, not row.pending)
        for batch in batches(paper_ids)
        for row in tx.execute(_RECEIPTS, {"destination": destination, "ids": batch})
    ]


def last(tx: Tx, destination: str) -> tuple[int, datetime] | None:
    """Return the newest digest's id and time."""
    query = select(digests.c.id, digests.c.composed_at).where(digests.c.destination == destination)
    row = tx.execute(query.order_by(digests.c.id.desc()).limit(1)).first()
    return (row.id, row.composed_at) if row else None


def papers_in(tx: Tx, digest_id: int) -> list[str]:
    query = select(receipts.c.paper_id).where(receipts.c.digest_id == digest_id)
    return sorted(set(tx.scalars(query)))


def papers_under(tx: Tx, destination: str, message_id: str) -> set[str]:
    """Return the papers of the digest that has this message, or those in this forum post."""
    ours = posts_of(destination)
    digest = select(posts.c.digest_id).where(ours, posts.c.message_id == message_id).correlate(None)
    in_post = posts.c.message_id.startswith(f"{message_id}/", autoescape=True)
    found = tx.scalars(select(posts.c.cards).where(ours, posts.c.digest_id.in_(digest) | in_post))
    return {paper for cards in found for card in cards for paper in card.get("papers", ())}
