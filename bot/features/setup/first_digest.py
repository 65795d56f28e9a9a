"""The digest that ends a setup. It waits for the first harvest, and the wait is stored."""

from dataclasses import replace
from datetime import datetime, timedelta

from bot.commands.context import Context
from bot.commands.task_context import TaskContext
from bot.delivery import notices
from bot.digests.preferences import CATCH_UP
from bot.features.follows import described
from bot.follows.keys import description_of
from bot.harvest import harvest_state
from bot.messages import note
from bot.sources import arxiv
from bot.sources.resources import Resources
from storage.database import Tx, on_behalf_of
from storage.follows import destinations, follows
from storage.records import Destination, Follow
from storage.sql import lock_destination
from storage.upkeep import faults, restores
from storage.upkeep.faults import Work

ASKED = "first-digest"  # stored like a setting: when it was asked for
PERIOD = timedelta(days=14)
FOR_HISTORY = timedelta(minutes=1)  # the longest wait for the papers that tell namesakes apart


async def request(context: Context) -> str:
    """Ask for a first digest, and say when it comes."""

    def write(tx: Tx) -> None:
        context.establish(tx)
        asked = context.destination.settings.get(ASKED) or context.now.isoformat()
        destinations.choose(tx, context.address, ASKED, asked)

    await context.database.write(write)
    if context.destination.paused:
        return context.next_digest()
    return await progress(context.resources) or "Your first digest follows within a minute."


async def progress(resources: Resources) -> str:
    """Say how far the first harvest is. Empty once it is done, or if there will be none."""
    past = await resources.database.read(harvest_state.load)
    if past.last_good or not resources.contacts(arxiv.SOURCE.name):
        return ""
    today = resources.clock.now().date()
    past.resume(today)
    assert past.began and past.next_day
    read, days = (past.next_day - past.began).days, (today - past.began).days + 1
    said = f"I am reading arXiv for the first time, and have {read} of {days} days."
    if await resources.database.read(faults.get, Work.ARXIV):
        said += " arXiv is not answering just now, and I keep trying."
    return f"{said} The first digest follows when that is done."


async def waiting(context: TaskContext) -> list[str]:
    return [each.address for each in await context.database.read(destinations.with_setting, ASKED)]


async def release(context: TaskContext, address: str) -> None:
    """Make the first digest due if it can be, and until then keep a line on the progress."""
    database = context.database
    with on_behalf_of(address):
        destination = await database.read(destinations.get, address)
        if not (destination and (asked := destination.settings.get(ASKED))):
            return
        if how_far := await progress(context.resources):
            if not destination.paused:
                await database.write(_show, address, asked, how_far, context.now)
            return
        harvested = (await database.read(harvest_state.load)).last_good
        since = max(filter(None, (datetime.fromisoformat(asked), harvested)))
        patient = not context.once and abs(context.now - since) < FOR_HISTORY
        listed = await database.read(follows.of, address)
        fetching = context.resources.contacts(arxiv.SOURCE.name)
        if not (patient and fetching and any(follow.history_due for follow in listed)):
            narrowed = await database.read(_narrowed, listed)
            await database.write(_release, destination, asked, narrowed, context.now)


def _still_asked(tx: Tx, address: str, asked: str) -> bool:
    """Lock the destination, which another replica or `forget` may have reached first."""
    lock_destination(tx, address)
    destination = destinations.get(tx, address)
    return destination is not None and destination.settings.get(ASKED) == asked


def _show(tx: Tx, address: str, asked: str, how_far: str, now: datetime) -> None:
    if _still_asked(tx, address, asked):
        notices.show(tx, address, f"harvest {asked}", [note(how_far)], now)


def _narrowed(tx: Tx, listed: list[Follow]) -> list[Follow]:
    """Choose the categories of the descriptions that were given before any paper was stored."""
    return [
        replace(follow, wish=replace(follow.wish, categories=chosen))
        for follow in listed
        if description_of(follow.wish) and not follow.wish.categories
        if (chosen := described.stored_categories(tx, follow.wish))
    ]


def _release(
    tx: Tx, destination: Destination, asked: str, narrowed: list[Follow], now: datetime
) -> None:
    address, start = destination.address, now - PERIOD
    if not _still_asked(tx, address, asked):
        return
    follows.rewrite(tx, narrowed)
    notices.withdraw(tx, address, f"harvest {asked}", instead=[note("I have read arXiv.")])
    chosen = [note(f"“{follow.title}”: {described.summary(follow.wish)}") for follow in narrowed]
    notices.queue(tx, address, f"categories {asked}", chosen, now)
    destinations.choose(tx, address, ASKED, "")
    if restored := restores.day_of(destination):  # what came until then may have been posted
        start = max(start, datetime.combine(restored + timedelta(days=1), now.timetz()))
    destinations.choose(tx, address, CATCH_UP, start.isoformat())
    destinations.change(tx, address, next_due=now)
