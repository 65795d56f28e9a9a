"""What the readers of every format do with a record's fields."""

import logging
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from bot.arxiv.limits import MAX_UNREADABLE_RECORDS
from bot.arxiv.listing import Sighting, Unreadable
from bot.text.folding import one_line as one_line

log = logging.getLogger(__name__)

ID = r"\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Za-z-]+)?/\d{7}"
_REF = re.compile(rf"({ID})(?:v([1-9]\d{{0,3}}))?", re.ASCII)
_SUBJECT_CLASS = re.compile(r"\.[A-Za-z-]+/")
_GMT = re.compile(r"\w{3}, (\d\d?) ([A-Z][a-z]{2}) (\d{4}) (\d\d:\d\d:\d\d) GMT")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# This many odd records and no good one mean a changed format, which is not a quiet day.
_SYSTEMATIC = 3


class Records:
    """Gathers a document's records, so that an odd one costs only itself."""

    def __init__(self) -> None:
        self._sightings: list[Sighting] = []
        self.unreadable = 0
        self.passed_over = 0

    def add(self, sighting: Sighting | None) -> None:
        if sighting:
            self._sightings.append(sighting)
        else:
            self.passed_over += 1

    def skip(self, name: str, error: ValueError) -> None:
        log.warning("Left out arXiv's record %r: %s", name[:80], error)
        self.unreadable += 1
        if self.unreadable > MAX_UNREADABLE_RECORDS:
            raise Unreadable(f"more than {MAX_UNREADABLE_RECORDS:,} of its records are unreadable")

    def sightings(self) -> tuple[Sighting, ...]:
        if self.unreadable >= _SYSTEMATIC and not self._sightings:
            raise Unreadable(f"none of its {self.unreadable} records can be read")
        return tuple(self._sightings)


def quoted(text: str | None) -> str:
    """A reply's own words, made fit for an error message."""
    return one_line(text)[:160]


def split_ref(text: str) -> tuple[str, int | None]:
    if not (ref := _REF.fullmatch(text)):
        raise ValueError("it has no arXiv id")
    return _SUBJECT_CLASS.sub("/", ref[1]), int(ref[2]) if ref[2] else None


def moment(text: str | None) -> datetime | None:
    """A time in the form of Atom or of RSS and HTTP, in the zone in which it was written."""
    text = (text or "").strip()
    try:
        if plain := _GMT.fullmatch(text):  # a harvest has thousands, and the library is slow
            day, month, year, clock = plain.groups()
            text = f"{year}-{_MONTHS.index(month) + 1:02}-{day:0>2}T{clock}Z"
        time = datetime.fromisoformat(text) if text[:4].isdigit() else parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    if not 1900 < time.year < 9000:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
