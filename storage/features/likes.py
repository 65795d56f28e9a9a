"""What members like, and the other papers that a destination's taste is learnt from.

A feature that learns of a member's interest in another way, such as a vote, calls `add` and
`remove` with a `source` of its own.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, islice, repeat, zip_longest
from typing import Any, NamedTuple

from sqlalchemy import BindParameter, Select, bindparam, delete, exists, func, select, update

from storage.database import Tx
from storage.papers.candidates import ON_ARXIV
from storage.records import Evidence, Paper
from storage.sql import batches, lock_destination, unlocked, upsert
from storage.tables import baseline, evidence, follows, likes, matches, versions

MOST_PER_MEMBER = 2000  # from one source; older ones make way
SAID = ""  # the source of a like given by command or button

_TOLD = (Evidence.KNOWN.value, Evidence.CONFIRMED.value)
_REJECTED = Evidence.REJECTED.value
_PEOPLE = (
    select(follows.c.id, func.coalesce(func.nullif(follows.c.label, ""), follows.c.name))
    .where(follows.c.destination == bindparam("here"))
    .where(exists().where(evidence.c.follow_id == follows.c.id))
    .order_by(follows.c.id.desc())
    .limit(bindparam("most"))
)


class Like(NamedTuple):
    """One member's opinion of a paper."""

    member: str  # the platform's id; empty for the operator
    paper_id: str
    less: bool = False
    # A library file's own words, for while the paper is not stored. No other destination sees them.
    title: str = ""
    abstract: str = ""
    author_line: str = ""

    @property
    def described(self) -> Paper | None:
        if not self.title:
            return None
        return Paper(self.paper_id, 1, self.title, self.author_line, self.abstract)


class Authored(NamedTuple):
    """A paper that is taken to be a followed person's."""

    follow_id: int
    person: str
    paper_id: str
    categories: list[str]
    told: bool  # someone said so; otherwise it was inferred


def add(tx: Tx, destination: str, new: Sequence[Like], source: str = SAID) -> None:
    """Store likes, the last as the newest. No other source replaces a like given by command."""
    if not new:
        return
    lock_destination(tx, destination)
    here = likes.c.destination == destination
    last = tx.scalar(select(func.max(likes.c.position)).where(here)) or 0
    rows = [
        like._asdict() | {"destination": destination, "source": source, "position": position}
        for position, like in enumerate(new, last + 1)
    ]
    insert = upsert(tx, likes)
    replaced = ("less", "source", "position", "title", "abstract", "author_line")
    tx.execute(
        insert.on_conflict_do_update(
            index_elements=list(likes.primary_key),
            set_={name: insert.excluded[name] for name in replaced},
            where=None if source == SAID else likes.c.source == source,
        ),
        rows,
    )
    for member in {like.member for like in new}:
        theirs = (here, likes.c.member == member, likes.c.source == source)
        positions = select(likes.c.position).where(*theirs).order_by(likes.c.position.desc())
        if too_old := tx.scalar(positions.offset(MOST_PER_MEMBER).limit(1)):
            tx.execute(delete(likes).where(*theirs, likes.c.position <= too_old))


def remove(
    tx: Tx,
    destination: str,
    member: str | None,
    paper_ids: Sequence[str] | None = None,
    source: str | None = None,
) -> list[str]:
    """Delete likes, and return their papers. None stands for any member, paper or source."""
    lock_destination(tx, destination)
    query = delete(likes).where(likes.c.destination == destination)
    if member is not None:
        query = query.where(likes.c.member == member)
    if paper_ids is not None:
        query = query.where(likes.c.paper_id.in_(paper_ids))
    if source is not None:
        query = query.where(likes.c.source == source)
    return list(tx.scalars(query.returning(likes.c.paper_id)))


def in_turns(tx: Tx, destination: str, limit: int) -> list[Like]:
    """Return each member's newest like, then their second, and so on, to crowd nobody out."""
    rows = tx.execute(_in_turns(), {"here": destination, "most": limit})
    return [Like._make(row) for row in rows]


@cache
def _in_turns() -> Select[Any]:
    turn = func.row_number().over(
        partition_by=(likes.c.member, likes.c.source, likes.c.less),
        order_by=likes.c.position.desc(),
    )
    usable = (likes.c.title != "") | exists().where(versions.c.paper_id == likes.c.paper_id)
    query = _likes(bindparam("here")).where(usable).order_by(turn, likes.c.position.desc())
    return query.limit(bindparam("most"))


def newest(tx: Tx, destination: str, member: str, limit: int) -> list[Like]:
    query = _likes(destination).where(likes.c.member == member).order_by(likes.c.position.desc())
    return [Like._make(row) for row in tx.execute(query.limit(limit))]


