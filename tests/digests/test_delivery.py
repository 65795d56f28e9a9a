import asyncio

import pytest

from bot.messages import Fault, SendError
from storage import digests
from storage.database import StorageError
from tests.lab import CHANNEL, Lab, paper, text_of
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
        await owed.courier.deliver(CHANNEL)
    await Lab(owed.database, owed.clock, owed.arxiv, offline=True, chat=owed.chat).tick()
    assert owed.chat.ids() == IDS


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
