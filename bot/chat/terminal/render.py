"""Cards and replies as terminal text."""

import errno
import os
import shlex
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style
from rich.text import Text

from bot.base.declarations import ParameterKind
from bot.commands.catalog import COMMANDS
from bot.messages import TERMINAL, Call, Card, Fault, Post, Reply, SendError, Span, Tone
from bot.text.folding import printable

_COLOURS = {
    Tone.PLAIN: "",
    Tone.NEW: "green",
    Tone.REVISED: "blue",
    Tone.WARNING: "yellow",
    Tone.QUESTION: "magenta",
}
_ASCII = dict(zip("·–—‘’“”", "---''\"\"", strict=True)) | {"…": "...", "→": "->"}


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Raise. Rich would switch to /dev/null, where later digests would count as sent."""
        with suppress(OSError):
            self.file.close()
        raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE))


def console(*, stderr: bool = False) -> Console:
    return _Console(stderr=stderr, highlight=False, markup=False, emoji=False)


def print_reply(reply: Reply, destination: str) -> None:
    """Print a reply. Only its result goes to standard output, so that it can be piped."""
    raw = reply.file.content if reply.file else reply.verbatim.encode()
    errors = [c for c in reply.cards if raw or (reply.exit_status and c.tone is Tone.WARNING)]
    if results := [card for card in reply.cards if card not in errors]:
        print_cards(console(), results, destination)
    if raw:
        print_raw(raw)
    print_cards(console(stderr=True), errors, destination)


async def print_waiting(reason: str) -> None:
    """Serves as `Request.waiting`. Standard output is kept for the answer."""
    console(stderr=True).print(reason, soft_wrap=True)


def print_raw(raw: bytes) -> None:
    """Write bytes to standard output. Raises OSError unless all of them were written."""
    if sys.stdout.isatty():
        for row in raw.decode(errors="replace").removesuffix("\n").split("\n"):
            print(printable(row), flush=True)
        return
    # JSON, CSV and BibTeX are UTF-8 whatever the locale.
    rest = raw if raw.endswith(b"\n") else raw + b"\n"
    try:
        while rest:  # an unbuffered stream may take only a part
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()  # or the interpreter would try again on its way out
        raise


def print_cards(to: Console, cards: Iterable[Card], destination: str = TERMINAL) -> None:
    styled = to.is_terminal and not to.no_color
    above: Card | None = None
    for card in cards:
        rows = [_encodable(row, to.encoding) for row in _rows(card, destination, styled)]
        if above and not (_is_listed(above) and _is_listed(card) and not card.heading):
            to.print()
        above = card
        if not to.is_terminal:  # a pipe's reader would rather have whole lines
            to.print(Segments([Segment(f"{row.plain}\n") for row in rows]), crop=False)
            continue
        for row in rows:
            # A broken link cannot be copied.
            to.print(row, soft_wrap=any(len(word) > to.width for word in row.plain.split()))


def _is_listed(card: Card) -> bool:
    """Whether a card is a paper on one line, which needs no gap from the next."""
    return bool(card.papers) and not card.title and len(card.lines) == 1


def _encodable(row: Text, encoding: str) -> Text:
    """Replace what the encoding lacks: "Zoe" and "->" read better than question marks."""
    if encoding.startswith("utf"):
        return row
    lacking = [n for n, c in enumerate(row.plain) if not c.encode(encoding, "ignore")]
    pieces = list(row.divide(edge for n in lacking for edge in (n, n + 1)))
    for piece in pieces[1::2]:
        bare = unicodedata.normalize("NFKD", piece.plain).encode("ascii", "ignore").decode()
        piece.plain = _ASCII.get(piece.plain) or bare or "?"
    return Text().join(pieces)


def _rows(card: Card, destination: str, styled: bool) -> Iterator[Text]:
    colour = _COLOURS[card.tone]
    if card.heading:
        yield Text(printable(card.heading), f"bold {colour}")
    if card.title:
        title = Text()
        title.append(printable(card.title), Style(bold=True, link=printable(card.url) or None))
        yield title.append(f"  {printable(card.tag)}", "dim") if card.tag else title
    for row in card.lines:
        base = colour if card.tone is Tone.WARNING else ""
        yield Text.assemble(*(_span(span, styled) for span in row), style=base)
    if card.url and not styled:
        yield Text(printable(card.url))
    for button in card.buttons:
        if button.primary and button.call:
            command = command_line(button.call, destination)
            yield Text.assemble(
                (f"{printable(button.label)}: ", "dim"), (printable(command), "cyan")
            )


def _span(span: Span, styled: bool) -> tuple[str, Style]:
    text = printable(span.text)
    if not styled:
        text = f"[-{text}-]" if span.strike else f"{{+{text}+}}" if span.inserted else text
    colour = "red" if span.strike else "green" if span.inserted else "cyan" if span.code else None
    link = printable(span.url) or None
    return text, Style(
        color=colour, bold=span.bold, italic=span.italic, strike=span.strike, link=link
    )


def command_line(call: Call, destination: str) -> str:
    """What to type for the effect of pressing a button."""
    command = COMMANDS[call.command]
    words = ["byline", command.name]
    words += [value for argument in command.arguments for value in call.all(argument.name)]
    for option in command.options:
        for value in call.all(option.name):
            words += [f"--{option.name}", *([] if option.kind is ParameterKind.FLAG else [value])]
    return shlex.join(words if destination == TERMINAL else [*words, "--to", destination])


class TerminalSender:
    pace = 0.0

    def __init__(self, console: Console) -> None:
        self._console = console

    def fits(self, cards: Sequence[Card]) -> bool:
        return True

    async def send(self, channel: str, post: Post) -> str:
        headline = [Card(title=post.headline)] if post.headline else []
        try:
            if post.thread:
                self._console.print()
            print_cards(self._console, [*headline, *post.cards])
        except (OSError, ValueError) as error:  # ValueError: it was closed by an earlier failure
            raise SendError(Fault.DESTINATION, "Standard output cannot be written to.") from error
        return post.key

    async def find(self, channel: str, post: Post, since: datetime) -> str | None:
        return None

    async def obstacle(self, channel: str) -> str | None:
        return None

    async def direct_channel(self, user: str) -> str:
        return ""
