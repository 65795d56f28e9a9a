"""`help`."""

from difflib import get_close_matches

from bot.commands.catalog import ACKNOWLEDGEMENT, COMMANDS, Command
from bot.commands.context import Context
from bot.errors import BadInput
from bot.messages import Card, Line, Reply, Span, line, note

SECTIONS = {
    "Follow": "follow topic unfollow list import export",
    "Look up": "paper author search bibtex diff",
    "The right person": "confirm reject review why",
    "Digests": "digest schedule settings pause resume status forget help",
}


async def explain(context: Context) -> Reply:
    if name := context.call.text("command").lower():
        if name not in COMMANDS:
            guess = "".join(f" Did you mean {c}?" for c in get_close_matches(name, COMMANDS, 1))
            raise BadInput(f"There is no command “{name}”.{guess}")
        return Reply((_details(context, COMMANDS[name]),))
    sections = [
        Card(title=title, lines=tuple(_example(context, COMMANDS[n]) for n in names.split()))
        for title, names in SECTIONS.items()
    ]
    opening = note("Byline follows researchers on arXiv and posts their new and revised papers.")
    return Reply((opening, *sections, note(ACKNOWLEDGEMENT)))


def _example(context: Context, command: Command) -> Line:
    return line(Span(context.spelt(command.example), code=True), f" {command.summary}")


def _details(context: Context, command: Command) -> Card:
    rows = [line(Span(a.name.upper(), code=True), f" {a.help}") for a in command.arguments]
    rows += [
        line(
            Span(f"--{o.name}", code=True),
            f" {o.help}",
            f": {', '.join(o.choices)}" * bool(o.choices),
        )
        for o in command.options
        if context.in_chat or not o.chat_only
    ]
    example = line("For example: ", Span(context.spelt(command.example), code=True))
    return Card(title=f"{command.name}: {command.summary}", lines=(*rows, example))
