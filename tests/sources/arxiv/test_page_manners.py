"""Pages are fetched as robots.txt allows, at one pace, within a budget, and never after a ban."""

import asyncio
from itertools import pairwise

import pytest

from bot.base.clock import Clock
from bot.errors import Failure
from bot.papers.pages.fetching import fetch_now, page_html
from bot.service.page_reading import read_waiting
from bot.sources.arxiv.client import Arxiv
from bot.sources.arxiv.listing import Forbidden
from bot.sources.arxiv.pages import PageClient
from bot.sources.resources import Resources
from storage.papers import pages
from storage.papers.pages import ABSENT, Urgency
from tests.lab import CHANNEL, paper
from tests.support import both_engines

PAPERS = [paper(n) for n in range(1, 9)]
PAGES = [(each.id, 1) for each in PAPERS]


@pytest.fixture
async def lab(lab):
    lab.read_pages()
    await lab.ask("schedule daily 09:00")
    await lab.feed(*PAPERS)
    for each in PAPERS:
        lab.arxiv.add_page(each, sections=["Introduction"])
    return lab


async def read(lab, count=3, urgency=Urgency.FOLLOWED):
    """Queue the first pages and work through the queue. Returns each tried page's problem."""
    await lab.database.write(pages.want, CHANNEL, PAGES[:count], urgency, lab.clock.now())
    await read_waiting(lab.resources)
    tried = await lab.database.read(pages.get, PAGES)
    return [tried[page].problem for page in PAGES if page in tried]


def gaps(lab):
    return [round(b.time - a.time, 3) for a, b in pairwise(lab.arxiv.page_requests)]


@pytest.mark.parametrize(
    ("delay", "pace"), [("", 15), ("Crawl-delay: 2", 15), ("Crawl-delay: 40", 40)]
)
async def test_the_pace_is_five_intervals_or_what_robots_txt_asks_if_longer(lab, delay, pace):
    lab.read_pages(interval=3)
    lab.arxiv.robots += delay
    assert await read(lab) == ["", "", ""]
    assert gaps(lab) == [pace] * 3


@pytest.mark.parametrize(
    "rules",
    [
        "User-agent: *\nDisallow: /",
        "User-agent: *\nAllow: /\nDisallow: /html",
        "User-agent: *\nAllow: /\n\nUser-agent: byline\nDisallow: /h*/",
    ],
)
async def test_nothing_is_read_while_robots_txt_forbids_it(lab, rules):
    lab.arxiv.robots = rules
    assert await read(lab) == []
    assert "robots.txt forbids" in await lab.say("status")
    lab.arxiv.robots = None
    assert await read(lab) == []
    lab.clock.advance(days=1)
    assert await read(lab) == ["", "", ""]
    assert len(lab.arxiv.requests_to("robots")) == 2


async def test_one_forbidden_page_stops_no_other(lab):
    lab.arxiv.robots += f"Disallow: /html/{PAPERS[0].id}"
    assert await read(lab) == [ABSENT, "", ""]
    assert len(lab.arxiv.pages_asked()) == 2


@pytest.mark.parametrize("fault", [{"status": 500}, {"status": 503}, {"drop": True}])
async def test_no_page_is_read_until_robots_txt_has_been(lab, fault):
    lab.arxiv.fail("robots", **fault)
    assert await read(lab) == []
    lab.clock.advance(minutes=10)
    assert await read(lab) == ["", "", ""]


async def test_the_operator_hears_if_robots_txt_stays_unreadable(lab):
    lab.arxiv.fail("robots", status=500, times=None)
    await read(lab)
    for _ in range(12):
        await lab.tick()
        lab.clock.advance(minutes=11)
    [alarm] = lab.chat.cards("COPS")
    assert "not serving pages" in str(alarm)


