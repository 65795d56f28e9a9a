"""Rights as Slack and Discord tell them, through the real adapters."""

import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest

from bot.chat.discord.platform import DiscordPlatform
from bot.chat.slack.platform import SlackPlatform
from bot.commands.desk import CommandDesk
from bot.commands.task_context import TaskContext
from bot.delivery.outbox import Outbox
from bot.delivery.senders import Senders
from bot.features.questions.weekly import ask
from tests.lab import paper
from tests.standins.discord import DiscordStandIn
from tests.standins.slack import SlackStandIn

EDITS = ("follow Bo Fenn", "pause --yes", "resume --skip --yes", "schedule instant", "forget --yes")


@pytest.fixture
def lab(offline_lab):
    return offline_lab


@asynccontextmanager
async def listening(lab, name, platform, chat):
    lab.outbox = Outbox(lab.resources, Senders({(name, ""): lambda: platform}), workspaces="")
    lab.desk = CommandDesk(lab.resources, lab.outbox, "UTC")
    chat.channel = chat.add_channel("papers")
    chat.ann, chat.address = chat.add_user("ann", admin=True), f"{name}:{chat.channel}"
    task = asyncio.create_task(platform.listen(lab.desk))
    await chat.connected()
    yield chat
    task.cancel()
    await asyncio.wait([task])
    await platform.close()


@pytest.fixture
async def slack(lab):
    async with SlackStandIn() as slack:
        slack.settle = 0.01
        platform = SlackPlatform(slack.bot_token, slack.app_token, slack.api_url)
        async with listening(lab, "slack", platform, slack):
            slack.channels[slack.channel].kind = "groups"
            yield slack


@pytest.fixture
async def discord(lab):
    async with DiscordStandIn() as discord:
        platform = DiscordPlatform(discord.token, discord.api_url, discord.gateway_url)
        async with listening(lab, "discord", platform, discord):
            yield discord


async def say(chat, text, user=None):
    return (await chat.command(text, channel=chat.channel, user=user or chat.ann)).text


def slack_user(slack, **about):
    user = slack.add_user("gus")
    slack.users[user] |= about
    return user


@pytest.mark.parametrize("kind", ["is_restricted", "is_ultra_restricted"])
async def test_a_guest_is_a_member_and_no_editor_unless_a_curator(lab, slack, kind):
    guest = slack_user(slack, **{kind: True})
    await lab.feed((paper(), "new"))
    for asked in EDITS:
        assert "You are a guest" in await say(slack, asked, guest)
    assert "Queued" in await say(slack, "queue 2611.00001", guest)
    assert "Following Bo Fenn" in await say(slack, "follow Bo Fenn --me", guest)
    slack.add_group("tutors", guest)
    await say(slack, "settings --curators tutors")
    assert "Following Bo Fenn" in await say(slack, "follow Bo Fenn", guest)


@pytest.mark.parametrize("about", [{"team_id": "T0ELSE"}, {"is_stranger": True}])
async def test_an_outsider_only_looks_papers_up_though_an_admin_at_home(lab, slack, about):
    outsider = slack_user(slack, is_admin=True, **about)
    await say(slack, "follow Ada Quill --anyone")
    await lab.feed((paper(), "new"))
    await say(slack, "digest")
    digest = slack.messages(slack.channel)[-1]
    assert "Caches drift" in (await slack.press(digest, "Abstract", user=outsider)).text
    for asked in ("paper 2611.00001", "search caches"):
        cards = (await lab.ask(asked, user="U7", outsider=True)).cards
        offered = {b.call.command for c in cards for b in (*c.buttons, *c.more) if b.call}
        assert offered and offered <= {"paper", "bibtex", "diff", "search"}
    assert "only look papers up" in (await slack.press(digest, "Queue", user=outsider)).text
    for asked in (*EDITS, "export", "list", "like 2611.00001", "follow Bo Fenn --me"):
        assert "only look papers up" in await say(slack, asked, outsider)


async def test_a_member_of_several_of_an_organisations_workspaces_is_no_outsider(slack):
    user = slack_user(slack, team_id="T0ELSE", enterprise_user={"teams": ["T0ELSE", "T0LAB"]})
    assert "Following Bo Fenn" in await say(slack, "follow Bo Fenn", user)


async def test_a_known_guest_is_told_only_that(slack):
    said = await say(slack, "follow Bo Fenn", slack_user(slack, is_restricted=True))
    assert "You are a guest here" in said and "looked up" not in said


