"""Delivering a digest: compose it, store its messages, post them, and record how that went."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from bot.base.leases import Busy
from bot.base.schedules import next_due
from bot.delivery import notices
from bot.delivery.outbox import Outbox
from bot.delivery.posting import Poster, Withheld
from bot.delivery.workspaces import not_served
from bot.digests import delivery_status, drafting
from bot.digests.composer import Composer, LeftOut
from bot.digests.drafting import DigestDraft
from bot.digests.preferences import CATCH_UP
from bot.messages import Fault, SendError, Tone, note
from bot.sources.resources import Resources
from storage.addresses import beside
from storage.database import StorageError, Tx
from storage.follows import destinations
from storage.outbox import digests
from storage.records import Destination
from storage.upkeep import faults

log = logging.getLogger(__name__)

# An instant channel is due while any paper waits, so one that is left out would be tried each tick.
AFTER_LEAVING_OUT = timedelta(minutes=5)
NONE_YET = "No recent paper matches what was added. I will post when one does."


@dataclass
class DeliveryResult:
    """What a delivery posted, and what it left for the next."""

    entries: list[dict[str, Any]] = field(default_factory=list)
    draft: DigestDraft | None = None
    messages: int = 0
    set_aside: int = 0  # messages that could not be sent, and wait for the next digest
    left_out: LeftOut | None = None  # papers that could not be composed, and wait too


class DigestSender:
    """Composes and delivers digests, on any platform. One for an `asker` waits for its pages."""

    def __init__(self, resources: Resources, outbox: Outbox, asker: str | None = None) -> None:
        self._database = resources.database
        self._clock = resources.clock
        self._outbox = outbox
        self._composer = Composer(resources, outbox.senders.fits_on, outbox.senders.survey, asker)

    async def compose(self, destination: Destination, since: date | None = None) -> DigestDraft:
        """Draft what a digest would hold now. Changes nothing but the cache of earlier versions."""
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

        `answered` says that a service will answer buttons; if not, they are left out. `hand_over`
        is given all the entries in place of any message, and they count as sent once it returns.
        """
        async with self._outbox.poster("digest", address, patience, answered) as poster:
            if not poster or (on_schedule and _must_wait(poster.destination, self._clock.now())):
                if hand_over:
                    hand_over([])
                return DeliveryResult()
            workspace = poster.destination.workspace
            try:
                if not self._outbox.workspaces.allows(workspace):
                    raise SendError(Fault.DESTINATION, not_served(workspace))
                if hand_over:
                    delivery = await self._hand_over(poster, since, hand_over)
                else:
                    delivery = await self._post(poster, on_schedule, since)
            except Busy:
                raise
            except Exception as error:
                await self._record_failure(poster, error)
                raise
            await self._record_success(poster, delivery)
            return delivery

    async def _post(self, poster: Poster, on_schedule: bool, since: date | None) -> DeliveryResult:
        """Post what is left of earlier digests, then a new one if it is due or asked for."""
        address = poster.destination.address
        new_digest = poster.destination.next_due <= self._clock.now() or not on_schedule
        cut_off, entries = await self._database.read(drafting.undelivered, address)
        delivery = DeliveryResult(entries)
        try:
            if cut_off:
                await poster.post_digests(with_set_aside=new_digest)
            if new_digest:
                await self._freeze(poster, delivery, since, on_schedule)
                await poster.post_digests(with_set_aside=False)
        except Withheld:
            _, withheld = await self._database.read(drafting.undelivered, address)
            ids = {entry["id"] for entry in withheld}
            delivery.entries = [entry for entry in delivery.entries if entry["id"] not in ids]
        delivery.messages = poster.posted
        delivery.set_aside = len(await self._database.read(digests.set_aside, address))
        return delivery

    async def _hand_over(
        self, poster: Poster, since: date | None, take: Callable[[list[dict[str, Any]]], None]
    ) -> DeliveryResult:
        address = poster.destination.address
        delivery = DeliveryResult((await self._database.read(drafting.undelivered, address))[1])
        await self._freeze(poster, delivery, since, on_schedule=False)
        take(delivery.entries)
        await self._database.write(digests.mark_all_sent, address, self._clock.now())
        return delivery

    async def _freeze(
        self, poster: Poster, delivery: DeliveryResult, since: date | None, on_schedule: bool
    ) -> None:
        """Compose a digest and store its messages, in one transaction with the schedule's step."""
        address, catch_up = poster.destination.address, poster.destination.settings.get(CATCH_UP)
        if catch_up:
            since = min(since or date.max, datetime.fromisoformat(catch_up).date())

        def commit(tx: Tx, draft: DigestDraft, left_out: LeftOut | None) -> None:
            poster.lease.renew(tx)
            current = destinations.get(tx, address)
            # A catch-up that was asked for while this digest was composed stays due.
            if not current or current.settings.get(CATCH_UP, "") not in ("", catch_up):
                return
            if catch_up:
                destinations.choose(tx, address, CATCH_UP, "")
                if not draft.entries:  # someone has been promised a digest
                    notices.queue(tx, address, f"none {draft.now}", [note(NONE_YET)], draft.now)
            if on_schedule:
                due = next_due(current, draft.now)
                due = max(due, draft.now + AFTER_LEAVING_OUT) if left_out else due
                destinations.change(tx, address, next_due=due)

        composed = await self._composer.compose(poster.destination, since, commit)
        delivery.draft, delivery.left_out = composed
        delivery.entries += composed[0].entries

    async def _record_success(self, poster: Poster, delivery: DeliveryResult) -> None:
        troubles = delivery_status.troubles(delivery.set_aside, delivery.left_out)
        destination, now = poster.destination, self._clock.now()
        if troubles or await self._database.read(delivery_status.fault_of, destination):
            await self._database.write(
                delivery_status.delivered, destination.address, troubles, now
            )
            await self._outbox.alarms.sound()

    async def _record_failure(self, poster: Poster, error: Exception) -> None:
        destination = poster.destination
        # A message that landed ended the earlier run of failures.
        failures = 0 if poster.posted else destination.failures
        with suppress(StorageError):  # the first error says more
            untold = await self._database.write(
                delivery_status.failed, destination.address, failures, error, self._clock.now()
            )
            if untold and await self._tell_owner(poster, error):
                await self._database.write(faults.mark_told, [untold])
        await self._outbox.alarms.sound()

    async def _tell_owner(self, poster: Poster, error: Exception) -> bool:
        """Tell the list's owner, or else the operator. Returns whether anyone was told."""
        destination, outbox = poster.destination, self._outbox
        notice = note(
            f"I cannot post digests to {destination.address}. {error}",
            "Its papers are kept, and will be posted once that is fixed.",
            tone=Tone.WARNING,
        )
        if destination.owner and outbox.workspaces.allows(destination.workspace):
            try:
                channel = await poster.sender.direct_channel(destination.owner)
                direct = beside(destination.address, channel)
                if await outbox.senders.tell(direct, notice, destination.workspace):
                    return True
            except SendError as refusal:
                log.warning("Could not reach the owner of %s: %s", destination.address, refusal)
        return await outbox.tell_operator(notice)


def _must_wait(destination: Destination, now: datetime) -> bool:
    return destination.paused or (destination.retry_at or now) > now
