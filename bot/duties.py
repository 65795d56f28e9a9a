"""What a recurring duty has at hand."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.digests.courier import Courier
from bot.tracking.resources import Resources
from storage.database import Database


@dataclass
class DutyContext:
    """One for the whole of a service's life, or of a `run --once`."""

    resources: Resources
    courier: Courier
    retention: timedelta  # of the metadata of papers that nobody follows
    arxiv_interval: timedelta = timedelta(seconds=3)
    once: bool = False  # `run --once`: no schedule or back-off counts, and nothing answers buttons
    polling_until: datetime | None = None  # while a poll runs: when it counts as stalled

    @property
    def database(self) -> Database:
        return self.resources.database

    @property
    def now(self) -> datetime:
        return self.resources.clock.now()
