"""Keeping a chat platform listening."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta

from bot.base.addresses import platform_of
from bot.base.leases import Busy, Lease
from bot.base.logs import logged
from bot.messages import Desk, Fault, Platform, SendError
from bot.sources.resources import Resources
from storage.database import StorageError

log = logging.getLogger(__name__)

GATEWAY_LEASE = timedelta(seconds=60)
RENEW_SECONDS = 10
STANDBY_SECONDS = 2
LONGEST_PAUSE_SECONDS = 300


class PlatformConnection:
    """Listens to one platform. Where only one replica may listen, the others stand by."""

    def __init__(self, resources: Resources, name: str, platform: Platform, desk: Desk) -> None:
        self.name = name
        self.refusal = ""  # the platform's reason for refusing the token
        self._resources = resources
        self._platform = platform
        self._desk = desk
        self._standing_by = False

    @property
    def ready(self) -> bool:
        return self._platform.connected or self._standing_by

    async def keep(self) -> None:
        """Listen and reconnect, until cancelled or until the token is refused."""
        pause = 1
        clock = self._resources.clock
        while True:
            began = clock.now()
            with logged(log, f"The connection to {self.name.title()}"):
                try:
                    for problem in await self._platform.verify():
                        log.warning("%s", problem)
                    await self._listen()
                except SendError as error:
                    if error.fault is not Fault.INSTALLATION:
                        raise
                    log.error("%s", error)
                    self.refusal = str(error)
                    return
            if (clock.now() - began).total_seconds() > LONGEST_PAUSE_SECONDS:
                pause = 1
            await clock.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    async def _listen(self) -> None:
        if not (lease_name := platform_of(self.name).listener_lease):
            return await self._platform.listen(self._desk)
        resources = self._resources
        while True:
            lease = Lease(resources.database, resources.clock, lease_name, GATEWAY_LEASE)
            with suppress(Busy, StorageError):
                async with lease.held():
                    self._standing_by = False
                    await self._listen_while_holding(lease)
            self._standing_by = True
            await resources.clock.sleep(STANDBY_SECONDS)

    async def _listen_while_holding(self, lease: Lease) -> None:
        listening = asyncio.create_task(self._platform.listen(self._desk))
        try:
            while not (await asyncio.wait([listening], timeout=RENEW_SECONDS))[0]:
                # While the database is down, no other replica can take the lease either.
                with suppress(StorageError):
                    await self._resources.database.write(lease.renew)
            listening.result()
        finally:
            listening.cancel()
            await asyncio.wait([listening])
