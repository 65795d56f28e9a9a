from dataclasses import replace

import pytest

from bot.chat.discord import commands
from bot.commands.catalog import COMMANDS
from bot.messages import Call, File
from tests.standins.discord_rules import check_commands


@pytest.fixture(autouse=True)
def grouped(monkeypatch):
    """Copies of three commands, in a group that one of them gives its name."""
    for name, like in {"shelf": "list", "add": "follow", "load": "import"}.items():
        monkeypatch.setitem(COMMANDS, name, replace(COMMANDS[like], name=name, group="shelf"))
    for name in [name for name, command in COMMANDS.items() if command.group not in ("", "shelf")]:
        monkeypatch.delitem(COMMANDS, name)


async def test_values_files_and_completions_pass_through_a_group(discord, desk, lab, ann):
    here, file = {"channel": lab, "user": ann}, File("lab.csv", b"Ada Quill")
    [shelf] = [option for option in discord.commands[0]["options"] if option["name"] == "shelf"]
    assert [member["name"] for member in shelf["options"]] == ["show", "add", "load"]
    await discord.slash("shelf", {"page": 2}, **here)
    await discord.slash("load", {"file": file, "anyone": True}, **here)
    assert [(request.call, request.file) for request in desk.requests] == [
        (Call.of("shelf", page=2), None),
        (Call.of("load", anyone=True), file),
    ]
    desk.names = ["Ada Quill"]
    assert await discord.autocomplete("add", "Ad", **here) == ["Ada Quill"]
    assert desk.completions == [("add", "Ad", f"discord:{lab}")]
    assert discord.refusals == []


def test_too_many_words_shorten_the_descriptions_and_lose_no_command(monkeypatch):
    for number in range(15):
        copy = replace(COMMANDS["add"], name=f"add{number}")
        monkeypatch.setitem(COMMANDS, copy.name, copy)
    papers, _ = commands.definitions()
    check_commands([papers])
    assert len(papers["options"][-1]["options"]) == 18
    assert commands.size(papers) > 7000
