from datetime import UTC, date, datetime, timedelta

import pytest

from bot.errors import Failure
from bot.harvest import harvest_state
from bot.messages import File
from storage.follows import matches
from storage.papers import baseline
from tests.lab import paper, text_of
from tests.support import both_engines

pytestmark = both_engines

OLD = paper("0704.0001", submitted={1: datetime(2007, 4, 2, tzinfo=UTC)})


@pytest.fixture
async def running(lab):
    """Ada Quill is followed, and the first harvest has fixed the floor."""
    await lab.ask("follow Ada Quill --anyone")
    lab.arxiv.publish(paper(1, authors="Cy Moss"))
    await lab.harvest()
    lab.clock.advance(days=1)
    return lab


async def test_ten_days_of_downtime_lose_nothing(running):
    running.arxiv.page_size = 3
    for number in range(10, 20):
        running.arxiv.publish(paper(number), paper(number + 100, authors="Cy Moss"))
        running.clock.advance(days=1)
    await running.harvest()
    assert await running.digest() == [(f"2611.{n:05}", 1, "new") for n in range(10, 20)]


async def test_a_record_dropped_from_a_catch_up_is_found_by_the_next_harvest(running):
    early = running.clock.now().date()
    running.clock.advance(days=9)
    running.arxiv.publish(paper(30, authors="Cy Moss"))
    await running.harvest()
    running.arxiv.publish(paper(20), day=early)
    await running.harvest()
    assert await running.digest() == [("2611.00020", 1, "new")]
    running.arxiv.requests.clear()
    await running.harvest()
    asked = running.arxiv.requests_to("oai")[0].params["from"]
    assert asked == str(running.clock.now().date() - timedelta(days=1))


async def test_a_touched_old_paper_posts_nothing(running):
    running.arxiv.publish(OLD)
    await running.harvest()
    assert await running.digest() == []
    assert "not as news" in await running.say("why 0704.0001")


async def test_a_paper_held_in_moderation_is_new_when_announced(running):
    running.arxiv.page_size = 2
    known = [paper(n, authors="Cy Moss") for n in range(2, 7)]
    running.arxiv.publish(*known)
    await running.harvest()
    running.arxiv.publish(paper(9, submitted={1: datetime(2026, 10, 4, tzinfo=UTC)}))
    await running.harvest()
    assert await running.digest() == [("2611.00009", 1, "new")]


async def test_the_first_harvest_judges_early_pages_by_the_final_floor(lab):
    await lab.ask("follow Ada Quill --anyone")
    lab.arxiv.page_size = 1
    held = paper(5, submitted={1: datetime(2026, 9, 1, tzinfo=UTC)})
    lab.arxiv.publish(held, OLD, day=date(2026, 11, 2))
    lab.arxiv.publish(paper(3, authors="Cy Moss"), day=date(2026, 11, 3))
    await lab.harvest()
    assert await lab.digest() == [("2611.00005", 1, "new")]
    assert (await lab.database.read(harvest_state.load)).floor == "2611.00003"


async def test_a_first_harvest_that_fails_for_days_keeps_its_start(lab):
    await lab.ask("follow Ada Quill --anyone")
    lab.arxiv.publish(paper(1))
    lab.arxiv.fail(status=406, times=None)
    with pytest.raises(Failure):
        await lab.harvest()
    lab.arxiv.heal()
    lab.clock.advance(days=12)
    await lab.harvest()
    assert await lab.digest() == [("2611.00001", 1, "new")]


async def test_the_feeds_stand_in_and_the_later_harvest_repeats_nothing(running):
    cursor = (await running.database.read(harvest_state.load)).cursor
    running.arxiv.publish(paper(2))
    running.arxiv.fail("oai", status=503, times=None)
    with pytest.raises(Failure, match="feeds stood in"):
        await running.harvest()
    assert (await running.database.read(harvest_state.load)).cursor == cursor
    assert await running.digest() == [("2611.00002", 1, "new")]
    running.arxiv.heal()
    await running.harvest()
    assert await running.digest() == []


async def test_a_withdrawal_that_the_feed_hid_follows_with_its_reason(running):
    await running.feed(paper(2, 3))
    assert await running.digest() == [("2611.00002", 3, "revised")]
    running.arxiv.publish(paper(2, 3, withdrawn=True, comments="Withdrawn owing to a data error"))
    await running.harvest()
    assert await running.digest() == [("2611.00002", 3, "withdrawn")]
    assert "data error" in text_of(running.chat.cards())
    reply = await running.ask("paper 2611.00002")
    assert "data error" in text_of(reply.cards)
    assert "PDF" not in [button.label for card in reply.cards for button in card.buttons]


