import asyncio

from tests.lab import paper
from tests.standins.openalex import KEY, OpenAlexStandIn
from tests.standins.slack import SlackStandIn


async def test_beside_a_mirror_of_arxiv_it_stays_closed(byline, arxiv):
    assert "OpenAlex: not contacted, as BYLINE_ARXIV_URL is set" in await byline.ok("doctor")


async def test_doctor_tells_of_credits_and_outages(byline, arxiv):
    async with OpenAlexStandIn() as openalex:
        byline.set(**openalex.env)
        assert "OpenAlex answers: 1,000 of today's 1,000" in await byline.ok("doctor")
        openalex.spend(1000)
        assert "FAIL  OpenAlex answers: 0 of" in (await byline("doctor")).out
        byline.set(OPENALEX_API_KEY=KEY)
        assert "9,000 of today's 10,000" in await byline.ok("doctor")
        openalex.down = 503
        assert "FAIL  OpenAlex is failing (HTTP 503)" in (await byline("doctor")).out


async def test_under_cron_a_silent_openalex_holds_up_no_digest(byline, arxiv, monkeypatch):
    monkeypatch.setattr("bot.service.once.GRACE_SECONDS", 0.05)
    async with OpenAlexStandIn() as openalex, SlackStandIn() as slack:
        byline.set(**openalex.env, **slack.env)
        to = ("--to", f"slack:{(channel := slack.add_channel('papers'))}")
        await byline.ok("follow", "Ada Quill 0000-0002-1825-0097", "--anyone", *to)
        await byline.ok("poll", byline.feed(paper(1)))
        openalex.down = "hang"
        running = asyncio.create_task(byline("run", "--once"))
        await slack.wait_for(lambda: "2611.00001" in str([m.text for m in slack.messages(channel)]))
        assert not running.done()
        openalex.down = 503
        assert (await running).status == 0


async def test_skipping_after_a_restore_needs_every_source_to_be_read(byline, arxiv):
    async with OpenAlexStandIn() as openalex:
        byline.set(**openalex.env)
        await byline.ok("follow", "Ada Quill 0000-0002-1825-0097", "--anyone")
        await byline.ok("settings", "--sources", "all")
        await byline.ok("poll", byline.feed(paper(1)))
        openalex.down = 503
        result = await byline("poll", "--skip")
        assert result.status == 1 and "Nothing was skipped" in result.err
        byline.set(BYLINE_SOURCES="arxiv")
        assert "Skipped 1 waiting paper" in await byline.ok("poll", "--skip")