async def test_a_403_stops_pages_for_hours_and_tells_the_operator_but_spares_the_harvest(lab):
    lab.arxiv.fail("html", status=403)
    await read(lab)
    lab.clock.advance(hours=5)
    await lab.ask(f"paper {PAPERS[4].id}")
    await lab.tick()
    assert len(lab.arxiv.pages_asked()) == 1
    assert lab.arxiv.requests_to("oai")
    assert "HTTP 403" in str(lab.chat.cards("COPS"))
    lab.clock.advance(hours=1)
    assert await read(lab) == [""] * 4
    assert (await lab.ask("status")).data["failing"] == []


async def test_a_ban_of_the_harvest_stops_pages_too(lab):
    lab.arxiv.fail("oai", status=403)
    with pytest.raises(Forbidden):
        await lab.resources.arxiv.paper("2601.00001")
    assert await read(lab) == []
    assert lab.arxiv.page_requests == []


async def test_a_private_source_is_no_ban(lab):
    lab.arxiv.add_page(PAPERS[0], private=True)
    assert await read(lab) == [ABSENT, "", ""]


@pytest.mark.parametrize("status", [429, 503])
async def test_retry_after_holds_every_page(lab, status):
    lab.arxiv.fail("html", status=status, retry_after=600)
    await read(lab)
    lab.clock.advance(seconds=590)
    assert await read(lab) == [f"arXiv answered HTTP {status}."]
    lab.clock.advance(seconds=11)
    assert await read(lab) == ["", "", ""]


async def test_an_outage_pauses_the_reading(lab):
    lab.arxiv.fail("html", status=502, times=None)
    assert len(await read(lab, 8)) == 5
    assert "not serving pages" in await lab.say("status")


@both_engines
async def test_the_budget_lasts_a_day_and_scans_leave_some_for_people(lab):
    lab.read_pages(per_day=7)
    assert len(await read(lab, 8, Urgency.SCAN)) == 6
    assert "kept for followed papers" in await lab.say("status")
    await fetch_now(lab.resources, CHANNEL, PAGES, 60, "")
    assert len(lab.arxiv.pages_asked()) == 7
    with pytest.raises(Failure, match="budget"):
        await page_html(lab.resources, PAPERS[0], "", 60)
    lab.clock.advance(days=1)
    assert len(await read(lab, 0)) == 8


@both_engines
async def test_processes_keep_one_pace_and_fetch_no_page_twice(lab):
    clock, url = Clock(), lab.arxiv.url
    lab.arxiv._clock = clock
    await lab.database.write(pages.want, CHANNEL, PAGES[:3], Urgency.FOLLOWED, clock.now())
    processes = [
        Resources(
            lab.database,
            Arxiv(lab.database, clock, base_url=url),
            clock,
            pages=PageClient(lab.database, clock, url, 0.01, 100),
        )
        for _ in range(3)
    ]
    await asyncio.gather(
        read_waiting(processes[0]),
        read_waiting(processes[1]),
        fetch_now(processes[2], CHANNEL, PAGES[:3], 60, ""),
    )
    for each in processes:
        await each.close()
    assert len(lab.arxiv.page_requests) == 4
    assert min(gaps(lab)) >= 0.05


async def test_a_hanging_page_keeps_no_look_up_or_harvest_waiting(lab):
    lab.arxiv.fail("html", hang=True)
    lab.arxiv.publish(unseen := paper(20))
    reading = asyncio.create_task(read(lab, 1))
    while not lab.arxiv.pages_asked():
        await asyncio.sleep(0.01)
    assert (await lab.resources.arxiv.paper(unseen.id)).title == unseen.title
    await lab.harvest()
    assert not reading.done()
    lab.arxiv.heal()
    assert await reading == [""]


async def test_a_page_for_a_question_takes_its_turn_and_is_not_kept(lab):
    assert b"ltx_document" in await page_html(lab.resources, PAPERS[0], "", 60)
    assert (await lab.ask("status")).data["pages"]["today"] == 1
    assert await lab.database.read(pages.get, PAGES) == {}
