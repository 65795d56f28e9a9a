"""The schedule, settings and pings in an export, and setting them from one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.addresses import platform_of
from bot.commands import settings
from bot.commands.catalog import SETTINGS
from bot.commands.context import Context
from bot.errors import BadInput, BylineError
from bot.messages import Card, note
from bot.schedules import parse_schedule
from bot.watchlists.watchlist import Choice, Refusal

SETTING, SCHEDULE = "setting", "schedule"


async def choices_of(context: Context) -> list[Choice]:
    schedule = Choice(SETTING, SCHEDULE, context.destination.schedule)
    return [schedule, *_settings(context)]


def _settings(context: Context) -> Iterator[Choice]:
    """Without a default that is this place's own: everyone edits in Slack, but not in Discord."""
    destination = context.destination
    for name, setting in SETTINGS.items():
        value = setting.of(destination)
        unchosen = callable(setting.default) and name not in destination.settings
        usual = name == "editors" and value == platform_of(context.address).editors
        if value and not (unchosen or usual):
            yield Choice(SETTING, name, value)


async def apply(
    context: Context, choices: Sequence[tuple[int, Choice]], refused: list[Refusal]
) -> list[Card]:
    """Each needs the right that typing it would. One that is refused holds up no other."""
    chosen: dict[str, str] = {}
    preview = context.call.flag("preview")
    for number, (_, name, typed) in choices:
        try:
            if (value := await _new_value(context, name, typed, preview)) is not None:
                chosen[name] = value
        except BylineError as error:
            why = str(error).replace(", so nothing was changed", "")
            refused.append((number, f"{name} {typed}", why))
    if not chosen:
        return [note("No setting differs.")] if choices else []
    if preview:
        return [note(f"Would set: {settings.listed(chosen)}.")]
    await settings.store(context, chosen)
    return [note(f"Set: {settings.listed(chosen)}.")]


async def _new_value(context: Context, name: str, typed: str, preview: bool) -> str | None:
    """None if the destination has that value already."""
    destination = context.destination
    if name == SCHEDULE:
        when = parse_schedule(typed, destination.timezone).when
        return None if when == destination.schedule else when
    if name not in SETTINGS:
        raise BadInput("there is no such setting")
    setting = SETTINGS[name]
    if typed == setting.of(destination):
        return None
    # A value may name a group, which a preview has not added.
    return await settings.value_of(
        context, replace(setting, resolve=None) if preview else setting, typed
    )
