"""Changes queued for follows, and what became of each."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Select, bindparam, delete, exists, func, select, union, update

from storage.database import Tx
from storage.papers.baseline import change_in, key_of
from storage.records import Change, Follow, FollowKind, Match, Outcome
from storage.sql import batches, insert_many
from storage.tables import changes, destinations, extras, follows, matches, receipts

_KEY = ["follow_id", "paper_id", "version", "kind"]
_RESULT = ["outcome", "reason", "digest_id", "place"]
_RECEIVED = exists().where(*(receipts.c[n] == matches.c[n] for n in ["destination", *_KEY[1:]]))
_ALL = (
    select(matches, changes.c.from_version, changes.c.day)
    .join(changes)
    .order_by(matches.c.follow_id, matches.c.version)
)
_HERE = _ALL.where(matches.c.destination == bindparam("destination"))
_WITH_OUTCOME = _HERE.where(matches.c.outcome.in_(bindparam("outcomes")))
_OF_PAPER = _HERE.where(matches.c.paper_id == bindparam("paper"))
_SKIPPED_UNTOLD = _HERE.where(matches.c.outcome == Outcome.SKIPPED, matches.c.digest_id.is_(None))
_MARK_TOLD = (
    update(matches)
    .where(matches.c.destination == bindparam("here"), matches.c.outcome == Outcome.SKIPPED)
    .where(matches.c.digest_id.is_(None))
    .values(digest_id=bindparam("digest"))
)
_OF_FOLLOW = _ALL.where(
    matches.c.follow_id == bindparam("follow"), matches.c.outcome.in_(bindparam("outcomes"))
)
_PAPERS_WITH = select(matches.c.follow_id, matches.c.paper_id).where(
    matches.c.outcome.in_(bindparam("outcomes")), matches.c.follow_id.in_(bindparam("ids"))
)
_SHOWN_FOR = (
    select(matches.c.follow_id, matches.c.paper_id)
    .distinct()
    .where(matches.c.outcome.in_((Outcome.POSTED, Outcome.ASKED, Outcome.HELD)))
    .where(matches.c.paper_id.in_(bindparam("ids")))
)
_STILL_FOLLOWED = (
    select(follows.c.id)
    .where(follows.c.id.in_(bindparam("ids")))
    .order_by(follows.c.id)
    .with_for_update(read=True, key_share=True)
)


def queue(
    tx: Tx, found: Sequence[tuple[Follow, Change]], outcome: Outcome = Outcome.WAITING
) -> None:
    alive = still_followed(tx, {follow.id for follow, _ in found})
    rows = [
        (follow.id, *change[:3], follow.destination, outcome, "", None, None)
        for follow, change in found
        if follow.id in alive
    ]
    insert_many(tx, list(matches.c), rows, "DO NOTHING")


def settle(tx: Tx, destination: str, settled: Sequence[Match]) -> None:
    """Store each match's outcome. If a match is given twice, the later one counts."""
    alive = still_followed(tx, {match.follow_id for match in settled})
    last = {(m.follow_id, *m.change[:3]): m for m in settled if m.follow_id in alive}
    rows = [
        (*key, destination, m.outcome, m.reason, m.digest_id, m.place) for key, m in last.items()
    ]
    updates = ", ".join(f"{name} = excluded.{name}" for name in _RESULT)
    insert_many(tx, list(matches.c), rows, f"({', '.join(_KEY)}) DO UPDATE SET {updates}")


def with_unread(tx: Tx) -> list[str]:
    """Return the destinations in which a match waits for its paper's page."""
    settings = destinations.c
    its = (matches.c.destination == settings.address) & (matches.c.outcome == Outcome.UNREAD)
    return sorted(tx.scalars(select(settings.address).where(exists().where(its))))


def remove_unread(tx: Tx, follow: Follow, change: Change) -> bool:
    """Delete a match if it still waits for its paper's page. Returns whether it did."""
    query = delete(matches).filter_by(follow_id=follow.id, outcome=Outcome.UNREAD, **key_of(change))
    return bool(tx.execute(query).rowcount)


def still_followed(tx: Tx, ids: Iterable[int]) -> set[int]:
    """Return and lock the follows that exist, so that an unfollow cannot fail our insert."""
    found = (tx.scalars(_STILL_FOLLOWED, {"ids": batch}) for batch in batches(sorted(ids)))
    return {follow_id for batch in found for follow_id in batch}


def with_outcome(tx: Tx, destination: str, *outcomes: Outcome) -> list[Match]:
    return _read(tx, _WITH_OUTCOME, destination=destination, outcomes=outcomes)


