from datetime import UTC, datetime

import pytest

from bot.chat.discord.platform import DiscordPlatform
from bot.messages import Fault, Post, SendError, note
from tests.standins.discord_api import MESSAGE
from tests.standins.discord_world import FORUM, SEND_IN_THREADS, START_THREADS


def part(number, thread=""):
    return Post(f"key{number}", f"Tue 4 Nov ({number} of 3)", (note(f"Part {number}"),), thread)


async def test_later_messages_share_a_thread_named_after_the_digest(discord, platform, lab):
    first = await platform.send(lab, part(1))
    for number in (2, 3):
        await platform.send(lab, part(number, first))
    [opening] = discord.channels[lab].history
    assert [message.text.splitlines()[1] for message in discord.thread(opening)] == [
        "Part 2",
        "Part 3",
    ]
    assert discord.channels[first].name == "Tue 4 Nov"


@pytest.mark.parametrize("place", ["direct", "thread", "deleted", START_THREADS, SEND_IN_THREADS])
async def test_where_there_can_be_no_thread_the_rest_follows(discord, platform, lab, ann, place):
    places = {"direct": discord.direct_channel(ann), "thread": discord.add_thread("week 1", lab)}
    channel, since = places.get(place, lab), datetime.now(UTC)
    first = await platform.send(channel, part(1))
    if place == "deleted":
        discord.delete(discord.messages(lab)[0])
    elif isinstance(place, int):
        discord.forbid(lab, place)
    second = await platform.send(channel, part(2, first))
    assert discord.channels[channel].history[-1].id == second
    assert await platform.find(channel, part(2, first), since) == second


@pytest.mark.parametrize("fault", [(500, 0), (403, 40333)])
async def test_trouble_starting_the_thread_has_certainly_not_posted(discord, platform, lab, fault):
    first = await platform.send(lab, part(1))
    discord.broken["POST", MESSAGE + "/threads"] = fault
    with pytest.raises(SendError) as caught:
        await platform.send(lab, part(2, first))
    assert (caught.value.fault, len(discord.messages(lab))) == (Fault.LATER, 1)


async def test_after_a_restart_the_thread_is_used_again(discord, platform, lab, clock):
    first = await platform.send(lab, part(1))
    await platform.send(lab, part(2, first))
    restarted = DiscordPlatform(discord.token, discord.api_url, discord.gateway_url, clock=clock)
    await restarted.send(lab, part(3, first))
    await restarted.close()
    assert len(discord.messages(first)) == 2


async def test_a_message_in_a_thread_shows_no_key_and_is_found(discord, platform, lab):
    since = datetime.now(UTC)
    first = await platform.send(lab, part(1))
    second = await platform.send(lab, part(2, first))
    assert not any("key" in message.text for message in discord.messages(lab))
    assert await platform.find(lab, part(1), since) == first
    assert await platform.find(lab, part(2, first), since) == second
    assert await platform.find(lab, part(3, first), since) is None


@pytest.mark.parametrize("in_forum", [False, True])
async def test_a_post_waits_while_there_are_too_many_threads(discord, platform, lab, in_forum):
    channel = discord.add_channel("papers", FORUM) if in_forum else lab
    post = part(1) if in_forum else part(2, await platform.send(lab, part(1)))
    discord.most_active_threads = 0
    with pytest.raises(SendError, match="too many active threads") as caught:
        await platform.send(channel, post)
    assert caught.value.fault is Fault.LATER
    discord.most_active_threads = 1
    thread, _ = (await platform.send(channel, post)).split("/")
    assert len(discord.messages(thread)) == 1
