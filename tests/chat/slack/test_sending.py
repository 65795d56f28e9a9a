import asyncio
import socket
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot.chat.slack.api import SlackApi, call
from bot.chat.slack.platform import SlackPlatform
from bot.messages import Button, Call, Card, Fault, Post, SendError, Span, line, note, paginate

POST = Post("key1", "Tue 4 Nov · 1 new", (Card("Quiet Graphs", tag="2511.01234"),))
HOSTILE = "<!channel> @everyone <@U123> *x* &amp; :smile:"


def now():
    return datetime.now(UTC)


async def failure(attempt):
    with pytest.raises(SendError) as caught:
        await attempt
    return caught.value


async def test_a_post_carries_its_key_twice_and_asks_for_no_unfurls(slack, platform, channel):
    id = await platform.send(channel, POST)
    [message] = slack.messages(channel)
    assert message.id == id
    assert message.body["text"] == POST.headline
    assert message.body["metadata"]["event_payload"] == {"key": "key1"}
    assert message.body["blocks"][0]["block_id"] == "key1"
    assert message.body["unfurl_links"] is message.body["unfurl_media"] is False


async def test_only_a_mention_pings(slack, platform, channel, user):
    lines = (line(HOSTILE), line(Span("Ann", mention=user)))
    card = Card(HOSTILE, "", HOSTILE, lines, (Button(HOSTILE, Call("list")),), HOSTILE)
    await platform.send(channel, Post("key1", HOSTILE, (card,)))
    assert slack.pings == [user]
    assert slack.messages(channel)[0].text.count(HOSTILE) == 6


async def test_eighty_papers_arrive_in_one_thread(slack, platform, channel):
    def entry(number):
        authors = ", ".join(f"Zoë Marén{n}" for n in range(3000 if number == 7 else 5))
        buttons = (Button("PDF", url="https://arxiv.org/pdf/x"), Button("BibTeX", Call("bibtex")))
        return Card(
            "Tidal Caches", tag=f"2511.{number:05d}", lines=(line(authors),), buttons=buttons
        )

    first = ""
    for number, cards in enumerate(paginate(map(entry, range(80)), platform.fits)):
        id = await platform.send(channel, Post(f"key{number}", "" if first else "Hi", cards, first))
        first = first or id
    messages = slack.messages(channel)
    text = "".join(message.text for message in messages)
    assert [text.count(f"2511.{number:05d}") for number in range(80)] == [1] * 80
    assert "Zoë Marén2999" in text
    assert {message.thread for message in messages[1:]} == {first}
    assert slack.refusals == []


@pytest.mark.parametrize(
    ("kind", "fault", "posted"),
    [
        ("429", Fault.LATER, 0),
        ("500", Fault.UNKNOWN, 0),
        ("lost", Fault.UNKNOWN, 1),
        ("payload", Fault.PAYLOAD, 0),
        ("msg_blocks_too_long", Fault.PAYLOAD, 0),
        ("internal_error", Fault.UNKNOWN, 0),
        ("service_unavailable", Fault.LATER, 0),
        ("is_archived", Fault.DESTINATION, 0),
        ("restricted_action_read_only_channel", Fault.DESTINATION, 0),
        ("token_revoked", Fault.INSTALLATION, 0),
        ("access_denied", Fault.DESTINATION, 0),
        ("accesslimited", Fault.INSTALLATION, 0),
        ("enterprise_is_restricted", Fault.INSTALLATION, 0),
        ("an_error_of_next_year", Fault.LATER, 0),
    ],
)
async def test_a_failure_is_classified_and_not_retried(
    slack, platform, channel, kind, fault, posted
):
    slack.retry_after = 7
    slack.fail_next(kind)
    error = await failure(platform.send(channel, POST))
    assert (error.fault, error.retry_after) == (fault, 7 if kind == "429" else None)
    assert slack.calls == ["chat.postMessage"]
    assert len(slack.messages(channel)) == posted


async def test_silence_may_have_posted(slack, channel):
    slack.fail_next("hang")
    request = SlackApi(slack.bot_token, slack.api_url).web.chat_postMessage(
        channel=channel, text="Hi"
    )
    assert (await failure(call(request, seconds=0.05))).fault is Fault.UNKNOWN


async def test_a_refused_connection_has_certainly_not_posted():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        platform = SlackPlatform("xoxb-1", None, f"http://127.0.0.1:{closed.getsockname()[1]}/api/")
        assert (await failure(platform.send("C1", POST))).fault is Fault.LATER
        assert (await failure(platform.verify())).fault is Fault.LATER
        assert (await failure(platform.obstacle("C1"))).fault is Fault.LATER


