"""`pause` and `resume`, and the end of a pause that was given a date."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from bot.base.dates import parse_coming_day
from bot.base.schedules import next_due, spoken_day
from bot.commands.confirmation import affects_others, ask_first
from bot.commands.context import Context
from bot.commands.task_context import TaskContext
from bot.digests.preferences import PAUSED_UNTIL, paused_until
from bot.features.channel.skipping import papers_owed, skip
from bot.identity import answers
from bot.messages import Button, Call, Reply, note
from bot.text.folding import plural
from storage.database import Tx
from storage.follows import destinations
from storage.sql import lock_destination


async def pause(context: Context) -> Reply:
    until, zone = None, context.destination.timezone
    if typed := context.call.text("until"):
        day = parse_coming_day(typed, context.now.astimezone(ZoneInfo(zone)).date())
        until = datetime.combine(day, time(), ZoneInfo(zone))
    paused = (
        f"Digests are paused until {spoken_day(until, zone)}." if until else "Digests are paused."
    )
    if not context.destination.paused or until != paused_until(context.destination):
        if await affects_others(context):
            week = Button("Pause for a week", Call.of("pause", until="1w", yes=True), primary=True)
            cost = "A pause holds everyone's digests, and the channel is told who made it."
            if until:
                return ask_first(context, cost, f"Pause until {spoken_day(until, zone)}")
            return ask_first(context, cost, "Pause until resumed", week)
        context.announcements.append(paused)

    def write(tx: Tx) -> None:
        context.establish(tx)
        destinations.change(tx, context.address, paused=True)
        destinations.choose(tx, context.address, PAUSED_UNTIL, until.isoformat() if until else "")

    await context.database.write(write)
    wait = (
        f"that day's digest, or for {context.spelt('resume')}" if until else context.spelt("resume")
    )
    return Reply((note(f"{paused} The list is kept, and papers wait for {wait}."),))


async def resume(context: Context) -> Reply:
    if context.call.flag("skip"):  # what is still in doubt goes back to `review`
        again = await context.database.read(answers.queued_again, context.address)
        await answers.judge_again(context.database, context.address, again)
    waiting = await context.database.read(papers_owed, context.address)
    destination = context.destination
    skipping = waiting and context.call.flag("skip")
    if skipping and await affects_others(context):
        cost = f"Skipping drops {plural(waiting, 'waiting paper')} for everyone."
        keep = Button("Resume and keep them", Call("resume"), primary=True)
        return ask_first(context, cost, "Skip for everyone", keep)
    if context.call.flag("skip"):
        await context.database.write(skip, context.address)
    skipped = f"Skipped {plural(waiting, 'waiting paper')}."
    if skipping:
        context.announcements.append(skipped)
    fields: dict[str, object] = {"paused": False, "retry_at": None}
    if destination.paused:
        context.announcements.append("Digests are on again.")
        # An instant channel needs a moment to take up the offer of skipping.
        grace = timedelta(minutes=2 if waiting and not skipping else 0)
        fields["next_due"] = max(next_due(destination, context.now), context.now + grace)
    if context.destination.settings.get(PAUSED_UNTIL):
        await context.database.write(_forget_date, context.address)
    await context.change(**fields)
    summary = f"Digests are on. {context.next_digest()}"
    if skipping:
        return Reply((note(summary, skipped),))
    if not waiting:
        return Reply((note(summary, "Nothing is waiting."),))
    buttons = [
        Button("Send now", Call("digest"), primary=True),
        Button("Skip them", Call.of("resume", skip=True), primary=True),
    ]
    return Reply((note(summary, f"{plural(waiting, 'paper')} waiting for it.", buttons=buttons),))


def _forget_date(tx: Tx, address: str) -> None:
    lock_destination(tx, address)
    if destinations.get(tx, address):
        destinations.choose(tx, address, PAUSED_UNTIL, "")


async def end_pauses(context: TaskContext) -> None:
    """End the pauses whose date has come. The date stays stored, in case the clock is wrong."""

    def over(tx: Tx) -> list[tuple[str, datetime]]:
        dated = ((d, paused_until(d)) for d in destinations.paused(tx))
        return [
            # A slot at midnight belongs to that day too.
            (destination.address, next_due(destination, until - timedelta(seconds=1)))
            for destination, until in dated
            if until and until <= context.now
        ]

    def write(tx: Tx) -> None:
        for address, due in over(tx):
            destinations.change(tx, address, paused=False, next_due=due)

    if await context.database.read(over):
        await context.database.write(write)
