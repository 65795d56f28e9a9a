"""Follows' links to authors' profiles at OpenAlex, and the papers seen on those."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from datetime import date
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, select, update

from storage.database import Tx
from storage.follows import follows
from storage.paper_ids import is_arxiv
from storage.records import ChangeKind, Evidence, FollowKind, Outcome
from storage.sql import batches, insert_many, lock_destination
from storage.tables import (
    evidence,
    matches,
    profile_checks,
    profile_links,
    profile_papers,
    profile_watches,
    receipts,
)
from storage.tables import follows as follows_table

GIVEN = "given"
BY_ORCID = "orcid"

_PAPERS = (
    select(profile_papers)
    .where(profile_papers.c.follow_id.in_(bindparam("ids")))
    .order_by(profile_papers.c.work_id)
)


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


class LinkCheck(NamedTuple):
    """When a follow's links were last worked out, and from what."""

    day: date
    basis: str


class ProfilePaper(NamedTuple):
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
    found_by: str  # the keys of the links that lead to it, with spaces
    sketch: str = ""


def links_of(tx: Tx, follow_ids: Iterable[int]) -> dict[int, list[Link]]:
    found: dict[int, list[Link]] = {follow_id: [] for follow_id in follow_ids}
    for batch in batches(found):
        query = select(profile_links).where(profile_links.c.follow_id.in_(batch))
        for row in tx.execute(query.order_by(profile_links.c.key)):
            found[row.follow_id].append(Link(*row))
    return found


def linked(tx: Tx, follow_ids: Iterable[int]) -> dict[int, list[str]]:
    """Return each follow's author ids."""
    links = links_of(tx, follow_ids)
    return {n: [link.key for link in its if not link.is_orcid] for n, its in links.items()}


def set_links(tx: Tx, follow_id: int, links: Sequence[Link]) -> None:
    tx.execute(delete(profile_links).where(profile_links.c.follow_id == follow_id))
    insert_many(tx, list(profile_links.c), links)


def move(tx: Tx, link: Link, survivor: str) -> None:
    """Point a link at the profile into which its own was merged."""
    follows.locked(tx, link.follow_id)
    links = {one.key: one for one in links_of(tx, [link.follow_id])[link.follow_id]}
    if links.pop(link.key, None):
        links[survivor] = link._replace(key=survivor, moved=True)
        set_links(tx, link.follow_id, list(links.values()))


def mark_read(tx: Tx, follow_id: int, keys: Iterable[str], day: date, *, watched: bool) -> None:
    these = (profile_links.c.follow_id == follow_id) & profile_links.c.key.in_(keys)
    tx.execute(update(profile_links).where(these).values(read_on=day, watched=watched, moved=False))


def unlink(tx: Tx, follow_id: int, keys: Container[str] | None = None) -> None:
    """Delete these links, or all of the follow's, and the papers that only they brought."""
    links = links_of(tx, [follow_id])[follow_id]
    left = {link.key: link for link in links if keys is not None and link.key not in keys}
    set_links(tx, follow_id, [link._replace(moved=True) for link in left.values()])
    tx.execute(delete(profile_checks).where(profile_checks.c.follow_id == follow_id))
    rows = papers_of(tx, [follow_id])[follow_id]
    for gone in batches(row for row in rows if left.keys().isdisjoint(row.found_by.split())):
        works = profile_papers.c.work_id.in_([row.work_id for row in gone])
        tx.execute(delete(profile_papers).where(profile_papers.c.follow_id == follow_id, works))
        # A journal version is queued under its own id where its preprint is not stored.
        ids = [id for row in gone for id in (row.paper_id, *row.keys.split()) if not is_arxiv(id)]
        follows.drop_evidence(tx, follow_id, [Evidence.PRESUMED], ids)
        unposted = (matches.c.follow_id == follow_id) & (matches.c.outcome == Outcome.WAITING)
        dropped = update(matches).where(unposted, matches.c.paper_id.in_(ids))
        tx.execute(dropped.values(outcome=Outcome.MUTED, reason="its profile was unlinked"))


def unwatch(tx: Tx, follow_ids: Iterable[int]) -> None:
    for batch in batches(follow_ids):
        theirs = update(profile_links).where(profile_links.c.follow_id.in_(batch))
        tx.execute(theirs.values(watched=False))
        tx.execute(delete(profile_watches).where(profile_watches.c.follow_id.in_(batch)))


def watch(tx: Tx, destination: str, day: date) -> None:
    """Note that its people's papers from outside arXiv are wanted from this day, at the latest."""
    lock_destination(tx, destination)
    people = (f for f in follows.of(tx, destination) if f.wish.kind is FollowKind.AUTHOR)
    insert_many(tx, list(profile_watches.c), [(f.id, day) for f in people], "DO NOTHING")


def watched_since(tx: Tx) -> dict[int, date]:
    return {row.follow_id: row.since for row in tx.execute(select(profile_watches))}


def checks_of(tx: Tx, follow_ids: Iterable[int]) -> dict[int, LinkCheck]:
    return {
        follow_id: LinkCheck(*rest)
        for batch in batches(follow_ids)
        for follow_id, *rest in tx.execute(
            select(profile_checks).where(profile_checks.c.follow_id.in_(batch))
        )
    }


def set_check(tx: Tx, follow_id: int, check: LinkCheck) -> None:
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


def papers_of(tx: Tx, follow_ids: Iterable[int]) -> dict[int, list[ProfilePaper]]:
    found: dict[int, list[ProfilePaper]] = {follow_id: [] for follow_id in follow_ids}
    for batch in batches(found):
        for row in tx.execute(_PAPERS, {"ids": batch}):
            found[row.follow_id].append(ProfilePaper(*row))
    return found


def add_papers(tx: Tx, listed: Sequence[ProfilePaper]) -> None:
    updates = ", ".join(f"{name} = excluded.{name}" for name in ProfilePaper._fields[2:])
    insert_many(tx, list(profile_papers.c), listed, f"(follow_id, work_id) DO UPDATE SET {updates}")


def posted_outside_arxiv(tx: Tx, destination: str, limit: int) -> list[str]:
    """Return the ids of the posted papers that are not arXiv's, the latest first."""
    query = select(receipts.c.paper_id).where(
        receipts.c.destination == destination,
        receipts.c.kind.in_([ChangeKind.NEW, ChangeKind.PUBLISHED]),
        receipts.c.paper_id.contains(":"),
    )
    return list(tx.scalars(query.order_by(receipts.c.digest_id.desc()).limit(limit)))


def sketches_of(tx: Tx, destination: str, paper_ids: Iterable[str]) -> dict[str, str]:
    """The sketches of these papers' abstracts, as the profiles of its follows have them."""
    theirs = select(follows_table.c.id).where(follows_table.c.destination == destination)
    query = select(profile_papers.c.paper_id, profile_papers.c.sketch).where(
        profile_papers.c.follow_id.in_(theirs), profile_papers.c.sketch != ""
    )
    return {
        paper_id: sketch
        for batch in batches(paper_ids)
        for paper_id, sketch in tx.execute(query.where(profile_papers.c.paper_id.in_(batch)))
    }
