"""The service's housekeeping: repairing stored times, faults and leases, and sounding alarms."""

import logging
from contextlib import suppress
from datetime import datetime

from bot.base.schedules import next_due
from bot.commands.task_context import TaskContext
from bot.digests.preferences import PAUSED_UNTIL
from bot.errors import BadInput
from bot.features.channel import page_status
from storage.database import StorageError, Tx
from storage.follows import destinations
from storage.upkeep import clock_repair, faults, leases, restores
from storage.upkeep.faults import Work

log = logging.getLogger(__name__)


async def correct_times(context: TaskContext) -> None:
    """Undo what a clock that ran ahead has stored, or nothing would be due until that date."""
    database, now = context.database, context.now
    checks = (clock_repair.any_stored, restores.dated_ahead, _due_too_late, _woken_early)
    if await database.read(clock_repair.is_behind, now):
        log.warning("The clock is behind: arXiv has announced papers after %s.", now.date())
    elif await database.read(lambda tx: any(found(tx, now) for found in checks)):
        log.warning("Some stored times lie in the future, as if the clock had been ahead. Reset.")
        await database.write(_pull_back, now)


def _pull_back(tx: Tx, now: datetime) -> None:
    clock_repair.pull_back(tx, now)
    restores.pull_back(tx, now)
    for address in _due_too_late(tx, now):
        # Due at once, since a slot may have passed while it was not due.
        destinations.change(tx, address, next_due=now)
    for address in _woken_early(tx, now):
        destinations.change(tx, address, paused=True)


def _due_too_late(tx: Tx, now: datetime) -> list[str]:
    """List the destinations that are due later than their schedule's next slot."""
    soon, found = now + clock_repair.SLACK, []
    for destination in destinations.everyone(tx):
        try:
            if not destination.paused and destination.next_due > next_due(destination, soon):
                found.append(destination.address)
        except BadInput:  # its own digest reports a schedule or zone that cannot be read
            continue
    return found


def _woken_early(tx: Tx, now: datetime) -> list[str]:
    """List the destinations whose pause has ended before its date, though nobody resumed them."""
    dated = (
        (d.address, d.settings.get(PAUSED_UNTIL)) for d in destinations.everyone(tx) if not d.paused
    )
    soon = now + clock_repair.SLACK
    return [address for address, until in dated if until and datetime.fromisoformat(until) > soon]


async def forget_other_faults(context: TaskContext, running: set[Work]) -> None:
    """Clear the faults of work that is not running, such as a source that was turned off."""
    if Work.POLL in running:
        running = running | {Work.POLL_RECORDS, Work.POLL_DAYS}
    if context.resources.pages:
        running = running | {Work.UNREAD_PAGES}
    for failing in await context.database.read(faults.current):
        if failing.destination is None and failing.work not in running:
            await context.database.write(faults.clear, failing.work)


async def any_abandoned(_: TaskContext) -> bool:
    return bool(leases.abandoned())


async def release_abandoned(context: TaskContext) -> None:
    """Release the leases that a failing database kept, so that nobody waits for them to expire."""
    holders = leases.abandoned()
    await context.database.write(leases.release_all, holders)
    leases.forget(holders)


async def tell_operator(context: TaskContext) -> None:
    await context.outbox.alarms.check_database()
    with suppress(StorageError):  # which the line above has told of
        await page_status.watch(context.resources)  # a command's page may have met a ban
    await context.outbox.alarms.sound()