def _likes(destination: str | BindParameter[str]) -> Select[Any]:
    return select(*(likes.c[name] for name in Like._fields)).where(
        likes.c.destination == destination
    )


def tally(tx: Tx, destination: str) -> dict[bool, tuple[int, int]]:
    """Count the papers and the members, for likes (False) and for dislikes (True)."""
    counts = (func.count(column.distinct()) for column in (likes.c.paper_id, likes.c.member))
    query = select(likes.c.less, *counts).where(likes.c.destination == destination)
    return {row[0]: (row[1], row[2]) for row in tx.execute(query.group_by(likes.c.less))}


def mark_due(tx: Tx, destination: str, paper_ids: Iterable[str]) -> None:
    """Note that these papers, which the destination likes, are still to be fetched."""
    lock_destination(tx, destination)
    here = update(likes).where(likes.c.destination == destination).values(due=True)
    for batch in batches(paper_ids):
        tx.execute(here.where(likes.c.paper_id.in_(batch)))


def mark_fetched(tx: Tx, paper_ids: Iterable[str]) -> None:
    """Clear `due` in every destination. A like that another writer has locked stays due."""
    for batch in batches(paper_ids):
        waiting = (likes.c.due == True) & likes.c.paper_id.in_(batch)  # noqa: E712
        tx.execute(update(likes).where(unlocked(tx, likes, waiting)).values(due=False))


def due(tx: Tx, limit: int) -> list[str]:
    """Return liked papers that are still to be fetched, taking the destinations in turn."""
    turn = func.row_number().over(
        partition_by=likes.c.destination, order_by=likes.c.position.desc()
    )
    query = select(likes.c.paper_id).where(likes.c.due == True).order_by(turn)  # noqa: E712
    return list(dict.fromkeys(tx.scalars(query.limit(limit))))


def authored(tx: Tx, destination: str, people: int, limit: int) -> list[Authored]:
    """Return papers by the people followed last: each one's newest, then their second, and on."""
    names = {row[0]: row[1] for row in tx.execute(_PEOPLE, {"here": destination, "most": people})}
    if not names:
        return []
    theirs: dict[int, dict[str, bool]] = {follow_id: {} for follow_id in names}
    rows = tx.execute(select(evidence).where(evidence.c.follow_id.in_(names))).all()
    for follow_id, paper_id, kind in rows:
        theirs[follow_id][paper_id] = kind in _TOLD or theirs[follow_id].get(paper_id, False)
    for follow_id, paper_id, kind in rows:
        if kind == _REJECTED:
            del theirs[follow_id][paper_id]
    newest_first = (  # ids from before 2007 begin with a letter
        zip(repeat(follow_id), sorted(ids, key=lambda id: (id[0].isdigit(), id), reverse=True))
        for follow_id, ids in theirs.items()
    )
    chosen = list(islice(filter(None, chain.from_iterable(zip_longest(*newest_first))), limit))
    listed = select(versions.c.paper_id, versions.c.categories)
    stored = tx.execute(listed.where(versions.c.paper_id.in_({id for _, id in chosen})))
    categories = {paper_id: text.split() for paper_id, text in stored}
    return [
        Authored(follow_id, names[follow_id], id, categories[id], theirs[follow_id][id])
        for follow_id, id in chosen
        if id in categories
    ]


def matched(tx: Tx, destination: str, limit: int) -> list[str]:
    """Return the newest papers that the destination's follows matched, shown or not."""
    query = select(matches.c.paper_id).where(matches.c.destination == destination).distinct()
    return list(tx.scalars(query.order_by(matches.c.paper_id.desc()).limit(limit)))


def last_stored(tx: Tx) -> int:
    """Return a number that rises with every version stored."""
    return tx.scalar(select(func.max(versions.c.number))) or 0


def listed(tx: Tx, ids: Sequence[str]) -> Sequence[str]:
    """Keep the papers that a poll has listed, or before the first poll, all."""
    if not tx.scalar(select(baseline.c.paper_id).limit(1)):
        return ids
    return tx.scalars(select(baseline.c.paper_id).where(baseline.c.paper_id.in_(ids))).all()


def recently_stored(tx: Tx, limit: int) -> list[str]:
    """Return the papers that polls stored last, or before the first poll, any stored last."""
    query = select(versions.c.paper_id).where(ON_ARXIV).order_by(versions.c.number.desc())
    if tx.scalar(select(baseline.c.paper_id).limit(1)):
        query = query.where(exists().where(baseline.c.paper_id == versions.c.paper_id))
    return list(tx.scalars(query.limit(limit)))
