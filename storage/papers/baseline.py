"""What arXiv last listed of each paper, and the changes found against that."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from sqlalchemy import Row, exists, or_, select

from storage.database import Tx
from storage.records import Baseline, Change, ChangeKind
from storage.sql import batches, insert_many
from storage.tables import baseline, changes, matches, receipts, versions

_ON_ARXIV = ~changes.c.paper_id.contains(":")
# Any other change was found on a followed person's profile, and would tell who is followed.
_LISTED_BY_ARXIV = _ON_ARXIV & or_(
    changes.c.kind != ChangeKind.PUBLISHED,
    exists().where(baseline.c.paper_id == changes.c.paper_id, baseline.c.published),
)


def of(tx: Tx, ids: Iterable[str]) -> dict[str, Baseline]:
    return {
        paper_id: Baseline(*rest)
        for batch in batches(ids)
        for paper_id, *rest in tx.execute(select(baseline).where(baseline.c.paper_id.in_(batch)))
    }


def advance(tx: Tx, listed: Mapping[str, Baseline], found: Sequence[Change]) -> None:
    rows = [(paper_id, *row) for paper_id, row in listed.items()]
    updates = ", ".join(f"{name} = excluded.{name}" for name in Baseline._fields)
    insert_many(tx, list(baseline.c), rows, f"(paper_id) DO UPDATE SET {updates}")
    insert_many(tx, [changes.c[name] for name in Change._fields], found, "DO NOTHING")


def changes_since(tx: Tx, day: date) -> list[Change]:
    """Return the changes that arXiv listed on or after this day."""
    query = select(*changes.c[Change._fields]).where(changes.c.day >= day, _LISTED_BY_ARXIV)
    # Unpacked, since a week has thousands and a row's attributes are slow.
    rows = tx.execute(query).all()
    return [Change(id, number, ChangeKind(kind), old, on) for id, number, kind, old, on in rows]


def new_since(tx: Tx, day: date) -> list[tuple[str, int, str]]:
    """Return the id, version and categories of each new paper listed on or after this day."""
    query = select(*versions.c["paper_id", "version", "categories"]).where(
        versions.c.paper_id == changes.c.paper_id,
        versions.c.version == changes.c.version,
        changes.c.kind == ChangeKind.NEW,
        changes.c.day >= day,
        _ON_ARXIV,
    )
    return [(id, number, categories) for id, number, categories in tx.execute(query)]


def changes_of(tx: Tx, paper_id: str, destination: str) -> list[Change]:
    """Return the changes that arXiv listed, or that another source brought to the destination."""
    key = ("paper_id", "version", "kind")
    its_own = (
        exists().where(
            table.c.destination == destination, *(table.c[n] == changes.c[n] for n in key)
        )
        for table in (matches, receipts)
    )
    query = select(changes).where(changes.c.paper_id == paper_id, or_(_LISTED_BY_ARXIV, *its_own))
    return [change_in(row) for row in tx.execute(query.order_by(changes.c.version, changes.c.day))]


def change_in(row: Row[Any]) -> Change:
    return Change(row.paper_id, row.version, ChangeKind(row.kind), row.from_version, row.day)


def key_of(change: Change) -> dict[str, Any]:
    return {"paper_id": change.paper_id, "version": change.version, "kind": change.kind}


def announcement_days(tx: Tx, limit: int) -> list[date]:
    """Return the latest days that brought new papers."""
    query = select(changes.c.day).where(changes.c.kind == ChangeKind.NEW, _ON_ARXIV).distinct()
    return list(tx.scalars(query.order_by(changes.c.day.desc()).limit(limit)))
