"""The queue of pages: its order, its retries, what is kept, and who hears of it."""

from datetime import timedelta

import pytest

from bot.service import page_reading
from bot.service.page_reading import read_waiting
from bot.service.tidying import tidy
from storage.papers import pages
from storage.papers.pages import ABSENT, Urgency
from tests.lab import CHANNEL, paper, text_of
from tests.standins.arxiv import html_page
from tests.support import both_engines

OTHER = "slack:C2"
PAPERS = {n: paper(n, authors="Cy Marsh") for n in range(1, 31)}


@pytest.fixture
async def lab(lab):
    lab.read_pages()
    for address in (CHANNEL, OTHER):
        await lab.ask("schedule daily 09:00", address)
    await lab.feed(*PAPERS.values())
    return lab


async def want(lab, numbers, urgency=Urgency.FOLLOWED, to=CHANNEL, purpose=""):
    wanted = [(PAPERS[n].id, 1) for n in numbers]
    return await lab.database.write(pages.want, to, wanted, urgency, lab.clock.now(), purpose)


async def read(lab):
    """Work through the queue, and return the numbers of all papers that have been asked for."""
    await read_waiting(lab.resources)
    return [int(name[5:10]) for name in lab.arxiv.pages_asked()]


async def page(lab, number):
    return (await lab.database.read(pages.get, [key := (PAPERS[number].id, 1)])).get(key)


@both_engines
async def test_the_most_urgent_page_comes_first_and_asking_again_only_raises(lab):
    for number, urgency in enumerate(reversed(Urgency), 1):
        await want(lab, [number], urgency)
    await want(lab, [5], Urgency.SCAN)
    await want(lab, [1], Urgency.DOUBTFUL)
    assert await read(lab) == [5, 4, 1, 3, 2]


@both_engines
async def test_destinations_take_turns_however_they_ask(lab):
    for number in range(1, 6):
        await want(lab, [number])
    await want(lab, [11, 12, 1], to=OTHER)
    assert await read(lab) == [1, 2, 11, 3, 12, 4, 5]
    assert await want(lab, [1, 11]) == []
    assert await lab.database.read(pages.count_waiting, OTHER) == 0


@both_engines
async def test_a_backlog_waits_behind_todays_papers_and_is_bounded(lab, monkeypatch):
    monkeypatch.setattr(pages, "MOST_REQUESTS", 4)
    await want(lab, [9], Urgency.SCAN, OTHER)
    await want(lab, [1, 2, 3], Urgency.SCAN)
    lab.clock.advance(days=1)
    await want(lab, [4, 5], Urgency.SCAN)
    assert await read(lab) == [4, 5, 9, 1, 2]


@both_engines
@pytest.mark.parametrize("urgency", [Urgency.COMMAND, Urgency.DOUBTFUL])
async def test_one_destinations_urgent_pages_cannot_hold_up_anothers(lab, monkeypatch, urgency):
    monkeypatch.setattr(pages, "MOST_AHEAD", 2)
    await want(lab, [1, 2, 3], urgency)
    await want(lab, [4, 5, 6], urgency)
    await want(lab, [11], to=OTHER)
    assert await read(lab) == [1, 2, 3, 4, 11, 5, 6]


async def test_a_retry_whose_paper_is_gone_leaves_the_queue(lab, monkeypatch):
    lab.arxiv.fail("html", status=500)
    await want(lab, [1])
    await read(lab)
    lab.clock.advance(minutes=10)
    monkeypatch.setattr("storage.papers.papers.versions_of", lambda *_: {})
    assert await read(lab) == [1]
    assert await lab.database.read(pages.count_waiting, CHANNEL) == 0


async def test_one_reading_lasts_five_minutes(lab):
    lab.read_pages(interval=3)
    start = lab.clock.now()
    await want(lab, PAPERS)
    assert len(await read(lab)) == 20
    assert lab.clock.now() - start == timedelta(minutes=5)


@both_engines
@pytest.mark.parametrize("fault", [{"status": 500}, {"cut": True}, {"hang": True}])
async def test_a_page_that_fails_stops_no_other_and_is_tried_later(lab, fault):
    lab.read_pages(seconds=0.5 if "hang" in fault else 30)
    lab.arxiv.add_page(PAPERS[1], sections=["Introduction"])
    lab.arxiv.fail("html", **fault)
    await want(lab, [1, 2])
    assert await read(lab) == await read(lab) == [1, 2]
    lab.clock.advance(minutes=10)
    assert await read(lab) == [1, 2, 1]
    assert (await page(lab, 1)).problem == ""


