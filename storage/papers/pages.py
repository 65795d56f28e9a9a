"""What was read of papers' HTML pages, and the queue of pages that destinations wait for."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from enum import IntEnum
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, delete, exists, func, select, tuple_

from storage.database import Tx
from storage.paper_ids import is_arxiv
from storage.sql import batches, insert_many, lock_destination, upsert
from storage.tables import destinations, pages
from storage.tables import page_requests as requests

PageId = tuple[str, int]  # a paper's id and version

MOST_REQUESTS = 3000  # of one destination at one urgency; beyond that, the oldest are dropped
MOST_AHEAD = 20  # of one destination at an urgency that goes before others' followed papers
FRESH = timedelta(days=1)  # newer requests go first, so that a backlog does not make all late
ABSENT = "absent"  # the problem of a version for which arXiv offers no page


class Urgency(IntEnum):
    """The order of the queue. Within one urgency, destinations take turns."""

    COMMAND = 0
    DOUBTFUL = 1  # the page may settle whose paper it is
    FOLLOWED = 2  # for the next digest
    BACKGROUND = 3
    SCAN = 4


class Places(NamedTuple):
    """Where a paper's authors work."""

    institutions: Sequence[str] = ()
    affiliations: Sequence[tuple[str, Sequence[str]]] = ()  # an author, and their institutions


class Attempt(NamedTuple):
    """How the last attempt at a page ended."""

    fetched_at: datetime
    problem: str = ""  # empty if it was read; else ABSENT, or the cause as a sentence
    failures: int = 0
    retry_at: datetime | None = None  # None once the outcome is final
    code: str = ""
    places: Places = Places()


class PageRequest(NamedTuple):
    page: PageId
    urgency: Urgency


_ITS_PAGE = (pages.c.paper_id == requests.c.paper_id) & (pages.c.version == requests.c.version)
_OF_PAPERS = select(pages.c.paper_id, pages.c.version).where(pages.c.paper_id.in_(bindparam("ids")))
_ATTEMPTS = _OF_PAPERS.add_columns(*pages.c[Attempt._fields[:-1]], pages.c.institutions)
_PLACES = _OF_PAPERS.add_columns(pages.c.institutions).order_by(pages.c.version)
_OUTLINES = _OF_PAPERS.add_columns(pages.c.outline)
_RETRIES = _OF_PAPERS.add_columns(pages.c.retry_at)


def get(tx: Tx, wanted: Iterable[PageId]) -> dict[PageId, Attempt]:
    """Return the pages that have been tried, without the cost of their outlines."""
    rows = _rows(tx, wanted, _ATTEMPTS)
    return {page: Attempt._make((*row[:-1], _places(row[-1]))) for page, row in rows.items()}


def places(tx: Tx, ids: Iterable[str]) -> dict[str, Places]:
    """Return each paper's places, from its newest page that names any."""
    return {
        paper_id: _places(stored)
        for batch in batches(set(ids))
        for paper_id, _, stored in tx.execute(_PLACES, {"ids": batch})
        if any(stored)
    }


def _places(stored: Any) -> Places:
    institutions, affiliations = stored
    return Places(tuple(institutions), tuple((name, tuple(its)) for name, its in affiliations))


def packed_outlines(tx: Tx, wanted: Iterable[PageId]) -> dict[PageId, bytes]:
    return {page: row[0] for page, row in _rows(tx, wanted, _OUTLINES).items() if row[0]}


def _rows(
    tx: Tx, wanted: Iterable[PageId], query: Select[*tuple[Any, ...]]
) -> dict[PageId, Sequence[Any]]:
    asked = set(wanted)
    return {
        (row[0], row[1]): row[2:]
        for batch in batches({paper_id for paper_id, _ in asked})
        for row in tx.execute(query, {"ids": batch})
        if (row[0], row[1]) in asked
    }


def store(tx: Tx, page: PageId, outcome: Attempt, packed: bytes = b"") -> None:
    values = outcome._asdict() | {"outline": packed}
    values["institutions"] = values.pop("places")
    insert = upsert(tx, pages).values(paper_id=page[0], version=page[1], **values)
    tx.execute(insert.on_conflict_do_update(index_elements=["paper_id", "version"], set_=values))


def latest_problems(tx: Tx, limit: int) -> list[tuple[str, str]]:
    """Return the paper and the problem, if any, of the pages that were tried last."""
    query = select(pages.c.paper_id, pages.c.problem).order_by(pages.c.fetched_at.desc())
    return [(paper_id, problem) for paper_id, problem in tx.execute(query.limit(limit))]


def unsettled(tx: Tx, wanted: Iterable[PageId]) -> list[PageId]:
    """Return those pages that have not been read, nor given up."""
    asked = [page for page in dict.fromkeys(wanted) if is_arxiv(page[0])]
    tried = _rows(tx, asked, _RETRIES)
    return [page for page in asked if page not in tried or tried[page][0]]


