from datetime import UTC, datetime

import pytest

from tests.acceptance.site import Site
from tests.standins.arxiv import ArxivStandIn
from tests.standins.discord import DiscordStandIn
from tests.standins.slack import SlackStandIn


@pytest.fixture
async def site(tmp_path, database, database_url):
    """Not yet started. Whatever a test does, no platform may refuse Byline, and nothing crash."""
    async with (
        ArxivStandIn(today=datetime.now(UTC).date()) as arxiv,
        SlackStandIn() as slack,
        DiscordStandIn() as discord,
    ):
        slack.settle = 0.02
        site = Site(tmp_path, database, database_url, arxiv, slack, discord)
        yield site
        await site.stop()
    assert slack.refusals + discord.refusals == []
    assert "Traceback" not in site.log.read_text(encoding="utf-8")