async def test_a_public_channel_needs_no_invitation(slack, platform):
    channel = slack.add_channel("open", member=False)
    id = await platform.send(channel, POST)
    assert await platform.find(channel, POST, now()) == id


async def test_without_the_right_to_join_it_asks_for_an_invitation(slack, platform):
    channel = slack.add_channel("open", member=False)
    slack.scopes.remove("channels:join")
    error = await failure(platform.send(channel, POST))
    assert error.fault is Fault.DESTINATION
    assert "/invite" in str(error)
    assert "/invite" in await platform.obstacle(channel)


async def test_obstacles_name_their_fix(slack, platform, channel, user):
    assert await platform.obstacle(channel) is None
    assert await platform.obstacle(slack.direct_channel(user)) is None
    slack.forbid(channel)
    assert "/invite" in await platform.obstacle(channel)
    slack.allow(channel)
    slack.channels[channel].archived = True
    assert "Unarchive" in await platform.obstacle(channel)
    slack.broken["conversations.info"] = "500"
    assert (await failure(platform.obstacle(channel))).fault is Fault.UNKNOWN


@pytest.mark.parametrize("threaded", [False, True])
async def test_a_post_whose_reply_was_lost_is_found_pages_away(slack, platform, channel, threaded):
    slack.history_page = 2
    first = await platform.send(channel, replace(POST, key="first"))
    post = replace(POST, headline="", thread=first if threaded else "")
    assert await platform.find(channel, post, now()) is None
    for key in ("a", "b", "c", "key1", "d", "e", "f"):
        slack.fail_next("lost")
        await failure(platform.send(channel, replace(post, key=key)))
    ahead = now() + timedelta(minutes=1)  # our clock need not agree with Slack's
    assert await platform.find(channel, post, ahead) == slack.messages(channel)[4].id


@pytest.mark.parametrize("stripped", ["metadata", "blocks"])
async def test_either_copy_of_the_key_is_enough(slack, platform, channel, stripped):
    id = await platform.send(channel, POST)
    del slack.messages(channel)[0].body[stripped]
    assert await platform.find(channel, POST, now()) == id


async def test_closed_history_finds_nothing_but_busy_history_raises(slack, platform, channel):
    await platform.send(channel, POST)
    slack.history_readable = False
    assert await platform.find(channel, POST, now()) is None
    slack.broken["conversations.history"] = "429"
    assert (await failure(platform.find(channel, POST, now()))).retry_after == 1


async def test_a_deleted_first_message_does_not_lose_the_rest(platform, channel):
    post = Post("key2", "", (note("More"),), thread="1.000001")
    id = await platform.send(channel, post)
    assert await platform.find(channel, post, now()) == id


async def test_verify_names_the_bad_token_and_missing_scopes(slack, platform):
    assert await platform.verify() == []
    slack.scopes.remove("files:write")
    [problem] = await platform.verify()
    assert "files:write" in problem
    for tokens, setting in (
        (("xoxb-bad", slack.app_token), "SLACK_BOT_TOKEN"),
        ((slack.bot_token, "xapp-bad"), "SLACK_APP_TOKEN"),
    ):
        wrong = SlackPlatform(*tokens, slack.api_url)
        for error in (await failure(wrong.verify()), await failure(wrong.listen(None))):
            assert error.fault is Fault.INSTALLATION
            assert setting in str(error)


async def test_sending_needs_neither_bolt_nor_the_app_token(slack, channel):
    program = f"""
import asyncio, sys
from bot.chat.slack.platform import SlackPlatform
from bot.messages import Post
slack = SlackPlatform({slack.bot_token!r}, None, {slack.api_url!r})
asyncio.run(slack.send({channel!r}, Post("key1", "Hello", ())))
sys.exit("slack_bolt" in sys.modules)
"""
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", program)
    assert await process.wait() == 0
    assert slack.messages(channel)[0].text == "Hello"


async def test_without_an_app_token_it_warns_and_stays_up_for_digests(slack):
    platform = SlackPlatform(slack.bot_token, None, slack.api_url)
    assert "SLACK_APP_TOKEN" in " ".join(await platform.verify())
    listening = asyncio.create_task(platform.listen(desk=None))
    await asyncio.sleep(0)
    assert platform.connected and not listening.done()
    listening.cancel()


async def test_a_barred_network_is_not_blamed_on_the_app_token(slack, platform):
    slack.broken["apps.connections.open"] = "accesslimited"
    assert "allowed IP ranges" in str(await failure(platform.verify()))
