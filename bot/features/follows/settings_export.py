"""The schedule, settings and pings in an export, and setting them from one."""

from collections.abc import Iterator, Sequence

from bot.base.addresses import platform_of
from bot.base.schedules import parse_schedule
from bot.commands.catalog import SETTINGS
from bot.commands.context import Context
from bot.digests.pings import MOST_ROLES
from bot.errors import BadInput, BylineError
from bot.features.channel import settings
from bot.features.channel.roles import Ping
from bot.features.reading_group import scheduling
from bot.follows.watchlists.watchlist import ExportedSetting, Refusal
from bot.messages import Card, note
from bot.text.folding import plural
from storage.follows import follows, pings

SETTING, PING, SCHEDULE, MEETING = "setting", "ping", "schedule", "meeting"


async def exported(context: Context) -> list[ExportedSetting]:
    schedule = ExportedSetting(SETTING, SCHEDULE, context.destination.schedule)
    roles = await context.database.read(pings.of, context.address)
    everyone = await context.database.read(follows.of, context.address)
    pinged = (ExportedSetting(PING, f.title, roles[f.id]) for f in everyone if f.id in roles)
    meets = await context.database.read(scheduling.exported, context.address)
    meeting = [ExportedSetting(SETTING, MEETING, meets)] if meets else []
    return [schedule, *_settings(context), *meeting, *pinged]


def _settings(context: Context) -> Iterator[ExportedSetting]:
    """Yield the settings to export, without defaults that depend on the platform.

    By default everyone edits in Slack, for example, but not in Discord.
    """
    destination = context.destination
    for name, setting in SETTINGS.items():
        value = setting.of(destination)
        unchosen = callable(setting.default) and name not in destination.settings
        usual = name == "editors" and value == platform_of(context.address).editors
        if value and not (unchosen or usual):
            yield ExportedSetting(SETTING, name, value)


async def apply(
    context: Context, exported_rows: Sequence[tuple[int, ExportedSetting]], refused: list[Refusal]
) -> list[Card]:
    """Apply an export's settings and pings, adding those that fail to `refused`.

    Each needs the same right as the command that sets it.
    """
    of_settings = [(number, row) for number, row in exported_rows if row.kind == SETTING]
    of_pings = [(number, row) for number, row in exported_rows if row.kind == PING]
    return await _apply_settings(context, of_settings, refused) + await _apply_pings(
        context, of_pings, refused
    )


def _reason(error: BylineError) -> str:
    return str(error).replace(", so nothing was changed", "")


async def _apply_pings(
    context: Context, exported_rows: Sequence[tuple[int, ExportedSetting]], refused: list[Refusal]
) -> list[Card]:
    by_role: dict[str, list[tuple[int, str]]] = {}
    for number, (_, title, role) in exported_rows:
        by_role.setdefault(role, []).append((number, title))
    everyone = await context.database.read(follows.of, context.address) if exported_rows else []
    said = []
    for place, (role, rows) in enumerate(by_role.items()):
        try:
            if place >= MOST_ROLES:
                raise BadInput(f"a list can ping at most {MOST_ROLES} roles")
            ping, titles = await Ping.of(context, role), {title for _, title in rows}
            if context.call.flag("preview"):
                said.append(f"Would ping {role} for {plural(len(titles), 'follow')}.")
                continue
            if theirs := [follow for follow in everyone if follow.title in titles]:
                await context.database.write(ping.store, context.address, theirs)
                said.append(ping.announce(context, theirs))
            unknown = titles - {follow.title for follow in theirs}
            refused += [(n, title, "it is not followed") for n, title in rows if title in unknown]
        except BylineError as error:
            refused += [(number, f"ping {role}", _reason(error)) for number, _ in rows]
    return [note(*said)] if said else []


async def _apply_settings(
    context: Context, exported_rows: Sequence[tuple[int, ExportedSetting]], refused: list[Refusal]
) -> list[Card]:
    chosen: dict[str, str] = {}
    restored: dict[str, str] = {}
    preview = context.call.flag("preview")
    for number, (_, name, typed) in exported_rows:
        try:
            if name == MEETING:
                if spoken := await scheduling.restore(context, typed, preview):
                    restored[name] = spoken
            elif (value := await _new_value(context, name, typed)) is not None:
                chosen[name] = value
        except BylineError as error:
            refused.append((number, f"{name} {typed}", _reason(error)))
    if not (chosen or restored):
        return [note("No setting differs.")] if exported_rows else []
    if chosen and not preview:
        await settings.store(context, chosen)
    return [note(f"{'Would set' if preview else 'Set'}: {settings.listed(chosen | restored)}.")]


async def _new_value(context: Context, name: str, typed: str) -> str | None:
    """Return the value to store, or None if the destination has it already."""
    destination = context.destination
    if name == SCHEDULE:
        when = parse_schedule(typed, destination.timezone).when
        return None if when == destination.schedule else when
    if name not in SETTINGS:
        raise BadInput("there is no such setting")
    setting = SETTINGS[name]
    if typed == setting.of(destination):
        return None
    return await settings.value_of(context, setting, typed)
