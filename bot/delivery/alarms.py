"""Telling the operator of what is failing: once, and in one message however much fails."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import timedelta

from bot.base.faults import DATABASE_FAILING
from bot.base.leases import Busy, Lease
from bot.messages import Card, Tone, note
from bot.sources.resources import Resources
from bot.text.folding import clip
from storage.database import StorageError
from storage.upkeep import faults
from storage.upkeep.faults import Failing

LISTED = 5
LEASE = timedelta(minutes=2)
ADVICE = "byline status and byline doctor say more."


class Alarms:
    """Posts faults to the operator through `tell`, which is None if no operator is set."""

    def __init__(
        self, resources: Resources, tell: Callable[[Card], Awaitable[bool]] | None
    ) -> None:
        self._resources = resources
        self._tell = tell
        self._one_at_a_time = asyncio.Lock()
        self._told_of_database = False

    async def sound(self) -> None:
        """Tell of the faults whose time has come. What cannot be told now stays for next time."""
        if self._tell is None:
            return
        database, clock = self._resources.database, self._resources.clock
        async with self._one_at_a_time:
            with suppress(Busy, StorageError):
                if await self._untold():
                    async with Lease(database, clock, "operator's notices", LEASE).held():
                        untold = await self._untold()
                        if untold and await self._tell(_notice(untold)):
                            await database.write(faults.mark_told, untold)

    async def check_database(self) -> None:
        """Tell once if the database takes no writes. That is kept in memory, as it has to be."""
        if self._tell is None:
            return
        async with self._one_at_a_time:
            try:
                await self._resources.database.write(faults.try_writing)
            except StorageError:
                if not self._told_of_database:
                    waits = "Nothing is polled or posted until it takes writes again."
                    notice = note(DATABASE_FAILING, waits, tone=Tone.WARNING)
                    self._told_of_database = await self._tell(notice)
            else:
                self._told_of_database = False

    async def _untold(self) -> list[Failing]:
        now = self._resources.clock.now()
        failing = await self._resources.database.read(faults.current)
        return [fault for fault in failing if fault.tell_at and fault.tell_at <= now]


def _notice(untold: Sequence[Failing]) -> Card:
    rows = [
        clip(f"{f.title} has failed since {f.since:%Y-%m-%d %H:%M} UTC. {f.public_reason}", 600)
        for f in untold[:LISTED]
    ]
    more = f"And {len(untold) - LISTED:,} more." if len(untold) > LISTED else ""
    return note(*rows, more, ADVICE, tone=Tone.WARNING)
