"""The tasks that deliver: each destination's digest, and its notices."""

import logging
from datetime import timedelta

from bot.base.faults import recorded
from bot.commands.task_context import TaskContext
from bot.delivery import notice_delivery
from bot.delivery.outbox import PATIENCE
from bot.errors import Failure
from bot.messages import SendError
from bot.service import page_reading
from bot.text.folding import plural
from storage.follows import destinations
from storage.outbox import notices
from storage.upkeep.faults import Work

log = logging.getLogger(__name__)

LATE = timedelta(minutes=10)


async def digests_due(context: TaskContext) -> list[str]:
    if context.once:
        return [owed.address for owed in await context.database.read(destinations.owed)]
    ready = [
        due
        for due in await context.database.read(destinations.due, context.now)
        if context.outbox.senders.reaches(due.address) and not _awaits_poll(context, due)
    ]
    instant = {due.address for due in ready if due.schedule == "instant"}
    held = instant and instant & await page_reading.awaiting_pages(context)
    return [due.address for due in ready if due.address not in held]


def _awaits_poll(context: TaskContext, destination: destinations.Due) -> bool:
    """A late or instant digest waits while a poll makes headway, so that it is one digest."""
    if context.polling_until is None or context.now > context.polling_until:
        return False
    return destination.schedule == "instant" or context.now - destination.next_due > LATE


async def deliver_digest(context: TaskContext, address: str) -> None:
    once = context.once
    async with context.outbox.turn(address):
        delivery = await context.digest_sender.deliver(
            address,
            on_schedule=not once,
            patience=PATIENCE if once else timedelta(),
            answered=not once,
        )
    if delivery.messages or once:
        log.info("Posted %s to %s.", plural(len(delivery.entries), "paper"), address)
    if once and (delivery.set_aside or delivery.left_out):
        raise Failure("Part of it is set aside. byline status says more.")


async def notices_due(context: TaskContext) -> list[str]:
    due = await context.database.read(notices.due, None if context.once else context.now)
    return [a for a in due if context.once or context.outbox.senders.reaches(a)]


async def deliver_notices(context: TaskContext, address: str) -> None:
    """A refusal is kept with its notice, and shows in the destination's own `status`."""
    refusal = None
    async with (
        context.outbox.turn(address),
        recorded(context.database, context.resources.clock, Work.NOTICE, address),
    ):
        try:
            await notice_delivery.deliver_notices(context.outbox, address, once=context.once)
        except SendError as error:
            refusal = error
    if refusal:
        raise refusal
