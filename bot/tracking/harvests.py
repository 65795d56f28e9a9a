"""What is remembered between polls: the cursor, the floor and how arXiv has been doing."""

from dataclasses import asdict, dataclass, field, fields
from datetime import date, datetime, timedelta
from typing import Any
from zlib import crc32

from bot.arxiv.listing import Listing
from storage import state
from storage.database import Tx

OVERLAP = timedelta(days=1)
LASTING_FAULT = timedelta(days=1)

_KEY = "harvest"
_DAYS = ("began", "cursor", "read_once_from")
_MOMENTS = ("last_attempt", "last_good", "failing_since")


@dataclass
class Harvests:
    began: date | None = None  # where the first harvest starts, however many attempts it takes
    floor: str | None = None
    cursor: date | None = None  # the latest day that a finished harvest has reached
    read_once_from: date | None = None
    last_attempt: datetime | None = None
    last_good: datetime | None = None
    last_changes: int = 0
    fault: str = ""
    failing_since: datetime | None = None
    operator_told: bool = False
    batches: dict[str, str] = field(default_factory=dict)  # each feed's last day and ids
    stale_feeds: list[str] = field(default_factory=list)

    def start(self) -> date:
        """Paging and caching can drop a record, so every day is read by at least two harvests."""
        assert self.began is not None
        if self.cursor is None:
            return self.began
        return min(self.cursor - OVERLAP, self.read_once_from or self.cursor)

    def succeed(self, newest: date | None, floor: str | None, changes: int, now: datetime) -> None:
        self.read_once_from = self.cursor or self.began
        days = [day for day in (self.cursor, newest) if day]
        self.cursor = min(max(days), now.date()) if days else None
        self.floor = floor
        self.last_attempt = self.last_good = now
        self.last_changes = changes
        self.fault, self.failing_since, self.operator_told = "", None, False
        self.stale_feeds = []

    def fail(self, reason: str, now: datetime) -> None:
        self.last_attempt = now
        self.fault = reason
        self.failing_since = self.failing_since or now

    def note_feed(self, feed: Listing) -> None:
        """A feed is stale when it repeats an earlier day's papers."""
        if not feed.sightings:
            return
        ids = str(crc32(" ".join(sorted({s.paper.id for s in feed.sightings})).encode()))
        first_day, _, same = self.batches.get(feed.name, "").partition(" ")
        if ids != same:
            self.batches[feed.name] = f"{feed.day} {ids}"
            self.stale_feeds = [name for name in self.stale_feeds if name != feed.name]
        elif str(feed.day) > first_day and feed.name not in self.stale_feeds:
            self.stale_feeds.append(feed.name)


def load(tx: Tx) -> Harvests:
    stored: dict[str, Any] = state.get(tx, _KEY) or {}
    for names, kind in ((_DAYS, date), (_MOMENTS, datetime)):
        stored |= {name: kind.fromisoformat(stored[name]) for name in names if stored.get(name)}
    return Harvests(**{f.name: stored[f.name] for f in fields(Harvests) if f.name in stored})


def save(tx: Tx, harvests: Harvests) -> None:
    stored = asdict(harvests)
    stored |= {name: stored[name].isoformat() for name in _DAYS + _MOMENTS if stored[name]}
    state.put(tx, _KEY, stored)
