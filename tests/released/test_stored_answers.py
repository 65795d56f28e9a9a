"""Answers that the last release stored still decide, and still count as evidence."""

from contextlib import closing

import pytest

from storage.database import Database
from tests.lab import Lab, paper
from tests.released.fill import LONG
from tests.released.samples import fill
from tests.standins.arxiv import ArxivStandIn
from tests.support import FakeClock, both_engines

pytestmark = pytest.mark.filterwarnings("ignore:.*(expression-based|Did not recognize type)")


@both_engines
async def test_a_confirmed_team_is_posted_and_a_rejected_one_is_not(database_url):
    fill(database_url, "0012")
    clock = FakeClock()
    clock.advance(days=1)
    with closing(Database(database_url)) as database:
        database.migrate()
        async with ArxivStandIn(clock=clock) as arxiv:
            lab = Lab(database, clock, arxiv, offline=True)
            await lab.ask(f"follow Wei Wang --as {LONG}")
            await lab.feed(
                paper(3, 2, "Wei Wang, Kim Oak", title="Quite another title"),
                paper(7, authors="Wei Wang, Ann Lee"),
                paper(8, authors="Wei Wang, Kim Oak"),
            )
            posted = {id for id, _, _ in await lab.digest()}
            assert {"2611.00002", "2611.00007"} <= posted
            assert posted.isdisjoint({"2611.00003", "2611.00008"})
            assert "2611.00008" in await lab.say("review")
            await lab.close()
