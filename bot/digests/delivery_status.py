"""What is stored of how a destination's deliveries go: its fault, back-off and suspension."""

from datetime import datetime, timedelta

from bot.base.faults import reason_for
from bot.delivery.back_off import back_off
from bot.digests.composer import LeftOut
from bot.errors import BylineError
from bot.messages import Fault, SendError
from bot.text.folding import clip, plural
from storage.database import Tx
from storage.follows import destinations
from storage.records import Destination
from storage.upkeep import faults
from storage.upkeep.faults import Failing

HEALTHY = {"fault": "", "failures": 0, "retry_at": None, "suspended": False, "owner_told": False}
OUTAGE = timedelta(hours=1)  # of a platform, before the operator is told

WHOLE, PART = "The digest for", "Part of the digest for"  # how its faults are named
REFUSED = "A message is refused or cannot be sent, and is set aside. Each digest tries it again."


def suspends(error: Exception) -> bool:
    """Whether nothing will get through until someone acts."""
    return isinstance(error, SendError) and error.fault in (Fault.DESTINATION, Fault.INSTALLATION)


def troubles(set_aside: int, left_out: LeftOut | None) -> str:
    """What a digest that did go out has left behind."""
    parts = [REFUSED] if set_aside else []
    if left_out:
        listed = (
            f"{plural(len(left_out.papers), 'paper')} ({clip(', '.join(left_out.papers), 120)})"
        )
        parts += [f"Set aside, and tried with each digest: {listed}.", reason_for(left_out.error)]
    return " ".join(parts)


def delivered(tx: Tx, destination: Destination, troubles: str, now: datetime) -> None:
    address = destination.address
    destinations.change(tx, address, **HEALTHY | {"fault": troubles})
    part = f"{PART} {address}"
    for failing in faults.current(tx, address):
        if failing.work.startswith((WHOLE, PART)) and not (troubles and failing.work == part):
            faults.clear(tx, failing.work)
    if troubles:
        faults.record(tx, Failing(part, address, troubles, now, now))


def failed(
    tx: Tx, destination: Destination, failures: int, error: Exception, now: datetime
) -> None:
    """`failures` came in a row before this one."""
    address, reason = destination.address, reason_for(error)
    retry_after = error.retry_after if isinstance(error, SendError) else None
    destinations.change(
        tx,
        address,
        fault=reason,
        failures=failures + 1,
        retry_at=now + back_off(failures, retry_after),
        suspended=suspends(error),
    )
    work = f"{WHOLE} {address}"
    if suspends(error):  # its owner is told instead, and it is counted as suspended
        faults.clear(tx, work)
    else:
        tell_at = now + OUTAGE if isinstance(error, BylineError) else now
        faults.record(tx, Failing(work, address, reason, now, tell_at))
