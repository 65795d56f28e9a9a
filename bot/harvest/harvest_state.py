"""What is remembered between polls: the cursor, the floor and the gaps."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cache
from zlib import crc32

from pydantic import TypeAdapter

from bot.harvest.compare import FIRST_HARVEST
from bot.sources.arxiv.listing import Listing
from storage.database import Tx
from storage.upkeep import state

OVERLAP = timedelta(days=1)

_KEY = "harvest"
_LEFT_OUT_KEPT = 10


@dataclass
class HarvestState:
    """How far arXiv has been read. A harvest reads from `start()` to today, maybe in many polls."""

    began: date | None = None  # where the first harvest starts, however many attempts it takes
    floor: str | None = None  # an unknown paper with this id or a higher one is new
    cursor: date | None = None  # the latest day that a finished harvest has reached
    read_once_from: date | None = None  # the first day that only one harvest has read
    last_attempt: datetime | None = None
    last_good: datetime | None = None
    last_changes: int = 0
    batches: dict[str, str] = field(default_factory=dict)  # each feed's last day and ids
    stale_feeds: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # ids that the last harvest could not read
    gaps: dict[date, list[str]] = field(default_factory=dict)  # sets that are still to be read
    # The progress of an unfinished harvest.
    next_day: date | None = None
    newest: date | None = None  # the latest datestamp seen
    floor_so_far: str | None = None  # kept for as long as a gap may hide a lower id

    def resume(self, today: date) -> None:
        """Go on with an unfinished harvest, or begin one. Days in the future are reset."""
        if self.began is None or (self.began > today and self.cursor is None):
            self.began = today - FIRST_HARVEST
        if self.next_day is None or self.next_day > today:
            self.next_day, self.left_out = self.start(), []
            # The days from there on are read whole again.
            self.gaps = {day: sets for day, sets in self.gaps.items() if day < self.next_day}

    def leave_out(self, ids: Iterable[str]) -> None:
        self.left_out = list(dict.fromkeys([*self.left_out, *ids]))[-_LEFT_OUT_KEPT:]

    def start(self) -> date:
        """Return the first day to read. Each is read twice, as paging can drop a record."""
        assert self.began is not None
        if self.cursor is None:
            return self.began
        return min(self.cursor - OVERLAP, self.read_once_from or self.cursor)

    def succeed(self, changes: int, now: datetime) -> None:
        self.read_once_from = self.cursor or self.began
        days = [day for day in (self.cursor, self.newest and min(self.newest, now.date())) if day]
        self.cursor = max(days, default=None)
        self.next_day = self.newest = None
        if not self.gaps:
            self.floor, self.floor_so_far = self.floor or self.floor_so_far, None
        self.last_attempt = self.last_good = now
        self.last_changes = changes
        self.stale_feeds = []

    def note_feed(self, feed: Listing) -> None:
        """Remember a feed's papers, and mark it stale if they repeat an earlier day's."""
        if not feed.sightings:
            return
        ids = str(crc32(" ".join(sorted({s.paper.id for s in feed.sightings})).encode()))
        first_day, _, same = self.batches.get(feed.name, "").partition(" ")
        if ids != same:
            self.batches[feed.name] = f"{feed.day} {ids}"
            self.stale_feeds = [name for name in self.stale_feeds if name != feed.name]
        elif str(feed.day) > first_day and feed.name not in self.stale_feeds:
            self.stale_feeds.append(feed.name)


def load(tx: Tx) -> HarvestState:
    return _codec().validate_python(state.get(tx, _KEY) or {})


def save(tx: Tx, harvests: HarvestState) -> None:
    state.put(tx, _KEY, _codec().dump_python(harvests, mode="json"))


@cache
def _codec() -> TypeAdapter[HarvestState]:
    return TypeAdapter(HarvestState)
