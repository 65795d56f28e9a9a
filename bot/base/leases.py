"""Holding a lease for the length of a piece of work."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

from bot.base.clock import Clock
from bot.errors import Failure
from storage.database import Database, StorageError, Tx
from storage.upkeep import leases


class Busy(Failure):
    """Another process holds the lease."""


class Lease:
    """The right to do one piece of work. Errors call it by `title`, or else by its stored name."""

    def __init__(
        self, database: Database, clock: Clock, name: str, length: timedelta, title: str = ""
    ) -> None:
        self._database = database
        self._clock = clock
        self._name = name
        self._title = title or name
        self._length = length
        self._holder = leases.new_holder()

    def renew(self, tx: Tx) -> None:
        """Extend the lease, or raise Busy if it was lost, which undoes the caller's write.

        A lost lease is never taken back: what its holder read may be out of date.
        """
        if not leases.extend(tx, self._name, self._holder, self._clock.now() + self._length):
            raise self._busy()

    @asynccontextmanager
    async def held(self, patience: timedelta = timedelta()) -> AsyncIterator[None]:
        """Hold it for the block. Raises Busy if another still has it after `patience`."""
        await self._acquire(self._clock.now() + patience)
        try:
            yield
        finally:
            await self._release()

    async def _acquire(self, deadline: datetime) -> None:
        try:
            while not await self._database.write(self._take):
                if self._clock.now() >= deadline:
                    raise self._busy()
                await self._clock.sleep(0.5)
        except (StorageError, asyncio.CancelledError):
            leases.abandon(self._holder)  # the transaction may have gone through all the same
            raise

    def _take(self, tx: Tx) -> bool:
        now = self._clock.now()
        return leases.take(tx, self._name, self._holder, now, now + self._length)

    async def _release(self) -> None:
        try:
            await self._database.write(leases.release, self._name, self._holder)
        except StorageError:
            leases.abandon(self._holder)
        except asyncio.CancelledError:
            leases.abandon(self._holder)
            raise

    def _busy(self) -> Busy:
        return Busy(f"Another Byline process is busy with the {self._title}. Try again later.")
