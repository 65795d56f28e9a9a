"""Delivering digests and notices, and remembering how each destination fares."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from bot.addresses import platform_of
from bot.digests import composing, frozen
from bot.digests.composing import Draft
from bot.digests.posting import Posting
from bot.errors import Failure
from bot.leases import Lease
from bot.messages import Card, Fault, Post, Sender, SendError, Tone, note
from bot.schedules import parse_schedule
from bot.tracking.library import Library
from bot.tracking.resources import Resources
from storage import destinations, digests
from storage.database import Tx
from storage.records import Destination

log = logging.getLogger(__name__)

LEASE = timedelta(minutes=3)
PATIENCE = timedelta(minutes=2)  # of a command, with another process that is sending
FIRST_BACK_OFF = timedelta(seconds=5)
LONGEST_BACK_OFF = timedelta(minutes=15)
LONGEST_RETRY_AFTER = timedelta(days=1)
REQUESTS_IN_FLIGHT = 50  # for each platform
DIGESTS_AT_ONCE = 100  # likewise; more would advance in step, and all be late

HEALTHY = {"fault": "", "failures": 0, "retry_at": None, "suspended": False, "owner_told": False}


@dataclass
class Delivery:
    entries: list[dict[str, Any]] = field(default_factory=list)
    draft: Draft | None = None
    messages: int = 0
    set_aside: int = 0


def next_due(destination: Destination, now: datetime) -> datetime:
    return parse_schedule(destination.schedule, destination.timezone).next_after(now)


def back_off(failures: int, retry_after: float | None) -> timedelta:
    if retry_after is not None:
        return timedelta(seconds=min(retry_after, LONGEST_RETRY_AFTER.total_seconds()))
    return min(FIRST_BACK_OFF * (1 << min(failures, 16)), LONGEST_BACK_OFF)


class Courier:
    def __init__(
        self,
        resources: Resources,
        senders: Mapping[str, Callable[[], Sender]],
        operator: str | None = None,
    ) -> None:
        """Each sender is made when first needed, as a platform's SDK is slow to import."""
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._resources = resources
        self._database = resources.database
        self._clock = resources.clock
        self._senders = senders
        self._operator = operator
        self._slots = {platform: asyncio.Semaphore(REQUESTS_IN_FLIGHT) for platform in senders}
        self._turns: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(DIGESTS_AT_ONCE)
        )
        # A thousand digests due at once must not take every database thread from commands.
        self._composing = asyncio.Semaphore(2)

    def serves(self, platform: str) -> bool:
        return platform in self._senders

    def sender(self, platform: str) -> Sender:
        if not self.serves(platform):
            token = platform_of(platform).token
            raise Failure(f"{token} is not set, so nothing can be sent to {platform}.")
        return self._senders[platform]()

    def lease(self, address: str) -> Lease:
        return Lease(self._database, self._clock, f"digest for {address}", LEASE)

    def turn(self, address: str) -> asyncio.Semaphore:
        """For deliveries that start in crowds. One that a person asks for need not queue."""
        return self._turns[address.partition(":")[0]]

    async def compose(self, destination: Destination, since: date | None = None) -> Draft:
        """What a digest would hold now. Changes nothing but the cache of earlier versions."""
        found = await self._database.read(composing.waiting, destination.address, since)
        library = Library(self._resources, asker="digests")
        await composing.fetch_earlier(library, destination, found)
        async with self._composing:
            return await self._database.read(composing.draft, destination, found, self._clock.now())

    async def deliver(
        self,
        address: str,
        *,
        on_schedule: bool = False,
        since: date | None = None,
        patience: timedelta = timedelta(),
    ) -> Delivery:
        """Finish any digest that was cut off, then send a new one. Raises SendError or Busy."""
        platform = address.partition(":")[0]
        sender = self.sender(platform)
        lease = self.lease(address)
        async with lease.held(patience):
            # Read under the lease: another process may just have served this slot.
            destination = await self._database.read(destinations.get, address)
            if destination is None or (on_schedule and _resting(destination, self._clock.now())):
                return Delivery()
            slots, counts = self._slots[platform], self.counts[platform]
            posting = Posting(
                self._database, self._clock, sender, slots, lease, destination, counts
            )
            try:
                return await self._deliver(posting, on_schedule, since)
            except SendError as error:
                # A message that landed ended the earlier run of failures.
                failures = 0 if posting.posted else destination.failures
                await self._record_failure(destination, failures, error)
                raise

    async def _deliver(self, posting: Posting, on_schedule: bool, since: date | None) -> Delivery:
        destination, address = posting.destination, posting.destination.address
        slot_has_come = destination.next_due <= self._clock.now()
        _, entries = await self._database.read(composing.undelivered, address)
        delivery = Delivery(entries)
        await posting.flush(with_set_aside=slot_has_come or not on_schedule)

        if slot_has_come or not on_schedule:
            draft = delivery.draft = await self.compose(destination, since)

            def commit(tx: Tx) -> None:
                posting.lease.renew(tx)
                if current := destinations.get(tx, address):
                    composing.commit(tx, draft, posting.sender)
                    if on_schedule:
                        destinations.change(tx, address, next_due=next_due(current, draft.now))

            await self._database.write(commit)
            delivery.entries += draft.entries
            await posting.flush(with_set_aside=False)

        delivery.messages = posting.posted
        delivery.set_aside = len(await self._database.read(digests.unsent, address))
        if delivery.set_aside:
            fault = "A message is refused even in its plainest form. Each digest tries it again."
            await self._database.write(destinations.change, address, **HEALTHY | {"fault": fault})
        elif destination.fault:
            await self._database.write(destinations.change, address, **HEALTHY)
        return delivery

    async def _record_failure(
        self, destination: Destination, failures: int, error: SendError
    ) -> None:
        suspended = error.fault in (Fault.DESTINATION, Fault.INSTALLATION)
        await self._database.write(
            destinations.change,
            destination.address,
            fault=str(error),
            failures=failures + 1,
            retry_at=self._clock.now() + back_off(failures, error.retry_after),
            suspended=suspended,
        )
        if suspended and not destination.owner_told and await self._tell_owner(destination, error):
            await self._database.write(destinations.change, destination.address, owner_told=True)

    async def _tell_owner(self, destination: Destination, error: SendError) -> bool:
        notice = note(
            f"I cannot post digests to {destination.address}. {error}",
            "Its papers are kept, and will be posted once that is fixed.",
            tone=Tone.WARNING,
        )
        if destination.owner:
            try:
                channel = await self.sender(destination.platform).direct_channel(destination.owner)
                if await self.tell(f"{destination.platform}:{channel}", notice):
                    return True
            except SendError as refusal:
                log.warning("Could not reach the owner of %s: %s", destination.address, refusal)
        return await self.tell_operator(notice)

    async def tell_operator(self, notice: Card) -> bool:
        return self._operator is not None and await self.tell(self._operator, notice)

    async def tell(self, address: str, notice: Card) -> bool:
        """One attempt at a short notice. False if it certainly did not arrive."""
        platform, _, channel = address.partition(":")
        try:
            await self.sender(platform).send(channel, Post(frozen.new_key(), "", (notice,)))
        except Failure as error:
            log.warning("Could not post a notice to %s: %s", address, error)
            return isinstance(error, SendError) and error.fault is Fault.UNKNOWN
        return True


def _resting(destination: Destination, now: datetime) -> bool:
    return destination.paused or (destination.retry_at or now) > now
