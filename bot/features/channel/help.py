"""`help`, and the welcome to a channel."""

from collections.abc import Iterator, Sequence
from functools import cache

from bot.base.declarations import Command, Parameter, ParameterKind, Right
from bot.commands.catalog import ACKNOWLEDGEMENT, COMMANDS, SECTIONS, full_name
from bot.commands.context import Context
from bot.commands.parsing import PREFIX, command_like
from bot.errors import BadInput
from bot.features import setup
from bot.messages import Button, Call, Card, Line, Reply, Span, line, note
from bot.text.fillers import FILLERS, trimmed
from bot.text.folding import clip, first_of, plural, words
from storage.follows import follows
from storage.records import Follow

PURPOSE = "Byline follows researchers on arXiv and posts their new and revised papers."
MOST_SUGGESTED = 3
MOST_NAMED = 3  # of the follows here


async def explain(context: Context) -> Reply:
    name = context.call.text("command").lower()
    name = next((c.name for c in COMMANDS.values() if name == full_name(c)), name)
    if name in COMMANDS:
        return Reply((_details(context, COMMANDS[name]),))
    if grouped := [c for c in COMMANDS.values() if SECTIONS[c.section] == name]:
        return Reply((examples(context, f"The {name} commands", grouped),))
    if name == "all":
        sections = (
            examples(context, title, [c for c in COMMANDS.values() if c.section == title])
            for title in SECTIONS
        )
        return Reply((*sections, note(*_closing(context)), note(ACKNOWLEDGEMENT)))
    if command := command_like(name):
        return Reply((note(f"Did you mean {command.name}?"), _details(context, command)))
    if trimmed(name):
        raise BadInput(f"There is no command “{name}”. {context.spelt('help all')} lists them.")
    return Reply(await _first_steps(context))


async def _first_steps(context: Context) -> tuple[Card, ...]:
    """Say what is followed here, and give examples that change nothing for anyone else."""
    shared = context.in_chat and not context.request.direct
    everyone = await context.database.read(follows.of, context.address)
    box = "/byline " if context.dialect.named_options else f"{PREFIX} "
    typed = ("percy liang", "2501.19393", "test-time scaling")
    looks = [
        Span(box + text, code=True) if context.in_chat else _code(context, f"{name} {text}")
        for name, text in zip(("author", "paper", "search"), typed, strict=True)
    ]
    cards = [
        note(PURPOSE, _followed(context, everyone, shared) if context.right >= Right.READ else ""),
        Card(
            title="Look up a name, an id, a title or a subject",
            lines=(*map(line, looks), *[line("Only you see my replies.")] * shared),
        ),
    ]
    if context.right >= Right.READ:
        me = " --me" * (shared and not context.dialect.me)
        own = ("follow Percy Liang", "topic test-time scaling", "list")
        cards.append(
            Card(
                title="Keep your own list, by direct message" if shared else "Keep a list",
                lines=tuple(line(_code(context, example + me)) for example in own),
            )
        )
    flag = Span(context.dialect.option("me"), code=True)
    for_all = line("Without ", flag, ", a change is for the whole channel.")
    more = line(_code(context, "help all"), " has the rest. ", ACKNOWLEDGEMENT.split(". ")[0], ".")
    buttons = [Button("All commands", Call.of("help", command="all"))]
    if context.in_chat and context.may_edit and not everyone:
        buttons.insert(0, setup.BUTTON)
    return (
        *cards,
        note(for_all if shared and context.may_edit else "", more, buttons=buttons),
    )


def _followed(context: Context, everyone: Sequence[Follow], shared: bool) -> str:
    subject = "This channel follows" if shared else "You follow"
    if not everyone:
        return f"{subject} nobody yet."
    # A topic may be a long query, and help is to stay short.
    titles = [clip(follow.title, 24) for follow in everyone]
    return f"{subject} {first_of(titles, MOST_NAMED)}. {context.next_digest()}"


async def welcome(context: Context) -> Reply:
    count = len(await context.database.read(follows.of, context.address))
    if count:
        state = line(f"This channel has {plural(count, 'follow')}. {context.next_digest()}")
    else:
        state = line("One dialog gets you a first digest.")
    more = line(_code(context, "help"), " shows the rest. Only you see my replies.")
    buttons = [] if count else [setup.BUTTON]
    return Reply((note(f"Hello! {PURPOSE}", state, more, buttons=buttons),), public=True)


def commands_about(said: Sequence[str], named: Sequence[Command]) -> list[Command]:
    """Return the few commands that are named, or whose summaries have most of these words."""
    wanted = {_stem(word) for word in said if word == "when" or word not in FILLERS}

    def score(command: Command) -> float:
        shared = wanted & set(map(_stem, words(command.summary)))
        return len(shared) + 1.5 * (command in named)

    return sorted(filter(score, COMMANDS.values()), key=score, reverse=True)[:MOST_SUGGESTED]


def is_about_byline(text: str) -> bool:
    """Whether the commands' own descriptions have all of these words."""
    return {_stem(word) for word in words(text) if word not in FILLERS} <= _vocabulary()


@cache
def _vocabulary() -> set[str]:
    summaries = [command.summary for command in COMMANDS.values()]
    helps = [p.help for c in COMMANDS.values() for p in (*c.arguments, *c.options)]
    return set(map(_stem, words(" ".join([*summaries, *helps]))))


def _stem(word: str) -> str:
    return word.removesuffix("ed").rstrip("s").removesuffix("ly")


def examples(context: Context, title: str, commands: list[Command]) -> Card:
    return Card(title=title, lines=tuple(_example(context, command) for command in commands))


def _closing(context: Context) -> Iterator[Line]:
    yield line(_code(context, "help follow"), " lists a command's options.")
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
