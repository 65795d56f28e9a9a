"""A NUL, which PostgreSQL refuses, does no harm wherever it is typed."""

from bot.commands.catalog import COMMANDS
from bot.commands.parsing import parse_command
from bot.errors import APOLOGY
from bot.messages import Call
from tests.lab import CHANNEL, paper, text_of
from tests.support import both_engines


@both_engines
async def test_in_any_value_of_any_command(offline_lab):
    lab = offline_lab
    await lab.feed((paper(1, title="Tidal caches"), "new"))
    calls = [Call.of("saved", token="a\0b")]
    for command in COMMANDS.values():
        example = parse_command(command.example)
        for parameter in (*command.arguments, *command.options):
            odd = f"{example.text(parameter.name) or 'Ada'}\0 Quill"
            calls.append(Call(command.name, {**example.values, parameter.name: (odd,)}))
        if command.arguments and command.arguments[0].complete:
            assert await lab.desk.suggest(command.name, "Ada\0", CHANNEL) in ([], ["Ada Quill"])
    for call in calls:
        lab.clock.advance(minutes=1)
        assert APOLOGY not in text_of((await lab.ask(call, user="U1", admin=True)).cards), call
