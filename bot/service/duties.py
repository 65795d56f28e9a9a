"""The one list of recurring work, which `run` and `run --once` both go through."""

from contextlib import AsyncExitStack
from datetime import datetime, timedelta
from typing import NamedTuple

from bot import registry
from bot.declarations import Duty, Lazy
from bot.duties import DutyContext
from bot.faults import recorded
from bot.leases import Busy, Lease
from bot.tracking.resources import Resources
from storage import state
from storage.errors import StorageError
from storage.future import SLACK

LEASE = timedelta(minutes=30)
MINUTE = timedelta(minutes=1)

_DELIVERIES = "bot.service.deliveries"
_UPKEEP = "bot.service.upkeep"

CORE = (
    Duty("Ending pauses", Lazy("bot.commands.pausing:end_pauses"), MINUTE, shared=False),
    Duty(
        "The digest for",
        Lazy(f"{_DELIVERIES}:deliver_digest"),
        each=Lazy(f"{_DELIVERIES}:digests_due"),
        vital=True,
        records_faults=True,
    ),
    Duty("Asking about doubtful papers", Lazy("bot.service.asking:ask"), timedelta(hours=1)),
    Duty("Telling of held papers", Lazy("bot.commands.held:tell_all"), MINUTE, shared=False),
    Duty(
        "A notice for",
        Lazy(f"{_DELIVERIES}:deliver_notices"),
        each=Lazy(f"{_DELIVERIES}:notices_due"),
        vital=True,
        records_faults=True,
    ),
    Duty("Tidying", Lazy("bot.service.tidying:tidy_as_duty"), timedelta(hours=1), shared=False),
    Duty("Releasing leases", Lazy(f"{_UPKEEP}:release"), due=Lazy(f"{_UPKEEP}:any_abandoned")),
    Duty("Telling the operator", Lazy(f"{_UPKEEP}:tell"), MINUTE, shared=False),
)


def all_duties(resources: Resources) -> list[Duty]:
    """In the order of `run --once`: sources, then features, so that digests carry their results."""
    of_sources = (d for s in registry.sources() if resources.contacts(s.name) for d in s.duties)
    of_features = (duty for feature in registry.features() for duty in feature.duties)
    return [*of_sources, *of_features, *CORE]


class Job(NamedTuple):
    """One turn of a duty."""

    duty: Duty
    subject: tuple[str, ...] = ()  # the destination, for a duty that is done for each

    @property
    def name(self) -> str:
        return " ".join([self.duty.name, *self.subject])


async def jobs_due(duty: Duty, context: DutyContext) -> list[Job]:
    if duty.each:
        return [Job(duty, (subject,)) for subject in await duty.each(context)]
    return [Job(duty)] if duty.due is None or await duty.due(context) else []


async def perform(job: Job, context: DutyContext) -> timedelta:
    """Returns how long it is until the job's next turn. A failure is recorded, and raised."""
    try:
        if job.duty.shared and job.duty.every:
            return await _in_turn(job, context)
        await _work(job, context)
        return job.duty.every
    except Busy:
        raise
    except Exception as error:
        if isinstance(error, StorageError):
            await context.courier.alarms.check_database()
        await context.courier.alarms.sound()
        raise


async def _in_turn(job: Job, context: DutyContext) -> timedelta:
    """Its last time is stored, so that neither a restart nor a second replica does it again."""
    database, every, key = context.database, job.duty.every, f"duty {job.name}"
    async with Lease(database, context.resources.clock, f"duty “{job.name}”", LEASE).held():
        if (last := await database.read(state.get, key)) and not context.once:
            left = datetime.fromisoformat(last) + every - context.now
            if timedelta() < left <= every + SLACK:  # any more, and the clock was ahead
                return left
        began = context.now
        await _work(job, context)
        await database.write(state.put, key, began.isoformat())
    return began + every - context.now


async def _work(job: Job, context: DutyContext) -> None:
    async with AsyncExitStack() as stack:
        if not job.duty.records_faults:
            database, clock = context.database, context.resources.clock
            watch = recorded(database, clock, job.name, *job.subject, vital=job.duty.vital)
            await stack.enter_async_context(watch)
        await job.duty.work(context, *job.subject)
