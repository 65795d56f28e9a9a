"""The rate limiter and the id pattern as bot.arxiv released them."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta

from bot.arxiv.fetching import LIMITER_KEY, refusal
from bot.clock import Clock
from bot.ratelimit import shared
from bot.ratelimit.fairness import Priority
from bot.ratelimit.limiter import RateLimited, RateLimiter
from storage.database import Database, Tx

ID = r"\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Za-z-]+)?/\d{7}"


class Gate(RateLimiter):
    def __init__(
        self, database: Database, clock: Clock, interval: float, longest_request: float
    ) -> None:
        super().__init__(database, clock, "arXiv", interval, LIMITER_KEY)
        self._seconds = longest_request

    @asynccontextmanager
    async def passage(self, service: str, turn: Priority, asker: str = "") -> AsyncIterator[None]:
        try:
            async with self.slot(service, turn, asker, seconds=self._seconds):
                yield
        except RateLimited as limited:
            raise refusal(limited) from None


@dataclass(frozen=True, eq=False)
class Ticket:
    turn: Priority
    asker: str

    @property
    def priority(self) -> Priority:
        return self.turn


@dataclass
class Ledger(shared.SharedState):
    def first_waiting(self) -> str:
        return self.queue().front().asker


@dataclass(frozen=True)
class Member:
    holder: str
    clock: Clock
    interval: float
    lease: timedelta

    def enter(
        self, tx: Tx, turn: Priority, service: str, holds: Mapping[str, float]
    ) -> shared.Hold | float:
        return self._process().acquire(tx, turn, service, holds, self.lease)

    def leave(self, tx: Tx, served: bool, holds: Mapping[str, float]) -> None:
        self._process().release(tx, Priority.BACKGROUND if served else None, holds)

    def _process(self) -> shared.Process:
        return shared.Process(LIMITER_KEY, self.holder, self.clock, self.interval)


def load(tx: Tx) -> Ledger:
    return Ledger(**vars(shared.load(tx, LIMITER_KEY)))
