"""The queue of citing papers for digests. A row stays, so that no paper is queued twice."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import bindparam, delete, select, update

from storage.database import Tx
from storage.records import Outcome
from storage.sql import batches, insert_many
from storage.tables import extras

_UNSHOWN = [Outcome.WAITING, Outcome.HELD]
_HERE = (
    select(extras.c.kind, extras.c.paper_id)
    .where(extras.c.destination == bindparam("here"), extras.c.outcome.in_(bindparam("outcomes")))
    .order_by(extras.c.paper_id)
)


def queue(
    tx: Tx,
    destination: str,
    kind: str,
    paper_ids: Iterable[str],
    outcome: Outcome = Outcome.WAITING,
) -> None:
    """Queue papers, except those that were ever queued here as this kind."""
    rows = [(destination, kind, id, outcome, None) for id in sorted(set(paper_ids))]
    insert_many(tx, list(extras.c), rows, "DO NOTHING")


def waiting(tx: Tx, destination: str, with_held: bool = False) -> dict[str, list[str]]:
    """Return the waiting papers' ids, by kind."""
    found = defaultdict(list)
    outcomes = _UNSHOWN if with_held else [Outcome.WAITING]
    for kind, paper_id in tx.execute(_HERE, {"here": destination, "outcomes": outcomes}):
        found[kind].append(paper_id)
    return dict(found)


def of_paper(tx: Tx, destination: str, paper_id: str) -> dict[str, Outcome]:
    """Return what became of a paper in the queue, by kind."""
    query = select(extras.c.kind, extras.c.outcome).where(
        extras.c.destination == destination, extras.c.paper_id == paper_id
    )
    return {kind: Outcome(outcome) for kind, outcome in tx.execute(query)}


def settle(
    tx: Tx,
    destination: str,
    kind: str,
    paper_ids: Iterable[str],
    outcome: Outcome,
    digest_id: int | None,
) -> None:
    query = update(extras).where(extras.c.destination == destination, extras.c.kind == kind)
    query = query.values(outcome=outcome, digest_id=digest_id)
    for batch in batches(paper_ids):
        tx.execute(query.where(extras.c.paper_id.in_(batch)))


def withdraw(tx: Tx, destination: str, kind: str, paper_ids: Iterable[str]) -> None:
    """Take waiting or held papers out of the queue, as if they had never been in it."""
    query = delete(extras).where(extras.c.destination == destination, extras.c.kind == kind)
    for batch in batches(paper_ids):
        tx.execute(query.where(extras.c.outcome.in_(_UNSHOWN), extras.c.paper_id.in_(batch)))


def drop_waiting(tx: Tx, destination: str, outcome: Outcome = Outcome.DROPPED) -> None:
    query = update(extras).where(
        extras.c.destination == destination, extras.c.outcome == Outcome.WAITING
    )
    tx.execute(query.values(outcome=outcome))
