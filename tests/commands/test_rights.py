"""Who may do what, where, and how often."""

import asyncio
import json

import pytest

from bot.commands import desk
from bot.commands.catalog import COMMANDS
from bot.messages import Call, File
from tests.lab import paper, text_of
from tests.people import made_up_names

SLACK, DISCORD = "slack:C1", "discord:1"
ANN, BOB, ADMIN = {"user": "U1"}, {"user": "U2"}, {"user": "U9", "admin": True}

EDITS = [
    "follow Cy Marsh",
    "topic tides",
    "unfollow Ada Quill",
    "import Cy Marsh; Di Fox",
    "confirm Ada Quill 2611.00001",
    "reject Ada Quill 2611.00001",
    "digest",
    "schedule instant",
    "settings --layout compact",
    "settings editors everyone",
    "meeting thu 15:00",
    "read 2611.00001",
    "pause",
    "resume --skip",
    "forget --yes",
]
READS = [
    "list",
    "export",
    "paper 2611.00001",
    "author Ada Quill",
    "search tidal",
    "bibtex 2611.00001",
    "diff 2611.00001",
    "ask 2611.00001 What did they find?",
    "review",
    "link Ada Quill",
    "why 2611.00001",
    "digest --preview",
    "schedule",
    "settings",
    "history",
    "like 2611.00001",
    "taste",
    "similar 2611.00001",
    "queue 2611.00001",
    "vote 2611.00001",
    "present 2611.00001",
    "meeting",
    "report Ada Quill",
    "citations",
    "status",
    "help",
    "setup",
]


@pytest.fixture
async def lab(offline_lab):
    """Ada Quill is followed in a Slack and a Discord channel, and a paper of hers is waiting."""
    for channel in (SLACK, DISCORD):
        await offline_lab.ask("follow Ada Quill --anyone", channel)
    await offline_lab.feed((paper(), "new"))
    return offline_lab


async def all_about(lab, channel):
    exported = (await lab.ask("export", channel)).file.content
    posts = [post for where, post in lab.chat.posts if channel.endswith(f":{where}")]
    return exported, await lab.say("status", channel), await lab.say("settings", channel), posts


def test_every_command_is_covered_here():
    assert {asked.split()[0] for asked in EDITS + READS} == set(COMMANDS)


@pytest.mark.parametrize("channel", [SLACK, DISCORD])
@pytest.mark.parametrize("pressed", [False, True], ids=["typed", "pressed"])
async def test_a_member_without_the_right_may_read_and_change_nothing(lab, channel, pressed):
    if channel == SLACK:  # Discord's default
        await lab.ask("settings --editors admins", channel)
    before = await all_about(lab, channel)
    for asked in EDITS:
        reply = await lab.ask(asked, channel, pressed=pressed, **ANN)
        assert reply.exit_status == 2, asked
        assert "nothing was changed" in text_of(reply.cards)
    for asked in READS:
        lab.clock.advance(seconds=5)  # there are more commands than one minute allows
        assert (await lab.ask(asked, channel, pressed=pressed, **ANN)).exit_status == 0, asked
    assert await all_about(lab, channel) == before


@pytest.mark.parametrize("who", [ADMIN, ANN | {"direct": True}], ids=["admin", "own messages"])
async def test_an_admin_and_the_owner_of_direct_messages_may_do_everything(lab, who):
    for asked in sorted(EDITS, key=lambda asked: asked.startswith(("unfollow", "forget"))):
        assert (await lab.ask(asked, DISCORD, **who)).exit_status == 0, asked


async def test_in_slack_everyone_adds_and_removes_only_their_own(lab):
    await lab.ask("import Bo Fenn; Cy Marsh --group Ours", **ANN)
    before = await all_about(lab, SLACK)
    for asked in (
        "unfollow Bo Fenn",
        "unfollow Ours",
        "follow Bo Fenn --in math",
        "settings --editors admins",
        "forget --yes",
    ):
        assert (await lab.ask(asked, **BOB)).exit_status == 2, asked
    assert await all_about(lab, SLACK) == before
    assert "No longer" in await lab.say("unfollow Bo Fenn", **ANN)
    assert "No longer" in await lab.say("unfollow Cy Marsh", **ADMIN)


async def test_nobody_can_have_another_member_mentioned_or_take_their_place(lab):
    assert "mention you" in await lab.say("follow Ada Quill --this-is-me", **ANN)
    assert (await lab.ask("follow Ada Quill --this-is-me", **BOB)).exit_status == 2
    await lab.ask("import", "slack:C2", file=(await lab.ask("export")).file, **BOB)
    await lab.feed((paper(2), "new"))
    for channel, expected in (("C1", {"U1"}), ("C2", set())):
        assert await lab.digest(to=f"slack:{channel}")
        spans = [span for card in lab.chat.cards(channel) for row in card.lines for span in row]
        assert {span.mention for span in spans if span.mention} == expected


