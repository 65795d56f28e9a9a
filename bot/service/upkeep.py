"""The service's care of itself: a wrong clock's traces, leases left behind, the operator."""

import logging
from collections.abc import Collection
from datetime import datetime

from bot.digests.courier import next_due
from bot.duties import DutyContext
from bot.errors import BadInput
from bot.leases import release_abandoned
from storage import destinations, faults, future, leases
from storage.database import Tx

log = logging.getLogger(__name__)


async def correct_times(context: DutyContext) -> None:
    """Undo what a clock that ran ahead has stored, or nothing would be due until that date."""
    database, now = context.database, context.now
    if await database.read(lambda tx: future.any_stored(tx, now) or bool(_ahead(tx, now))):
        log.warning("Some stored times lie in the future, as if the clock had been ahead. Reset.")
        await database.write(_pull_back, now)


def _pull_back(tx: Tx, now: datetime) -> None:
    future.pull_back(tx, now)
    for address in _ahead(tx, now):
        # Due at once, since a slot may have passed while it was not due.
        destinations.change(tx, address, next_due=now)


def _ahead(tx: Tx, now: datetime) -> list[str]:
    """Destinations that are due later than their schedule's next slot."""
    soon, found = now + future.SLACK, []
    for destination in destinations.everyone(tx):
        try:
            if not destination.paused and destination.next_due > next_due(destination, soon):
                found.append(destination.address)
        except BadInput:  # its own digest reports a schedule or zone that cannot be read
            continue
    return found


async def forget_other_faults(context: DutyContext, work: Collection[str]) -> None:
    """No success will ever clear the fault of a source that has been turned off."""
    for failing in await context.database.read(faults.current):
        duty = failing.work.partition(" (")[0]  # a part of a duty is named in parentheses
        if failing.destination is None and duty not in work:
            await context.database.write(faults.clear, failing.work)


async def any_abandoned(_: DutyContext) -> bool:
    return bool(leases.abandoned())


async def release(context: DutyContext) -> None:
    await release_abandoned(context.database)


async def tell(context: DutyContext) -> None:
    await context.courier.alarms.check_database()
    await context.courier.alarms.sound()
