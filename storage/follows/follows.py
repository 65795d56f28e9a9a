"""Follows, and the evidence about who each one means."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import bindparam, delete, exists, func, insert, select, update

from storage.database import Tx
from storage.records import About, Evidence, Follow, FollowKind, HistoryDue, Outcome, Wish
from storage.sql import batches, insert_many, lock_destination
from storage.tables import evidence, follows, matches

EvidenceRow = tuple[int, str, Evidence]  # a follow's id, a paper's id and the kind

_STRENGTH = {kind: rank for rank, kind in enumerate(Evidence)}
_OF = select(follows).where(follows.c.destination == bindparam("here")).order_by(follows.c.id)
_EVIDENCE = select(evidence).where(evidence.c.follow_id.in_(bindparam("ids")))


def add_many(tx: Tx, new: Sequence[Follow]) -> list[Follow]:
    """Insert follows of one destination, and return them with their new ids."""
    if not new:
        return []
    rows = [
        {"destination": f.destination, "key": f.key, "added_by": f.added_by} | _columns(f)
        for f in new
    ]
    added = tx.execute(insert(follows).returning(follows.c.kind, follows.c.key, follows.c.id), rows)
    ids = {(kind, key): follow_id for kind, key, follow_id in added}
    return [replace(follow, id=ids[follow.wish.kind, follow.key]) for follow in new]


def rewrite(tx: Tx, changed: Sequence[Follow]) -> None:
    if changed:
        statement = update(follows).where(follows.c.id == bindparam("follow"))
        tx.execute(statement, [{"follow": f.id} | _columns(f) for f in changed])


def change(tx: Tx, follow_id: int, /, **fields: Any) -> None:
    tx.execute(update(follows).where(follows.c.id == follow_id).values(fields))


def remove(tx: Tx, ids: Iterable[int]) -> None:
    for batch in batches(sorted(ids)):
        theirs = select(follows.c.destination).where(follows.c.id.in_(batch)).distinct()
        for address in sorted(tx.scalars(theirs)):
            lock_destination(tx, address)
        tx.execute(delete(follows).where(follows.c.id.in_(batch)))


def get(tx: Tx, follow_id: int) -> Follow | None:
    found = _where(tx, follows.c.id == follow_id)
    return found[0] if found else None


def locked(tx: Tx, follow_id: int) -> Follow | None:
    """Return the follow, and keep others from changing it until the transaction ends."""
    if follow := get(tx, follow_id):
        lock_destination(tx, follow.destination)
    return follow and get(tx, follow_id)


def of(tx: Tx, destination: str) -> list[Follow]:
    return [_follow(row) for row in tx.execute(_OF, {"here": destination}).all()]


def topics(tx: Tx, destination: str) -> list[Follow]:
    return _where(tx, follows.c.destination == destination, follows.c.kind == FollowKind.TOPIC)


def followed(tx: Tx, kind: FollowKind) -> list[str]:
    """Return each name or phrase once, however many destinations follow it."""
    return list(tx.scalars(select(follows.c.name).where(follows.c.kind == kind).distinct()))


def last_id(tx: Tx) -> int:
    """Return the highest id, which rises whenever a follow is added."""
    return tx.scalar(select(func.max(follows.c.id))) or 0


def named(tx: Tx, kind: FollowKind, names: Iterable[str]) -> list[Follow]:
    return [
        follow
        for batch in batches(names)
        for follow in _where(tx, follows.c.kind == kind, follows.c.name.in_(batch))
    ]


def awaiting_history(tx: Tx, limit: int, *, with_waiting_papers: bool) -> list[Follow]:
    query = select(follows).where(follows.c.history_due > HistoryDue.NO)
    if with_waiting_papers:
        waiting = (matches.c.follow_id == follows.c.id) & (matches.c.outcome == Outcome.WAITING)
        query = query.where(exists().where(waiting))
    rows = tx.execute(query.order_by(follows.c.history_due, follows.c.id).limit(limit))
    return [_follow(row) for row in rows]


def evidence_of(tx: Tx, follow_ids: Iterable[int]) -> dict[int, dict[str, Evidence]]:
    """For each follow, the strongest evidence about each paper."""
    found: dict[int, dict[str, Evidence]] = {follow_id: {} for follow_id in follow_ids}
    for batch in batches(found):
        rows = tx.execute(_EVIDENCE, {"ids": batch}).all()
        for row in sorted(rows, key=lambda row: (_STRENGTH[row.kind], row.paper_id)):
            found[row.follow_id][row.paper_id] = Evidence(row.kind)
    return found


def add_evidence(tx: Tx, follow_id: int, kind: Evidence, paper_ids: Iterable[str]) -> None:
    rows = [(follow_id, paper_id, kind) for paper_id in sorted(set(paper_ids))]
    insert_many(tx, list(evidence.c), rows, "DO NOTHING")


def drop_evidence(
    tx: Tx, follow_id: int, kinds: Iterable[Evidence], paper_ids: Iterable[str] | None = None
) -> None:
    """Delete evidence of these kinds about the given papers, or about all papers."""
    query = delete(evidence).where(evidence.c.follow_id == follow_id, evidence.c.kind.in_(kinds))
    if paper_ids is None:
        tx.execute(query)
    for batch in batches(paper_ids or ()):
        tx.execute(query.where(evidence.c.paper_id.in_(batch)))


def exchange_evidence(tx: Tx, dropped: Sequence[EvidenceRow], added: Sequence[EvidenceRow]) -> None:
    if dropped:
        names = ("follow_id", "paper_id", "kind")
        statement = delete(evidence).where(*(evidence.c[n] == bindparam(n) for n in names))
        tx.execute(statement, [dict(zip(names, row, strict=True)) for row in dropped])
    insert_many(tx, list(evidence.c), added, "DO NOTHING")


def _where(tx: Tx, *conditions: Any) -> list[Follow]:
    rows = tx.execute(select(follows).where(*conditions).order_by(follows.c.id))
    return [_follow(row) for row in rows]


def _columns(follow: Follow) -> dict[str, Any]:
    wish = follow.wish
    profile = {
        "publications": wish.publications,
        "coauthors": wish.coauthors,
        "interests": wish.interests,
        **({"about": wish.about._asdict()} if any(wish.about) else {}),
        **({"profiles": wish.profiles} if wish.profiles else {}),
        **({"unchosen": wish.unchosen} if wish.unchosen else {}),
        **({"choice_skipped": True} if wish.choice_skipped else {}),
    }
    return {
        "kind": wish.kind,
        "name": wish.name,
        "label": wish.label,
        "categories": " ".join(wish.categories),
        "anyone": wish.anyone,
        "group_label": wish.group,
        "orcid": wish.orcid,
        "member": wish.member,
        "profile": profile if any(profile.values()) else None,
        "history_due": follow.history_due,
    }


def _follow(row: Sequence[Any]) -> Follow:
    # Unpacked, since a poll may load tens of thousands and a row's attributes are slow.
    follow_id, destination, kind, key, name, label, categories, anyone, *rest = row
    group, orcid, member, profile, added_by, due, total, people = rest
    wish = Wish(
        name, FollowKind(kind), label, tuple(categories.split()), anyone, group, orcid, member
    )
    if profile:
        about: dict[str, Any] = {
            part: tuple(said) if isinstance(said, list) else said
            for part, said in profile.get("about", {}).items()
        }
        wish = replace(
            wish,
            publications=tuple(profile.get("publications", ())),
            coauthors=tuple(map(tuple, profile.get("coauthors", ()))),
            interests=tuple(profile.get("interests", ())),
            about=About(**about),
            profiles=tuple(map(tuple, profile.get("profiles", ()))),
            unchosen=tuple(profile.get("unchosen", ())),
            choice_skipped=profile.get("choice_skipped", False),
        )
    return Follow(follow_id, destination, key, wish, added_by, HistoryDue(due), total, people)
