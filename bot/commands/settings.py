"""`settings`: the core's and the features' alike."""

from dataclasses import replace

from bot.commands.arguments import checked
from bot.commands.catalog import COMMANDS, SETTINGS
from bot.commands.context import Context
from bot.digests.courier import next_due
from bot.errors import BadInput
from bot.messages import Call, Card, Reply, Span, line
from storage import destinations
from storage.database import Tx


async def settings(context: Context) -> Reply:
    if asked := _asked(context.call):
        await _change(context, asked)
    rows = [
        line(
            f"{name}: ",
            Span(setting.of(context.destination) or "none", bold=True),
            f" · {setting.help}",
            f" ({', '.join(setting.choices)})" if setting.choices else "",
        )
        for name, setting in SETTINGS.items()
        if not (setting.admin_action and context.request.direct)
    ]
    hint = line(f"To change one: {context.spelt(COMMANDS['settings'].example)}")
    return Reply((Card(title="Settings", lines=(*rows, hint)),))


def _asked(call: Call) -> dict[str, str]:
    """`settings layout compact` means `settings --layout compact`."""
    if typed := call.text("change"):
        name, _, value = typed.replace("=", " ").partition(" ")
        if name.lower() not in SETTINGS or not value.strip():
            raise BadInput(f"Give one of {', '.join(SETTINGS)} and its value: layout compact")
        call = checked(
            Call("settings", {**call.values, name.lower(): (value,)}), COMMANDS["settings"]
        )
    return {name: call.text(name) for name in SETTINGS if call.flag(name)}


async def _change(context: Context, asked: dict[str, str]) -> None:
    context.require_editor()
    chosen = {}
    for name, typed in asked.items():
        setting = SETTINGS[name]
        if setting.admin_action:
            context.require_admin(setting.admin_action)
        chosen[name] = setting.parse(typed) if setting.parse else typed
        if setting.resolve:
            chosen[name] = await context.database.read(setting.resolve, context.address, typed)

    def write(tx: Tx) -> None:
        context.establish(tx)
        for name, value in chosen.items():
            destinations.choose(tx, context.address, name, value)
        if zone := chosen.get("timezone"):
            due = next_due(replace(context.destination, timezone=zone), context.now)
            destinations.change(tx, context.address, next_due=due)
        context.destination = destinations.get(tx, context.address) or context.destination

    await context.database.write(write)
    listed = ", ".join(f"{name} {value or 'none'}" for name, value in chosen.items())
    context.announcements.append(f"Settings changed: {listed}.")
