from datetime import UTC, datetime

import pytest

from bot.chat.discord import rest
from bot.chat.discord.platform import DiscordPlatform
from bot.messages import Button, Call, Fault, Post, SendError, Span, line, note
from tests.standins.discord import DiscordStandIn
from tests.standins.discord_world import CATEGORY, EMBED, VIEW

POST = Post("key1", "Tue 4 Nov", (note("One paper"),))
POSTING = ("POST", "/channels/{channel_id}/messages")


async def failure(attempt):
    with pytest.raises(SendError) as caught:
        await attempt
    return caught.value


async def test_posts_reach_channels_threads_and_people_with_no_gateway(discord, platform, lab, ann):
    places = [lab, discord.add_thread("week 1", lab), await platform.direct_channel(ann)]
    for number, place in enumerate(places):
        id = await platform.send(place, Post(f"key{number}", "Today", POST.cards, thread="ignored"))
        assert [(m.id, m.text) for m in discord.messages(place)] == [(id, "Today\nOne paper")]
        assert await platform.obstacle(place) is None
    assert len(discord.direct_messages(ann)) == 1
    assert (discord.identifies, discord.refusals) == (0, [])


async def test_only_a_mention_pings(discord, platform, lab, ann):
    card = note(line("Well done, ", Span("Ann", mention=ann)), "@everyone <@123>")
    await platform.send(lab, Post("key1", "@everyone <@456>", (card,)))
    assert discord.pings == [ann]
    assert "@everyone <@123>" in discord.messages(lab)[0].text


async def test_a_repeat_posts_once_even_if_the_first_was_deleted(discord, platform, lab):
    assert await platform.send(lab, POST) == await platform.send(lab, POST)
    (message,) = discord.messages(lab)
    discord.delete(message)
    assert await platform.send(lab, POST)
    assert discord.messages(lab) == []


@pytest.mark.parametrize("buttons", [(), (Button("List", Call("list")),)])
async def test_a_lost_answer_is_found_deep_in_history(discord, platform, lab, ann, buttons):
    post, since = Post("key1", "Today", (note("One paper", buttons=buttons),)), datetime.now(UTC)
    for _ in range(150):
        discord.say("Not ours", channel=lab, user=ann, embeds=[{"footer": {"text": "key1"}}])
    assert await platform.find(lab, post, since) is None
    discord.fail_next("lost")
    assert (await failure(platform.send(lab, post))).fault is Fault.UNKNOWN
    assert await platform.find(lab, post, since) == discord.messages(lab)[0].id
    discord.history_readable = False
    assert await platform.find(lab, post, since) is None
    discord.forbid(lab, VIEW)
    assert await platform.find(lab, post, since) is None


@pytest.mark.parametrize(
    ("kind", "fault", "words"),
    [
        ("500", Fault.UNKNOWN, "HTTP 500"),
        ("payload", Fault.PAYLOAD, "malformed"),
        ((404, 10003), Fault.DESTINATION, "no such channel"),
        ((403, 50013), Fault.DESTINATION, "Send Messages"),
        ((400, 50007), Fault.DESTINATION, "Privacy Settings"),
        ((400, 160005), Fault.DESTINATION, "unlock"),
        ((403, 200000), Fault.PAYLOAD, "AutoMod"),
        ((400, 40003), Fault.LATER, "too fast"),
        ((403, 0), Fault.LATER, "did not reach"),
        ((403, 40333), Fault.LATER, "Cloudflare"),
        ((401, 0), Fault.INSTALLATION, "DISCORD_TOKEN"),
    ],
)
async def test_a_failure_is_tried_once_and_named(discord, platform, lab, kind, fault, words):
    discord.fail_next(kind)
    error = await failure(platform.send(lab, POST))
    assert (error.fault, discord.requests.count(POSTING)) == (fault, 1)
    assert words in str(error)
    assert await platform.send(lab, POST) == discord.messages(lab)[0].id


async def test_a_short_rate_limit_is_waited_out(discord, platform, lab, clock):
    discord.retry_after, start = 1.5, clock.now()
    discord.fail_next("429", times=2)
    await platform.send(lab, POST)
    assert (clock.now() - start).total_seconds() == 3
    assert len(discord.messages(lab)) == 1


async def test_a_long_global_limit_is_handed_back_and_holds_every_channel(discord, platform, clock):
    first, second = discord.add_channel("first"), discord.add_channel("second")
    discord.retry_after, discord.limit_is_global = 90.5, True
    discord.fail_next("429")
    for channel in (first, second):
        error = await failure(platform.send(channel, POST))
        assert (error.fault, error.retry_after) == (Fault.LATER, 90.5)
    assert discord.requests.count(POSTING) == 1
    clock.advance(seconds=91)
    assert await platform.send(second, POST) == discord.messages(second)[0].id


async def test_a_hung_post_is_given_up(discord, platform, lab, monkeypatch):
    await platform.verify()
    discord.fail_next("hang")
    with monkeypatch.context() as patch:
        patch.setattr(rest, "TIMEOUT", 0.2)
        assert (await failure(platform.send(lab, POST))).fault is Fault.UNKNOWN


async def test_when_discord_is_out_of_reach_nothing_was_posted():
    async with DiscordStandIn() as gone:
        platform = DiscordPlatform(gone.token, gone.api_url, gone.gateway_url)
    assert (await failure(platform.send("1", POST))).fault is Fault.LATER
    assert (await failure(platform.find("1", POST, datetime.now(UTC)))).fault is Fault.LATER
    assert (await failure(platform.verify())).fault is Fault.LATER
    assert (await failure(platform.obstacle("1"))).fault is Fault.LATER


@pytest.mark.parametrize("token", ["wrong", "two\nlines", "“quoted”"])
async def test_a_bad_token_names_its_setting(discord, token):
    error = await failure(DiscordPlatform(token, discord.api_url, discord.gateway_url).verify())
    assert error.fault is Fault.INSTALLATION
    assert "DISCORD_TOKEN" in str(error)


async def test_verify_tells_of_an_unfinished_set_up(discord, platform):
    assert await platform.verify() == []
    discord.installed = False
    discord.application = {"interactions_endpoint_url": "https://example.org"}
    endpoint, invite = await platform.verify()
    assert "Interactions Endpoint URL" in endpoint
    assert f"client_id={discord.bot['id']}" in invite
    discord.absent = {"/users/@me/guilds", "/oauth2/applications/@me"}
    assert await platform.verify() == []


async def test_obstacles_are_found_over_rest(discord, platform, lab):
    thread = discord.add_thread("week 1", lab)
    discord.forbid(lab)
    assert (await platform.obstacle(lab)).endswith("give it Send Messages.")
    assert (await platform.obstacle(thread)).endswith("give it Send Messages in Threads.")
    discord.forbid(lab, EMBED)
    assert (await platform.obstacle(lab)).endswith("give it Embed Links.")
    discord.forbid(lab, VIEW)
    assert "View Channel" in await platform.obstacle(lab)
    assert "takes no messages" in await platform.obstacle(discord.add_channel("papers", CATEGORY))
    assert "no such channel" in await platform.obstacle("123")
    assert "not a Discord id" in await platform.obstacle("#general")
    discord.absent = {"/channels/{channel_id}"}
    assert await platform.obstacle(lab) is None


@pytest.mark.parametrize("code", [40333, 0])
async def test_a_blocked_look_at_history_does_not_say_unposted(discord, platform, lab, code):
    await platform.send(lab, POST)
    discord.broken["GET", POSTING[1]] = (403, code)
    assert (await failure(platform.find(lab, POST, datetime.now(UTC)))).fault is Fault.LATER
