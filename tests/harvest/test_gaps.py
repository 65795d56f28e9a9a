"""One bad record makes arXiv answer 500 for every list that holds it."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from bot.errors import Failure
from bot.harvest import harvest_state
from bot.sources.arxiv.sets import SMALL_ARCHIVES
from storage.upkeep import faults
from tests.lab import paper, text_of
from tests.support import both_engines

TODAY = date(2026, 11, 4)
WEEK = [TODAY - timedelta(days=n) for n in range(7, -1, -1)]
LONG_AGO = datetime(2026, 9, 1, tzinfo=UTC)
BAD = paper(50, categories=("hep-th",))


@pytest.fixture
async def lab(lab):
    await lab.ask("follow Ada Quill --anyone")
    lab.arxiv.bad_records = {BAD.id}
    return lab


async def polled(lab):
    """The numbers of the papers that a harvest and a digest post."""
    await lab.harvest()
    return sorted(int(entry[0][5:]) for entry in await lab.digest())


def sets_asked(lab):
    return [r.params["set"] for r in lab.arxiv.requests_to("oai") if "set" in r.params]


@both_engines
async def test_other_sets_and_later_days_are_read_and_the_gap_is_told_and_made_good(lab):
    lab.arxiv.publish(paper(1), day=WEEK[1])
    assert await polled(lab) == [1]
    neighbour, other = paper(51, categories=("hep-th",)), paper(52, categories=("gr-qc",))
    lab.arxiv.publish(BAD, neighbour, other, paper(53))
    lab.clock.advance(days=3)
    lab.arxiv.publish(paper(54))
    assert await polled(lab) == [52, 53, 54]
    gap = f"{TODAY} (physics:hep-th)"
    for number in (55, 56, 57):
        lab.clock.advance(days=10)
        lab.arxiv.publish(paper(number))
        lab.arxiv.requests.clear()
        assert gap in str(await lab.harvest())
        assert [entry[0] for entry in await lab.digest()] == [paper(number).id]
        assert gap in await lab.say("status")
    assert set(sets_asked(lab)) == {"physics:hep-th"}
    for _ in range(2):
        await lab.tick()
        lab.clock.advance(hours=7)
    assert text_of(lab.chat.cards("COPS")).count(gap) == 1

    lab.arxiv.bad_records.clear()
    assert await polled(lab) == [50, 51]
    assert await lab.database.read(faults.current) == []
    assert await polled(lab) == []


@both_engines
async def test_the_floor_waits_for_a_gap_in_the_first_week_and_holds_back_no_news(lab):
    held, earlier = paper(55, submitted={1: LONG_AGO}), paper(40, submitted={1: LONG_AGO})
    lab.arxiv.publish(BAD, held, earlier, day=WEEK[1])
    lab.arxiv.publish(paper(60), paper(41, 2, submitted={1: LONG_AGO}), day=WEEK[3])
    assert await polled(lab) == [41, 60]
    for _ in range(3):
        lab.clock.advance(days=2)
        lab.arxiv.touch(paper(60).id)
        assert await polled(lab) == []
    lab.arxiv.bad_records.clear()
    assert await polled(lab) == [50, 55]
    assert (await lab.database.read(harvest_state.load)).floor == BAD.id


async def test_the_feeds_stand_in_for_a_gap_in_today(lab):
    lab.arxiv.publish(BAD, paper(51, categories=("hep-th",)), paper(52))
    assert await polled(lab) == [50, 51, 52]
    lab.arxiv.bad_records.clear()
    assert await polled(lab) == []


async def test_a_bad_record_on_every_day_and_in_neighbouring_sets_stops_nothing(lab):
    for n, day in enumerate(WEEK[1:5]):
        bad = paper(50 + n, categories=("econ.EM", "eess.SP", "q-bio.NC"))
        lab.arxiv.bad_records.add(bad.id)
        lab.arxiv.publish(bad, paper(n + 1), day=day)
    assert await polled(lab) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "fault", [{"truncate": True}, {"status": 504}, {"status": 503, "retry_after": 0}], ids=str
)
async def test_a_set_that_always_fails_in_another_way_is_a_gap_too(lab, fault):
    def holds_it(request):
        return request.params.get("from") == str(WEEK[1]) and request.params.get("set") in sets

    sets = (None, "stat")
    lab.arxiv.fail("oai", times=None, when=holds_it, **fault)
    lab.arxiv.publish(paper(1, categories=("stat.ML",)), paper(2), day=WEEK[1])
    lab.arxiv.publish(paper(3))
    assert await polled(lab) == [2, 3]
    lab.arxiv.heal()
    assert await polled(lab) == [1]


async def test_a_passing_503_is_not_taken_for_a_slow_day(lab):
    lab.arxiv.publish(paper(1), day=WEEK[1])
    lab.arxiv.fail("oai", status=503, retry_after=0, times=4)
    assert await polled(lab) == [1]
    assert sets_asked(lab) == []


@both_engines
@pytest.mark.parametrize("outage", [{"status": 500}, {"status": 503, "retry_after": 0}, None])
async def test_an_outage_fails_the_poll_and_leaves_each_day_whole(lab, outage):
    for number, day in enumerate(WEEK[1:], 1):
        lab.arxiv.publish(paper(number), day=day)
    if outage:
        lab.arxiv.fail(times=None, **outage)
    else:
        lab.arxiv.first_byte = lambda _: 200
    for _ in range(2):
        began = lab.clock.now()
        with pytest.raises(Failure, match="HTTP 50"):
            await lab.harvest()
        assert lab.clock.now() - began < timedelta(minutes=16)
    lab.arxiv.heal()
    lab.arxiv.first_byte = lambda _: 0
    lab.arxiv.requests.clear()
    assert await polled(lab) == list(range(1, 8))
    assert (len(lab.arxiv.requests), sets_asked(lab)) == (len(WEEK), [])


@both_engines
async def test_a_gap_in_the_first_week_holds_back_no_publication(lab):
    old = paper("2610.00100", submitted={1: datetime(2026, 10, 5, tzinfo=UTC)})
    cited = replace(old, id="2610.00101", journal_ref="J. Tides 1 (2026) 1")
    lab.arxiv.publish(old, cited, BAD, paper(60), day=WEEK[1])
    assert await polled(lab) == [60]
    lab.clock.advance(days=3)
    lab.arxiv.publish(replace(old, journal_ref="J. Tides 1 (2026) 2"), cited)
    await lab.harvest()
    assert await lab.digest() == [(old.id, 1, "published")]
    assert await polled(lab) == []
    lab.arxiv.bad_records.clear()
    assert await polled(lab) == [50]


@pytest.mark.parametrize(("slow_sets", "polls"), [(1, 2), (3, 5)])
async def test_a_day_is_read_though_it_and_its_first_sets_always_time_out(lab, slow_sets, polls):
    slow = (None, *SMALL_ARCHIVES[:slow_sets])
    lab.arxiv.first_byte = lambda p: 200 * (p["from"] == str(WEEK[2]) and p.get("set") in slow)
    lab.arxiv.publish(paper(1), paper(2, categories=("hep-th",)), day=WEEK[2])
    lab.arxiv.publish(paper(3))
    for _ in range(polls):
        with suppress(Failure):
            await lab.harvest()
    assert sorted(entry[0] for entry in await lab.digest()) == [paper(n).id for n in (1, 2, 3)]
