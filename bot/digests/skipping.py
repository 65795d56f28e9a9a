"""Dropping all that a destination is owed: for `resume --skip`, and after a restore."""

from bot.digests import composing
from storage import destinations, digests, extras, matches, notices
from storage.database import Tx
from storage.sql import lock_destination


def papers_owed(tx: Tx, address: str) -> int:
    """Those that wait for a digest, and those in a digest that is not yet posted."""
    return matches.papers_waiting(tx, address) + len(composing.undelivered(tx, address)[1])


def skip(tx: Tx, address: str) -> int:
    """Returns how many papers were dropped. A digest that is being sent stops."""
    lock_destination(tx, address)
    owed = papers_owed(tx, address)
    matches.drop_waiting(tx, address)
    extras.drop_waiting(tx, address)
    digests.drop_unsent(tx, address)
    notices.drop_pending(tx, address)
    return owed


def skip_everywhere(tx: Tx) -> int:
    """A destination that is paused stays so."""
    return sum(skip(tx, destination.address) for destination in destinations.everyone(tx))
