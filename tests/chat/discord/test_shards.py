import threading

from discord.gateway import KeepAliveHandler


async def test_each_shard_connects_in_its_turn(discord, platform, listening, clock, lab, ann):
    discord.shards, start = 3, clock.now()
    async with listening(platform):
        assert sorted(discord.shard_of.values()) == [(0, 3), (1, 3), (2, 3)]
        assert (clock.now() - start).total_seconds() == 10
        for channel in (lab, discord.direct_channel(ann)):
            assert (await discord.slash("list", channel=channel, user=ann)).text == "Noted."
        assert await platform.obstacle(lab) is None
    assert discord.refusals == []


async def test_shards_connect_together_where_discord_allows(discord, platform, listening, clock):
    discord.shards, discord.max_concurrency, start = 4, 16, clock.now()
    async with listening(platform):
        assert clock.now() == start


async def test_a_lost_shard_leaves_the_others_alone(discord, platform, listening):
    discord.shards = 3
    async with listening(platform):
        discord.sessions.pop().put_nowait({"op": 9, "d": False})
        await discord.connected()
        assert discord.identifies == 4


async def test_a_bot_that_outgrows_its_shards_takes_more(discord, platform, desk, lab, ann):
    for count in (2, 3):
        discord.shards = count
        discord.interrupt(resumable=False)
        assert (await discord.slash("list", channel=lab, user=ann)).text == "Noted."
    assert {refusal[-4:] for refusal in discord.refusals} == {"4011", "4010"}
    await discord.wait_for(lambda: platform.connected)


async def test_no_heartbeat_outlives_its_session(discord, platform, listening):
    async with listening(platform):
        discord.interrupt(resumable=False)
        await discord.connected()
    for thread in threading.enumerate():
        if isinstance(thread, KeepAliveHandler):
            thread.join(5)
            assert not thread.is_alive()
