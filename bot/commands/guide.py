"""`help`."""

from difflib import get_close_matches

from bot.commands.catalog import ACKNOWLEDGEMENT, COMMANDS
from bot.commands.context import Context
from bot.declarations import Command, Kind, Parameter
from bot.errors import BadInput
from bot.messages import Card, Line, Reply, Span, line, note


async def explain(context: Context) -> Reply:
    if name := context.call.text("command").lower():
        if name not in COMMANDS:
            guess = "".join(f" Did you mean {c}?" for c in get_close_matches(name, COMMANDS, 1))
            raise BadInput(f"There is no command “{name}”.{guess}")
        return Reply((_details(context, COMMANDS[name]),))
    examples: dict[str, list[Line]] = {}
    for command in COMMANDS.values():
        examples.setdefault(command.section, []).append(_example(context, command))
    sections = [Card(title=title, lines=tuple(rows)) for title, rows in examples.items()]
    opening = note("Byline follows researchers on arXiv and posts their new and revised papers.")
    closing = [line(Span(context.spelt("help settings"), code=True), " lists a command's options.")]
    if context.in_chat:
        me = Span(context.dialect.option("me"), code=True)
        closing.append(line("Add ", me, " for a list of your own, with digests by direct message."))
        closing.append(line("Only you see my replies. Changes are announced in the channel."))
    return Reply((opening, *sections, note(*closing), note(ACKNOWLEDGEMENT)))


def _example(context: Context, command: Command) -> Line:
    return line(Span(context.spelt(command.example), code=True), f" {command.summary}")


def _details(context: Context, command: Command) -> Card:
    dialect = context.dialect
    rows = [
        line(Span(dialect.argument(a.name), code=True), f" {a.help}") for a in command.arguments
    ]
    if command.takes_file and dialect.named_options:
        rows.append(line(Span("file:…", code=True), " Or attach a file"))
    elif command.takes_file and context.in_chat:
        rows.append(line("Leave it out for a dialog that takes a file or pasted text."))
    elif command.takes_file:
        rows = [line(Span("FILE", code=True), " A path, - for standard input, or a starter list")]
    rows += [_option(context, o) for o in command.options if context.in_chat or not o.chat_only]
    example = line("For example: ", Span(context.spelt(command.example), code=True))
    return Card(title=f"{command.name}: {command.summary}", lines=(*rows, example))


def _option(context: Context, option: Parameter) -> Line:
    value = "" if option.kind is Kind.FLAG else "|".join(option.choices) or "…"
    return line(Span(context.dialect.option(option.name, value), code=True), f" {option.help}")
