import asyncio
from datetime import timedelta

import pytest

from bot.base.leases import Busy
from bot.chat.slack.platform import SlackPlatform
from bot.messages import Fault, SendError
from storage.database import StorageError
from storage.follows import destinations
from storage.outbox import digests
from storage.upkeep import leases
from tests.lab import CHANNEL, Lab, paper, text_of
from tests.standins.slack import SlackStandIn
from tests.support import both_engines

pytestmark = both_engines

IDS = [f"2611.{n:05}" for n in range(1, 26)]
LOST = SendError(Fault.UNKNOWN, "The connection dropped.")


class Killed(BaseException):
    """The process dies just after the platform has accepted a post."""


@pytest.fixture
async def owed(offline_lab):
    """Three messages' worth of papers wait."""
    await offline_lab.ask("follow Ada Quill --anyone", user="U1")
    await offline_lab.feed(*map(paper, IDS))
    offline_lab.chat.posts.clear()
    return offline_lab


async def test_later_messages_go_under_the_first_a_second_apart(owed):
    start = owed.clock.now()
    await owed.digest()
    first, *rest = (post for _, post in owed.chat.posts)
    assert (first.thread, [post.thread for post in rest]) == ("", [first.key, first.key])
    assert (owed.clock.now() - start).total_seconds() == 2
    assert owed.chat.ids() == IDS


@pytest.mark.parametrize(("readable", "messages"), [(True, 3), (False, 4)])
async def test_a_lost_reply_is_looked_up_and_resent_only_without_history(owed, readable, messages):
    owed.chat.history_readable = readable
    owed.chat.faults = [None, LOST]
    await owed.digest()
    assert (len(owed.chat.posts), set(owed.chat.ids())) == (messages, set(IDS))


async def test_a_digest_cut_off_by_a_crash_resumes_in_order(owed):
    owed.chat.faults = [None, Killed()]
    with pytest.raises(Killed):
        await owed.digest_sender.deliver(CHANNEL)
    await Lab(owed.database, owed.clock, owed.arxiv, offline=True, chat=owed.chat).tick()
    assert owed.chat.ids() == IDS


async def test_status_says_when_the_last_digest_has_not_arrived(owed):
    owed.chat.faults = [SendError(Fault.LATER, "Too many requests.", retry_after=600)]
    with pytest.raises(SendError):
        await owed.digest_sender.deliver(CHANNEL)
    assert ", with 25 papers still to post." in text_of((await owed.ask("status")).cards)
    await owed.digest()
    assert "still to post" not in text_of((await owed.ask("status")).cards)


async def test_a_database_outage_after_a_post_does_not_repeat_it(owed, monkeypatch):
    owed.chat.history_readable = False
    mark, outage = digests.mark, [StorageError("down")] * 3

    def failing(tx, key, **values):
        if "sent_at" in values and outage:
            raise outage.pop()
        mark(tx, key, **values)

    monkeypatch.setattr(digests, "mark", failing)
    await owed.digest()
    assert (owed.chat.ids(), outage) == (IDS, [])


async def test_two_processes_send_a_digest_once(owed):
    other = Lab(owed.database, owed.clock, owed.arxiv, offline=True, chat=owed.chat)
    owed.clock.advance(days=1)
    await asyncio.gather(owed.tick(), other.tick())
    assert owed.chat.ids() == IDS


async def test_a_long_rate_limit_is_stored_and_waited_out(owed):
    owed.chat.faults = [SendError(Fault.LATER, "Slow down.", retry_after=600)]
    reply = await owed.ask("digest")
    assert (reply.exit_status, (await owed.ask("status")).data["waiting"]) == (1, 25)
    assert len(await owed.digest("--preview")) == 25
    owed.clock.advance(seconds=599)
    await owed.tick()
    assert owed.chat.posts == []
    owed.clock.advance(seconds=1)
    await owed.tick()
    assert owed.chat.ids() == IDS


async def test_a_refused_entry_is_made_plainer_and_blocks_nothing(owed):
    owed.chat.refuses = lambda post: "part 007" in text_of(post.cards)
    await owed.digest()
    assert owed.chat.ids() == IDS
    assert "2611.00007: this channel refused the details" in text_of(owed.chat.cards())


async def test_an_entry_refused_in_every_form_is_kept_for_the_next_digest(owed):
    owed.chat.refuses = lambda post: "2611.00007" in text_of(post.cards)
    assert (await owed.ask("digest")).exit_status == 1
    assert owed.chat.ids() == [n for n in IDS if n != "2611.00007"]
    owed.chat.refuses = lambda post: False
    assert await owed.digest() == [("2611.00007", 1, "new")]


