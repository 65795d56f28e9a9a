"""The papers that a destination's digests have shown, or its reading group has read."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import and_, exists, select

from storage.database import Tx
from storage.records import ChangeKind, Evidence, FollowKind, Outcome
from storage.tables import digests, evidence, extras, follows, matches, posts, readings, receipts


class Posted(NamedTuple):
    """A paper in a destination's history."""

    paper_id: str
    at: datetime  # of the first digest that showed it
    new: bool  # as opposed to revised, published, withdrawn or citing
    by_people: bool
    place: int | None  # among that digest's picks
    read: bool = False  # by the reading group, and `at` is then when
    namesakes: bool = False  # shown for a followed person, and since said to be someone else's


def posted_in(tx: Tx, destination: str, since: datetime | None) -> list[Posted]:
    """Return each paper once, newest first. A digest that is still unsent does not count."""
    pending = exists().where(posts.c.digest_id == digests.c.id, posts.c.sent_at.is_(None))
    its = and_(*(matches.c[n] == receipts.c[n] for n in ("destination", "paper_id", "version")))
    theirs = follows.c.id == matches.c.follow_id
    rejected = exists().where(
        evidence.c.follow_id == matches.c.follow_id,
        evidence.c.paper_id == matches.c.paper_id,
        evidence.c.kind == Evidence.REJECTED,
    )
    query = (
        select(receipts.c.paper_id, receipts.c.kind, digests.c.composed_at)
        .add_columns(matches.c.place, matches.c.outcome, follows.c.kind.label("follow"))
        .add_columns(rejected.label("rejected"))
        .select_from(receipts.join(digests).outerjoin(matches, its).outerjoin(follows, theirs))
        .where(receipts.c.destination == destination, ~pending)
        .order_by(digests.c.id, receipts.c.paper_id)
    )
    found: dict[str, Posted] = {}
    rows = tx.execute(query.where(digests.c.composed_at >= since) if since else query).all()
    for paper, kind, at, place, outcome, follow, is_rejected in rows:
        first = found.setdefault(paper, Posted(paper, at, kind == ChangeKind.NEW, False, place))
        if follow == FollowKind.AUTHOR and outcome in (Outcome.POSTED, Outcome.ASKED):
            found[paper] = first._replace(
                by_people=first.by_people or not is_rejected,
                namesakes=first.namesakes or bool(is_rejected),
            )
    added = (
        select(extras.c.paper_id, digests.c.composed_at)
        .join(digests, digests.c.id == extras.c.digest_id)
        .where(extras.c.destination == destination, extras.c.outcome == Outcome.POSTED, ~pending)
        .order_by(digests.c.id, extras.c.paper_id)
    )
    for paper, at in tx.execute(added.where(digests.c.composed_at >= since) if since else added):
        found.setdefault(paper, Posted(paper, at, False, False, None))
    read = select(readings.c.paper_id, readings.c.read_at).where(
        readings.c.destination == destination,
        readings.c.read_at >= since if since else readings.c.read_at.is_not(None),
    )
    found |= {paper: Posted(paper, at, True, False, None, True) for paper, at in tx.execute(read)}
    return sorted(found.values(), key=lambda posted: posted.at)[::-1]
