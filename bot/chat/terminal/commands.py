"""The catalog's commands as a command line. Light to import, for the sake of --help."""

import os
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from bot.base.addresses import address_forms, parse_destination
from bot.base.declarations import Command, Parameter, ParameterKind
from bot.errors import BadInput
from bot.messages import MAX_FILE_BYTES, TERMINAL, Call, File, Request

# "-word" excludes a word, even one that starts with an h.
_DASHES_ARE_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
_UNQUOTED = re.compile(r'\A(-?(?:au|ti|abs):|-)((?!.* (?:-|OR ))[^" ]+ [^":]+)\Z')


class _ChatLikeCommand(click.Command):
    """Reads `--group Tide Lab` as chat does, where click would add "Lab" to the argument."""

    def __init__(self, command: Command, **attributes: Any) -> None:
        super().__init__(command.name, **attributes)
        self._command = command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        from bot.commands.parsing import with_whole_values

        return super().parse_args(ctx, with_whole_values(self._command, args))


def build(command: Command, answer: Callable[[Request], int]) -> click.Command:
    options = [option for option in command.options if not option.chat_only]
    excludes = command.excludes

    def run(to: str, **given: Any) -> int:
        parameters = (*command.arguments, *options)
        typed = Call.of(
            command.name, **{p.name: given[p.name.replace("-", "_")] for p in parameters}
        )
        values = {
            name: words if name == "source" else tuple(map(_decoded, words))
            for name, words in typed.values.items()
        }
        if excludes and (words := values.get(command.arguments[0].name)):
            values[command.arguments[0].name] = _as_query(words)
        request = Request(Call(command.name, values), parse_destination(to), write=_write)
        return answer(_with_file(request) if command.takes_file else request)

    params: list[click.Parameter] = [
        click.Argument(
            [argument.name],
            nargs=-1 if number == 0 else 1,
            required=argument.required or command.takes_file,
            metavar="FILE" if command.takes_file else _placeholder(argument),
        )
        for number, argument in enumerate(command.arguments)
    ]
    params += map(_option, options)
    where = f"{address_forms()}. The default is the terminal"
    params.append(click.Option(["--to"], default=TERMINAL, metavar="DESTINATION", help=where))
    explained = [f"{a.name.upper()}: {a.help}" for a in command.arguments if not command.takes_file]
    return _ChatLikeCommand(
        command,
        callback=run,
        params=params,
        short_help=command.summary,
        help="\n\n".join([f"{command.summary}.", *explained]),
        epilog=f"For example: byline {command.example}",
        context_settings=_DASHES_ARE_TEXT if excludes else {},
    )


def _as_query(words: tuple[str, ...]) -> tuple[str, ...]:
    """Puts back the quotes that the shell took from -"two words" and ti:"two words"."""
    for word in words:
        if word.startswith("--"):
            raise click.NoSuchOption(word, ctx=click.get_current_context())
    if len(words) == 1:
        return words  # the whole query, in one pair of quotes
    return tuple(_UNQUOTED.sub(r'\1"\2"', word) for word in words)


def _write(text: str) -> None:
    from bot.chat.terminal.render import print_raw

    print_raw(text.encode())


def _decoded(word: str) -> str:
    """Read as UTF-8 an argument that the locale could not decode, so that no letter is lost."""
    try:
        word.encode()
    except UnicodeEncodeError:
        try:
            return os.fsencode(word).decode()
        except UnicodeError:
            shown = word.encode(errors="replace").decode()
            raise BadInput(f'"{shown}" is neither UTF-8 nor in this locale\'s encoding.') from None
    return word


def _placeholder(argument: Parameter) -> str:
    return argument.name.upper() if argument.required else f"[{argument.name.upper()}]"


def _option(option: Parameter) -> click.Option:
    return click.Option(
        [f"--{option.name}"],
        is_flag=option.kind is ParameterKind.FLAG,
        multiple=option.kind is ParameterKind.MANY,
        metavar="|".join(option.choices) or ("N" if option.kind is ParameterKind.NUMBER else None),
        help=option.help,
    )


def _with_file(request: Request) -> Request:
    """Attach the file that the argument names: a path, "-" for standard input, or a starter."""
    from bot.follows.watchlists.files import starter

    given = request.call.all("source")
    if len(given) > 1:
        raise BadInput("Import one file at a time, in quotes if its name has spaces.")
    path = Path(given[0])
    try:
        if given[0] == "-":
            file = File("standard input", sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
        elif not path.is_file() and (bundled := starter(given[0])):
            file = bundled
        else:
            with path.open("rb") as opened:
                file = File(path.name, opened.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    return replace(request, file=file)
