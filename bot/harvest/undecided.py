"""Harvested records that cannot be judged yet: the floor may still fall, or a feed has to tell.

Their metadata is stored like any other, but they stay out of the baseline. A list of them is kept
in the database, so that a harvest that is cut off need not fetch them again.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from bot.harvest.compare import first_sight, in_doubt, is_published, reaches
from bot.harvest.harvest_state import OVERLAP, HarvestState
from bot.sources.arxiv.listing import Sighting
from storage.database import Tx
from storage.paper_ids import id_order
from storage.papers import papers
from storage.upkeep import state

_KEY = "harvest.undecided"


class UndecidedRecord(NamedTuple):
    version: int
    datestamp: str
    published: bool | None = None


def must_wait(sighting: Sighting, past: HarvestState, today: date, *, harvesting: bool) -> bool:
    """Whether it is too early to judge a record whose paper is not in the baseline."""
    assert past.began is not None
    paper_id, floor = sighting.paper.id, past.floor or past.floor_so_far
    if reaches(paper_id, floor):
        return False
    # An id tells the month of its announcement, so the floor cannot fall to an earlier one.
    in_reach = id_order(paper_id)[:2] >= (past.began.year, past.began.month)
    # A gap may never close, so it holds back no revision.
    unread = harvesting or (past.gaps and not first_sight(sighting, floor, past.began))
    if past.floor is None and in_reach and unread:
        return True
    return needs_feed(sighting, past, today)


def needs_feed(sighting: Sighting, past: HarvestState, today: date) -> bool:
    """Whether a feed can still settle the record. A day's feed is served into the next day."""
    return sighting.day >= today - OVERLAP and in_doubt(sighting, past.began)


def load(tx: Tx) -> dict[str, UndecidedRecord]:
    return {
        paper_id: UndecidedRecord(*entry) for paper_id, entry in (state.get(tx, _KEY) or {}).items()
    }


def unpublished(tx: Tx, past: HarvestState) -> set[str]:
    """Return the undecided papers that had no journal reference when they were first listed.

    A gap can keep them out of the baseline for long, and one that is published meanwhile is news.
    """
    listed = load(tx) if past.cursor and past.floor is None else {}
    return {paper_id for paper_id, entry in listed.items() if entry.published is False}


def add(tx: Tx, sightings: Sequence[Sighting]) -> None:
    listed = {
        s.paper.id: UndecidedRecord(s.paper.version, s.day.isoformat(), is_published(s.paper))
        for s in sightings
    }
    if listed:
        state.put(tx, _KEY, load(tx) | listed)


def keep_only(tx: Tx, ids: Iterable[str]) -> None:
    listed = load(tx)
    state.put(tx, _KEY, {paper_id: listed[paper_id] for paper_id in ids} or None)


def sightings(tx: Tx, listed: Mapping[str, UndecidedRecord]) -> list[Sighting]:
    """Rebuild the records from storage. Any that expired are read again by the next harvest."""
    stored = papers.versions_of(tx, listed)
    return [
        Sighting(stored[paper_id][version], date.fromisoformat(day))
        for paper_id, (version, day, _) in listed.items()
        if version in stored.get(paper_id, ())
    ]
