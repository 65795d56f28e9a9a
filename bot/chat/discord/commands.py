"""The catalog as Discord's application commands, and their options back as a Call."""

from collections.abc import Mapping, Sequence
from typing import Any

from discord.http import Route

from bot.base.declarations import JSON, Command, Parameter, ParameterKind, flag
from bot.chat.discord import markdown
from bot.chat.discord.rest import DiscordApi
from bot.commands.catalog import COMMANDS, SECTIONS
from bot.commands.parsing import parse_command
from bot.messages import Call, SendError

PREVIEW = "Preview arXiv links"
MAX_DESCRIPTION = 100
# Nothing can be typed in a forum itself, so the commands that start a list can name it from a post.
FORUM = flag("forum", "In a forum's post: start the whole forum's list, with a post for each paper")
_START_A_LIST = ("setup", "follow", "topic", "import")

_ABOUT = {
    "papers": "Follow researchers on arXiv and look up papers",
    "picks": "Get better picks by liking papers",
    "reading": "The reading group's queue, votes and meetings",
    "lab": "Your lab's publications, and who cites them",
    "manage": "Settings, schedule, imports and namesakes",
}
# A command with subcommands takes no free text, so the box is a command of its own.
BOX = "byline"
_TEXT = Parameter("text", "Type a name, a title, an id, a subject or any command")

_SLASH, _MESSAGE_MENU = 1, 3
_SUBCOMMAND, _GROUP, _STRING, _INTEGER, _BOOLEAN, _ATTACHMENT = 1, 2, 3, 4, 5, 11
_TYPES = {
    ParameterKind.TEXT: _STRING,
    ParameterKind.MANY: _STRING,
    ParameterKind.NUMBER: _INTEGER,
    ParameterKind.FLAG: _BOOLEAN,
}
# In servers and in the bot's own direct messages: the places where it can also post.
_PLACES = {"contexts": [0, 1], "integration_types": [0]}
_COMPARED = {"type", "name", "description", "options", "required", "choices", "value"}
_COMPARED |= {"autocomplete", *_PLACES}


def definitions() -> list[dict[str, Any]]:
    listed: list[dict[str, Any]] = [
        {"type": _SLASH, "name": name, "description": about, "options": _subcommands(name)}
        for name, about in _ABOUT.items()
    ]
    box = {"type": _SLASH, "name": BOX, "description": _TEXT.help, "options": [_option(_TEXT)]}
    return [each | _PLACES for each in (*listed, box, {"type": _MESSAGE_MENU, "name": PREVIEW})]


async def sync(rest: DiscordApi, application_id: int) -> None:
    """Replace the commands if they differ from Discord's, which limits how often they change."""
    path, wanted = f"/applications/{application_id}/commands", definitions()
    try:
        current = await rest.request(Route("GET", path))
    except SendError:
        current = []
    registered = _comparable(current) if isinstance(current, list) else []
    if len(registered) != len(wanted) or any(_comparable(c) not in registered for c in wanted):
        await rest.request(Route("PUT", path), json=wanted)


def call_of(data: Mapping[str, Any]) -> Call:
    """Return the call that a slash command makes. What is typed in the box may raise BadInput."""
    name, options = _invoked(data)
    values = {
        option["name"]: ("1" if option["value"] is True else str(option["value"]),)
        for option in options
        if option.get("type") != _ATTACHMENT and option.get("value", False) is not False
    }
    call = Call(name, values)
    return parse_command(call.text(_TEXT.name)) if name == BOX else call


def typed_so_far(data: Mapping[str, Any]) -> str:
    _, options = _invoked(data)
    return next((str(option.get("value", "")) for option in options if option.get("focused")), "")


def resolved(data: Mapping[str, Any], kind: str) -> Mapping[str, Any] | None:
    """The one attachment or message that a command was given."""
    return next(iter(data.get("resolved", {}).get(kind, {}).values()), None)


def _invoked(data: Mapping[str, Any]) -> tuple[str, Sequence[Mapping[str, Any]]]:
    """The command's own name, and the options that it was given."""
    options = data.get("options", ())
    if options and options[0].get("type") in (_SUBCOMMAND, _GROUP):
        return _invoked(options[0])
    return data["name"], options


def _subcommands(parent: str) -> list[dict[str, Any]]:
    return [_subcommand(c) for c in COMMANDS.values() if SECTIONS[c.section] == parent]


def _subcommand(command: Command) -> dict[str, Any]:
    options = [_option(parameter) for parameter in command.arguments]
    if command.takes_file:
        description = "A list of names, a spreadsheet, a bibliography or a profile"
        options.append({"type": _ATTACHMENT, "name": "file", "description": description})
    options += [_option(parameter) for parameter in command.options if parameter != JSON]
    options += [_option(FORUM)] if command.name in _START_A_LIST else []
    return {
        "type": _SUBCOMMAND,
        "name": command.name,
        "description": markdown.plain(command.summary, MAX_DESCRIPTION),
        "options": options,
    }


def _option(parameter: Parameter) -> dict[str, Any]:
    option = {
        "type": _TYPES[parameter.kind],
        "name": parameter.name,
        "description": markdown.plain(parameter.help, MAX_DESCRIPTION),
        "required": parameter.required,
        "autocomplete": bool(parameter.complete),
        "choices": [{"name": choice, "value": choice} for choice in parameter.choices],
    }
    return {name: value for name, value in option.items() if value}


def _comparable(value: Any) -> Any:
    """Keep the parts worth comparing: Discord adds ids and drops empty values."""
    if isinstance(value, list):
        return [_comparable(item) for item in value]
    if isinstance(value, dict):
        return {
            name: _comparable(item) for name, item in value.items() if item and name in _COMPARED
        }
    return value
