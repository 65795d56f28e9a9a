"""The service: a frequent tick starts whatever the database says is due."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from bot.base.faults import recorded
from bot.base.leases import Busy
from bot.base.logs import logged
from bot.base.memory import Tidier
from bot.commands.desk import CommandDesk
from bot.commands.task_context import TaskContext
from bot.delivery import outbox
from bot.delivery.back_off import back_off
from bot.delivery.outbox import Outbox
from bot.errors import BylineError, Failure
from bot.messages import Platform
from bot.service import upkeep
from bot.service.connections import PlatformConnection
from bot.service.periodic_tasks import Job, PeriodicTask, all_tasks, jobs_due, perform
from bot.service.ticking import ticking
from bot.sources.resources import Resources
from storage.errors import StorageError
from storage.upkeep.faults import Work

log = logging.getLogger(__name__)

TICK_SECONDS = 1
SHUTDOWN_SECONDS = 6  # Docker allows ten
AFTER_A_FAULT = timedelta(seconds=5)
WHILE_BUSY = timedelta(seconds=2)
CHECK_TIMES_EVERY = timedelta(minutes=10)

_TIMES = "Checking stored times"

Turn = Callable[[], Awaitable[timedelta | None]]  # returns any pause before its next run


class Service:
    """`byline run`: keeps the platforms connected, and starts each task when it is due."""

    def __init__(
        self,
        resources: Resources,
        outbox: Outbox,
        desk: CommandDesk,
        platforms: Mapping[str, Platform],
        *,
        retention: timedelta,
        arxiv_interval: timedelta,
    ) -> None:
        self.resources = resources
        self.outbox = outbox
        self.desk = desk
        self.connections = [PlatformConnection(resources, n, p, desk) for n, p in platforms.items()]
        self.last_tick = resources.clock.now()
        self._context = TaskContext(resources, outbox, retention, arxiv_interval)
        self._answering = [n for n, p in platforms.items() if not getattr(p, "posts_only", False)]
        self._tasks = all_tasks(resources)
        self._latest = self.last_tick  # the clock's last reading
        self._running: dict[str, asyncio.Task[None]] = {}
        self._not_before: dict[str, datetime] = {}
        self._failures: dict[str, int] = {}  # in a row, by job
        self._tidier = Tidier()

    async def run(self) -> None:
        """Serve until SIGTERM or SIGINT. Raises Failure if every platform's token is refused."""
        stop = asyncio.Event()
        with suppress(NotImplementedError):  # Windows
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
        log.info("Byline is running, on %s.", self.resources.database.name)
        if not self.connections:
            log.info("No chat token is set, so only this terminal and webhooks get digests.")
        listening = [asyncio.create_task(connection.keep()) for connection in self.connections]
        for each in listening:
            each.add_done_callback(lambda _: stop.set() if self._all_refused() else None)
        try:
            async with ticking(self._start_tick, TICK_SECONDS):
                await stop.wait()
        finally:
            await self._finish(listening)
        if self._all_refused():
            raise Failure(" ".join(connection.refusal for connection in self.connections))
        log.info("Byline has stopped.")

    def _all_refused(self) -> bool:
        return bool(self.connections) and all(c.refusal for c in self.connections)

    async def _finish(self, listening: list[asyncio.Task[None]]) -> None:
        """Cancel all work. A digest stops after the message in flight, and resumes on restart."""
        while running := [
            each for each in (*listening, *self._running.values()) if not each.done()
        ]:
            # A second cancellation ends a task's clean-up, which may wait on a locked database.
            for each in running:
                each.cancel()
            await asyncio.wait(running, timeout=SHUTDOWN_SECONDS)

    async def _start_tick(self) -> None:
        self.last_tick = self.resources.clock.now()
        self._notice_a_clock_set_back()
        self._start(Work.TICK.value, self.tick)
        self._tidier.tick()

    async def tick(self) -> None:
        """Start each job that is due. A task whose due check crashes stops no other."""
        self._notice_a_clock_set_back()
        self._start_all([Job(task) for task in self._tasks if not task.has_due_check])
        async with recorded(self.resources.database, self.resources.clock, Work.TICK):
            await self._check_stored_times()
            bug = None
            for task in (task for task in self._tasks if task.has_due_check):
                try:
                    self._start_all(await jobs_due(task, self._context))
                except StorageError:
                    raise
                except Exception as error:
                    bug = error
            if bug:
                raise bug

    async def idle(self) -> None:
        """Wait until all jobs that have been started are done."""
        while self._running:
            await asyncio.wait(self._running.values())

    def _notice_a_clock_set_back(self) -> None:
        now = self.resources.clock.now()
        if now < self._latest:
            self._not_before.clear()
        self._latest = now

    async def _check_stored_times(self) -> None:
        """Repair stored state: at start, after the clock was set back, and every ten minutes."""
        now = self.resources.clock.now()
        if self._not_before.get(_TIMES, now) <= now:
            await upkeep.correct_times(self._context)
            running = {Work.TICK, *(task.work for task in self._tasks)}
            await upkeep.forget_other_faults(self._context, running)
            if self._answering:
                with suppress(StorageError):  # the tasks report a failing database
                    await self.resources.database.write(
                        outbox.record_listening, self._answering, now
                    )
            self._not_before[_TIMES] = now + CHECK_TIMES_EVERY

    def _start_all(self, jobs: list[Job]) -> None:
        for job in jobs:
            self._start(job.name, partial(perform, job, self._context), job.task)

    def _start(self, name: str, work: Turn, task: PeriodicTask | None = None) -> None:
        """Start a job in a task of its own, unless it is running or has to wait."""
        now = self.resources.clock.now()
        if name in self._running or self._not_before.get(name, now) > now:
            return
        self._not_before.pop(name, None)
        self._running[name] = asyncio.create_task(self._work(name, work, task))
        self._running[name].add_done_callback(lambda _: self._running.pop(name))

    async def _work(self, name: str, work: Turn, task: PeriodicTask | None) -> None:
        failures = self._failures.pop(name, 0)
        retry = task.pause(self._context) if task and task.pause else AFTER_A_FAULT
        pause: timedelta | None = retry
        with logged(log, name):
            try:
                pause = await work()
            except Busy:
                pause = WHILE_BUSY
            except Exception as error:
                # A task that records its faults stores a back-off for those that it expects. A bug
                # or a full disk leaves none, and a poll would fetch one page every few seconds.
                if task and not (task.records_faults and isinstance(error, BylineError)):
                    self._failures[name] = failures + 1
                    pause = max(retry, back_off(failures, None))
                raise
        if pause:
            self._not_before[name] = self.resources.clock.now() + pause
