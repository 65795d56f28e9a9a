"""`settings`: showing and changing a destination's settings, whichever feature declares them."""

from dataclasses import replace

from bot.base.abilities import Role
from bot.base.addresses import platform_of
from bot.base.declarations import Setting
from bot.base.schedules import next_due
from bot.commands.arguments import checked
from bot.commands.catalog import COMMANDS, SETTINGS
from bot.commands.context import Context
from bot.digests.preferences import CURATORS, SOURCES
from bot.errors import BadInput
from bot.features.channel.roles import named_role
from bot.features.lab import LAB
from bot.features.lab.our_papers import lab_named
from bot.messages import Call, Card, Reply, Span, line, note
from storage.database import Tx
from storage.follows import destinations

COMMON = ("timezone", "picks", "revisions", "layout")


async def settings(context: Context) -> Reply:
    if asked := _asked(context.call):
        context.require_editor()
        await store(context, {n: await value_of(context, SETTINGS[n], asked[n]) for n in asked})
    remarks = []
    if SOURCES.name in asked:
        from bot.features.journals.commands import sources_chosen

        remarks = [card] if (card := await sources_chosen(context)) else []
    if remarks and context.request.pressed:
        return Reply(tuple(remarks))
    shown = [*_view(context), *remarks]
    destination = context.destination
    if CURATORS.name in asked and CURATORS.of(destination) and destination.editors != "admins":
        only = context.spelt("settings --editors admins")
        shown.append(note(f"Everyone may still add follows. For curators and admins only: {only}"))
    return Reply(tuple(shown))


def _view(context: Context) -> list[Card]:
    """Show the schedule and every setting that applies here, the common ones first."""
    rows = {
        name: line(
            f"{name}: ",
            Span(setting.of(context.destination) or "none", bold=True),
            f" · {setting.help}",
            f" ({', '.join(setting.choices)})" if setting.choices else "",
        )
        for name, setting in SETTINGS.items()
        if not (setting.admin_action and context.request.direct)
        and (platform_of(context.address).role_noun or not setting.names_role)
    }
    when = Span(context.destination.schedule, bold=True)
    common = [line("schedule: ", when, f" · {context.next_digest()}"), *map(rows.pop, COMMON)]
    examples = (context.spelt(text) for text in ("settings --picks 5", "schedule weekdays 8:30am"))
    return [
        Card(title="Settings", lines=(*common, line(f"To change one: {' or '.join(examples)}"))),
        Card(title="Less often needed", lines=tuple(rows.values())),
    ]


def _asked(call: Call) -> dict[str, str]:
    """Return the settings to change. `layout compact` means `--layout compact`."""
    if typed := call.text("change"):
        name, _, value = typed.replace("=", " ").partition(" ")
        if name.lower() not in SETTINGS or not value.strip():
            raise BadInput(f"Give one of {', '.join(SETTINGS)} and its value: layout compact")
        call = checked(
            Call("settings", {**call.values, name.lower(): (value,)}), COMMANDS["settings"]
        )
    return {name: call.text(name) for name in SETTINGS if call.flag(name)}


async def value_of(context: Context, setting: Setting, typed: str) -> str:
    """Check a value and the user's right to set it, and return what to store. Raises BadInput."""
    if setting.admin_action:
        context.require_admin(setting.admin_action)
    call = checked(Call("settings", {setting.name: (typed,)}), COMMANDS["settings"])
    if not (typed := call.text(setting.name)):
        raise BadInput(f"{setting.name} needs a value.")
    if setting.names_role:
        role = await named_role(context, typed)
        return role.stored if role else ""
    # A preview of an import has not added the groups that its file names.
    if setting is LAB and not context.call.flag("preview"):
        return await context.database.read(lab_named, context.address, typed)
    return setting.parse(typed)


async def store(context: Context, chosen: dict[str, str]) -> None:
    """Store and announce these settings, which may include the schedule."""

    def write(tx: Tx) -> None:
        context.establish(tx)
        for name, value in chosen.items():
            destinations.choose(tx, context.address, name, value)
        changed = destinations.get(tx, context.address) or context.destination
        if chosen.keys() & {"timezone", "schedule"}:
            changed = replace(changed, next_due=next_due(changed, context.now))
            destinations.change(tx, context.address, next_due=changed.next_due)
        context.destination = changed

    await context.database.write(write)
    context.announcements.append(f"Settings changed: {listed(chosen)}.")


def listed(chosen: dict[str, str]) -> str:
    return ", ".join(f"{name} {_spoken(name, value)}" for name, value in chosen.items())


def _spoken(name: str, value: str) -> str:
    """Return a value as it is announced: a role by its name, not its id."""
    if value and name in SETTINGS and SETTINGS[name].names_role:
        return f"@{Role.from_stored(value).name}"
    return value or "none"
