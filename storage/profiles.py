"""Follows' links to authors' profiles at OpenAlex, and the papers seen on those."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from sqlalchemy import delete, func, select, update

from storage.database import Tx
from storage.records import ChangeKind, Evidence
from storage.sql import batches, insert_many
from storage.tables import (
    destinations,
    evidence,
    follows,
    profile_checks,
    profile_links,
    profile_papers,
    receipts,
)

GIVEN = "given"
BY_ORCID = "orcid"


class Link(NamedTuple):
    follow_id: int
    key: str  # an author id, or an ORCID: some works have only that
    origin: str  # GIVEN, BY_ORCID, or the arXiv paper on which it was found
    read_on: date | None = None
    watched: bool = False  # it has had its silent first reading, so what comes now is news
    moved: bool = False  # since it was last read, so it may have gained another profile's works

    @property
    def is_orcid(self) -> bool:
        return not self.key.startswith("A")


class Check(NamedTuple):
    """When a follow's links were last worked out, and from what."""

    day: date
    basis: str


class Listed(NamedTuple):
    """A record on a follow's profile."""

    follow_id: int
    work_id: str
    paper_id: str  # the same for all records of one paper
    keys: str  # every id that it has, with spaces
    title: str
    author_line: str  # its beginning
    venue: str  # empty unless it is published
    doi: str
    by_orcid: bool  # it bears the follow's own ORCID


def served(tx: Tx) -> list[str]:
    """The destinations that are being served and follow anyone."""
    query = select(destinations.c.address).where(
        destinations.c.removed_at.is_(None),
        destinations.c.address.in_(select(follows.c.destination)),
    )
    return list(tx.scalars(query.order_by(destinations.c.address)))


def links_of(tx: Tx, follow_ids: Iterable[int]) -> dict[int, list[Link]]:
    found: dict[int, list[Link]] = {follow_id: [] for follow_id in follow_ids}
    for batch in batches(found):
        query = select(profile_links).where(profile_links.c.follow_id.in_(batch))
        for row in tx.execute(query.order_by(profile_links.c.key)):
            found[row.follow_id].append(Link(*row))
    return found


def linked(tx: Tx, follow_ids: Iterable[int]) -> dict[int, list[str]]:
    """Each follow's author ids."""
    links = links_of(tx, follow_ids)
    return {n: [link.key for link in its if not link.is_orcid] for n, its in links.items()}


def set_links(tx: Tx, follow_id: int, links: Sequence[Link]) -> None:
    tx.execute(delete(profile_links).where(profile_links.c.follow_id == follow_id))
    insert_many(tx, list(profile_links.c), links)


def forget_papers(tx: Tx, follow_id: int) -> None:
    """They may be a stranger's. The links that are left get a first reading again."""
    tx.execute(delete(profile_papers).where(profile_papers.c.follow_id == follow_id))
    theirs = update(profile_links).where(profile_links.c.follow_id == follow_id)
    tx.execute(theirs.values(read_on=None, watched=False))


def unlink(tx: Tx, follow_id: int) -> None:
    """Until the links have been worked out afresh."""
    for table in (profile_links, profile_papers, profile_checks):
        tx.execute(delete(table).where(table.c.follow_id == follow_id))


def unwatch(tx: Tx, follow_ids: Iterable[int]) -> None:
    for batch in batches(follow_ids):
        theirs = update(profile_links).where(profile_links.c.follow_id.in_(batch))
        tx.execute(theirs.values(watched=False))


def checks_of(tx: Tx, follow_ids: Iterable[int]) -> dict[int, Check]:
    return {
        follow_id: Check(*rest)
        for batch in batches(follow_ids)
        for follow_id, *rest in tx.execute(
            select(profile_checks).where(profile_checks.c.follow_id.in_(batch))
        )
    }


def set_check(tx: Tx, follow_id: int, check: Check) -> None:
    newer = "(follow_id) DO UPDATE SET day = excluded.day, basis = excluded.basis"
    insert_many(tx, list(profile_checks.c), [(follow_id, *check)], newer)


def evidence_counts(tx: Tx, follow_ids: Iterable[int]) -> dict[int, Counter[Evidence]]:
    found: dict[int, Counter[Evidence]] = defaultdict(Counter)
    for batch in batches(follow_ids):
        both = evidence.c.follow_id, evidence.c.kind
        query = select(*both, func.count()).where(evidence.c.follow_id.in_(batch)).group_by(*both)
        for follow_id, kind, count in tx.execute(query):
            found[follow_id][Evidence(kind)] = count
    return found


def papers_of(tx: Tx, follow_ids: Iterable[int]) -> dict[int, list[Listed]]:
    found: dict[int, list[Listed]] = {follow_id: [] for follow_id in follow_ids}
    for batch in batches(found):
        query = select(profile_papers).where(profile_papers.c.follow_id.in_(batch))
        for row in tx.execute(query.order_by(profile_papers.c.work_id)):
            found[row.follow_id].append(Listed(*row))
    return found


def add_papers(tx: Tx, listed: Sequence[Listed]) -> None:
    updates = ", ".join(f"{name} = excluded.{name}" for name in Listed._fields[2:])
    insert_many(tx, list(profile_papers.c), listed, f"(follow_id, work_id) DO UPDATE SET {updates}")


def posted_outside_arxiv(tx: Tx, destination: str, limit: int) -> list[str]:
    """The latest first."""
    query = select(receipts.c.paper_id).where(
        receipts.c.destination == destination,
        receipts.c.kind.in_([ChangeKind.NEW, ChangeKind.PUBLISHED]),
        receipts.c.paper_id.contains(":"),
    )
    return list(tx.scalars(query.order_by(receipts.c.digest_id.desc()).limit(limit)))
