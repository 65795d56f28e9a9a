"""Help and advice, in the form in which each reader would type it."""

import pytest

from bot.commands.catalog import COMMANDS, SETTINGS, full_name
from bot.messages import File
from tests.lab import text_of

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
    said = await offline_lab.say("help all", **who)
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


@pytest.mark.parametrize("who", [SLACK, DISCORD], ids=["slack", "discord"])
async def test_help_is_short_names_the_follows_and_starts_with_what_is_safe(offline_lab, who):
    for topic in ("a b c d e f g h i j k l m n", "tidal caches that ebb", "phonon drag", "walks"):
        await offline_lab.say(f"topic {topic}", who["to"])
    reply = await offline_lab.ask("help", **who)
    said = text_of(reply.cards)
    assert len(said.split()) <= 140
    assert "This channel follows" in said
    assert "phonon drag" in said
    spans = [span for card in reply.cards for row in card.lines for span in row]
    changing = [s.text for s in spans if s.code and (" follow " in s.text or " topic " in s.text)]
    assert [text.split()[-1] in ("--me", "me:True") for text in changing] == [True, True]


async def test_help_tells_an_outsider_nothing_of_the_list(offline_lab):
    await offline_lab.say("topic phonon drag")
    said = await offline_lab.say("help", outsider=True, **SLACK)
    assert "Look up" in said
    assert "phonon" not in said


async def test_settings_are_one_view_that_opens_with_the_common_ones(offline_lab):
    cards = (await offline_lab.ask("settings", **SLACK)).cards
    names = [row[0].text.rstrip(": ") for card in cards for row in card.lines]
    assert names[:5] == ["schedule", "timezone", "picks", "revisions", "layout"]
    assert set(SETTINGS) <= set(names)
