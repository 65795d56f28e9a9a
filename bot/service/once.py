"""One round of the service's duties, for cron."""

import asyncio
import logging
from collections.abc import Mapping
from datetime import timedelta

from bot.declarations import Duty
from bot.digests.courier import Courier
from bot.duties import DutyContext
from bot.errors import BylineError
from bot.logs import logged
from bot.messages import Platform
from bot.service import duties, upkeep
from bot.tracking.resources import Resources

log = logging.getLogger(__name__)

GRACE_SECONDS = 5.0  # for a duty that may lag; what it finds later goes into the next digest


async def run_once(
    resources: Resources, courier: Courier, platforms: Mapping[str, Platform], retention: timedelta
) -> bool:
    """True if everything worked and nothing is left unsent. No failure stops the rest."""
    context = DutyContext(resources, courier, retention, once=True)
    # Side by side, so that a platform that does not answer holds up no other.
    results = await asyncio.gather(
        _round(context), *(_verify(name, platform) for name, platform in platforms.items())
    )
    return all(results)


async def _round(context: DutyContext) -> bool:
    with logged(log, "Checking stored times"):
        await upkeep.correct_times(context)
    results: list[bool] = []
    lagging: list[asyncio.Task[bool]] = []
    grace = GRACE_SECONDS
    async with asyncio.TaskGroup() as tasks:
        for duty in duties.all_duties(context.resources):
            if not duty.may_lag:
                results.append(await _turn(duty, context))
                continue
            lagging.append(tasks.create_task(_turn(duty, context)))
            if (await asyncio.wait(lagging[-1:], timeout=grace))[1]:
                grace = 0  # the digests wait only once
    return all([*results, *(task.result() for task in lagging)])


async def _turn(duty: Duty, context: DutyContext) -> bool:
    with logged(log, "Finding what is due"):
        jobs = await duties.jobs_due(duty, context)
        return all(await asyncio.gather(*(_succeeds(job, context) for job in jobs)))
    return False


async def _succeeds(job: duties.Job, context: DutyContext) -> bool:
    """An outage elsewhere fails the run only for a vital duty."""
    harmless = False
    with logged(log, job.name):
        try:
            await duties.perform(job, context)
        except BylineError:
            harmless = not job.duty.vital
            raise
        return True
    return harmless


async def _verify(name: str, platform: Platform) -> bool:
    with logged(log, f"Checking the {name.title()} token"):
        await platform.verify()
        return True
    return False