async def test_an_early_look_up_does_not_silence_a_paper(running):
    running.arxiv.publish(paper(2))
    for command in ("paper 2611.00002", "author Ada Quill", "search tidal", "follow Bo Fenn"):
        assert "part 002" in await running.say(command, "slack:C2")
    await running.harvest()
    assert await running.digest() == [("2611.00002", 1, "new")]


async def test_requests_do_not_grow_with_follows(running):
    async def requests_of_a_poll(*papers):
        running.arxiv.publish(*papers)
        before = len(running.arxiv.requests)
        await running.harvest()
        return len(running.arxiv.requests) - before

    names = [f"Ann Lee{''.join('abcdefghij'[int(d)] for d in f'{n:03}')}" for n in range(999)]
    for number in (4, 5):  # until the first week has been read twice
        await requests_of_a_poll(paper(number))
    with_one = await requests_of_a_poll(paper(2))
    await running.ask("import", file=File("list.txt", "\n".join(names).encode()))
    assert len((await running.ask("list")).data["follows"]) == 1000
    assert await requests_of_a_poll(paper(3, authors=", ".join(names[:50]))) == with_one


@pytest.mark.parametrize(
    "fault",
    [{"status": 406}, {"status": 304}, {"truncate": True}, {"body": b"<html>Busy</html>"}],
    ids=str,
)
async def test_a_failed_fetch_is_never_a_quiet_day(running, fault):
    running.arxiv.publish(paper(2))
    running.arxiv.fail(times=None, **fault)
    with pytest.raises(Failure):
        await running.harvest()
    assert await running.database.read(baseline.of, ["2611.00002"]) == {}
    assert "arXiv has failed since" in await running.say("status")
    running.arxiv.heal()
    running.clock.advance(hours=1)
    await running.harvest()
    assert await running.digest() == [("2611.00002", 1, "new")]
    assert "failed" not in await running.say("status")


async def test_a_crash_within_a_page_leaves_the_baseline_alone(running, monkeypatch):
    running.arxiv.publish(paper(2))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(matches, "queue", lambda *_: 1 / 0)
        await running.harvest()
    await running.harvest()
    assert await running.digest() == [("2611.00002", 1, "new")]


async def test_an_empty_monday_is_made_up_on_tuesday(running):
    monday = running.clock.now().date()
    await running.harvest()
    running.clock.advance(days=1)
    running.arxiv.publish(paper(2), day=monday)
    running.arxiv.publish(paper(3))
    await running.harvest()
    assert [entry[0] for entry in await running.digest()] == ["2611.00002", "2611.00003"]


async def test_a_holiday_is_told_from_a_fault(lab):
    await lab.harvest()
    assert "nothing announced" in await lab.say("status")
    assert "Nothing is waiting" in await lab.say("digest --preview")


async def test_a_stale_feed_shows_in_status_until_a_harvest_recovers_its_batch(running):
    await running.feed(paper(2), name="cs.AI")
    running.clock.advance(days=1)
    await running.feed(paper(2), name="cs.AI")
    await running.feed(paper(4, authors="Cy Moss"), name="cs.CL")
    assert (await running.ask("status")).data["harvest"]["stale_feeds"] == ["cs.AI"]
    running.arxiv.publish(paper(3))
    await running.harvest()
    assert [entry[0] for entry in await running.digest()] == ["2611.00002", "2611.00003"]
    assert "Stale" not in await running.say("status")


async def test_a_saved_file_leaves_cursor_and_floor_alone(running):
    before = await running.database.read(harvest_state.load)
    await running.saved_harvest(paper(2), OLD)
    assert await running.digest() == [("2611.00002", 1, "new")]
    assert await running.database.read(harvest_state.load) == before


async def test_a_dropped_author_is_told_and_a_late_follow_is_not_flooded(offline_lab):
    lab = offline_lab
    await lab.feed(paper(1), paper(2))
    await lab.ask("follow Ada Quill --anyone")
    await lab.feed(paper(1, 2, authors="Bo Fenn"), paper(2))
    [entry] = await lab.entries()
    assert entry["changes"]["authors_removed"] == ["Ada Quill"]


async def test_categories_narrow_a_follow_and_include_cross_lists(offline_lab):
    lab = offline_lab
    await lab.ask("follow Ada Quill --anyone --in cs.LG")
    crossed = paper(2, categories=("stat.ML", "cs.LG"))
    await lab.feed(paper(1, categories=("math.KT",)), (crossed, "cross"), crossed)
    assert await lab.digest() == [("2611.00002", 1, "new")]
