"""Keeping failures where `status`, /readyz, the metrics and the operator's notice find them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from bot.base.clock import Clock
from bot.base.leases import Busy
from bot.errors import BylineError
from storage.database import Database, StorageError
from storage.upkeep import faults
from storage.upkeep.faults import Failing, Work

LASTING = timedelta(days=1)  # before the operator hears of an outage elsewhere
DATABASE_FAILING = "The database is failing. The log has the cause."


def reason_for(error: Exception) -> str:
    """Word an error for any channel. Only Byline's own are known to hold nothing private."""
    if isinstance(error, BylineError):
        return str(error)
    if isinstance(error, StorageError):
        return DATABASE_FAILING
    return f"Byline failed unexpectedly ({type(error).__name__}). The log has the cause."


@asynccontextmanager
async def recorded(
    database: Database,
    clock: Clock,
    work: Work,
    destination: str | None = None,
    *,
    vital: bool = False,
) -> AsyncIterator[None]:
    """Record the block's failure as one of `work`, or clear an earlier one if it succeeds.

    A bug or a failing database is serious, and the operator hears of it at once. An outage
    elsewhere is serious only for vital work, and is told when it has lasted a day.
    """
    try:
        yield
    except Busy:
        raise
    except Exception as error:
        now, ours = clock.now(), not isinstance(error, BylineError)
        tell_at = now if ours else now + LASTING
        failing = Failing(work, destination, reason_for(error), now, tell_at, vital or ours)
        with suppress(StorageError):  # the first error says more
            await database.write(faults.record, failing)
        raise
    if await database.read(faults.get, work, destination):
        await database.write(faults.clear, work, destination)
