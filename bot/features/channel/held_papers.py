"""Telling a destination of the papers that are held after a restore."""

from datetime import datetime

from bot.base.addresses import platform_of
from bot.commands.context import Context
from bot.commands.dialect import Phrasing
from bot.commands.task_context import TaskContext
from bot.delivery import notices
from bot.messages import Button, Call, Card, note
from bot.text.folding import plural
from storage.database import Tx
from storage.follows import destinations
from storage.outbox import notices as stored_notices
from storage.sql import lock_destination
from storage.upkeep import restores

_COUNTED = "held-counted"  # stored like a setting: how many were held at the last look


async def tell_all(context: TaskContext) -> None:
    if context.polling_until and context.now <= context.polling_until:
        return  # the count is still growing
    for address in await context.database.read(_changed):
        await context.database.write(tell, address, context.now)


async def tell_now(context: Context) -> None:
    """For `digest`, which has to tell of them where no service runs."""
    restored = restores.day_of(context.destination) is not None
    if restored and await context.database.write(tell, context.address, context.now):
        await context.digest_sender.deliver_notices(context.address, once=True)


def _changed(tx: Tx) -> list[str]:
    counts = restores.count_held(tx)
    return [
        destination.address
        for destination in destinations.among(tx, restores.days(tx))
        if counts[destination.address] != int(destination.settings.get(_COUNTED, 0))
    ]


def tell(tx: Tx, address: str, now: datetime) -> bool:
    """Queue one message, whose count is edited as slower sources catch up. True if it is news."""
    lock_destination(tx, address)
    destination = destinations.get(tx, address)
    if destination is None or (day := restores.day_of(destination)) is None:
        return False
    count, key = restores.count_held(tx, address)[address], f"held {day}"
    destinations.choose(tx, address, _COUNTED, str(count))
    if not count:  # they have been seen, so any that come later get a new message
        stored_notices.remove(tx, address, key)
    grown = count > int(destination.settings.get(_COUNTED, 0))
    if grown:
        notices.show(tx, address, key, [_card(address, day.isoformat(), count)], now)
    return grown


def _card(address: str, since: str, count: int) -> Card:
    platform = platform_of(address)
    phrasing = Phrasing(bool(platform.token), platform.named_options, False, address)
    command = phrasing.command(f"digest --since {since}")
    return note(
        f"Byline was restored from a backup. I am holding {plural(count, 'paper')} "
        "that may have been posted here already.",
        f"To post what is held: {command}",
        f"To look first, add {phrasing.option('preview')}",
        buttons=[Button("Look first", Call.of("digest", since=since, preview=True))]
        * bool(platform.token),
    )
