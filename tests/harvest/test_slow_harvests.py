"""Harvests of an arXiv that is slow, cuts runs short, or sends an enormous record."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import islice, product
from string import ascii_lowercase

import pytest

from bot.base.leases import Busy
from bot.errors import Failure
from bot.harvest import harvest_state, poll
from bot.harvest.matching import candidate
from bot.papers.index import indexed
from bot.sources.arxiv.client import Arxiv
from bot.sources.arxiv.limits import Timeouts
from storage.papers import baseline
from tests.lab import paper, text_of
from tests.standins.arxiv import Fault
from tests.standins.arxiv_documents import oai_error
from tests.support import both_engines

TODAY = date(2026, 11, 4)
WEEK = [TODAY - timedelta(days=n) for n in range(7, -1, -1)]
LONG_AGO = datetime(2026, 9, 1, tzinfo=UTC)


@pytest.fixture
async def lab(lab):
    await lab.ask("follow Ada Quill --anyone")
    lab.arxiv.requests.clear()
    return lab


def lists(lab):
    """(from, until, set) of each first page."""
    asked = [request.params for request in lab.arxiv.requests_to("oai")]
    return [(p["from"], p.get("until"), p.get("set")) for p in asked if "from" in p]


async def cut_off(lab, requests):
    """A poll in which arXiv answers only so many requests. True if it finished."""
    last = len(lab.arxiv.requests) + requests
    lab.arxiv.fail_by(lambda _: Fault(404) if len(lab.arxiv.requests) > last else None)
    try:
        with suppress(Failure):
            return bool(await lab.harvest())
        return False
    finally:
        lab.arxiv.heal()


async def test_past_days_are_asked_for_one_at_a_time(lab):
    lab.arxiv.publish(paper())
    await lab.harvest()
    assert lists(lab) == [*((str(d), str(d), None) for d in WEEK[:-1]), (str(TODAY), None, None)]


@both_engines
async def test_runs_that_are_cut_off_finish_the_week_with_the_right_floor(lab):
    lab.arxiv.page_size = 1
    # The floor falls to 2611.00010 only on the last day, past a paper that was long on hold.
    held, earlier = paper(11, submitted={1: LONG_AGO}), paper(9, submitted={1: LONG_AGO})
    lab.arxiv.publish(held, earlier, day=WEEK[0])
    replaced, touched = paper("2401.00001", 2), paper("2401.00002")
    lab.arxiv.publish(replaced, touched, day=WEEK[1])
    for number, day in enumerate(WEEK[2:-1], 20):
        lab.arxiv.publish(paper(number), day=day)
    lab.arxiv.publish(paper(10))
    finished, posted = [], []
    for _ in range(3):
        finished.append(await cut_off(lab, 4))
        posted += await lab.digest()
    assert finished == [False, False, True]
    new = [(f"2611.{n:05}", 1, "new") for n in (10, 11, *range(20, 25))]
    assert sorted(posted) == [("2401.00001", 2, "revised"), *new]
    assert (await lab.database.read(harvest_state.load)).floor == "2611.00010"
    lab.arxiv.requests.clear()
    await lab.harvest()
    assert (len(lists(lab)), await lab.digest()) == (len(WEEK), [])


async def test_a_day_read_before_a_long_pause_is_read_again(lab):
    lab.arxiv.publish(paper(1), day=WEEK[1])
    assert not await cut_off(lab, 3)
    assert f"has reached {WEEK[3]}" in await lab.say("status")
    lab.arxiv.publish(paper(2), day=WEEK[1])  # as if paging had dropped it
    lab.clock.advance(days=5)
    lab.arxiv.publish(paper(3))
    await lab.harvest()
    await lab.harvest()
    assert [entry[0] for entry in await lab.digest()] == [paper(n).id for n in (1, 2, 3)]


@pytest.mark.parametrize("too_slow", [{None}, {None, "cs", "physics"}])
async def test_a_day_that_keeps_timing_out_is_read_set_by_set_over_several_runs(lab, too_slow):
    day = str(WEEK[3])
    lab.arxiv.first_byte = lambda p: 200 if p["from"] == day and p.get("set") in too_slow else 8
    fields = [("cs.LG", "stat.ML"), ("hep-th",), ("math.GT",), ("cond-mat.soft",), ("q-fin.TR",)]
    published = [paper(n, categories=categories) for n, categories in enumerate(fields, 1)]
    lab.arxiv.publish(*published, day=WEEK[3])
    assert await cut_off(lab, 30) or await cut_off(lab, 30) or await cut_off(lab, 30)
    assert sorted(await lab.digest()) == [(p.id, 1, "new") for p in published]
    assert {asked[0] for asked in lists(lab) if asked[2]} == {day}
    assert lists(lab).count((day, day, None)) == 2


async def test_a_category_that_byline_has_never_heard_of_is_read_set_by_set_too(lab):
    day, split = str(WEEK[3]), (None, "cs", "physics")
    lab.arxiv.first_byte = lambda p: 200 if p["from"] == day and p.get("set") in split else 0
    lab.arxiv.publish(
        paper(1, categories=("cs.ZZ",)), paper(2, categories=("new-ph",)), day=WEEK[3]
    )
    await lab.harvest()
    assert len(await lab.digest()) == 2


async def test_a_server_without_sets_is_asked_for_the_whole_day_again(lab):
    lab.arxiv.publish(paper())
    slow = [200, 200]
    lab.arxiv.first_byte = lambda _: slow.pop() if slow else 0
    no_sets = oai_error("noSetHierarchy", "No.", TODAY)
    lab.arxiv.fail("oai", body=no_sets, times=None, when=lambda request: "set" in request.params)
    with pytest.raises(Failure, match="noSetHierarchy"):
        await lab.harvest()
    await lab.harvest()


async def test_an_empty_reply_that_is_cached_all_day_does_not_delay_the_days_papers(lab):
    lab.arxiv.caches_empty_lists = True
    lab.arxiv.publish(paper(1), day=WEEK[-2])
    await lab.harvest()
    lab.arxiv.publish(paper(2))
    await lab.harvest()
    assert len(await lab.digest()) == 2


@pytest.mark.parametrize("first_ever", [False, True])
async def test_a_clock_that_was_a_year_ahead_skips_no_day(lab, first_ever):
    lab.arxiv.today = TODAY
    lab.arxiv.publish(paper(1))
    if not first_ever:
        await lab.harvest()
    lab.clock.advance(days=365)
    with pytest.raises(Failure, match="badArgument"):
        await lab.harvest()
    lab.clock.advance(days=-365)
    lab.arxiv.publish(paper(2))
    await lab.harvest()
    assert len(await lab.digest()) == 2


@pytest.mark.parametrize("silence", [200, 1800])
async def test_the_lease_outlasts_the_slowest_page(lab, silence):
    timeouts = Timeouts.allowing(silence)
    client = Arxiv(lab.database, lab.clock, timeouts=timeouts, offline=True)
    async with poll.polling(replace(lab.resources, arxiv=client)):
        lab.clock.advance(seconds=timeouts.page + 60)
        with pytest.raises(Busy):
            await lab.harvest()


async def test_with_only_the_feeds_no_catch_up_is_promised(lab):
    lab.arxiv.fail("oai", status=406, times=None)
    with pytest.raises(Failure) as failure:
        await lab.harvest()
    for said in (str(failure.value), await lab.say("status")):
        assert "only today's papers" in said and "catch" not in said


def nonsense(count, length):
    return ("".join(letters) for letters in islice(product(ascii_lowercase, repeat=length), count))


@both_engines
@pytest.mark.parametrize(
    "enormous",
    [
        lambda: {"authors": "Ada Quill, " + " ".join(f"{n * 7919:x}z" for n in range(900))},
        lambda: {"authors": "Bo " + "".join(nonsense(1500, 3)) + " and Ada Quill"},
        lambda: {"abstract": " ".join(nonsense(190_000, 7))},
        lambda: {"title": " ".join(nonsense(190_000, 7))},
        lambda: {
            "authors": ", ".join(f"{n}an {n}son" for n in nonsense(30_000, 6)) + ", Ada Quill"
        },
    ],
    ids=["many words in a name", "long name", "abstract", "title", "30,000 authors"],
)
async def test_an_enormous_record_is_stored_and_posted(lab, enormous):
    lab.arxiv.publish(paper(1), paper(2, **enormous()), paper(3))
    await lab.harvest()
    assert [entry[0] for entry in await lab.digest()] == [paper(n).id for n in (1, 2, 3)]


async def test_a_record_that_cannot_be_read_is_left_out_and_named(lab, monkeypatch):
    def trip(listed, authors):
        return 1 / 0 if listed.id == paper(2).id else indexed(listed, authors)

    lab.arxiv.publish(paper(1), paper(2), paper(3, abstract="x" * 3_000_000), paper(4))
    with monkeypatch.context() as patch:
        patch.setattr(poll, "indexed", trip)
        assert (await lab.harvest()).unreadable == 2
    assert [entry[0] for entry in await lab.digest()] == [paper(1).id, paper(4).id]
    assert f"Left out: {paper(3).id}, {paper(2).id}." in await lab.say("status")
    assert await lab.database.read(baseline.of, [paper(2).id]) == {}
    await lab.harvest()
    assert await lab.digest() == [(paper(2).id, 1, "new")]
    for _ in range(2):
        await lab.tick()
        lab.clock.advance(hours=7)
    assert text_of(lab.chat.cards("COPS")).count(paper(3).id) == 1
    lab.arxiv.publish(paper(3))
    await lab.harvest()
    assert "Left out" not in await lab.say("status")


async def test_a_record_that_cannot_be_matched_is_left_out_alone(lab, monkeypatch):
    def trip(change, *rest):
        return 1 / 0 if change.paper_id == paper(2).id else candidate(change, *rest)

    monkeypatch.setattr(poll, "candidate", trip)
    lab.arxiv.publish(*map(paper, (1, 2, 3)))
    assert (await lab.harvest()).unreadable == 1
    assert [entry[0] for entry in await lab.digest()] == [paper(1).id, paper(3).id]
    assert f"Left out: {paper(2).id}." in await lab.say("status")


@pytest.mark.parametrize("broken", ["indexed", "candidate"])
async def test_a_bug_that_every_record_trips_fails_the_poll_and_loses_none(
    lab, monkeypatch, broken
):
    lab.arxiv.publish(*map(paper, range(1, 13)), day=WEEK[1])
    with monkeypatch.context() as patch:
        patch.setattr(poll, broken, lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            await lab.harvest()
    await lab.harvest()
    assert len(await lab.digest()) == 12


async def test_a_refusal_names_the_setting_that_turned_arxiv_off(lab):
    client = Arxiv(
        lab.database, lab.clock, offline=True, why_offline="BYLINE_SOURCES leaves it out"
    )
    with pytest.raises(Failure, match="BYLINE_SOURCES"):
        await client.paper(paper().id)
    async with poll.polling(replace(lab.resources, arxiv=client, offline=True)) as turn:
        with pytest.raises(Failure, match="BYLINE_SOURCES"):
            await turn.harvest()
