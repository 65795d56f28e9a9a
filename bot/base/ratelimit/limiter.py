"""The rate limiter: one request at a time, an interval apart, across all processes."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot.base.clock import Clock
from bot.base.ratelimit import shared
from bot.base.ratelimit.fairness import FairQueue, Priority, Ticket
from bot.base.ratelimit.shared import EVERYTHING, LONGEST_HOLD, Hold
from bot.base.ratelimit.waiting import waiter_for
from bot.errors import Failure
from storage.database import Database, StorageError
from storage.upkeep import leases

log = logging.getLogger(__name__)

LEASE_MARGIN_SECONDS = 30.0


class RateLimited(Failure):
    """A service is on hold. It is raised, not waited out, so that other services can be asked."""

    def __init__(self, hold: Hold) -> None:
        super().__init__(f"No such request may be sent before {hold.until:%Y-%m-%d %H:%M} UTC.")
        self.until = hold.until
        self.everything = hold.service == EVERYTHING


class RateLimiter:
    """Paces one source's requests. Limiters of the same source share one pace.

    A process queues its own requests, and only the one in front queues among the processes.
    """

    def __init__(
        self, database: Database, clock: Clock, source: str, interval: float, key: str = ""
    ) -> None:
        self._database, self._clock, self._source = database, clock, source
        key = key or f"rate limit of {source}"  # of its state and its lease
        self._process = shared.Process(key, leases.new_holder(), clock, interval)
        self._queue = FairQueue()
        self._moved = asyncio.Event()
        self._active: Ticket | None = None  # at the database or at the source
        self._acquiring: asyncio.Task[Hold | float] | None = None
        self._releasing: set[asyncio.Task[None]] = set()
        self._unsaved_holds: dict[str, float] = {}

    @asynccontextmanager
    async def slot(
        self,
        service: str,
        priority: Priority,
        asker: str = "",
        *,
        seconds: float,
        timeout: asyncio.Timeout | None = None,
    ) -> AsyncIterator[None]:
        """Wait for the right to make one request of at most `seconds`. Raises RateLimited.

        `timeout` is the caller's own. It stands still while an asker who is willing to wait queues.
        """
        waiter = waiter_for(asker)
        ticket, served = Ticket(priority, waiter.person if waiter else asker), False
        self._queue.join(ticket)
        try:
            with waiter.queueing(self._source, timeout) if waiter else nullcontext():
                lease = timedelta(seconds=seconds + LEASE_MARGIN_SECONDS)
                await self._acquire(ticket, service, lease)
            served, start = True, self._clock.now()
            try:
                yield
            finally:
                self._queue.took(priority, (self._clock.now() - start).total_seconds())
        finally:
            if self._active is None and self._queue.front() is ticket:
                self._active = ticket  # to give up its place among the processes too
            if self._active is ticket:
                # In a task of its own, so that no cancellation leaves the lease behind.
                releasing = asyncio.create_task(self._release(ticket, served))
                self._releasing.add(releasing)
                releasing.add_done_callback(self._releasing.discard)
                if not _cancelled():
                    await asyncio.shield(releasing)
            else:
                self._queue.leave(ticket, served=False)
                self._wake_queue()

    def set_interval(self, interval: float) -> None:
        self._process = replace(self._process, interval=interval)

    def hold(self, service: str, period: timedelta) -> datetime:
        """Bar all processes from a service, or EVERYTHING, for up to a day. Call it in a slot."""
        until = self._clock.now() + min(period, LONGEST_HOLD)
        self._unsaved_holds[service] = max(until.timestamp(), self._unsaved_holds.get(service, 0))
        return until

    async def blocked_until(self) -> datetime | None:
        """Return when the hold on EVERYTHING ends, or None if there is none."""
        stored = await self._database.read(shared.load, self._process.key)
        stored.hold(self._unsaved_holds)
        stored.expire(self._clock.now().timestamp())
        until = stored.holds.get(EVERYTHING)
        return datetime.fromtimestamp(until, UTC) if until else None

    async def close(self) -> None:
        if self._releasing:
            await asyncio.wait(self._releasing)

    async def _acquire(self, ticket: Ticket, service: str, lease: timedelta) -> None:
        while True:
            while self._active or self._queue.front() is not ticket:
                await self._moved.wait()
            self._active = ticket
            holds = dict(self._unsaved_holds)
            self._acquiring = asyncio.create_task(
                self._database.write(self._process.acquire, ticket.priority, service, holds, lease)
            )
            answer = await asyncio.shield(self._acquiring)
            if isinstance(answer, Hold):
                raise RateLimited(answer)
            if not answer:
                return
            # Someone more urgent may come to the front meanwhile.
            self._active = None
            self._wake_queue()
            await self._clock.sleep(answer)

    async def _release(self, ticket: Ticket, served: bool) -> None:
        try:
            if self._acquiring:  # a transaction cannot be cancelled, and may yet take the lease
                await asyncio.gather(self._acquiring, return_exceptions=True)
            priority = ticket.priority if served else None
            await self._database.write(self._process.release, priority, dict(self._unsaved_holds))
            self._unsaved_holds.clear()
        except StorageError as error:
            log.warning("Other processes must wait for a request's lease to expire. %s", error)
            leases.abandon(self._process.holder)
            self._process = replace(self._process, holder=leases.new_holder())
        finally:
            self._active = None
            self._queue.leave(ticket, served=served)
            self._wake_queue()

    def _wake_queue(self) -> None:
        self._moved.set()
        self._moved = asyncio.Event()


def _cancelled() -> bool:
    task = asyncio.current_task()
    return bool(task and task.cancelling())
