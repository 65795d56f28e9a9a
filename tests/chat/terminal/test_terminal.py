import os
import re
import shlex
import sys
from io import BytesIO, StringIO, TextIOWrapper

import pytest
from rich.console import Console

from bot.chat.terminal.commands import build
from bot.chat.terminal.render import TerminalSender, command_line, console, print_cards, print_reply
from bot.commands.catalog import COMMANDS
from bot.commands.parsing import parse_command
from bot.errors import BadInput
from bot.messages import Button, Call, Card, File, Post, Reply, SendError, Span, line, note

TRICKS = "[red]x[/] :smile: \x1b[2J\x1b]0;title\x07\x9b1m\r\u202e"


def on_a_terminal(*cards, width=200):
    screen = StringIO()
    terminal = Console(file=screen, force_terminal=True, width=width, _environ={"TERM": "xterm"})
    print_cards(terminal, cards)
    return screen.getvalue()


def test_only_our_own_styles_and_links_reach_a_terminal():
    button = Button(TRICKS, Call.of("follow", name=TRICKS), primary=True)
    url = f"https://example.org/{TRICKS}"
    card = Card(TRICKS, url, TRICKS, (line(Span(TRICKS, url=url)),), (button,), TRICKS)
    shown = re.sub(r"\x1b\[[\d;]*m|\x1b\]8;[^\x1b\x07\x9b]*\x1b\\", "", on_a_terminal(card))
    assert shown.count("[red]x[/] :smile:") == 6
    assert shown.replace("\n", "").isprintable()


def test_a_file_is_cleaned_for_a_terminal_and_exact_for_a_pipe(capsys, monkeypatch):
    reply = Reply(file=File("list.csv", f"{TRICKS}\n".encode()))
    print_reply(reply, "terminal")
    assert capsys.readouterr().out == f"{TRICKS}\n"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_reply(reply, "terminal")
    out = capsys.readouterr().out
    assert out.startswith("[red]x[/]") and out.removesuffix("\n").isprintable()


def test_remarks_stay_out_of_a_piped_result(capsys):
    print_reply(Reply((note("One id was not found."),), verbatim="@misc{x}"), "terminal")
    assert capsys.readouterr() == ("@misc{x}\n", "One id was not found.\n")


def test_prose_wraps_but_a_long_link_can_be_copied():
    link = "https://example.org/" + "x" * 100
    assert on_a_terminal(note("word " * 20), width=40).count("\n") == 3
    assert link in on_a_terminal(note(link), width=40)


def test_a_comparison_is_readable_without_colour(capsys):
    row = line("Caches ", Span("drift", strike=True), " ", Span("ebb", inserted=True))
    print_cards(console(), [note(row)])
    assert capsys.readouterr().out == "Caches [-drift-] {+ebb+}\n"


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [("ascii", "Zoe Dvorak ?? - v1 -> v2..."), ("latin-1", "Zoë Dvorák ?? · v1 -> v2...")],
)
def test_a_narrow_encoding_gets_the_nearest_letters(encoding, expected):
    stream = TextIOWrapper(BytesIO(), encoding)
    print_cards(Console(file=stream), [note(line(Span("Zoë Dvořák 李明", True), " · v1 → v2…"))])
    assert stream.buffer.getvalue().decode(encoding) == f"{expected}\n"


async def test_a_closed_pipe_never_counts_as_delivered(monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    monkeypatch.setattr(sys, "stdout", os.fdopen(writer, "w"))
    for _ in range(2):
        with pytest.raises(SendError):
            await TerminalSender(console()).send("", Post("key", "Digest", (note("A paper"),)))


def test_a_buttons_command_line_does_what_the_button_would():
    call = Call.of("confirm", name="Bo O'Fenn; $(x)", id="2611.00001", undo=True)
    _, name, *words = shlex.split(command_line(call, "slack:C1"))
    request = build(COMMANDS[name], lambda request: request).main(words, standalone_mode=False)
    assert (request.call, request.destination) == (call, "slack:C1")


def typed_in_a_shell(text):
    name, *words = shlex.split(text)
    return build(COMMANDS[name], lambda request: request).main(words, standalone_mode=False)


@pytest.mark.parametrize(
    "text",
    [
        "follow Ada Quill --group Tide Lab",
        "follow Ada Quill --in hep-th gr-qc --as=Our Ada --anyone",
        "follow --in hep-th gr-qc Ada Quill --paper 2611.00001 2611.00002",
        "follow --anyone --group 'Tide Lab' Ada Quill",
        "topic --in cs.CL math reasoning",
        "topic tidal caches -ebb --in hep-th, gr-qc",
        "search --page 2 tidal caches",
        "settings --lab Tide Lab --picks 3",
    ],
)
def test_a_shell_reads_an_options_value_as_chat_does(text):
    request, in_chat = typed_in_a_shell(f"{text} --to slack:C1"), parse_command(text)
    assert request.destination == "slack:C1"
    assert {name: request.call.text(name) for name in request.call.values} == {
        name: in_chat.text(name) for name in in_chat.values
    }


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("follow --group Tides 'Ada Quill'", "name", "Ada Quill"),
        ("follow --to slack:C1 --group Tides 'Ada Quill'", "name", "Ada Quill"),
        ("follow --group Tides -- Ada Quill", "name", "Ada Quill"),
        ("follow Ada --to slack:C1 Quill", "name", "Ada Quill"),
        ("follow --group 2026 'Ada Quill'", "name", "Ada Quill"),
        ("author --since 18m Ada Quill", "name", "Ada Quill"),
        ("topic caches --in cs.LG -survey", "phrase", "caches -survey"),
    ],
)
def test_an_argument_may_follow_an_option_in_a_shell(text, name, value):
    assert typed_in_a_shell(text).call.text(name) == value


@pytest.mark.parametrize(
    "text", ["Tide Lab Ada Quill", "2026 Cohort 'Ada Quill'", "Vision Lab 'Kai Chen'"]
)
def test_a_value_whose_end_is_unclear_is_refused(text):
    with pytest.raises(BadInput, match=r"where the value of --group ends.*quotes around its value"):
        typed_in_a_shell(f"follow --group {text}")