async def test_a_forbidden_channel_keeps_its_papers_and_tells_its_owner_once(owed):
    await owed.ask("follow Ada Quill --anyone", "slack:C2")
    await owed.feed(paper(30))
    owed.chat.forbidden.add("C1")
    for _ in range(3):
        owed.clock.advance(days=1)
        await owed.tick()
    assert owed.chat.ids("C2") == ["2611.00030"]
    [notice] = owed.chat.cards("DU1")
    assert "Invite me" in text_of([notice])
    assert "Suspended: Invite me" in await owed.say("status")
    owed.chat.forbidden.clear()
    owed.clock.advance(minutes=15)
    await owed.tick()
    assert owed.chat.ids() == [*IDS, "2611.00030"]
    assert "Suspended" not in await owed.say("status")


async def test_a_sender_that_stalled_past_its_lease_does_not_carry_on(owed, monkeypatch):
    other = Lab(owed.database, owed.clock, owed.arxiv, offline=True, chat=owed.chat)

    async def stall(_seconds):
        monkeypatch.undo()
        owed.clock.advance(minutes=10)
        await other.digest_sender.deliver(CHANNEL)

    monkeypatch.setattr(owed.clock, "sleep", stall)
    with pytest.raises(Busy):
        await owed.digest_sender.deliver(CHANNEL)
    assert owed.chat.ids() == IDS


async def test_a_lease_left_in_an_outage_is_released_afterwards(owed, monkeypatch):
    def down(*_):
        raise StorageError("down")

    def taken_elsewhere(tx):
        monkeypatch.setattr(leases, "_host", lambda: "another-host")
        now = owed.clock.now()
        return leases.take(tx, f"digest for {CHANNEL}", leases.new_holder(), now, now)

    monkeypatch.setattr(leases, "release", down)
    await owed.digest()
    monkeypatch.undo()
    assert not await owed.database.write(taken_elsewhere)
    await owed.tick()
    assert await owed.database.write(taken_elsewhere)


async def test_every_unknown_outcome_gets_time_to_land(owed, monkeypatch):
    owed.chat.cards_per_message = 100
    landing = []

    async def slow_to_land(channel, post):
        landing.append((owed.clock.now() + timedelta(seconds=1.5), post))
        raise LOST

    async def find(channel, post, since):
        return post.key if len(landing) > 1 and landing[-1][0] <= owed.clock.now() else None

    monkeypatch.setattr(owed.chat, "send", slow_to_land)
    monkeypatch.setattr(owed.chat, "find", find)
    await owed.digest()
    assert len(landing) == 2  # the first never arrived


async def test_a_platform_that_hangs_is_soon_left_for_later(owed, monkeypatch):
    async def hang(channel, post):
        owed.clock.advance(seconds=20)
        raise LOST

    monkeypatch.setattr(owed.chat, "send", hang)
    assert (await owed.ask("digest")).exit_status == 1
    assert owed.outbox.senders.counts["slack"]["unknown"] == 2


@pytest.mark.parametrize(
    ("faults", "wait"),
    [
        ([SendError(Fault.LATER, "Down.")] * 5, timedelta(seconds=40)),
        ([None, *[SendError(Fault.LATER, "Down.")] * 5], timedelta(seconds=5)),
        ([SendError(Fault.LATER, "Never.", retry_after=1e30)], timedelta(days=1)),
        ([SendError(Fault.LATER, "Down.", retry_after=0)] * 5, timedelta(seconds=40)),
    ],
)
async def test_the_back_off_grows_starts_again_after_progress_and_is_bounded(owed, faults, wait):
    await owed.database.write(destinations.change, CHANNEL, failures=3)
    owed.chat.faults = list(faults)
    await owed.ask("digest")
    destination = await owed.database.read(destinations.get, CHANNEL)
    assert destination.retry_at - owed.clock.now() == wait


async def test_a_post_in_doubt_is_found_after_removal_from_a_public_channel(database, offline_lab):
    async with SlackStandIn() as slack:
        channel = slack.add_channel("lab")
        platform = SlackPlatform(slack.bot_token, None, slack.api_url)
        lab = Lab(database, offline_lab.clock, offline_lab.arxiv, offline=True, chat=platform)
        await lab.ask("follow Ada Quill --anyone", f"slack:{channel}")
        await lab.feed(paper(1))

        async def remove_the_bot(_seconds):
            slack.channels[channel].member = False

        lab.clock.sleep = remove_the_bot
        slack.fail_next("lost")
        await lab.digest(to=f"slack:{channel}")
        assert len(slack.messages(channel)) == 1


async def test_the_first_message_alone_carries_the_entries_even_after_a_refusal(owed):
    owed.chat.faults = [SendError(Fault.PAYLOAD, "Too long.")]
    await owed.digest()
    first, *rest = (post.entries for _, post in owed.chat.posts)
    assert [entry["id"] for entry in first] == IDS
    assert set(rest) == {()}
