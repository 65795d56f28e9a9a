import asyncio
from datetime import timedelta
from itertools import pairwise

import pytest

from bot.base.ratelimit import shared, waiting
from bot.base.ratelimit.fairness import Priority
from bot.base.ratelimit.limiter import RateLimiter
from bot.base.ratelimit.waiting import willing_to_wait
from bot.sources.arxiv.fetching import LIMITER_KEY
from bot.sources.arxiv.listing import ArxivError, Forbidden
from storage.database import StorageError
from tests.sources.arxiv.samples import paper
from tests.support import both_engines

pytestmark = both_engines


@pytest.fixture
def slow_page(database, clock):
    """Another process's request, for as long as this is entered."""
    limiter = RateLimiter(database, clock, "arXiv", 3, LIMITER_KEY)
    return limiter.slot("OAI-PMH service", Priority.HARVEST, seconds=3600)


async def test_all_requests_of_all_processes_share_one_pace(arxiv, connect):
    clients = [connect(lookup=600), connect(lookup=600)]
    arxiv.fail(delay=0.005, times=None)
    history = [clients[n % 2].by_authors(["Ann Lee"], turn=Priority.BACKGROUND) for n in range(20)]
    await asyncio.gather(*history, *(clients[0].search("graphs") for _ in range(3)))
    assert (len(arxiv.requests), arxiv.most_at_once) == (23, 1)
    assert min(b.time - a.time for a, b in pairwise(arxiv.requests)) >= 3 - 1e-6


async def test_waiting_in_the_queue_counts_towards_a_look_ups_time(arxiv, connect, slow_page):
    async with slow_page:
        with pytest.raises(ArxivError, match="waiting for its turn"):
            await connect(lookup=0.05).search("graphs")
    assert not arxiv.requests


async def test_a_403_is_obeyed_even_if_the_database_fails_to_store_it(arxiv, client, monkeypatch):
    def fail(*args):
        raise StorageError("The disk is full.")

    monkeypatch.setattr(shared.Process, "release", fail)
    arxiv.fail(status=403)
    for _ in range(2):
        with pytest.raises(Forbidden):
            await client.search("graphs")
    assert len(arxiv.requests) == 1


async def test_a_look_up_behind_a_slow_page_says_so_once_and_keeps_its_time(
    arxiv, connect, monkeypatch
):
    async def tell(reason):
        told.append((len(arxiv.requests), reason.partition(",")[0]))
        await asyncio.sleep(1.1)  # longer than the look-up may take
        arxiv.heal()

    monkeypatch.setattr(waiting, "TELL_AFTER_SECONDS", 0.01)
    arxiv.publish(paper())
    arxiv.fail(hang=True)
    client, told = connect(lookup=1), []
    page = asyncio.ensure_future(anext(client.harvest(arxiv.today)))
    while not arxiv.requests:
        await asyncio.sleep(0.01)
    async with willing_to_wait("U1", tell):
        assert await client.paper("2611.00001", asker="U1") is not None
    assert (told, len((await page).sightings)) == ([(1, "Waiting for arXiv")], 1)


async def test_a_digest_within_a_command_does_not_wait(connect, slow_page):
    async with slow_page, willing_to_wait("U1", None):
        with pytest.raises(ArxivError, match="waiting for its turn"):
            await connect(lookup=0.05).search("graphs", asker="digests")


async def test_another_process_keeps_the_same_holds(database, clock, client):
    other = RateLimiter(database, clock, "arXiv", 3, LIMITER_KEY)
    async with other.slot("service", Priority.LOOKUP, seconds=60):
        until = other.hold(shared.EVERYTHING, timedelta(hours=1))
    assert await client.blocked_until() == until
    with pytest.raises(Forbidden):
        await client.search("graphs")
