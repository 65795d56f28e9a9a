"""How a destination's digests are going: its faults, its back-off and its suspension."""

from datetime import datetime, timedelta

from bot.base.abilities import NoToken, SearchPaused
from bot.base.faults import reason_for
from bot.delivery.back_off import back_off
from bot.digests.composer import LeftOut
from bot.errors import BylineError
from bot.messages import Fault, SendError
from bot.text.folding import clip, plural
from storage.database import Tx
from storage.follows import destinations
from storage.records import Destination
from storage.sql import serialize
from storage.upkeep import faults
from storage.upkeep.faults import Failing, Work

OUTAGE = timedelta(hours=1)  # of a platform, before the operator is told
REFUSED = "A message is refused or cannot be sent, and is set aside. Each digest tries it again."


def _suspends(error: Exception) -> bool:
    """Whether nothing will get through until someone acts."""
    return isinstance(error, SendError) and error.fault in (Fault.DESTINATION, Fault.INSTALLATION)


def troubles(set_aside: int, left_out: LeftOut | None) -> str:
    """Describe the messages and papers that a delivered digest has set aside."""
    parts = [REFUSED] if set_aside else []
    if left_out:
        listed = (
            f"{plural(len(left_out.papers), 'paper')} ({clip(', '.join(left_out.papers), 120)})"
        )
        parts += [f"Set aside, and tried with each digest: {listed}.", reason_for(left_out.error)]
    return " ".join(parts)


def fault_of(tx: Tx, destination: Destination) -> str:
    """Return what went wrong with its last digest, or an empty string."""
    works = [Work.SUSPENSION] if destination.suspended else [Work.DIGEST, Work.PART_OF_DIGEST]
    return faults.first_reason(tx, works, destination.address)


def delivered(tx: Tx, address: str, troubles: str, now: datetime) -> None:
    """End the back-off, the suspension and all faults but these `troubles`."""
    destinations.change(tx, address, failures=0, retry_at=None, suspended=False)
    faults.clear(tx, Work.SUSPENSION, address)
    faults.clear(tx, Work.DIGEST, address)
    if troubles:
        faults.record(tx, Failing(Work.PART_OF_DIGEST, address, troubles, now, now, serious=True))
    else:
        faults.clear(tx, Work.PART_OF_DIGEST, address)


def failed(tx: Tx, address: str, failures: int, error: Exception, now: datetime) -> Failing | None:
    """Record a failed digest, after `failures` others in a row, and schedule its retry.

    Returns its suspension if the owner is still to be told. The operator gets no alarm of that.
    """
    retry_at = now + back_off(failures, error.retry_after if isinstance(error, SendError) else None)
    reason, suspended = reason_for(error), _suspends(error)
    destinations.change(tx, address, failures=failures + 1, retry_at=retry_at, suspended=suspended)
    if not suspended:
        tell_at = now + OUTAGE if isinstance(error, BylineError) else now
        serious = not (isinstance(error, SearchPaused) and error.rate_limited)
        faults.record(tx, Failing(Work.DIGEST, address, reason, now, tell_at, serious))
        return None
    faults.clear(tx, Work.DIGEST, address)
    is_news = not isinstance(error, NoToken) or _is_first(tx, reason)
    faults.record(tx, Failing(Work.SUSPENSION, address, reason, now, now if is_news else None))
    suspension = faults.get(tx, Work.SUSPENSION, address)
    return suspension if suspension and suspension.tell_at else None


def _is_first(tx: Tx, reason: str) -> bool:
    """Whether no other is suspended for this reason. The operator need hear of each only once."""
    serialize(tx, reason)
    return not faults.any_suspended(tx, reason)
