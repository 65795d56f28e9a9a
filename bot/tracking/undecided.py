"""Records of the first harvest that cannot be judged yet, because the floor may still fall.

Their metadata is stored like any other, but they stay out of the baseline. A list of them is kept
in the database, so that a harvest that is cut off need not fetch them again.
"""

from collections.abc import Sequence
from datetime import date

from bot.arxiv.listing import Sighting
from storage import papers, state
from storage.database import Tx

_KEY = "harvest.undecided"


def add(tx: Tx, sightings: Sequence[Sighting]) -> None:
    listed = {s.paper.id: (s.paper.version, s.day.isoformat()) for s in sightings}
    state.put(tx, _KEY, (state.get(tx, _KEY) or {}) | listed)


def take(tx: Tx, limit: int) -> list[Sighting] | None:
    """Remove up to `limit` from the list, and return them. None once the list is empty.

    One whose metadata has expired meanwhile is left to the next harvest, which reads its day again.
    """
    listed = list((state.get(tx, _KEY) or {}).items())
    if not listed:
        return None
    state.put(tx, _KEY, dict(listed[limit:]) or None)
    stored = papers.versions_of(tx, dict(listed[:limit]))
    return [
        Sighting(stored[paper_id][version], date.fromisoformat(day))
        for paper_id, (version, day) in listed[:limit]
        if version in stored.get(paper_id, ())
    ]
