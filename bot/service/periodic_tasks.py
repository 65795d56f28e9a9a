"""The one list of recurring work, which `run` and `run --once` both go through."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.base.faults import recorded
from bot.base.leases import Busy, Lease
from bot.commands.task_context import TaskContext
from bot.features.ask import summaries
from bot.features.channel import held_papers, pausing
from bot.features.citations import checking
from bot.features.journals import polling
from bot.features.questions import weekly
from bot.features.reading_group import meetings
from bot.features.setup import first_digest
from bot.features.taste import importing
from bot.service import deliveries, harvesting, page_reading, tidying, upkeep
from bot.sources import arxiv, model, openalex
from bot.sources.resources import Resources
from storage.errors import StorageError
from storage.upkeep import state
from storage.upkeep.clock_repair import SLACK
from storage.upkeep.faults import Work

LEASE = timedelta(minutes=30)
MINUTE = timedelta(minutes=1)


@dataclass(frozen=True)
class PeriodicTask:
    """Recurring work. `run` does it when it is due, and `run --once` once, before its digests.

    A failure is retried with a back-off, and shows in `status`, /readyz and the metrics.
    """

    work: Work
    run: "Callable[[TaskContext], Awaitable[object]] | PerDestination"
    every: timedelta = timedelta()
    shared: bool = True  # `every` holds across restarts and replicas, not for each process
    # In place of `every`, this is asked each second, so it has to be cheap.
    due: Callable[[TaskContext], Awaitable[bool]] | None = None
    pause: Callable[[TaskContext], timedelta] | None = None  # the shortest wait after a failure
    vital: bool = False  # even an outage elsewhere fails /readyz and `run --once`
    records_faults: bool = False  # the work records its own, as a command can start it too
    may_lag: bool = False  # `run --once` gives it a few seconds, then sends the digests beside it
    source: str = ""  # the task is left out while this source is turned off

    @property
    def has_due_check(self) -> bool:
        """Whether each tick asks if it is due, in place of a fixed period."""
        return bool(self.due) or isinstance(self.run, PerDestination)


class PerDestination(NamedTuple):
    """Work that is done for each destination that is due, side by side."""

    due: Callable[[TaskContext], Awaitable[Iterable[str]]]
    run: Callable[[TaskContext, str], Awaitable[object]]


_DIGESTS = PerDestination(deliveries.digests_due, deliveries.deliver_digest)
_NOTICES = PerDestination(deliveries.notices_due, deliveries.deliver_notices)

# In the order of `run --once`: sources first, so that digests carry their results.
# fmt: off
TASKS = (
    PeriodicTask(Work.POLL, harvesting.poll_as_task, due=harvesting.poll_due, vital=True,
                 records_faults=True, source=arxiv.SOURCE.name),
    PeriodicTask(Work.HISTORY, harvesting.history_as_task, due=harvesting.history_due,
                 pause=harvesting.retry_pause, source=arxiv.SOURCE.name),
    PeriodicTask(Work.PAGES, page_reading.read_as_task, due=page_reading.pages_due,
                 source=arxiv.SOURCE.name),
    PeriodicTask(Work.JOURNALS, polling.poll_as_task, 30 * MINUTE, may_lag=True,
                 source=openalex.NAME),
    PeriodicTask(Work.LIKED_PAPERS, importing.fetch_due, 5 * MINUTE),
    PeriodicTask(Work.READING_GROUP, PerDestination(meetings.due, meetings.work)),
    PeriodicTask(Work.CITATIONS, checking.check_as_task, 30 * MINUTE, may_lag=True),
    PeriodicTask(Work.SUMMARIES, summaries.write_ahead, 15 * MINUTE, source=model.NAME),
    PeriodicTask(Work.PAUSES, pausing.end_pauses, MINUTE, shared=False),
    PeriodicTask(Work.FIRST_DIGESTS, PerDestination(first_digest.waiting, first_digest.release),
                 MINUTE / 20, shared=False),
    PeriodicTask(Work.DIGEST, _DIGESTS, vital=True, records_faults=True),
    PeriodicTask(Work.QUESTIONS, weekly.ask, 60 * MINUTE),
    PeriodicTask(Work.HELD_PAPERS, held_papers.tell_all, MINUTE, shared=False),
    PeriodicTask(Work.NOTICE, _NOTICES, vital=True, records_faults=True),
    PeriodicTask(Work.TIDYING, tidying.tidy_as_task, 60 * MINUTE, shared=False),
    PeriodicTask(Work.LEASES, upkeep.release_abandoned, due=upkeep.any_abandoned),
    PeriodicTask(Work.ALARMS, upkeep.tell_operator, MINUTE, shared=False),
)
# fmt: on


def all_tasks(resources: Resources) -> list[PeriodicTask]:
    return [task for task in TASKS if not task.source or resources.contacts(task.source)]


class Job(NamedTuple):
    """One run of a task."""

    task: PeriodicTask
    destination: str | None = None  # for a task that is done for each

    @property
    def name(self) -> str:
        return self.task.work.title(self.destination)


async def jobs_due(task: PeriodicTask, context: TaskContext) -> list[Job]:
    if isinstance(task.run, PerDestination):
        return [Job(task, address) for address in await task.run.due(context)]
    return [Job(task)] if task.due is None or await task.due(context) else []


async def perform(job: Job, context: TaskContext) -> timedelta:
    """Run a job, and return the time until its next run. A failure is recorded, and raised."""
    try:
        if job.task.shared and job.task.every:
            return await _run_if_due(job, context)
        await _run(job, context)
        return job.task.every
    except Busy:
        raise
    except Exception as error:
        if isinstance(error, StorageError):
            await context.outbox.alarms.check_database()
        await context.outbox.alarms.sound()
        raise


async def _run_if_due(job: Job, context: TaskContext) -> timedelta:
    """Run a job unless it ran within its period, before a restart or in another replica."""
    database, every, key = context.database, job.task.every, f"task {job.task.work.name}"
    async with Lease(database, context.resources.clock, key, LEASE, f"task “{job.name}”").held():
        if (last := await database.read(state.get, key)) and not context.once:
            left = datetime.fromisoformat(last) + every - context.now
            if timedelta() < left <= every + SLACK:  # any more, and the clock was ahead
                return left
        began = context.now
        await _run(job, context)
        await database.write(state.put, key, began.isoformat())
    return began + every - context.now


async def _run(job: Job, context: TaskContext) -> None:
    task, address, clock = job.task, job.destination, context.resources.clock
    recording = recorded(context.database, clock, task.work, address, vital=task.vital)
    async with nullcontext() if task.records_faults else recording:
        if isinstance(task.run, PerDestination):
            assert address is not None
            await task.run.run(context, address)
        else:
            await task.run(context)
