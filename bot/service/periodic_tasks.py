"""The one list of recurring work, which `run` and `run --once` both go through."""

from contextlib import AsyncExitStack
from datetime import datetime, timedelta
from typing import NamedTuple

from bot import registry
from bot.base.declarations import Lazy, PeriodicTask
from bot.base.faults import recorded
from bot.base.leases import Busy, Lease
from bot.commands.task_context import TaskContext
from bot.sources.resources import Resources
from storage.errors import StorageError
from storage.upkeep import state
from storage.upkeep.clock_repair import SLACK

LEASE = timedelta(minutes=30)
MINUTE = timedelta(minutes=1)


CORE = (
    PeriodicTask(
        "Ending pauses", Lazy("bot.features.channel.pausing:end_pauses"), MINUTE, shared=False
    ),
    PeriodicTask(
        "The digest for",
        Lazy("bot.service.deliveries:deliver_digest"),
        each=Lazy("bot.service.deliveries:digests_due"),
        vital=True,
        records_faults=True,
    ),
    PeriodicTask(
        "Asking about doubtful papers",
        Lazy("bot.features.questions.weekly:ask"),
        timedelta(hours=1),
    ),
    PeriodicTask(
        "Telling of held papers",
        Lazy("bot.features.channel.held_papers:tell_all"),
        MINUTE,
        shared=False,
    ),
    PeriodicTask(
        "A notice for",
        Lazy("bot.service.deliveries:deliver_notices"),
        each=Lazy("bot.service.deliveries:notices_due"),
        vital=True,
        records_faults=True,
    ),
    PeriodicTask(
        "Tidying", Lazy("bot.service.tidying:tidy_as_task"), timedelta(hours=1), shared=False
    ),
    PeriodicTask(
        "Releasing leases",
        Lazy("bot.service.upkeep:release"),
        due=Lazy("bot.service.upkeep:any_abandoned"),
    ),
    PeriodicTask("Telling the operator", Lazy("bot.service.upkeep:tell"), MINUTE, shared=False),
)


def all_tasks(resources: Resources) -> list[PeriodicTask]:
    """In the order of `run --once`: sources, then features, so that digests carry their results."""
    of_sources = (d for s in registry.sources() if resources.contacts(s.name) for d in s.tasks)
    of_features = (task for feature in registry.features() for task in feature.tasks)
    return [*of_sources, *of_features, *CORE]


class Job(NamedTuple):
    """One turn of a task."""

    task: PeriodicTask
    subject: tuple[str, ...] = ()  # the destination, for a task that is done for each

    @property
    def name(self) -> str:
        return " ".join([self.task.name, *self.subject])


async def jobs_due(task: PeriodicTask, context: TaskContext) -> list[Job]:
    if task.each:
        return [Job(task, (subject,)) for subject in await task.each(context)]
    return [Job(task)] if task.due is None or await task.due(context) else []


async def perform(job: Job, context: TaskContext) -> timedelta:
    """Returns how long it is until the job's next turn. A failure is recorded, and raised."""
    try:
        if job.task.shared and job.task.every:
            return await _in_turn(job, context)
        await _work(job, context)
        return job.task.every
    except Busy:
        raise
    except Exception as error:
        if isinstance(error, StorageError):
            await context.digest_sender.alarms.check_database()
        await context.digest_sender.alarms.sound()
        raise


async def _in_turn(job: Job, context: TaskContext) -> timedelta:
    """Its last time is stored, so that neither a restart nor a second replica does it again."""
    database, every, key = context.database, job.task.every, f"duty {job.name}"
    async with Lease(database, context.resources.clock, f"duty “{job.name}”", LEASE).held():
        if (last := await database.read(state.get, key)) and not context.once:
            left = datetime.fromisoformat(last) + every - context.now
            if timedelta() < left <= every + SLACK:  # any more, and the clock was ahead
                return left
        began = context.now
        await _work(job, context)
        await database.write(state.put, key, began.isoformat())
    return began + every - context.now


async def _work(job: Job, context: TaskContext) -> None:
    async with AsyncExitStack() as stack:
        if not job.task.records_faults:
            database, clock = context.database, context.resources.clock
            watch = recorded(database, clock, job.name, *job.subject, vital=job.task.vital)
            await stack.enter_async_context(watch)
        await job.task.work(context, *job.subject)
