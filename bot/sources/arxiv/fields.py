"""Helpers that the readers of OAI-PMH, RSS and Atom share."""

import logging
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime

from bot.sources.arxiv.limits import MAX_UNREADABLE_RECORDS
from bot.sources.arxiv.listing import Listing, Sighting, Unreadable
from bot.text import folding
from bot.text.ids import Ref, parse_ref
from storage.records import Source

log = logging.getLogger(__name__)

# This many unreadable records and no good one mean that the format has changed.
_SYSTEMATIC = 3


class RecordCollector:
    """Gathers a document's records, leaving out and counting those that cannot be read."""

    def __init__(self) -> None:
        self._sightings: list[Sighting] = []
        self._unreadable = 0
        self._passed_over = 0
        self._left_out: list[str] = []

    def add(self, sighting: Sighting | None) -> None:
        if sighting:
            self._sightings.append(sighting)
        else:
            self._passed_over += 1

    def skip(self, name: str, error: ValueError) -> None:
        log.warning("Left out arXiv's record %r: %s", name[:80], error)
        self._unreadable += 1
        if ref := parse_ref(name):
            self._left_out.append(ref.id)
        if self._unreadable > MAX_UNREADABLE_RECORDS:
            raise Unreadable(f"more than {MAX_UNREADABLE_RECORDS:,} of its records are unreadable")

    def listing(
        self, source: Source, day: date, name: str = "", token: str = "", total: int | None = None
    ) -> Listing:
        if self._unreadable >= _SYSTEMATIC and not self._sightings:
            raise Unreadable(f"none of its {self._unreadable} records can be read")
        counts = self._unreadable, self._passed_over, tuple(self._left_out)
        return Listing(source, day, tuple(self._sightings), name, token, total, *counts)


def quoted(text: str | None) -> str:
    """Shorten a reply's text to one line for an error message."""
    return folding.one_line(text)[:160]


def split_ref(text: str) -> Ref:
    if not (ref := parse_ref(text)):
        raise ValueError("it has no arXiv id")
    return ref


def moment(text: str | None) -> datetime | None:
    """Parse an Atom or RSS time, keeping its zone. Returns None if it is invalid."""
    text = (text or "").strip()
    try:
        time = datetime.fromisoformat(text) if text[:4].isdigit() else parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    if not 1900 < time.year < 9000:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
