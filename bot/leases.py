"""Holding a lease for the length of a piece of work."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from bot.clock import Clock
from bot.errors import Failure
from storage import leases
from storage.database import Database, StorageError, Tx


class Busy(Failure):
    """Another process holds the lease."""


class Lease:
    def __init__(self, database: Database, clock: Clock, name: str, length: timedelta) -> None:
        self._database = database
        self._clock = clock
        self._name = name
        self._length = length
        self._holder = leases.new_holder()

    def renew(self, tx: Tx) -> None:
        """Called inside a write, this stops one that comes after the lease was lost."""
        now = self._clock.now()
        if not leases.take(tx, self._name, self._holder, now, now + self._length):
            raise Busy(f"Another Byline process is busy with the {self._name}. Try again later.")

    @asynccontextmanager
    async def held(self, patience: timedelta = timedelta()) -> AsyncIterator[None]:
        deadline = self._clock.now() + patience
        try:
            while not await self._taken(last_try=self._clock.now() >= deadline):
                await self._clock.sleep(0.5)
            yield
        finally:
            try:
                await self._database.write(leases.release, self._name, self._holder)
            except StorageError:
                leases.abandon(self._holder)

    async def _taken(self, *, last_try: bool) -> bool:
        try:
            await self._database.write(self.renew)
        except Busy:
            if last_try:
                raise
            return False
        return True
