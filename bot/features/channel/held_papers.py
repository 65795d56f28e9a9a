"""Telling a destination of the papers that are held after a restore."""

import secrets
from datetime import datetime, timedelta

from bot.commands.context import Context
from bot.commands.dialect import Phrasing
from bot.commands.task_context import TaskContext
from bot.delivery import notices
from bot.delivery.notice_delivery import deliver_notices
from bot.messages import Button, Call, Card, note
from bot.text.folding import plural
from storage.database import Tx
from storage.follows import destinations
from storage.records import Destination
from storage.sql import lock_destination
from storage.upkeep import restores

POLL_AWAITED = timedelta(minutes=30)  # the first after a restore, which finds most of the papers

# Stored like settings: what the message last said, and its key while papers are held.
_TOLD, _KEY = "held-told", "held-notice"


async def tell_all(context: TaskContext) -> None:
    """Update the message of each destination whose number of held papers has changed."""
    if context.polling_until and context.now <= context.polling_until:
        return  # the count is still growing
    for address in await context.database.read(_changed):
        await context.database.write(tell, address, context.now)


async def tell_now(context: Context) -> None:
    """Post the message at once. `digest` does this, since there may be no service running."""
    restored = restores.day_of(context.destination) is not None
    if restored and await context.database.write(tell, context.address, context.now):
        await deliver_notices(context.outbox, context.address, once=True)


async def reminder(context: Context) -> tuple[int, str]:
    """Return how many papers are held, and a line that says so if there are any."""
    if (day := restores.day_of(context.destination)) is None:
        return 0, ""
    count = (await context.database.read(restores.count_held, context.address))[context.address]
    command = context.spelt(f"digest --since {day}")
    said = f"{plural(count, 'paper')} held after a restore. To post what is held: {command}"
    return count, said if count else ""


def _news(destination: Destination, count: int) -> str | None:
    """Return a summary of what the message should say, or None if it is up to date."""
    summary = f"{count} {restores.day_of(destination)}" if count else ""
    return None if summary == destination.settings.get(_TOLD, "") else summary


def _changed(tx: Tx) -> list[str]:
    counts = restores.count_held(tx)
    return [
        destination.address
        for destination in destinations.among(tx, restores.days(tx))
        if _news(destination, counts[destination.address]) is not None
    ]


def tell(tx: Tx, address: str, now: datetime) -> bool:
    """Keep one message up to date, as slower sources catch up. Returns whether it changed."""
    lock_destination(tx, address)
    destination = destinations.get(tx, address)
    if destination is None or (day := restores.day_of(destination)) is None:
        return False
    count, key = restores.count_held(tx, address)[address], destination.settings.get(_KEY, "")
    if (news := _news(destination, count)) is None:
        return False
    if count:
        if (waited := restores.unpolled_for(tx, now)) is not None and waited < POLL_AWAITED:
            return False
        key = key or f"held {secrets.token_hex(8)}"
        notices.show(tx, address, key, [_card(address, day.isoformat(), count)], now)
    else:  # any that come later get a new message
        done = note("Byline was restored from a backup. No paper is held any longer.")
        notices.withdraw(tx, address, key, instead=[done])
    destinations.choose(tx, address, _TOLD, news)
    destinations.choose(tx, address, _KEY, key if count else "")
    return True


def begin_anew(tx: Tx, address: str) -> None:
    """Forget the message, so that a new restore gets its own. Nobody would notice an edit."""
    for name in (_TOLD, _KEY):
        destinations.choose(tx, address, name, "")


def _card(address: str, since: str, count: int) -> Card:
    phrasing = Phrasing.for_notice(address)
    command = phrasing.command(f"digest --since {since}")
    return note(
        f"Byline was restored from a backup. I am holding {plural(count, 'paper')} "
        "that may have been posted here already. Some may be new to you.",
        f"To post what is held: {command}",
        f"To look first, add {phrasing.option('preview')}",
        buttons=[Button("Look first", Call.of("digest", since=since, preview=True))]
        * phrasing.in_chat,
    )
