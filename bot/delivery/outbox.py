"""What digests and notices share on their way out: senders, served workspaces and leases."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

from bot.base.addresses import platform_of
from bot.base.leases import Lease
from bot.delivery.alarms import Alarms
from bot.delivery.posting import Poster
from bot.delivery.senders import Senders
from bot.delivery.workspaces import ANY, ServedWorkspaces
from bot.messages import Card
from bot.sources.resources import Resources
from storage.database import Tx
from storage.follows import destinations
from storage.records import Destination
from storage.upkeep import state

LEASE = timedelta(minutes=3)
PATIENCE = timedelta(minutes=2)  # how long a command waits while another process is sending

LATELY = timedelta(days=1)  # a button still works once a service is back from a restart


class Outbox:
    """A process's one way to its destinations and its operator."""

    def __init__(
        self,
        resources: Resources,
        senders: Senders,
        operator: str | None = None,
        *,
        needs_listener: bool = False,
        workspaces: str = ANY,
    ) -> None:
        """With `needs_listener`, buttons go only where a service has lately listened."""
        self.senders = senders
        self.workspaces = ServedWorkspaces(resources.database, senders, workspaces)
        self.alarms = Alarms(resources, self.tell_operator if operator else None)
        self._database = resources.database
        self._clock = resources.clock
        self._operator = operator
        self._needs_listener = needs_listener
        self._one_look_up = asyncio.Lock()

    async def tell_operator(self, card: Card) -> bool:
        return self._operator is not None and await self.senders.tell(self._operator, card)

    @asynccontextmanager
    async def turn(self, address: str) -> AsyncIterator[None]:
        """Wait for a slot for a scheduled delivery. One that a person asks for needs none."""
        async with self._one_look_up:  # a thousand at once would keep commands from the database
            to = await self._database.read(destinations.get, address)
        workspace = to.workspace if to else ""
        async with self.senders.delivery_slot(address.partition(":")[0], workspace):
            yield

    @asynccontextmanager
    async def poster(
        self, what: str, address: str, patience: timedelta, answered: bool
    ) -> AsyncIterator[Poster | None]:
        """Take the lease on a destination's "digest" or "notices". None if it does not exist.

        Unless `answered`, messages lose the buttons that need a running service. Raises Busy.
        """
        platform = platform_of(address)
        lease = Lease(self._database, self._clock, f"{what} for {address}", LEASE)

        def look_up(tx: Tx) -> tuple[Destination | None, bool]:
            to = destinations.get(tx, address)
            if not platform.token:
                return to, True  # a button is spelt out as a terminal command, which always works
            if answered and self._needs_listener:
                return to, heard_lately(tx, platform.prefix, self._clock.now())
            return to, answered

        async with lease.held(patience):
            # Read under the lease: another process may just have delivered.
            to, heard = await self._database.read(look_up)
            sender = self.senders.at(address, to.workspace if to else "")
            if to is None:
                yield None
                return
            yield Poster(self._database, self._clock, self.senders, sender, lease, to, heard)


def record_listening(tx: Tx, platforms: Iterable[str], now: datetime) -> None:
    """Note that a service answers these platforms' buttons, for other processes to see."""
    for platform in sorted(platforms):
        state.put(tx, f"listening on {platform}", now.isoformat())


def heard_lately(tx: Tx, platform: str, now: datetime) -> bool:
    last = state.get(tx, f"listening on {platform}")
    return bool(last) and now - datetime.fromisoformat(last) < LATELY