async def test_a_page_is_given_up_after_four_tries_until_a_person_asks(lab):
    lab.arxiv.fail("html", status=500, times=None)
    await want(lab, [1])
    for _ in range(6):
        await read(lab)
        lab.clock.advance(hours=1)
    await lab.ask(f"paper {PAPERS[1].id}")
    assert await read(lab) == [1] * 4
    lab.clock.advance(days=1)
    await lab.ask(f"paper {PAPERS[1].id}")
    assert await read(lab) == [1] * 5


@pytest.mark.parametrize(
    ("html", "problem"),
    [
        (None, ABSENT),
        (b"<html><body>Submitted as HTML</body></html>", "LaTeXML"),
        (html_page(paper(title="A template for authors", abstract="Fill it in.")), "another"),
        (b" " * 10_000_001, "too large"),
    ],
    ids=["absent", "plain", "template", "huge"],
)
async def test_a_useless_page_is_fetched_once(lab, html, problem):
    if html:
        lab.arxiv.add_page(PAPERS[1], html)
    for _ in range(2):
        await want(lab, [1])
        assert await read(lab) == [1]
        lab.clock.advance(days=2)
    assert problem in (await page(lab, 1)).problem


async def test_a_bug_in_the_reader_costs_one_page(lab, monkeypatch):
    monkeypatch.setattr("bot.papers.pages.reader.read_page", lambda *_: 1 / 0)
    lab.arxiv.add_page(PAPERS[1])
    await want(lab, [1, 2])
    assert await read(lab) == [1, 2]
    assert "ZeroDivisionError" in (await page(lab, 1)).problem


@both_engines
async def test_each_asker_is_told_once_even_if_a_command_read_the_page(lab, monkeypatch):
    told = []

    async def tell(_, address, page):
        told.append((address, page[0]))
        if address == CHANNEL:
            raise ValueError

    monkeypatch.setitem(page_reading.ON_ARRIVAL, "test", tell)
    for address in (CHANNEL, OTHER):
        await want(lab, [1], to=address, purpose="test")
    await lab.ask(f"paper {PAPERS[1].id}")
    assert await read(lab) == await read(lab) == [1]
    assert told == [(CHANNEL, PAPERS[1].id), (OTHER, PAPERS[1].id)]
    assert "ValueError" in await lab.say("status")
    assert "ValueError" not in await lab.say("status", OTHER)


@both_engines
async def test_outlines_expire_unless_they_are_a_followed_persons(lab):
    async def after(days):
        for _ in range(days):
            lab.clock.advance(days=1)
            await tidy(lab.resources, timedelta(days=180))
        return set(await lab.database.read(pages.get, wanted))

    await lab.ask("follow Ada Quill --anyone")
    await lab.feed(hers := paper(40))
    wanted = [(hers.id, 1), (PAPERS[1].id, 1)]
    await lab.database.write(pages.want, CHANNEL, wanted, Urgency.SCAN, lab.clock.now())
    await read(lab)
    await want(lab, [2], to=OTHER)
    assert await after(13) == set(wanted)
    assert await lab.database.read(pages.count_waiting, OTHER) == 0
    assert await after(2) == {wanted[0]}
    await want(lab, [3])
    await lab.ask("forget --yes")
    assert await lab.database.read(pages.count_waiting, CHANNEL) == 0
    assert await after(1) == set()


async def test_the_operator_hears_once_when_unreadable_pages_jump(lab):
    for number, each in PAPERS.items():
        if number <= 14 and number % 7:
            lab.arxiv.add_page(each, sections=["Introduction"])
        elif number > 14:
            lab.arxiv.add_page(each, b"<html><body>A new converter</body></html>")
    await want(lab, range(1, 15))
    await lab.tick()
    status = await lab.ask("status")
    assert "Of the last 14, 14% could not be read." in text_of(status.cards)
    assert status.data["failing"] == []
    await want(lab, PAPERS)
    for _ in range(3):
        await lab.tick()
        lab.clock.advance(minutes=11)
    [alarm] = lab.chat.cards("COPS")
    assert "18 of the last 30 pages could not be read" in text_of([alarm])
    assert "LaTeXML" in text_of([alarm])
