"""The queue gives no way round a right or a limit."""

import pytest

from bot.features.reading_group import queueing
from tests.features.reading_group.room import NEAP, PHONON, SPRING, reach, read, tally
from tests.support import both_engines

pytestmark = both_engines

MEMBER, READER = {"user": "U2"}, {"user": "U3", "read_only": True}
WINNER, UNDER_WAY = "2026-11-08 15:00", "2026-11-09 15:30"


@pytest.fixture
async def club(lab):
    """Only admins edit, and Spring tides has the only vote."""
    await lab.ask("settings --editors admins")
    for asked in (f"queue {NEAP} {SPRING}", f"vote {SPRING}", "meeting mon 15:00"):
        await lab.ask(asked, user="U1", admin=True)
    await reach(lab)
    return lab


async def test_someone_who_may_not_write_makes_byline_post_nothing(lab):
    await lab.ask("follow Ada Quill")
    card = await lab.ask(f"paper {NEAP}", **READER)
    assert (await lab.press(card.cards, "Queue", **READER)).exit_status == 2
    await lab.ask(f"queue {SPRING}")
    await reach(lab)
    before = len(lab.chat.posts)
    for asked in (f"present {SPRING}", "follow Bo Fenn", "follow Ada Quill --this-is-me", "digest"):
        assert "cannot send messages" in await lab.say(asked, **READER)
    await lab.ask(f"vote {SPRING}", **READER)
    await reach(lab)
    assert (len(lab.chat.posts), await tally(lab)) == (before, [(SPRING, 1)])


@pytest.mark.parametrize(("moment", "paper"), [(None, SPRING), (WINNER, SPRING), (UNDER_WAY, NEAP)])
async def test_offering_to_present_gives_no_right_to_remove_or_skip(club, moment, paper):
    await reach(club, moment and WINNER)
    await reach(club, moment)
    await club.ask(f"present {paper}", **MEMBER)
    before = await club.say("meeting")
    assert "Only workspace admins" in await club.say(f"read {paper}", **MEMBER)
    assert (await club.say("meeting"), await read(club)) == (before, [])


async def test_a_presenter_closes_their_own_meeting(club):
    await club.ask(f"present {SPRING}", **MEMBER)
    for moment in (WINNER, UNDER_WAY):
        await reach(club, moment)
    await club.ask(f"read {SPRING}", **MEMBER)
    assert await read(club) == [SPRING]


async def test_a_meeting_that_read_called_off_can_be_held_after_all(club):
    await reach(club, WINNER)
    reply = await club.ask(f"read {SPRING}")
    assert [post.headline for post in await reach(club)] == ["No meeting on Mon 9 Nov 15:00 UTC"]
    await club.press(reply.cards, "Meet anyway")
    assert "The reading group meets after all" in [post.headline for post in await reach(club)]


async def test_undoing_read_keeps_to_the_queues_limit(club, monkeypatch):
    monkeypatch.setattr(queueing, "MOST_QUEUED", 2)
    await club.ask(f"read {NEAP}")
    await club.ask(f"queue {PHONON}")
    assert "at most 2 papers" in await club.say(f"read {NEAP} --undo")
    assert (len(await tally(club)), await read(club)) == (2, [NEAP])


async def test_a_deleted_list_is_not_posted_again_to_say_that_it_has_moved(lab):
    await lab.ask(f"queue {NEAP}", **MEMBER)
    await reach(lab)
    lab.chat.posts.clear()
    lab.clock.advance(days=8)
    await lab.ask(f"queue {SPRING}", **MEMBER)
    assert [post.headline for post in await reach(lab)] == ["Reading queue"]
