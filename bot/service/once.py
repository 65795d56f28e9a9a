"""One round of the service's tasks, for cron."""

import asyncio
import logging
from collections.abc import Mapping
from datetime import timedelta

from bot.base.logs import logged
from bot.commands.task_context import TaskContext
from bot.delivery.outbox import Outbox
from bot.errors import BylineError
from bot.messages import Platform
from bot.service import periodic_tasks, upkeep
from bot.service.periodic_tasks import PeriodicTask
from bot.sources.resources import Resources

log = logging.getLogger(__name__)

GRACE_SECONDS = 5.0  # for a task that may lag; what it finds later goes into the next digest


async def run_once(
    resources: Resources,
    outbox: Outbox,
    platforms: Mapping[str, Platform],
    retention: timedelta,
) -> bool:
    """Run every task once, whatever fails. Returns whether all worked and all was sent."""
    context = TaskContext(resources, outbox, retention, once=True)
    # Side by side, so that a platform that does not answer holds up no other.
    results = await asyncio.gather(
        _run_tasks(context), *(_verify(name, platform) for name, platform in platforms.items())
    )
    return all(results)


async def _run_tasks(context: TaskContext) -> bool:
    with logged(log, "Checking stored times"):
        await upkeep.correct_times(context)
    results: list[bool] = []
    lagging: list[asyncio.Task[bool]] = []
    grace = GRACE_SECONDS
    async with asyncio.TaskGroup() as group:
        for task in periodic_tasks.all_tasks(context.resources):
            if not task.may_lag:
                results.append(await _run_task(task, context))
                continue
            lagging.append(group.create_task(_run_task(task, context)))
            if (await asyncio.wait(lagging[-1:], timeout=grace))[1]:
                grace = 0  # the digests wait only once
    return all([*results, *(each.result() for each in lagging)])


async def _run_task(task: PeriodicTask, context: TaskContext) -> bool:
    with logged(log, "Finding what is due"):
        jobs = await periodic_tasks.jobs_due(task, context)
        return all(await asyncio.gather(*(_succeeds(job, context) for job in jobs)))
    return False


async def _succeeds(job: periodic_tasks.Job, context: TaskContext) -> bool:
    """Run a job, and return whether it worked. An outage counts only against a vital task."""
    harmless = False
    with logged(log, job.name):
        try:
            await periodic_tasks.perform(job, context)
        except BylineError:
            harmless = not job.task.vital
            raise
        return True
    return harmless


async def _verify(name: str, platform: Platform) -> bool:
    with logged(log, f"Checking the {name.title()} token"):
        await platform.verify()
        return True
    return False
