"""Forums and announcement channels."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from bot.base.abilities import ChannelInfo
from bot.messages import Button, Call, Card, Fault, Post, SendError, note
from tests.standins.discord_api import MESSAGE
from tests.standins.discord_world import EMBED, FORUM, NEWS, REQUIRES_TAG, START_THREADS

CROSSPOST = ("POST", MESSAGE + "/crosspost")
DIGEST = Post("key1", "Tue 4 Nov", (note("Papers"),), entries=())


def about(number, title="Tidal caches", key="", **fields):
    card = Card(title, tag=f"2611.0000{number} · astro-ph.GA", papers=(f"2611.0000{number}",))
    return Post(key or f"key{number}", title, (replace(card, **fields),))


@pytest.fixture
def forum(discord):
    return discord.add_channel("papers", FORUM, tags=("Help", "astro-ph", "New"))


async def test_a_post_is_named_and_tagged_after_its_paper(discord, platform, forum):
    assert await platform.obstacle(forum) is None
    await platform.send(forum, about(1, "🌊" * 300, heading="NEW"))
    [post] = discord.posts(forum)
    assert post.name.endswith("🌊… (2611.00001)")
    assert list(post.tags.values()) == ["astro-ph", "New"]
    assert (post.starter.body["content"], discord.refusals) == ("", [])


async def test_a_list_of_one_paper_is_not_named_after_it(discord, platform, forum):
    row = replace(note("Tidal caches · 0 votes"), papers=("2611.00001",))
    await platform.send(forum, Post("key1", "Reading queue", (row,)))
    assert [post.name for post in discord.posts(forum)] == ["Reading queue"]


async def test_a_required_tag_is_given_even_if_the_rule_is_new(discord, platform):
    forum = discord.add_channel("papers", FORUM, tags=("Papers",))
    await platform.send(forum, about(1))
    discord.channels[forum].flags = REQUIRES_TAG
    with pytest.raises(SendError, match="requires a tag"):
        await platform.send(forum, about(2))
    await platform.send(forum, about(2))
    assert [list(post.tags.values()) for post in discord.posts(forum)] == [[], ["Papers"]]


@pytest.mark.parametrize("state", ["active", "archived", "unreadable"])
async def test_a_post_whose_answer_was_lost_is_found(discord, platform, forum, state):
    since = datetime.now(UTC)
    await platform.send(forum, about(2))  # another paper of the same title
    assert await platform.find(forum, about(1), since) is None
    discord.fail_next("lost")
    with pytest.raises(SendError) as caught:
        await platform.send(forum, about(1))
    assert caught.value.fault is Fault.UNKNOWN
    _, post = discord.posts(forum)
    if state == "archived":
        for thread in (post, *(discord.add_thread("talk", forum) for _ in range(150))):
            discord.channels[getattr(thread, "id", thread)].archived_at = datetime.now(
                UTC
            ).isoformat()
    discord.history_readable = state != "unreadable"
    assert await platform.find(forum, about(1), since) == f"{post.id}/{post.id}"
    assert await platform.find(forum, about(3), since) is None


@pytest.mark.parametrize("renamed", ["T (2611.00001)", "T (arXiv:2611.00001v2)", "T (read)", "T"])
async def test_looking_for_a_post_opens_no_other_papers(discord, platform, forum, renamed):
    since = datetime.now(UTC)
    sent = [await platform.send(forum, about(number)) for number in range(1, 9)]
    discord.channels[discord.posts(forum)[0].id].name = renamed
    before = len(discord.requests)
    assert await platform.find(forum, about(1), since) == sent[0]
    assert len(discord.requests) - before <= 3


async def test_news_of_a_paper_joins_its_post_while_that_lasts(discord, platform, forum):
    opening, since = await platform.send(forum, about(1)), datetime.now(UTC)
    update = replace(about(1, key="v2"), thread=opening)
    sent = await platform.send(forum, update)
    [post] = discord.posts(forum)
    assert (len(post.history), await platform.find(forum, update, since)) == (2, sent)
    await platform.edit(forum, opening, about(1, "Ebbing caches"))
    assert post.starter.text.count("Ebbing caches") == 1
    del discord.channels[post.id]
    await platform.send(forum, replace(update, key="v3"))
    assert len(discord.posts(forum)) == 1


async def test_a_survey_tells_forums_and_channels_without_threads(discord, platform, lab, forum):
    closed = discord.add_channel("closed")
    discord.forbid(closed, START_THREADS)
    assert await platform.survey(lab) == ChannelInfo()
    assert await platform.survey(forum) == ChannelInfo(threads=False, forum=True)
    assert await platform.survey(discord.add_thread("talk", lab)) == ChannelInfo(threads=False)
    room = await platform.survey(closed)
    assert not room.threads
    assert "Create Public Threads" in room.advice
    discord.forbid(forum, EMBED)
    assert "Embed Links" in await platform.obstacle(forum)


async def test_a_thread_of_bylines_names_its_parent(discord, platform, desk, lab, forum, ann):
    card = note("More", buttons=[Button("Yes", Call("list"))])
    first = await platform.send(lab, DIGEST)
    await platform.send(lab, Post("key2", "More", (card,), first))
    await discord.press(discord.messages(lab)[1], "Yes", user=ann)
    post = discord.add_thread("talk", forum)
    await discord.slash("list", channel=discord.add_thread("talk", lab), user=ann)
    await discord.slash("list", channel=post, user=ann)
    await discord.slash("topic", {"forum": True}, channel=post, user=ann)
    assert [r.parent for r in desk.requests[:3]] == [f"discord:{lab}", "", f"discord:{forum}"]
    last = desk.requests[3]
    assert (last.destination, last.announce_in) == (f"discord:{forum}", f"discord:{post}")
    refused = await discord.slash("topic", {"forum": True}, channel=lab, user=ann)
    assert "works in a forum's post" in refused.text


async def test_only_a_digest_in_an_announcement_channel_is_published(discord, platform, lab):
    news = discord.add_channel("news", NEWS)
    await platform.send(lab, replace(DIGEST, key="key0"))
    first = await platform.send(news, DIGEST)
    await platform.send(news, replace(DIGEST, key="key2", thread=first))
    await platform.send(news, Post("key3", "", (note("Digests are paused."),)))
    assert ([message.id for message in discord.published], discord.refusals) == ([first], [])


async def test_a_digest_that_is_found_again_is_published_once(discord, platform, caplog):
    news, since = discord.add_channel("news", NEWS), datetime.now(UTC)
    discord.fail_next("lost")
    with pytest.raises(SendError):
        await platform.send(news, DIGEST)
    for _ in range(2):
        assert await platform.find(news, DIGEST, since)
    assert (len(discord.published), caplog.text) == (1, "")


async def test_trouble_publishing_fails_no_delivery_and_is_tried_again(discord, platform):
    news = discord.add_channel("news", NEWS)
    discord.broken[CROSSPOST] = (500, 0)
    assert await platform.send(news, DIGEST) == discord.messages(news)[0].id
    del discord.broken[CROSSPOST]
    await discord.wait_for(lambda: discord.published)
