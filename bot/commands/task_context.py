"""What a recurring task has at hand."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from bot.delivery.outbox import Outbox
from bot.digests.sending import DigestSender
from bot.sources.resources import Resources
from storage.database import Database


@dataclass
class TaskContext:
    """One for the whole of a service's life, or of a `run --once`."""

    resources: Resources
    outbox: Outbox
    retention: timedelta  # of the metadata of papers that nobody follows
    arxiv_interval: timedelta = timedelta(seconds=3)
    once: bool = False  # `run --once`: no schedule or back-off counts, and nothing answers buttons
    polling_until: datetime | None = None  # while a poll runs: when it counts as stalled

    @cached_property
    def digest_sender(self) -> DigestSender:
        return DigestSender(self.resources, self.outbox)

    @property
    def database(self) -> Database:
        return self.resources.database

    @property
    def now(self) -> datetime:
        return self.resources.clock.now()
