"""The catalog as Discord's application commands, and their options back as a Call."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from discord.http import Route

from bot.base.declarations import Command, Parameter, ParameterKind, flag
from bot.chat.discord import markdown
from bot.chat.discord.rest import DiscordApi
from bot.commands.catalog import COMMANDS
from bot.messages import Call, SendError

PREVIEW = "Preview arXiv links"
MAX_COMMAND = 8000  # characters of the names, descriptions and choices in all of /papers
MAX_DESCRIPTION = 100
# Nothing can be typed in a forum itself, so the commands that start a list can name it from a post.
FORUM = flag("forum", "In a forum's post: start the whole forum's list, with a post for each paper")
_START_A_LIST = ("follow", "topic", "import")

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
    papers = {
        "type": _SLASH,
        "name": "papers",
        "description": "Follow researchers on arXiv and look up papers",
        "options": _subcommands(COMMANDS.values()),
    }
    return [_within_limit(papers) | _PLACES, {"type": _MESSAGE_MENU, "name": PREVIEW} | _PLACES]


async def sync(rest: DiscordApi, application_id: int) -> None:
    """Register the commands if they differ from Discord's, which limits how often they change."""
    path, wanted = f"/applications/{application_id}/commands", definitions()
    try:
        current = await rest.request(Route("GET", path))
    except SendError:
        current = []
    registered = _comparable(current) if isinstance(current, list) else []
    if any(_comparable(command) not in registered for command in wanted):
        await rest.request(Route("PUT", path), json=wanted)


def call_of(data: Mapping[str, Any]) -> Call:
    name, options = _invoked(data)
    values = {
        option["name"]: ("1" if option["value"] is True else str(option["value"]),)
        for option in options
        if option.get("type") != _ATTACHMENT and option.get("value", False) is not False
    }
    return Call(name, values)


def typed_so_far(data: Mapping[str, Any]) -> str:
    _, options = _invoked(data)
    return next((str(option.get("value", "")) for option in options if option.get("focused")), "")


def resolved(data: Mapping[str, Any], kind: str) -> Mapping[str, Any] | None:
    """The one attachment or message that a command was given."""
    return next(iter(data.get("resolved", {}).get(kind, {}).values()), None)


def _invoked(data: Mapping[str, Any]) -> tuple[str, Sequence[Mapping[str, Any]]]:
    """The command's own name, and the options that it was given."""
    chosen = data["options"][0]
    if chosen.get("type") != _GROUP:
        return chosen["name"], chosen.get("options", ())
    member = chosen["options"][0]
    names = {command.grouped_name: command.name for command in COMMANDS.values()}
    return names.get(f"{chosen['name']} {member['name']}", ""), member.get("options", ())


def _subcommands(commands: Iterable[Command]) -> list[dict[str, Any]]:
    """List the subcommands and their groups. Discord allows 25, and a group counts as one."""
    listed: list[dict[str, Any]] = []
    groups: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for command in commands:
        (groups[command.group] if command.group else listed).append(_subcommand(command))
    for name, members in groups.items():
        about = markdown.plain(", ".join(member["name"] for member in members), MAX_DESCRIPTION)
        listed.append({"type": _GROUP, "name": name, "description": about, "options": members})
    return listed


def _within_limit(command: dict[str, Any]) -> dict[str, Any]:
    """Shorten the longest descriptions if need be, since Discord would refuse all of /papers."""
    for longest in range(MAX_DESCRIPTION, 0, -1):
        if size(command) <= MAX_COMMAND:
            break
        for part in _parts(command):
            part["description"] = markdown.plain(part["description"], longest)
    return command


def size(command: dict[str, Any]) -> int:
    """The characters that count toward MAX_COMMAND."""
    choices = (choice for part in _parts(command) for choice in part.get("choices", ()))
    texts = [part["name"] + part["description"] for part in _parts(command)]
    return sum(map(markdown.length, texts + [c["name"] + c["value"] for c in choices]))


def _parts(command: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield command
    for option in command.get("options", ()):
        yield from _parts(option)


def _subcommand(command: Command) -> dict[str, Any]:
    options = [_option(parameter) for parameter in command.arguments]
    if command.takes_file:
        description = "A list of names, a spreadsheet, a bibliography or a profile"
        options.append({"type": _ATTACHMENT, "name": "file", "description": description})
    options += [_option(parameter) for parameter in command.options]
    options += [_option(FORUM)] if command.name in _START_A_LIST else []
    return {
        "type": _SUBCOMMAND,
        "name": command.grouped_name.split()[-1],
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
