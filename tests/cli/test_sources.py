"""A source other than arXiv gets its polls, look-ups, status and check, and can be turned off."""

import pytest

from bot.base.declarations import SourceSpec
from bot.papers.finder import PaperFinder
from bot.settings import Settings
from bot.text.ids import Ref
from tests.lab import paper
from tests.standins.openalex import OpenAlexStandIn, work


@pytest.fixture
async def source(byline, arxiv):
    """OpenAlex, with a followed person's profile to read."""
    async with OpenAlexStandIn() as openalex:
        openalex.add(work(1, "Tide tables"))
        byline.set(**openalex.env)
        await byline.ok("follow", "https://openalex.org/A1", "--anyone")
        await byline.ok("settings", "--sources", "all")
        openalex.requests.clear()
        yield openalex


async def test_every_command_reaches_it(byline, source):
    assert "OpenAlex" in await byline.ok("poll")
    polled = len(source.requests)
    await byline.ok("run", "--once")
    assert 0 < polled < len(source.requests)
    assert "OpenAlex: " in await byline.ok("status")
    assert "OpenAlex answers" in await byline.ok("doctor")


async def test_its_outage_shows_but_harms_no_digest(byline, source):
    source.down = 503
    assert "OpenAlex was not read" in (await byline("poll")).err
    await byline.ok("poll", byline.feed(paper(1)))
    assert "2611.00001" in await byline.ok("run", "--once")
    assert "OpenAlex has failed" in await byline.ok("status")


async def test_only_listed_sources_are_contacted(byline, arxiv, source):
    byline.set(BYLINE_SOURCES="arXiv")
    await byline.ok("run", "--once")
    assert "OpenAlex: not contacted, as BYLINE_SOURCES" in await byline.ok("doctor")
    assert source.requests == []
    arxiv.requests.clear()
    byline.set(BYLINE_SOURCES="openalex")
    for command in (["poll"], ["run", "--once"], ["doctor"]):
        await byline.ok(*command)
    assert arxiv.requests == [] != source.requests
    byline.set(BYLINE_SOURCES="arxiv, arvix")
    assert "BYLINE_SOURCES: It should list" in (await byline("poll")).refusal(2)


def test_beside_a_mirror_a_source_needs_its_own_address():
    source = SourceSpec("other", "Other", address="slack_api_url")
    mirror = {"arxiv_url": "http://localhost:1"}
    assert not Settings().why_off(source)
    assert "BYLINE_SLACK_API_URL is not" in Settings(**mirror).why_off(source)
    assert not Settings(**mirror, slack_api_url="http://localhost:2").why_off(source)


async def test_a_paper_that_is_not_on_arxiv_is_looked_up_there_and_kept(lab, openalex):
    lab.arxiv.publish(paper(1))
    openalex.add(work(1, "Tide tables"))
    ids = {"doi:10.1234/w1", "2611.00001"}
    for _ in range(2):
        known, trouble = await PaperFinder(lab.resources).versions([Ref(id, None) for id in ids])
        assert (set(known), trouble) == (ids, "")
    assert len(openalex.requests) == 1
