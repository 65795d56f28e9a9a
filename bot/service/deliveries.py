"""The duties that deliver: each destination's digest, and its notices."""

import logging
from datetime import timedelta

from bot.digests.courier import PATIENCE
from bot.duties import DutyContext
from bot.errors import Failure
from bot.faults import recorded
from bot.messages import SendError
from bot.text.folding import plural
from storage import destinations, notices
from storage.records import Destination

log = logging.getLogger(__name__)

LATE = timedelta(minutes=10)


async def digests_due(context: DutyContext) -> list[str]:
    if context.once:
        return [owed.address for owed in await context.database.read(destinations.owed)]
    return [
        due.address
        for due in await context.database.read(destinations.due, context.now)
        if context.courier.serves(due.platform) and not _awaits_poll(context, due)
    ]


def _awaits_poll(context: DutyContext, destination: Destination) -> bool:
    """A late or instant digest waits while a poll makes headway, so that it is one digest."""
    if context.polling_until is None or context.now > context.polling_until:
        return False
    return destination.schedule == "instant" or context.now - destination.next_due > LATE


async def deliver_digest(context: DutyContext, address: str) -> None:
    courier, once = context.courier, context.once
    async with courier.turn(address):
        delivery = await courier.deliver(
            address,
            on_schedule=not once,
            patience=PATIENCE if once else timedelta(),
            answered=not once,
        )
    if delivery.messages or once:
        log.info("Posted %s to %s.", plural(len(delivery.entries), "paper"), address)
    if once and (delivery.set_aside or delivery.left_out):
        raise Failure("Part of it is set aside. byline status says more.")


async def notices_due(context: DutyContext) -> list[str]:
    due = await context.database.read(notices.due, None if context.once else context.now)
    return [a for a in due if context.once or context.courier.serves(a.partition(":")[0])]


async def deliver_notices(context: DutyContext, address: str) -> None:
    """A refusal is kept with its notice, and shows in the destination's own `status`."""
    work, refusal = f"A notice for {address}", None
    async with (
        context.courier.turn(address),
        recorded(context.database, context.resources.clock, work, destination=address),
    ):
        try:
            await context.courier.deliver_notices(address, once=context.once)
        except SendError as error:
            refusal = error
    if refusal:
        raise refusal
