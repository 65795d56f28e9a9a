"""The one way out to arXiv: a request at a time, an interval apart, across all processes."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot.arxiv import ledger
from bot.arxiv.ledger import EVERYTHING, Held
from bot.arxiv.listing import ArxivError, Forbidden
from bot.arxiv.turns import Line, Ticket, Turn
from bot.clock import Clock
from storage import leases
from storage.database import Database, StorageError

__all__ = ["Gate", "OnHold", "Turn"]

log = logging.getLogger(__name__)

LEASE_MARGIN_SECONDS = 30.0


class OnHold(ArxivError):
    """One service may not be asked yet. The wait is spent outside the line, to hold up no other."""

    def __init__(self, until: datetime) -> None:
        super().__init__(f"arXiv wants no such request before {_shown(until)}.")
        self.until = until


def forbidden(until: datetime) -> Forbidden:
    return Forbidden(f"arXiv refused us (HTTP 403), so it is left alone until {_shown(until)}.")


class Gate:
    def __init__(
        self, database: Database, clock: Clock, interval: float, longest_request: float
    ) -> None:
        self._database, self._clock = database, clock
        lease = timedelta(seconds=longest_request + LEASE_MARGIN_SECONDS)
        self._member = ledger.Member(leases.new_holder(), clock, interval, lease)
        self._line = Line()
        self._moved = asyncio.Event()
        self._active: Ticket | None = None  # at the database or at arXiv
        self._entering: asyncio.Task[Held | float] | None = None
        self._leaving: set[asyncio.Task[None]] = set()
        self._unsaved_holds: dict[str, float] = {}

    @asynccontextmanager
    async def passage(self, service: str, turn: Turn, asker: str = "") -> AsyncIterator[None]:
        """Wait for the right to make one request. Raises OnHold or Forbidden."""
        ticket, served = Ticket(turn, asker), False
        self._line.join(ticket)
        try:
            await self._enter(ticket, service)
            served = True
            yield
        finally:
            if self._active is None and self._line.front() is ticket:
                self._active = ticket  # to give up its place among the processes too
            if self._active is ticket:
                # In a task of its own, so that no cancellation leaves the lease behind.
                leaving = asyncio.create_task(self._leave(ticket, served))
                self._leaving.add(leaving)
                leaving.add_done_callback(self._leaving.discard)
                if not _cancelled():
                    await asyncio.shield(leaving)
            else:
                self._line.leave(ticket, served=False)
                self._announce()

    def hold(self, service: str, period: timedelta) -> datetime:
        """Within a passage: keep every process away from a service for a while."""
        until = self._clock.now() + period
        self._unsaved_holds[service] = max(until.timestamp(), self._unsaved_holds.get(service, 0))
        return until

    async def blocked_until(self) -> datetime | None:
        stored = await self._database.read(ledger.load)
        stored.hold(self._unsaved_holds)
        until = datetime.fromtimestamp(stored.holds.get(EVERYTHING, 0), UTC)
        return until if until > self._clock.now() else None

    async def close(self) -> None:
        if self._leaving:
            await asyncio.wait(self._leaving)

    async def _enter(self, ticket: Ticket, service: str) -> None:
        while True:
            while self._active or self._line.front() is not ticket:
                await self._moved.wait()
            self._active = ticket
            holds = dict(self._unsaved_holds)
            self._entering = asyncio.create_task(
                self._database.write(self._member.enter, ticket.turn, service, holds)
            )
            answer = await asyncio.shield(self._entering)
            if isinstance(answer, Held):
                everything = answer.service == EVERYTHING
                raise forbidden(answer.until) if everything else OnHold(answer.until)
            if not answer:
                return
            # Someone more urgent may come to the front meanwhile.
            self._active = None
            self._announce()
            await self._clock.sleep(answer)

    async def _leave(self, ticket: Ticket, served: bool) -> None:
        try:
            if self._entering:  # a transaction cannot be called back, and may yet take the lease
                await asyncio.gather(self._entering, return_exceptions=True)
            await self._database.write(self._member.leave, served, dict(self._unsaved_holds))
            self._unsaved_holds.clear()
        except StorageError as error:
            log.warning("The arXiv gate stays shut to other processes for a while. %s", error)
            leases.abandon(self._member.holder)
            self._member = replace(self._member, holder=leases.new_holder())
        finally:
            self._active = None
            self._line.leave(ticket, served=served)
            self._announce()

    def _announce(self) -> None:
        self._moved.set()
        self._moved = asyncio.Event()


def _cancelled() -> bool:
    task = asyncio.current_task()
    return bool(task and task.cancelling())


def _shown(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
