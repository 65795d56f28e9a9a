"""The service: a frequent tick starts whatever the database says is due."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from bot.commands.desk import FrontDesk
from bot.digests.courier import Courier
from bot.errors import BylineError, Failure
from bot.leases import Busy, release_abandoned
from bot.logs import logged
from bot.messages import Platform
from bot.service import duties
from bot.service.connections import Connection
from bot.text.folding import plural
from bot.tracking import harvests
from bot.tracking.resources import Resources
from storage import destinations, follows
from storage.records import Destination

log = logging.getLogger(__name__)

TICK_SECONDS = 1
SHUTDOWN_SECONDS = 6  # Docker allows ten
AFTER_A_FAULT = timedelta(seconds=5)
LONGEST_PAUSE = timedelta(minutes=15)
WHILE_BUSY = timedelta(seconds=2)
LATE = timedelta(minutes=10)
STALLED = timedelta(seconds=20)


class Service:
    def __init__(
        self,
        resources: Resources,
        courier: Courier,
        desk: FrontDesk,
        platforms: Mapping[str, Platform],
        *,
        retention: timedelta,
        arxiv_interval: timedelta,
    ) -> None:
        self.resources = resources
        self.courier = courier
        self.desk = desk
        self.connections = [Connection(resources, n, p, desk) for n, p in platforms.items()]
        self.last_tick = resources.clock.now()
        self._retention = retention
        self._retry_pause = duties.retry_pause(arxiv_interval)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._not_before: dict[str, datetime] = {}
        self._mishaps: dict[str, int] = {}
        self._poll_moved_at: datetime | None = None

    async def run(self) -> None:
        """Until SIGTERM or SIGINT. Raises Failure if every platform's token is refused."""
        stop = asyncio.Event()
        with suppress(NotImplementedError):  # Windows
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
        scheduler = AsyncIOScheduler(timezone=UTC)
        scheduler.add_job(
            self._start_tick,
            "interval",
            seconds=TICK_SECONDS,
            next_run_time=datetime.now(UTC),
            misfire_grace_time=None,
            coalesce=True,
        )
        log.info("Byline is running, on %s.", self.resources.database.name)
        if not self.connections:
            log.info("No chat token is set, so digests go to this terminal. See: byline setup")
        listening = [asyncio.create_task(connection.keep()) for connection in self.connections]
        for task in listening:
            task.add_done_callback(lambda _: stop.set() if self._all_refused() else None)
        scheduler.start()
        try:
            await stop.wait()
        finally:
            scheduler.shutdown(wait=False)
            await asyncio.sleep(0)  # the scheduler stops on the loop's next turn
            await self._finish(listening)
        if self._all_refused():
            raise Failure(" ".join(connection.refusal for connection in self.connections))
        log.info("Byline has stopped.")

    def _all_refused(self) -> bool:
        return bool(self.connections) and all(c.refusal for c in self.connections)

    async def _finish(self, listening: list[asyncio.Task[None]]) -> None:
        """A digest stops after the message in flight, and resumes at the next start."""
        while tasks := [task for task in (*listening, *self._tasks.values()) if not task.done()]:
            # A second cancellation gives up on tidying, which a locked database would drag out.
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks, timeout=SHUTDOWN_SECONDS)

    async def _start_tick(self) -> None:
        self.last_tick = self.resources.clock.now()
        self._start("The tick", self.tick)

    async def tick(self) -> None:
        database, now = self.resources.database, self.resources.clock.now()
        if not self.resources.offline:
            if self._poll_is_due(await database.read(harvests.load)):
                self._start("The poll", self._poll)
            if await database.read(follows.awaiting_history, 1, with_waiting_papers=False):
                self._start("Fetching history", self._fetch_history, pause=self._retry_pause)
        for destination in await database.read(destinations.due, now):
            if self.courier.serves(destination.platform) and not self._awaits_poll(destination):
                address = destination.address
                self._start(f"The digest for {address}", partial(self._deliver, address))
        self._start("Tidying", self._tidy)
        self._start("Releasing leases", partial(release_abandoned, database))

    async def idle(self) -> None:
        """Until the work that has been started is done."""
        while self._tasks:
            await asyncio.wait(self._tasks.values())

    def _start(
        self, name: str, work: Callable[[], Awaitable[None]], pause: timedelta = AFTER_A_FAULT
    ) -> None:
        """Each piece of work is a task of its own, so none delays another."""
        now = self.resources.clock.now()
        if name in self._tasks or self._not_before.get(name, now) > now:
            return
        self._not_before.pop(name, None)
        self._tasks[name] = asyncio.create_task(self._work(name, work, pause))
        self._tasks[name].add_done_callback(lambda _: self._tasks.pop(name))

    async def _work(self, name: str, work: Callable[[], Awaitable[None]], pause: timedelta) -> None:
        mishaps = self._mishaps.pop(name, 0)
        with logged(log, name):
            try:
                await work()
                return
            except Busy:
                pause = WHILE_BUSY
            except BylineError:
                raise
            except Exception:
                # A full disk or a bug leaves no stored back-off, and a poll would otherwise
                # fetch the same page from arXiv every few seconds.
                if work != self.tick:
                    self._mishaps[name] = mishaps + 1
                    pause = max(pause, min(AFTER_A_FAULT * 2 ** min(mishaps, 16), LONGEST_PAUSE))
                raise
        self._not_before[name] = self.resources.clock.now() + pause

    def _poll_is_due(self, past: harvests.Harvests) -> bool:
        return duties.poll_is_due(past, self.resources.clock.now(), self._retry_pause)

    def _awaits_poll(self, destination: Destination) -> bool:
        """A late or instant digest waits while a poll makes headway, so that it is one digest."""
        now = self.resources.clock.now()
        if self._poll_moved_at is None or now - self._poll_moved_at > STALLED:
            return False
        return destination.schedule == "instant" or now - destination.next_due > LATE

    async def _poll(self) -> None:
        def moved(_: object = None) -> None:
            self._poll_moved_at = self.resources.clock.now()

        moved()
        try:
            tally = await duties.harvest(
                self.resources, self.courier, moved, only_if=self._poll_is_due
            )
            log.info("Read %s.", tally)
            moved()
            await duties.fetch_earlier_versions(self.resources)
        finally:
            self._poll_moved_at = None

    async def _fetch_history(self) -> None:
        while await duties.fetch_history(self.resources):
            pass

    async def _deliver(self, address: str) -> None:
        async with self.courier.turn(address):
            delivery = await self.courier.deliver(address, on_schedule=True)
        if delivery.messages:
            log.info("Posted %s to %s.", plural(len(delivery.entries), "paper"), address)

    async def _tidy(self) -> None:
        await duties.tidy(self.resources, self._retention)
        self._not_before["Tidying"] = self.resources.clock.now() + timedelta(hours=1)
