"""Keeping papers out of digests: dropped by `resume --skip`, or held after a restore."""

from collections.abc import Container
from datetime import datetime

from bot.base.schedules import parse_schedule
from bot.digests import drafting
from bot.digests.preferences import CATCH_UP, paused_until
from bot.features.channel import held_papers
from bot.identity import answers
from storage.database import Tx
from storage.follows import destinations, matches
from storage.outbox import digests, extras, notices
from storage.records import Destination, Outcome
from storage.sql import lock_destination
from storage.upkeep import restores
from storage.upkeep.clock_repair import LOOK_BACK, untime_attempts


def papers_owed(tx: Tx, address: str) -> int:
    """Count the papers that wait for a digest, or are in one that is not yet posted."""
    return matches.papers_waiting(tx, address) + len(drafting.undelivered(tx, address)[1])


def skip(tx: Tx, address: str) -> None:
    """Drop all that is waiting or unsent. A digest that is being sent stops."""
    lock_destination(tx, address)
    matches.drop_waiting(tx, address)
    extras.drop_waiting(tx, address)
    digests.drop_unsent(tx, address)
    notices.drop_pending(tx, address)
    if destinations.get(tx, address):
        destinations.choose(tx, address, CATCH_UP, "")


def hold_since(tx: Tx, taken: datetime, served: Container[str] | None, now: datetime) -> int:
    """Hold what may have been posted since a backup was taken. Returns in how many destinations.

    `served` names those that were sent anything since. Where that is unknown, any but a paused one
    may have had new papers, and one whose digest fell due has had those that were waiting.
    """
    count = 0
    for destination in destinations.everyone(tx):
        address = destination.address
        if _still_paused(destination, now) if served is None else address not in served:
            continue
        lock_destination(tx, address)
        restores.record(tx, address, now.date())
        destinations.choose(tx, address, CATCH_UP, "")
        held_papers.begin_anew(tx, address)
        restores.read_again(tx, address, now.date())
        restores.doubt_unsent(tx, address, taken)
        schedule = parse_schedule(destination.schedule, destination.timezone)
        if served is not None or min(destination.next_due, schedule.next_after(taken)) <= now:
            answers.hold_back_again(tx, address)
            matches.drop_waiting(tx, address, Outcome.HELD)
            extras.drop_waiting(tx, address, Outcome.HELD)
        count += 1
    if count:
        restores.set_unpolled(tx, True)
        untime_attempts(tx, now)
    return count


def hold_everywhere(tx: Tx, now: datetime) -> None:
    """Hold all that waits, for `poll --skip` after the database went back to an unknown time."""
    hold_since(tx, now - LOOK_BACK, None, now)
    restores.set_unpolled(tx, False)


def _still_paused(destination: Destination, now: datetime) -> bool:
    until = paused_until(destination)
    return destination.paused and (until is None or until > now)