async def test_one_channel_neither_sees_nor_steers_another(lab):
    before = await all_about(lab, SLACK)
    for asked in ("list", "status", "review", "digest --preview --since 14d", "bibtex --digest"):
        assert "Quill" not in await lab.say(asked, "slack:C2", **ADMIN)
    assert await lab.desk.suggest("unfollow", "", "slack:C2") == []
    assert await lab.desk.suggest("unfollow", "qui", SLACK) == ["Ada Quill"]
    for asked in EDITS:
        await lab.ask(asked, "slack:C2", **ADMIN)
    assert await all_about(lab, SLACK) == before


async def test_a_stored_button_works_only_where_it_was_shown(lab):
    offer = await lab.ask("import percy-liang", **ANN)
    elsewhere = await lab.press(offer.cards, "Follow them", "slack:C2", **ANN)
    assert "no longer works" in text_of(elsewhere.cards)
    assert "Added 8" in text_of((await lab.press(offer.cards, "Follow them", **ANN)).cards)


async def test_buttons_and_advice_about_ones_own_list_stay_with_it(lab):
    own = {"to": "slack:DU1", "direct": True, **ANN}
    reply = await lab.ask("follow Ada Quill --me --anyone", **own)
    assert "by direct message" in text_of(reply.cards)
    assert "/papers resume --me" in await lab.say("pause --me", **own)
    assert lab.chat.posts == []
    preview = await lab.ask("digest --preview --since 14d --me", **own)
    card = await lab.press(preview.cards, "Abstract", **own)
    calls = [b.call for c in (*reply.cards, *card.cards) for b in c.buttons if b.call]
    assert {"digest", "follow"} <= {call.command for call in calls}
    assert all(call.flag("me") for call in calls)


@pytest.mark.parametrize(
    ("asked", "announced"),
    [
        ("follow Bo Fenn; Cy Marsh", "Following Bo Fenn; Cy Marsh."),
        ("topic tides --in cs.CL", "Following “tides” in cs.CL."),
        ("import Bo Fenn; Cy Marsh", "Following Bo Fenn; Cy Marsh."),
        ("unfollow Ada Quill", "No longer following Ada Quill."),
        ("pause", "Digests are paused."),
    ],
)
async def test_a_change_is_announced_once_in_one_line(lab, asked, announced):
    for _ in range(2):
        assert not (await lab.ask(asked, **ADMIN)).public
    assert text_of(lab.chat.cards()) == announced


async def test_a_redelivered_event_acts_once(lab):
    replies = await asyncio.gather(*(lab.ask("schedule instant", event="E1", **ANN) for _ in "12"))
    assert replies.count(None) == len(lab.chat.posts) == 1


async def test_a_double_click_acts_once_and_a_later_click_again(lab):
    card = await lab.ask("paper 2611.00001", **ANN)
    lab.clock.advance(seconds=1)
    assert await lab.press(card.cards, "Share to channel", **ANN)
    assert await lab.press(card.cards, "Share to channel", **ANN) is None
    assert await lab.press(card.cards, "Share to channel", **BOB)
    lab.clock.advance(seconds=5)
    assert await lab.press(card.cards, "Share to channel", **ANN)


async def test_a_person_has_30_commands_a_minute_in_all_channels(lab):
    for number in range(30):
        assert (await lab.ask("list", f"slack:C{number}", **ANN)).exit_status == 0
    assert "more than 30 commands" in await lab.say("follow Bo Fenn", **ANN)
    assert "Bo Fenn" not in await lab.say("list", **BOB)
    lab.clock.advance(seconds=61)
    assert "Following Bo Fenn" in await lab.say("follow Bo Fenn", **ANN)


@pytest.mark.parametrize("command", ["follow", "author", "search", "topic", "follow Bo Fenn --as"])
async def test_a_name_or_query_has_at_most_200_characters(lab, command):
    assert (await lab.ask(f"{command} Ada {'q' * 196}")).exit_status == 0
    assert "at most 200 characters" in await lab.say(f"{command} Ada {'q' * 197}")


@pytest.mark.parametrize(
    ("limit", "direct"), [(200, True), pytest.param(5000, False, marks=pytest.mark.slow)]
)
async def test_a_list_has_a_limit(lab, limit, direct):
    who = {"to": "slack:C2", "direct": direct, **ANN}
    *fitting, last, extra = made_up_names(limit + 1)
    await lab.ask("import", file=File("names.txt", "\n".join(fitting).encode()), **who)
    assert f"at most {limit:,} follows" in await lab.say(f"follow {last}; {extra}", **who)
    said = await lab.say(f"import {fitting[0]}; {last}; {extra}", **who)
    assert all(part in said for part in ("Added 1", "Already followed 1", "Refused 1", "full"))
    assert json.loads(await lab.say("status --json", **who))["follows"] == limit


async def test_an_unexpected_error_gives_an_apology_and_logs_a_traceback(lab, monkeypatch, caplog):
    async def broken(context):
        raise RuntimeError("a private detail")

    monkeypatch.setattr("bot.features.follows.lists.show", broken)
    assert await lab.say("list", **ANN) == desk.APOLOGY
    assert "Traceback" in caplog.text
    assert "a private detail" in caplog.text


async def test_a_button_that_byline_no_longer_knows_is_refused(lab):
    assert "no longer works" in await lab.say(Call("retired"), pressed=True, **ANN)
