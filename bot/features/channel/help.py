"""`help`, and the welcome to a channel."""

from collections.abc import Iterator
from difflib import get_close_matches

from bot.base.declarations import Command, Parameter, ParameterKind
from bot.commands.catalog import ACKNOWLEDGEMENT, COMMANDS, SECTIONS, full_name
from bot.commands.context import Context
from bot.errors import BadInput
from bot.messages import Card, Line, Reply, Span, line, note
from bot.papers.cards import joined
from bot.text.folding import plural
from storage.follows import follows

PURPOSE = "Byline follows researchers on arXiv and posts their new and revised papers."
FIRST = ("follow", "topic", "list", "digest", "paper")  # what a newcomer needs


async def explain(context: Context) -> Reply:
    name = context.call.text("command").lower()
    name = next((c.name for c in COMMANDS.values() if name == full_name(c)), name)
    if name in COMMANDS:
        return Reply((_details(context, COMMANDS[name]),))
    if grouped := [c for c in COMMANDS.values() if SECTIONS[c.section] == name]:
        return Reply((_examples(context, f"The {name} commands", grouped),))
    if name not in ("", "all"):
        guess = "".join(f" Did you mean {c}?" for c in get_close_matches(name, COMMANDS, 1))
        raise BadInput(f"There is no command “{name}”.{guess}")
    sections: dict[str, list[Command]] = {}
    for command in COMMANDS.values():
        if name or command.name not in FIRST:
            sections.setdefault(command.section, []).append(command)
    if name:
        cards = [_examples(context, title, its) for title, its in sections.items()]
    else:
        first = _examples(context, "Start here", [COMMANDS[name] for name in FIRST])
        rest = (_names(context, title, its) for title, its in sections.items())
        cards = [first, Card(title="More", lines=tuple(rest))]
    return Reply((note(PURPOSE), *cards, note(*_closing(context)), note(ACKNOWLEDGEMENT)))


async def welcome(context: Context) -> Reply:
    count = len(await context.database.read(follows.of, context.address))
    if count:
        state = line(f"This channel has {plural(count, 'follow')}. {context.next_digest()}")
    else:
        state = line("To begin: ", _code(context, COMMANDS["follow"].example))
    more = line(_code(context, "help"), " shows the rest. Only you see my replies.")
    return Reply((note(f"Hello! {PURPOSE}", state, more),), public=True)


def _examples(context: Context, title: str, commands: list[Command]) -> Card:
    return Card(title=title, lines=tuple(_example(context, command) for command in commands))


def _names(context: Context, title: str, commands: list[Command]) -> Line:
    names = (line(_code(context, command.name)) for command in commands)
    return line(Span(f"{title}:", italic=True), " ", *joined(names))


def _closing(context: Context) -> Iterator[Line]:
    one, every = _code(context, "help settings"), _code(context, "help all")
    yield line(one, " lists a command's options, and ", every, " has an example of each.")
    if context.in_chat and not context.request.direct:
        me = Span(context.dialect.option("me"), code=True)
        yield line("Add ", me, " for a list of your own, with digests by direct message.")
        yield line("Only you see my replies. Changes are announced in the channel.")


def _code(context: Context, command: str) -> Span:
    return Span(context.spelt(command), code=True)


def _example(context: Context, command: Command) -> Line:
    return line(_code(context, command.example), f" {command.summary}")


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
    value = "" if option.kind is ParameterKind.FLAG else "|".join(option.choices) or "…"
    return line(Span(context.dialect.option(option.name, value), code=True), f" {option.help}")
