import asyncio

from bot.chat.discord import gateway, interactions
from bot.chat.discord.platform import DiscordPlatform
from bot.messages import Button, Call, Post, Reply, note

COMMANDS = "/applications/{application_id}/commands"


async def test_buttons_work_in_a_new_process(discord, platform, listening, small_desk, lab, ann):
    calls = [Call.of("confirm", name="Zoë #1 & co", id=id) for id in ("2611.00001", "math/0601001")]
    cards = tuple(note("Is this them?", buttons=[Button("Yes", call)]) for call in calls)
    await platform.send(lab, Post("key1", "", cards))
    (digest,) = discord.messages(lab)
    before = digest.text
    restarted = DiscordPlatform(discord.token, discord.api_url, discord.gateway_url)
    async with listening(restarted):
        answers = [await discord.press(digest, "Yes", user=ann, nth=nth) for nth in (0, 1)]
    await restarted.close()
    assert [(r.call, r.pressed) for r in small_desk.requests] == [(call, True) for call in calls]
    assert [(answer.text, answer.private) for answer in answers] == [("Noted.", True)] * 2
    assert digest.text == before


async def test_commands_are_registered_only_when_they_changed(discord, listening):
    async def start():
        platform = DiscordPlatform(discord.token, discord.api_url, discord.gateway_url)
        async with listening(platform):
            await discord.wait_for(lambda: platform._listener._synced)
        await platform.close()
        return discord.requests.count(("PUT", COMMANDS))

    assert [await start(), await start()] == [1, 1]
    discord.commands[0]["options"][0]["description"] = "From an older release"
    assert await start() == 2
    discord.commands.append(discord.commands[0] | {"name": "retired"})
    assert await start() == 3
    assert "retired" not in [command["name"] for command in discord.commands]


async def test_listening_stops_and_starts_without_harm(discord, platform, listening, lab, ann):
    discord.absent = {"/gateway/bot"}
    for key in ("key1", "key2"):
        async with listening(platform):
            assert (await discord.slash("list", channel=lab, user=ann)).text == "Noted."
        assert not platform.connected
        await platform.send(lab, Post(key, "Hello", ()))
    assert (len(discord.messages(lab)), discord.refusals) == (2, [])


async def test_an_answer_under_way_is_finished_or_called_off(
    discord, platform, listening, small_desk, lab, ann, monkeypatch
):
    async def late():
        await discord.wait_for(lambda: not platform.connected)
        return Reply((note("Just in time."),))

    async def ask_and_stop(reply):
        small_desk.reply, small_desk.requests = reply, []
        async with listening(platform):
            asking = asyncio.create_task(discord.slash("list", channel=lab, user=ann))
            await discord.wait_for(lambda: small_desk.requests)
        return (await asking).text

    assert await ask_and_stop(late) == "Just in time."
    monkeypatch.setattr(gateway, "GRACE_SECONDS", 0.01)
    assert await ask_and_stop(asyncio.Event().wait) == interactions.INTERRUPTED


async def test_a_dropped_connection_is_resumed(discord, desk, lab, ann):
    discord.interrupt(resumable=True)
    await discord.connected()
    assert (await discord.slash("list", channel=lab, user=ann)).text == "Noted."
    assert discord.identifies == 1


async def test_lost_sessions_are_replaced_ever_more_slowly(discord, desk, clock, lab, ann):
    gaps = []
    for _ in range(7):
        start = clock.now()
        discord.interrupt(resumable=False)
        await discord.connected()
        gaps.append((clock.now() - start).total_seconds())
    assert gaps == [5, 10, 20, 40, 80, 120, 120]
    assert (await discord.slash("list", channel=lab, user=ann)).text == "Noted."


async def test_the_last_identifies_of_the_day_are_not_spent(discord, platform, listening, clock):
    discord.identifies_left, start = 3, clock.now()
    async with listening(platform):
        assert (clock.now() - start).total_seconds() == 3600


async def test_a_refused_token_is_logged_and_retried_rarely(discord, desk, clock, caplog):
    start = clock.now()
    await discord.hang_up(4004)
    await discord.wait_for(lambda: discord.identifies == 2)
    assert "DISCORD_TOKEN" in caplog.text
    assert (clock.now() - start).total_seconds() == 900


async def test_the_desk_hears_of_removal_and_return_but_not_of_an_outage(discord, desk, lab, ann):
    await discord.wait_for(lambda: desk.installs)
    discord.dispatch("GUILD_DELETE", {"id": discord.guild, "unavailable": True})
    await discord.slash("list", channel=discord.direct_channel(ann), user=ann)
    assert len(desk.installs) == 1
    discord.uninstall()
    await discord.wait_for(lambda: len(desk.installs) == 2)
    discord.install()
    await discord.wait_for(lambda: len(desk.installs) == 3)
    assert desk.installs == [("discord", discord.guild, state) for state in (True, False, True)]


async def test_obstacles_are_known_without_asking(discord, platform, desk, lab, ann):
    discord.channels[lab].denied = 1 << 11  # with no event: only the interaction can tell
    await discord.slash("list", channel=lab, user=ann)
    assert "Send Messages" in await platform.obstacle(lab)
    for change, blocked in [(discord.allow, False), (discord.forbid, True)]:
        change(lab)
        await discord.slash("list", channel=discord.direct_channel(ann), user=ann)
        assert bool(await platform.obstacle(lab)) is blocked
    assert ("GET", "/channels/{channel_id}") not in discord.requests


async def test_a_gateway_outage_is_outlasted(discord, platform, desk, lab, ann):
    discord.absent = {"/gateway"}
    await discord.hang_up()
    await discord.wait_for(lambda: discord.requests.count(("GET", "/gateway")) > 3)
    assert not platform.connected
    assert await platform.send(lab, Post("key1", "Hello", ())) == discord.messages(lab)[0].id
    discord.absent = set()
    assert (await discord.slash("list", channel=lab, user=ann)).text == "Noted."
