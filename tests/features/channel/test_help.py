"""Help and advice, in the form in which each reader would type it."""

import pytest

from bot.commands.catalog import COMMANDS, full_name
from bot.messages import File

DISCORD = {"to": "discord:1", "user": "7", "admin": True}
SLACK = {"to": "slack:C1", "user": "U1"}


@pytest.mark.parametrize(
    ("who", "prefix", "example"),
    [
        ({"to": "terminal"}, "byline", "topic test-time scaling --in cs.CL"),
        (SLACK, "/papers", "topic test-time scaling --in cs.CL"),
        (DISCORD, "/papers", "topic phrase:test-time scaling in:cs.CL"),
    ],
    ids=["terminal", "slack", "discord"],
)
async def test_help_has_an_example_of_every_command(offline_lab, who, prefix, example):
    said = await offline_lab.say("", **who)
    for command in COMMANDS.values():
        assert (f"/{full_name(command)}" if who is DISCORD else f"{prefix} {command.name}") in said
    assert f"{prefix} {example}" in said


async def test_discord_users_are_never_told_to_type_a_flag(lab, namesakes):
    helps = [f"help {name}" for name in COMMANDS]
    for asked in ("help", *helps, "settings", "topic", "bibtex", "import", "follow Wei Wang"):
        assert "--" not in await lab.say(asked, **DISCORD), asked
        lab.clock.advance(seconds=5)
    assert "me:True" in await lab.say("pause", "discord:1", user="8")
    assert "revisions:all|major|none" in await lab.say("help settings", **DISCORD)
    nameless = File(
        "page.txt", b"Publications\nTidal caches\n2025\n\nFrequent co-authors\nBo Fenn\n3"
    )
    assert "name:Given Surname" in await lab.say("import", file=nameless, **DISCORD)


async def test_advice_in_the_terminal_keeps_to_the_destination(offline_lab):
    assert "byline resume --to slack:C1" in await offline_lab.say("pause", "slack:C1")
    assert "--me" not in await offline_lab.say("help follow", "terminal")


async def test_help_on_a_mistyped_command_suggests_one(offline_lab):
    assert "Did you mean follow?" in await offline_lab.say("help folow")


async def test_help_on_a_group_has_an_example_of_each_of_its_commands(offline_lab):
    said = await offline_lab.say("help reading", **DISCORD)
    assert "/reading meeting when:thu 15:00" in said
    assert "/papers follow" not in said