def of_follow(tx: Tx, follow_id: int, *outcomes: Outcome) -> list[Match]:
    return _read(tx, _OF_FOLLOW, follow=follow_id, outcomes=outcomes)


def of_paper(tx: Tx, destination: str, paper_id: str) -> list[Match]:
    return _read(tx, _OF_PAPER, destination=destination, paper=paper_id)


def papers_of(tx: Tx, follow_id: int) -> set[str]:
    return set(tx.scalars(select(matches.c.paper_id).where(matches.c.follow_id == follow_id)))


def shown_for(tx: Tx, paper_ids: Iterable[str]) -> list[tuple[int, str]]:
    """Return each follow and paper, among these papers, that was or may have been posted."""
    return [
        (follow_id, paper_id)
        for batch in batches(paper_ids)
        for follow_id, paper_id in tx.execute(_SHOWN_FOR, {"ids": batch})
    ]


def papers_with(
    tx: Tx, follow_ids: Iterable[int], outcomes: Sequence[Outcome]
) -> dict[int, set[str]]:
    """Return the ids of the papers with these outcomes, by follow."""
    found: dict[int, set[str]] = {}
    for batch in batches(follow_ids):
        for follow_id, paper_id in tx.execute(_PAPERS_WITH, {"ids": batch, "outcomes": outcomes}):
            found.setdefault(follow_id, set()).add(paper_id)
    return found


def skipped_untold(tx: Tx, destination: str) -> list[Match]:
    """Return the skipped namesakes that no digest has counted, as none was posted since."""
    return _read(tx, _SKIPPED_UNTOLD, destination=destination)


def mark_skipped_told(tx: Tx, destination: str, digest_id: int) -> None:
    tx.execute(_MARK_TOLD, {"here": destination, "digest": digest_id})


def counted(tx: Tx, destination: str, paper_ids: Iterable[str]) -> list[Match]:
    """Return the matches of these papers that a digest counted without showing them."""
    query = _WITH_OUTCOME.where(matches.c.paper_id.in_(bindparam("ids")))
    values = {"destination": destination, "outcomes": [Outcome.COUNTED]}
    return [m for batch in batches(paper_ids) for m in _read(tx, query, ids=batch, **values)]


def changes_to_compare(tx: Tx) -> list[Change]:
    """Return the changes that wait for active destinations that would show a revision."""
    settings = destinations.c
    query = (
        select(changes)
        .select_from(changes.join(matches))
        .join(follows, follows.c.id == matches.c.follow_id)
        .join(destinations, settings.address == matches.c.destination)
        .where(matches.c.outcome == Outcome.WAITING, settings.revisions != "none")
        .where(~settings.paused, ~settings.suspended, settings.removed_at.is_(None))
        .where((follows.c.kind == FollowKind.AUTHOR) | (settings.topics == "all"))
    )
    return [change_in(row) for row in tx.execute(query.distinct())]


def papers_waiting(tx: Tx, destination: str | None = None) -> int:
    """Count the papers that wait for a digest, including citing papers."""
    queues = []
    for queue in (matches.c, extras.c):
        query = select(queue.destination, queue.paper_id).where(queue.outcome == Outcome.WAITING)
        queues.append(query.where(queue.destination == destination) if destination else query)
    return tx.scalar(select(func.count()).select_from(union(*queues).subquery())) or 0


def requeue(tx: Tx, follow_id: int, paper_id: str | None, outcomes: Iterable[Outcome]) -> None:
    """Queue held-back matches again, unless they were posted through another follow."""
    query = update(matches).where(matches.c.follow_id == follow_id, ~_RECEIVED)
    if paper_id:
        query = query.where(matches.c.paper_id == paper_id)
    query = query.where(matches.c.outcome.in_(outcomes))
    tx.execute(query.values(outcome=Outcome.WAITING, digest_id=None))


def drop_waiting(tx: Tx, destination: str, outcome: Outcome = Outcome.DROPPED) -> None:
    here = update(matches).where(matches.c.destination == destination)
    tx.execute(here.where(matches.c.outcome == Outcome.WAITING).values(outcome=outcome))
    # These are not known to match, so they cannot be held. `digest --since` finds them again.
    tx.execute(here.where(matches.c.outcome == Outcome.UNREAD).values(outcome=Outcome.DROPPED))


def _read(tx: Tx, query: Select[Any], **values: Any) -> list[Match]:
    return [
        Match(
            row.follow_id,
            change_in(row),
            Outcome(row.outcome),
            row.reason,
            row.digest_id,
            row.place,
        )
        for row in tx.execute(query, values)
    ]