async def test_someone_whom_slack_does_not_describe_edits_nothing(slack):
    slack.broken["users.info"] = "500"
    assert "could not be looked up" in await say(slack, "follow Bo Fenn")


async def a_week_with_a_doubt(lab, chat, number):
    """Returns Ann's direct messages."""
    lab.clock.advance(days=8)
    await lab.feed((paper(number, 1, "Wei Wang", title=f"Q{number}", abstract=""), "new"))
    assert await lab.digest(to=chat.address) == []
    await ask(TaskContext(lab.resources, lab.outbox, timedelta(days=180)))
    await lab.deliver_notices(chat.address)
    return chat.direct_messages(chat.ann)


async def check_questions_end(lab, chat, lose):
    await say(chat, "follow Wei Wang")
    [question] = await a_week_with_a_doubt(lab, chat, 1)
    assert "1 open" in await lab.say("review", chat.address)
    noted = await chat.press(question, "Yes", user=chat.ann)
    assert "took back" in (await chat.press(noted, "Undo", user=chat.ann)).text
    lose()
    lab.clock.advance(minutes=1)
    assert "nothing was changed" in (await chat.press(question, "Yes", user=chat.ann)).text
    asked = [m for m in await a_week_with_a_doubt(lab, chat, 2) if "Q2" in m.text]
    assert asked == []
    assert "may be by people followed here" in chat.messages(chat.channel)[-1].text


@pytest.mark.parametrize("how", ["left", "made a guest", "deactivated"])
async def test_private_questions_end_with_the_right_in_slack(lab, slack, how):
    losses = {
        "left": slack.channels[slack.channel].people.clear,
        "made a guest": lambda: slack.users[slack.ann].update(is_admin=False, is_restricted=True),
        "deactivated": lambda: slack.users[slack.ann].update(deleted=True),
    }
    await check_questions_end(lab, slack, losses[how])


@pytest.mark.parametrize("how", ["demoted", "shut out"])
async def test_private_questions_end_with_the_right_in_discord(lab, discord, how):
    hidden_from = discord.channels[discord.channel].hidden_from
    losses = {"demoted": discord.admins.clear, "shut out": lambda: hidden_from.add(discord.ann)}
    await check_questions_end(lab, discord, losses[how])


@pytest.mark.parametrize("who", ["owner", "curator"])
async def test_a_servers_owner_and_its_curators_are_asked_and_may_answer(lab, discord, who):
    discord.add_role("Tutors", *[discord.ann] * (who == "curator"))
    for asked in ("settings --curators Tutors", "follow Wei Wang"):
        await say(discord, asked)
    discord.admins.clear()
    discord.owner = discord.ann if who == "owner" else "1"
    [question] = await a_week_with_a_doubt(lab, discord, 1)
    assert "Noted" in (await discord.press(question, "Yes", user=discord.ann)).text


async def test_questions_wait_while_slack_cannot_tell_who_may_have_them(lab, slack):
    await say(slack, "follow Wei Wang")
    slack.broken["users.conversations"] = "500"
    assert await a_week_with_a_doubt(lab, slack, 1) == []
    slack.broken.clear()
    [question] = await a_week_with_a_doubt(lab, slack, 2)
    assert "Q1" in question.text


async def test_a_discord_member_without_send_messages_cannot_queue(lab, discord):
    await lab.feed((paper(), "new"))
    discord.readers.add(reader := discord.add_user("bob"))
    assert "cannot send messages" in await say(discord, "queue 2611.00001", reader)


async def test_a_list_made_in_the_terminal_counts_for_its_server(lab, discord):
    await say(discord, "list")
    await lab.desk.set_installed("discord", discord.guild, False)  # so that none is the first
    await lab.ask("follow Ada Quill", discord.address)
    stranger = {"to": "discord:2", "user": "8", "workspace": "200"}
    assert "BYLINE_WORKSPACES" in await lab.say("list", **stranger)
    assert "Ada Quill" in await say(discord, "list")


async def test_direct_messages_are_for_members_of_a_served_server(lab, discord):
    own = {"channel": discord.direct_channel(discord.ann), "user": discord.ann}
    lab.outbox.workspaces.setting = "200"
    assert "BYLINE_WORKSPACES" in (await discord.command("follow Bo Fenn", **own)).text
    assert "BYLINE_WORKSPACES" in await say(discord, "follow Bo Fenn --me")
    lab.outbox.workspaces.setting = f"200 {discord.guild}"
    assert "Following Bo Fenn" in (await discord.command("follow Bo Fenn", **own)).text
