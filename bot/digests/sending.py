"""Delivering digests and notices, and recording how each destination fares."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from bot.base.abilities import ChannelInfo, ChannelInspector, MemberDirectory
from bot.base.addresses import platform_of
from bot.base.leases import Busy, Lease
from bot.base.schedules import parse_schedule
from bot.delivery import frozen, listeners
from bot.delivery.alarms import Alarms
from bot.delivery.notice_delivery import NoticeDelivery
from bot.delivery.posting import Poster, Withheld
from bot.digests import delivery_status, drafting
from bot.digests.composer import Composer, LeftOut
from bot.digests.drafting import DigestDraft
from bot.digests.layout import Fits
from bot.errors import Failure
from bot.messages import Card, Fault, Post, Sender, SendError, Tone, note
from bot.sources.resources import Resources
from storage.database import StorageError, Tx
from storage.follows import destinations
from storage.outbox import digests, notices
from storage.records import Destination

log = logging.getLogger(__name__)

LEASE = timedelta(minutes=3)
PATIENCE = timedelta(minutes=2)  # how long a command waits while another process is sending
REQUESTS_IN_FLIGHT = 50  # for each platform
DIGESTS_AT_ONCE = 100  # for each platform. More would share those requests, and all finish late
# An instant channel is due while any paper waits, so one that is left out would be tried each tick.
AFTER_LEAVING_OUT = timedelta(minutes=5)
WHILE_NOT_SERVED = timedelta(minutes=10)  # between looks at a refused workspace's notices
ANY = "any"  # as BYLINE_WORKSPACES


@dataclass
class DeliveryResult:
    """What came of one call of `deliver`."""

    entries: list[dict[str, Any]] = field(default_factory=list)
    draft: DigestDraft | None = None
    messages: int = 0
    set_aside: int = 0  # messages that could not be sent, and wait for the next digest
    left_out: LeftOut | None = None  # papers that could not be composed, and wait too


def next_due(destination: Destination, now: datetime) -> datetime:
    return parse_schedule(destination.schedule, destination.timezone).next_after(now)


def not_served(workspace: str) -> str:
    return (
        f"This Byline does not serve the server or workspace {workspace}. Its operator must list "
        "that id in BYLINE_WORKSPACES, beside all others that are to be served, and restart it."
    )


class DigestSender:
    """Takes digests and notices to their destinations, on any platform."""

    def __init__(
        self,
        resources: Resources,
        senders: Mapping[str, Callable[[], Sender]],
        operator: str | None = None,
        *,
        needs_listener: bool = False,
        workspaces: str = ANY,
    ) -> None:
        """Each sender is made when first needed, as a platform's SDK is slow to import.

        With `needs_listener`, buttons go only to platforms where a service has lately listened.
        `workspaces` is BYLINE_WORKSPACES: ids with spaces, ANY, or empty for its default.
        """
        self.workspaces = workspaces
        self._needs_listener = needs_listener
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self.alarms = Alarms(resources, self.tell_operator if operator else None)
        self._database = resources.database
        self._clock = resources.clock
        self._composer = Composer(resources, self.fits_on, self.survey)
        self._senders = senders
        self._operator = operator
        self._slots = {platform: asyncio.Semaphore(REQUESTS_IN_FLIGHT) for platform in senders}
        self._turns: dict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(DIGESTS_AT_ONCE)
        )

    def serves(self, platform: str) -> bool:
        return platform in self._senders

    def sender(self, platform: str) -> Sender:
        if not self.serves(platform):
            token = platform_of(platform).token
            raise Failure(f"{token} is not set, so nothing can be sent to {platform}.")
        return self._senders[platform]()

    def allows(self, workspace: str) -> bool:
        """Whether a workspace's lists get posts. By default every list does."""
        return self.workspaces in ("", ANY) or workspace in ("", *self.workspaces.split())

    def directory(self, platform: str) -> MemberDirectory | None:
        return getattr(self.sender(platform), "directory", None)

    def fits_on(self, platform: str) -> Fits:
        """A preview needs no token, and then knows no limit."""
        return self.sender(platform).fits if self.serves(platform) else lambda _: True

    async def survey(self, destination: Destination) -> ChannelInfo:
        """Raises SendError."""
        sender = self.sender(destination.platform) if self.serves(destination.platform) else None
        return (
            await sender.survey(destination.channel)
            if isinstance(sender, ChannelInspector)
            else ChannelInfo()
        )

    def lease(self, address: str) -> Lease:
        return Lease(self._database, self._clock, f"digest for {address}", LEASE)

    def turn(self, address: str) -> asyncio.Semaphore:
        """Limits how many scheduled deliveries run at once. One that a person asks for skips it."""
        return self._turns[address.partition(":")[0]]

    async def compose(self, destination: Destination, since: date | None = None) -> DigestDraft:
        """What a digest would hold now. Changes nothing but the cache of earlier versions."""
        return await self._composer.preview(destination, since)

    async def deliver(
        self,
        address: str,
        *,
        on_schedule: bool = False,
        since: date | None = None,
        patience: timedelta = timedelta(),
        answered: bool = True,
        hand_over: Callable[[list[dict[str, Any]]], None] | None = None,
    ) -> DeliveryResult:
        """Finish any digest that was cut off, then send a new one. Raises SendError or Busy.

        Unless `answered`, messages lose the buttons that need a running service. `hand_over` is
        given all the entries in place of any message, and they count as sent once it returns.
        """
        sender = self.sender(address.partition(":")[0])
        lease = self.lease(address)
        async with lease.held(patience):
            # Read under the lease: another process may just have served this slot.
            destination = await self._database.read(destinations.get, address)
            if destination is None or (on_schedule and _resting(destination, self._clock.now())):
                if hand_over:
                    hand_over([])
                return DeliveryResult()
            posting = await self._posting(sender, lease, destination, answered)
            try:
                if not self.allows(destination.workspace):
                    raise SendError(Fault.DESTINATION, not_served(destination.workspace))
                if hand_over:
                    delivery = await self._hand_over(posting, since, hand_over)
                else:
                    delivery = await self._post(posting, on_schedule, since)
            except Busy:
                raise
            except Exception as error:
                await self._record_failure(posting, error)
                raise
            await self._record_success(posting, delivery)
            return delivery

    async def deliver_notices(self, address: str, *, once: bool = False) -> None:
        """Send its queued notices and edits. Raises the SendError of the first that has to wait.

        `once` is for cron: back-offs are ignored, and nothing will answer a button.
        """
        sender = self.sender(address.partition(":")[0])
        lease = Lease(self._database, self._clock, f"notices for {address}", LEASE)
        async with lease.held(PATIENCE if once else timedelta()):
            destination = await self._database.read(destinations.get, address)
            if destination and not self.allows(destination.workspace):
                until = self._clock.now() + WHILE_NOT_SERVED
                await self._database.write(notices.postpone, address, until)
            elif destination:
                posting = await self._posting(sender, lease, destination, not once)
                if errors := await NoticeDelivery(posting, heed_back_offs=not once).flush():
                    raise errors[0]

    async def _posting(
        self, sender: Sender, lease: Lease, to: Destination, answered: bool
    ) -> Poster:
        if not platform_of(to.address).token:
            answered = True  # a button is spelt out as a terminal command, which always works
        elif answered and self._needs_listener:
            answered = await self._database.read(
                listeners.heard_lately, to.platform, self._clock.now()
            )
        slots, counts = self._slots[to.platform], self.counts[to.platform]
        return Poster(self._database, self._clock, sender, slots, lease, to, counts, 0, answered)

    async def _post(self, posting: Poster, on_schedule: bool, since: date | None) -> DeliveryResult:
        address = posting.destination.address
        new_digest = posting.destination.next_due <= self._clock.now() or not on_schedule
        cut_off, entries = await self._database.read(drafting.undelivered, address)
        delivery = DeliveryResult(entries)
        try:
            if cut_off:
                await posting.flush(with_set_aside=new_digest)
            if new_digest:
                await self._freeze(posting, delivery, since, on_schedule)
                await posting.flush(with_set_aside=False)
        except Withheld:
            _, withheld = await self._database.read(drafting.undelivered, address)
            ids = {entry["id"] for entry in withheld}
            delivery.entries = [entry for entry in delivery.entries if entry["id"] not in ids]
        delivery.messages = posting.posted
        delivery.set_aside = len(await self._database.read(digests.set_aside, address))
        return delivery

    async def _hand_over(
        self, posting: Poster, since: date | None, take: Callable[[list[dict[str, Any]]], None]
    ) -> DeliveryResult:
        address = posting.destination.address
        delivery = DeliveryResult((await self._database.read(drafting.undelivered, address))[1])
        await self._freeze(posting, delivery, since, on_schedule=False)
        take(delivery.entries)
        await self._database.write(digests.mark_all_sent, address, self._clock.now())
        return delivery

    async def _freeze(
        self, posting: Poster, delivery: DeliveryResult, since: date | None, on_schedule: bool
    ) -> None:
        """Compose a digest and store its messages, in one transaction with the schedule's step."""
        address = posting.destination.address

        def commit(tx: Tx, draft: DigestDraft, left_out: LeftOut | None) -> None:
            posting.lease.renew(tx)
            if current := destinations.get(tx, address):
                drafting.commit(tx, draft, posting.sender)
                if on_schedule:
                    due = next_due(current, draft.now)
                    due = max(due, draft.now + AFTER_LEAVING_OUT) if left_out else due
                    destinations.change(tx, address, next_due=due)

        composed = await self._composer.compose(posting.destination, since, commit)
        delivery.draft, delivery.left_out = composed
        delivery.entries += composed[0].entries

    async def _record_success(self, posting: Poster, delivery: DeliveryResult) -> None:
        troubles = delivery_status.troubles(delivery.set_aside, delivery.left_out)
        if troubles or posting.destination.fault:
            now = self._clock.now()
            await self._database.write(
                delivery_status.delivered, posting.destination, troubles, now
            )
            await self.alarms.sound()

    async def _record_failure(self, posting: Poster, error: Exception) -> None:
        destination = posting.destination
        # A message that landed ended the earlier run of failures.
        failures = 0 if posting.posted else destination.failures
        with suppress(StorageError):  # the first error says more
            now = self._clock.now()
            await self._database.write(delivery_status.failed, destination, failures, error, now)
            untold = delivery_status.suspends(error) and not destination.owner_told
            if untold and await self._tell_owner(destination, error):
                await self._database.write(
                    destinations.change, destination.address, owner_told=True
                )
        await self.alarms.sound()

    async def _tell_owner(self, destination: Destination, error: Exception) -> bool:
        notice = note(
            f"I cannot post digests to {destination.address}. {error}",
            "Its papers are kept, and will be posted once that is fixed.",
            tone=Tone.WARNING,
        )
        if destination.owner and self.allows(destination.workspace):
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
        """One attempt at a short notice, with no database. False if it certainly did not arrive."""
        platform, _, channel = address.partition(":")
        try:
            await self.sender(platform).send(channel, Post(frozen.new_key(), "", (notice,)))
        except Failure as error:
            log.warning("Could not post a notice to %s: %s", address, error)
            return isinstance(error, SendError) and error.fault is Fault.UNKNOWN
        return True


def _resting(destination: Destination, now: datetime) -> bool:
    return destination.paused or (destination.retry_at or now) > now
