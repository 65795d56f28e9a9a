"""The catalog as Discord's application commands, and their options back as a Call."""

from collections.abc import Mapping
from typing import Any

from discord.http import Route

from bot.chat.discord.rest import Rest
from bot.commands.catalog import COMMANDS, Command, Kind, Parameter
from bot.messages import Call, SendError

PREVIEW = "Preview arXiv links"

_SLASH, _MESSAGE_MENU = 1, 3
_SUBCOMMAND, _STRING, _INTEGER, _BOOLEAN, _ATTACHMENT = 1, 3, 4, 5, 11
_TYPES = {Kind.TEXT: _STRING, Kind.MANY: _STRING, Kind.NUMBER: _INTEGER, Kind.FLAG: _BOOLEAN}
# In servers and in the bot's own direct messages: the places where it can also post.
_PLACES = {"contexts": [0, 1], "integration_types": [0]}
_COMPARED = {"type", "name", "description", "options", "required", "choices", "value"}
_COMPARED |= {"autocomplete", *_PLACES}


def definitions() -> list[dict[str, Any]]:
    papers = {
        "type": _SLASH,
        "name": "papers",
        "description": "Follow researchers on arXiv and look up papers",
        "options": [_subcommand(command) for command in COMMANDS.values()],
    }
    return [papers | _PLACES, {"type": _MESSAGE_MENU, "name": PREVIEW} | _PLACES]


async def sync(rest: Rest, application_id: int) -> None:
    """Register the commands if they differ from Discord's, which limits how often they change."""
    path, wanted = f"/applications/{application_id}/commands", definitions()
    try:
        current = await rest.request(Route("GET", path))
    except SendError:
        current = []
    if not isinstance(current, list) or any(_essence(c) not in _essence(current) for c in wanted):
        await rest.request(Route("PUT", path), json=wanted)


def call_of(data: Mapping[str, Any]) -> Call:
    subcommand = data["options"][0]
    values = {
        option["name"]: ("1" if option["value"] is True else str(option["value"]),)
        for option in subcommand.get("options", ())
        if option.get("type") != _ATTACHMENT and option.get("value", False) is not False
    }
    return Call(subcommand["name"], values)


def typed_so_far(data: Mapping[str, Any]) -> str:
    options = data["options"][0].get("options", ())
    return next((str(option.get("value", "")) for option in options if option.get("focused")), "")


def resolved(data: Mapping[str, Any], kind: str) -> Mapping[str, Any] | None:
    """The one attachment or message that a command was given."""
    return next(iter(data.get("resolved", {}).get(kind, {}).values()), None)


def _subcommand(command: Command) -> dict[str, Any]:
    options = [_option(parameter) for parameter in command.arguments]
    if command.takes_file:
        description = "A list of names, a spreadsheet, a bibliography or a profile"
        options.append({"type": _ATTACHMENT, "name": "file", "description": description})
    options += [_option(parameter) for parameter in command.options]
    return {
        "type": _SUBCOMMAND,
        "name": command.name,
        "description": command.summary,
        "options": options,
    }


def _option(parameter: Parameter) -> dict[str, Any]:
    option = {
        "type": _TYPES[parameter.kind],
        "name": parameter.name,
        "description": parameter.help,
        "required": parameter.required,
        "autocomplete": parameter.suggested,
        "choices": [{"name": choice, "value": choice} for choice in parameter.choices],
    }
    return {name: value for name, value in option.items() if value}


def _essence(value: Any) -> Any:
    """Discord adds ids and defaults to what it stores, and leaves out what is empty."""
    if isinstance(value, list):
        return [_essence(item) for item in value]
    if isinstance(value, dict):
        return {name: _essence(item) for name, item in value.items() if item and name in _COMPARED}
    return value
