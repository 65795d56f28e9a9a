"""A source is one declaration: a made-up one gets its polls, look-ups, status and check."""

from datetime import timedelta

import pytest

from bot import registry
from bot.base.declarations import Lazy, PeriodicTask, SourceSpec
from bot.errors import Failure
from bot.papers.library import Library
from bot.papers.other_sources import OutsidePaper
from bot.settings import Settings
from bot.sources.resources import Resources
from bot.text.ids import Ref
from storage.records import Paper
from tests.lab import paper

ALMANAC = Paper("doi:10.1000/tides", 1, "Tide tables", "Ada Quill")


class Client:
    def __init__(self):
        self.calls, self.down = [], False

    def ask(self, what):
        self.calls.append(what)
        if self.down:
            raise Failure("The almanac is down.")

    async def close(self):
        self.calls.append("close")


@pytest.fixture
def almanac(monkeypatch):
    client = Client()

    async def poll(resources, digest_sender, progress):
        resources.sources["almanac"]().ask("poll")
        return "Read the almanac."

    async def task(context):
        context.resources.sources["almanac"]().ask("task")

    async def status(context):
        return ["The almanac is open."], {"almanac": "open"}

    async def check(resources, settings):
        return True, "The almanac answers."

    async def look_up(resources, paper_id, asker):
        client.ask(paper_id)
        return OutsidePaper(ALMANAC) if paper_id == ALMANAC.id else None

    tasks = (PeriodicTask("Reading the almanac", task, timedelta(days=1)),)
    source = SourceSpec(
        "almanac", "Almanac", poll, status, check, tasks, lambda *_: client, look_up
    )
    both = [*registry.sources(), source]
    monkeypatch.setattr(registry, "sources", lambda: both)
    return client


async def test_every_command_reaches_a_declared_source(byline, arxiv, almanac):
    assert "Read the almanac." in await byline.ok("poll")
    await byline.ok("run", "--once")
    assert almanac.calls == ["poll", "close", "task", "close"]
    assert "The almanac is open." in await byline.ok("status")
    assert "The almanac answers." in await byline.ok("doctor")


async def test_its_outage_shows_but_harms_no_digest(byline, arxiv, almanac):
    almanac.down = True
    await byline.ok("follow", "Ada Quill", "--anyone")
    assert "Almanac was not read" in (await byline("poll")).err
    await byline.ok("poll", byline.feed(paper(1)))
    assert "2611.00001" in await byline.ok("run", "--once")
    assert "Reading the almanac has failed" in await byline.ok("status")


async def test_only_listed_sources_are_contacted(byline, arxiv, almanac):
    byline.set(BYLINE_SOURCES="arXiv")
    await byline.ok("run", "--once")
    assert "Almanac: not contacted, as BYLINE_SOURCES" in await byline.ok("doctor")
    assert almanac.calls == []
    arxiv.requests.clear()
    byline.set(BYLINE_SOURCES="almanac")
    for command in (["poll"], ["run", "--once"], ["doctor"]):
        await byline.ok(*command)
    assert (arxiv.requests, almanac.calls[0]) == ([], "poll")
    byline.set(BYLINE_SOURCES="arxiv, arvix")
    assert "BYLINE_SOURCES: It should list" in (await byline("poll")).refusal(2)


def test_beside_a_mirror_a_source_needs_its_own_address():
    nothing = Lazy("")
    source = SourceSpec("other", "Other", nothing, nothing, nothing, address="slack_api_url")
    mirror = {"arxiv_url": "http://localhost:1"}
    assert not Settings().why_off(source)
    assert "BYLINE_SLACK_API_URL is not" in Settings(**mirror).why_off(source)
    assert not Settings(**mirror, slack_api_url="http://localhost:2").why_off(source)


async def test_a_paper_that_is_not_on_arxiv_is_looked_up_there_and_kept(lab, almanac):
    lab.arxiv.publish(paper(1))
    resources = Resources(lab.database, lab.resources.arxiv, lab.clock, sources={"almanac": Client})
    refs = [Ref(ALMANAC.id, None), Ref("2611.00001", None)]
    for _ in range(2):
        known, trouble = await Library(resources).versions(refs)
        assert (set(known), trouble) == ({ALMANAC.id, "2611.00001"}, "")
    assert almanac.calls == [ALMANAC.id]
