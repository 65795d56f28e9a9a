"""A tick at a steady pace, whatever happens to the system's clock."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

from apscheduler.job import Job
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.interval import IntervalTrigger


class _FromNow(IntervalTrigger):  # type: ignore[misc]
    """An interval that skips missed ticks. APScheduler's own lists each: 31 million in a year."""

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return now + timedelta(seconds=self.interval_length if previous_fire_time else 0)


@asynccontextmanager
async def ticking(tick: Callable[[], Awaitable[None]], seconds: float) -> AsyncIterator[None]:
    """Call `tick` at once, and then every so many seconds until the block ends."""
    scheduler = AsyncIOScheduler(timezone=UTC)
    job = scheduler.add_job(tick, _FromNow(seconds=seconds, timezone=UTC), misfire_grace_time=None)
    scheduler.start()
    watching = asyncio.create_task(_keep_near(job, seconds))
    try:
        yield
    finally:
        watching.cancel()
        # Let a tick that was just submitted run: APScheduler logs a cancelled one as an error.
        scheduler.pause()
        await asyncio.sleep(0)
        scheduler.shutdown(wait=False)
        await asyncio.sleep(0)  # the scheduler stops on the loop's next turn


async def _keep_near(job: Job, seconds: float) -> None:
    """Bring the next tick forward if the clock is set back, since APScheduler waits for a date."""
    while True:
        await asyncio.sleep(seconds)
        now = datetime.now(UTC)
        if job.next_run_time > now + timedelta(seconds=seconds):
            job.modify(next_run_time=now)