def want(
    tx: Tx,
    destination: str,
    wanted: Iterable[PageId],
    urgency: Urgency,
    now: datetime,
    purpose: str = "",
) -> list[PageId]:
    """Queue pages in this order, and return those that are still to come.

    Asking again can only raise the urgency. `purpose` names who is told when one has come.
    Beyond MOST_AHEAD they wait with the followed papers, so that no destination holds up all.
    """
    if not (asked := unsettled(tx, wanted)[:MOST_REQUESTS]):
        return []
    lock_destination(tx, destination)
    if not tx.scalar(select(exists().where(destinations.c.address == destination))):
        return []
    room = len(asked)
    if urgency < Urgency.FOLLOWED:
        ahead = (requests.c.destination == destination) & (requests.c.urgency == urgency)
        room = max(0, MOST_AHEAD - (tx.scalar(select(func.count()).where(ahead)) or 0))
    for some, at in ((asked[:room], urgency), (asked[room:], Urgency.FOLLOWED)):
        if some:
            _queue(tx, destination, some, at, now, purpose)
    return asked


def _queue(
    tx: Tx, destination: str, asked: Sequence[PageId], urgency: Urgency, now: datetime, purpose: str
) -> None:
    alike, ours = requests.c.urgency == urgency, requests.c.destination == destination
    fresh = alike & (requests.c.wanted_at > now - FRESH)
    # After this destination's own requests, or else level with whoever is next.
    last = tx.scalar(select(func.max(requests.c.turn)).where(fresh, ours))
    if last is None:
        last = tx.scalar(select(func.min(requests.c.turn)).where(fresh)) or 0
    rows = [
        (destination, purpose, paper_id, version, int(urgency), turn, now)
        for turn, (paper_id, version) in enumerate(asked, last + 1)
    ]
    if_more_urgent = (
        "(destination, purpose, paper_id, version) DO UPDATE SET urgency = excluded.urgency, "
        "turn = excluded.turn, wanted_at = excluded.wanted_at "
        "WHERE excluded.urgency < page_requests.urgency"
    )
    insert_many(tx, list(requests.c), rows, if_more_urgent)
    newest_first = select(*requests.primary_key).order_by(
        requests.c.wanted_at.desc(), requests.c.turn
    )
    excess = newest_first.where(alike, ours).offset(MOST_REQUESTS).correlate(None)
    tx.execute(delete(requests).where(ours, tuple_(*requests.primary_key).in_(excess)))


def waiting(tx: Tx, destination: str, purpose: str) -> set[PageId]:
    query = select(requests.c.paper_id, requests.c.version).where(
        requests.c.destination == destination, requests.c.purpose == purpose
    )
    return {(paper_id, version) for paper_id, version in tx.execute(query)}


def count_waiting(tx: Tx, destination: str) -> int:
    its = select(requests.c.paper_id, requests.c.version).distinct()
    found = its.where(requests.c.destination == destination).subquery()
    return tx.scalar(select(func.count()).select_from(found)) or 0


def _ready(now: datetime, least: Urgency) -> ColumnElement[bool]:
    return (requests.c.urgency <= least) & ~exists().where(_ITS_PAGE, pages.c.retry_at > now)


def most_urgent(tx: Tx, now: datetime) -> Urgency | None:
    """Return the urgency of the next request. It is cheap enough to ask each second."""
    query = select(requests.c.urgency).where(_ready(now, Urgency.SCAN))
    found = tx.scalar(query.order_by(requests.c.urgency).limit(1))
    return None if found is None else Urgency(found)


def next_request(tx: Tx, now: datetime) -> PageRequest | None:
    if (urgency := most_urgent(tx, now)) is None:
        return None
    query = select(requests.c.paper_id, requests.c.version).where(_ready(now, urgency))
    # In the index's order, or each page would cost a sort of the whole queue.
    in_turn = query.where(requests.c.urgency == urgency).order_by(
        requests.c.turn, requests.c.destination
    )
    fresh = in_turn.where(requests.c.wanted_at > now - FRESH)
    # Another process may have finished it meanwhile.
    row = tx.execute(fresh.limit(1)).first() or tx.execute(in_turn.limit(1)).first()
    return PageRequest((row.paper_id, row.version), urgency) if row else None


def expecting(tx: Tx, since: datetime, now: datetime) -> set[str]:
    """Return the destinations that have asked since then for a page that their digest needs."""
    query = select(requests.c.destination).distinct().where(requests.c.purpose == "")
    query = query.where(requests.c.urgency == Urgency.FOLLOWED, requests.c.wanted_at > since)
    return set(tx.scalars(query.where(_ready(now, Urgency.FOLLOWED))))


def askers(tx: Tx, page: PageId) -> list[tuple[str, str]]:
    """Return the destination and purpose of each request for a page."""
    query = select(requests.c.destination, requests.c.purpose).where(_for(page))
    return sorted((destination, purpose) for destination, purpose in tx.execute(query))


def finish(tx: Tx, page: PageId, destination: str, purpose: str) -> None:
    its = (requests.c.destination == destination) & (requests.c.purpose == purpose)
    tx.execute(delete(requests).where(_for(page), its))


def _for(page: PageId) -> ColumnElement[bool]:
    return (requests.c.paper_id == page[0]) & (requests.c.version == page[1])
