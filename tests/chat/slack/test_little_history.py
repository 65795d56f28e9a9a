"""Nothing twice, where history gives 15 messages once a minute."""

from datetime import timedelta

import pytest

from bot.features.channel.skipping import hold_since
from bot.service.health import Health
from storage.follows import destinations
from storage.outbox import digests
from storage.upkeep import clock_repair
from tests.chat.slack.hosted import links, say
from tests.lab import paper
from tests.support import both_engines


@pytest.fixture
async def lab(hosted):
    lab = await hosted.join("T1")
    await say(lab, "follow Ada Quill --anyone")
    return lab


async def leave_in_doubt(hosted, lab, kind="lost"):
    """The digest meets a fault, and history is out of reach for the next minute."""
    await hosted.announce(paper(1))
    lab.fail_next(kind)
    lab.broken["conversations.history"], lab.retry_after = "429", 60
    await hosted.tick(days=1)
    lab.broken.clear()


def chatter(lab, count):
    for _ in range(count):
        lab.record(lab.lab, {"text": "Lunch?"})


async def owes(hosted):
    return bool(await hosted.app.database.read(destinations.owed))


@both_engines
async def test_a_search_keeps_its_place_across_waits_and_restarts(hosted, lab):
    await leave_in_doubt(hosted, lab)
    chatter(lab, 40)
    for _ in range(3):
        assert await owes(hosted)
        await hosted.start()
        await hosted.tick(seconds=61)
    assert (await owes(hosted), links(lab)) == (False, [1])


async def test_what_was_said_later_is_not_read(hosted, lab):
    await leave_in_doubt(hosted, lab)
    hosted.clock.advance(minutes=2)
    chatter(lab, 500)
    await hosted.tick(hours=3)
    assert (await owes(hosted), links(lab), len(lab.history_calls)) == (False, [1], 1)


async def test_a_post_that_never_arrived_is_sent_once_its_moments_are_read(hosted, lab):
    await leave_in_doubt(hosted, lab, "500")
    hosted.clock.advance(minutes=6)
    chatter(lab, 500)
    lab.fail_next("lost")  # so the second attempt's own moments must be read
    for _ in range(3):
        await hosted.tick(minutes=2)
    assert (await owes(hosted), links(lab)) == (False, [1])


@pytest.mark.parametrize("ahead", [-1200, 1200])
async def test_the_moments_are_found_by_slacks_clock(hosted, lab, ahead):
    lab.now = lambda: hosted.clock.now().timestamp() + ahead
    await leave_in_doubt(hosted, lab)
    for _ in range(2):
        await hosted.tick(minutes=2)
    assert (await owes(hosted), links(lab)) == (False, [1])


async def test_an_expired_cursor_restarts_the_search_and_repeats_nothing(hosted, lab):
    await leave_in_doubt(hosted, lab)
    chatter(lab, 20)
    await hosted.tick(seconds=61)
    lab.delete(lab.posted[-16])
    for _ in range(4):
        await hosted.tick(seconds=61)
    assert "invalid_cursor" in str(hosted.slack.refusals)
    assert (await owes(hosted), links(lab)) == (False, [1])


async def test_only_the_channel_in_doubt_waits(hosted, lab):
    other = await hosted.join("T2")
    await say(other, "follow Ada Quill --anyone")
    await say(lab, "follow Ada Quill --anyone --me")
    other.fail_next("lost")
    await leave_in_doubt(hosted, lab)
    assert (links(lab), links(lab, lab.direct_channel(lab.installer))) == ([1], [1])
    assert (links(other), len(other.history_calls)) == ([1], 1)
    assert lab.calls.count("conversations.history") == 1


@pytest.mark.parametrize(("fault", "status"), [("429", 200), ("500", 503)])
async def test_waiting_for_a_turn_at_history_leaves_the_service_ready(hosted, lab, fault, status):
    await leave_in_doubt(hosted, lab)
    lab.broken["conversations.history"] = fault
    await hosted.tick(seconds=61)
    assert await owes(hosted)
    ready = await Health(hosted.service).ready(None)
    assert (ready.status, "the digest is failing" in ready.text) == (status, True)


@both_engines
async def test_after_a_restore_a_post_is_looked_for_up_to_the_present(hosted, lab):
    await leave_in_doubt(hosted, lab, "500")
    taken, database = hosted.clock.now(), hosted.app.database
    unsent = await database.read(digests.next_unsent, f"slack:T1:{lab.lab}", set())
    for _ in range(2):
        await hosted.tick(hours=1)
    assert links(lab) == [1]

    as_in_backup = {"attempted_at": unsent.attempted_at, "sent_at": None, "message_id": None}
    await database.write(digests.mark, unsent.key, **as_in_backup)
    await database.write(hold_since, taken, None, hosted.clock.now())
    for _ in range(4):
        await hosted.tick(minutes=2)
    assert (await owes(hosted), links(lab)) == (False, [1])


async def test_an_attempt_timed_by_a_clock_that_was_ahead_is_found(hosted, lab):
    await leave_in_doubt(hosted, lab)
    database, now = hosted.app.database, hosted.clock.now()
    unsent = await database.read(digests.next_unsent, f"slack:T1:{lab.lab}", set())
    await database.write(digests.mark, unsent.key, attempted_at=now + timedelta(days=300))
    await database.write(clock_repair.pull_back, now)
    for _ in range(3):
        await hosted.tick(minutes=2)
    assert (await owes(hosted), links(lab)) == (False, [1])
