"""Where each command sits on Discord, and the box that takes any text."""

import pytest

from bot.chat.discord import commands
from bot.commands.catalog import COMMANDS, full_name
from bot.commands.parsing import parse_command
from bot.messages import Call, Reply
from tests.standins.discord_rules import check_commands

DIRECT_MESSAGES = 1 << 12
EVERYDAY = {"follow", "topic", "unfollow", "list", "paper", "author", "search", "digest", "help"}


def subcommands():
    return {
        f"{top['name']} {option['name']}": option
        for top in commands.definitions()
        for option in top.get("options", ())
        if option["type"] in (1, 2)
    }


def test_papers_holds_only_the_everyday_commands():
    names = {name.split()[1] for name in subcommands() if name.startswith("papers ")}
    assert names >= EVERYDAY
    assert len(names) <= 14


def test_every_command_is_where_advice_says_with_no_group_and_no_json():
    check_commands(commands.definitions())
    assert set(subcommands()) == set(map(full_name, COMMANDS.values()))
    assert {"reading vote", "manage settings"} <= set(subcommands())
    for form in subcommands().values():
        assert form["type"] == 1
        assert "json" not in [option["name"] for option in form["options"]]


@pytest.mark.parametrize("typed", ["vote", "lab vote", "reading vote", "/reading vote"])
def test_discords_names_old_and_new_can_be_typed(typed):
    assert parse_command(f"{typed} 2501.19393") == Call.of("vote", id="2501.19393")


async def test_the_box_takes_a_line_as_slack_does(discord, desk, lab, ann):
    here = {"channel": lab, "user": ann}
    await discord.slash("byline", **here)
    await discord.slash("byline", {"text": "follow Ada Quill --me"}, **here)
    assert [(request.call, request.direct) for request in desk.requests] == [
        (Call("help"), False),
        (Call.of("follow", name="Ada Quill", me=True), True),
    ]
    refused = await discord.slash("byline", {"text": "list --mee"}, **here)
    assert "no option --mee" in refused.text
    assert refused.private


async def test_a_direct_message_is_the_box_too(discord, desk, ann):
    await discord.connected()
    assert discord.intents & DIRECT_MESSAGES
    channel = discord.direct_channel(ann)
    desk.reply = Reply(verbatim="@misc{quill}")
    for text in ("thanks!", "cite tidal caches"):
        discord.dispatch("MESSAGE_CREATE", discord.say(text, channel=channel, user=ann).payload())
    await discord.wait_for(lambda: any("misc{quill}" in m.text for m in discord.messages(channel)))
    [request] = desk.requests
    assert request.call == Call.of("guess", text="cite tidal caches")
    assert (request.destination, request.direct) == (f"discord:{channel}", True)
