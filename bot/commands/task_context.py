"""What a recurring task has at hand."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.digests.sending import DigestSender
from bot.sources.resources import Resources
from storage.database import Database


@dataclass
class TaskContext:
    """One for the whole of a service's life, or of a `run --once`."""

    resources: Resources
    digest_sender: DigestSender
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
