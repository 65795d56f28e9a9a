import gzip
import re
from datetime import timedelta
from email.utils import format_datetime
from itertools import pairwise

import pytest

from bot.sources.arxiv import fetching, harvest
from bot.sources.arxiv.client import Arxiv
from bot.sources.arxiv.limits import (
    MAX_REPEATED_PAGES,
    MAX_REPLY_BYTES,
    MB,
    Timeouts,
)
from bot.sources.arxiv.listing import ArxivError, Forbidden, Offline, TooSlow
from bot.sources.arxiv.sets import subsets
from bot.text.taxonomy import ARCHIVES
from tests.sources.arxiv.samples import TODAY, gathered, ids, paper, papers
from tests.standins.arxiv import ArxivStandIn, Fault, oai_document, rss_document
from tests.standins.arxiv_documents import oai_error
from tests.support import DATA, needs_data

FIVE = [p.id for p in papers(5)]


def later_page(request):
    return "resumptionToken" in request.params


def gaps(requests):
    return [b.time - a.time for a, b in pairwise(requests)]


@pytest.fixture
def three_pages(arxiv):
    arxiv.page_size = 2
    arxiv.publish(*papers(5))


async def test_a_harvest_reads_every_page_since_a_day_at_a_limited_rate(arxiv, client, three_pages):
    arxiv.publish(paper(8), paper(9), day=TODAY - timedelta(days=30))
    arxiv.touch("2611.00009")
    assert ids(*await gathered(client.harvest(TODAY))) == [*FIVE, "2611.00009"]
    assert (gaps(arxiv.requests), client.requests) == ([3, 3], 3)
    assert arxiv.requests[0].headers["User-Agent"].startswith("Byline/")


async def test_a_quiet_day_is_one_empty_page(client):
    (page,) = await gathered(client.harvest(TODAY))
    assert (page.day, page.sightings) == (TODAY, ())


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 429},
        {"status": 406},
        {"status": 503, "retry_after": "soon"},
        {"truncate": True},
        {"cut": True},
        {"drop": True},
        {"body": b""},
        {"body": b"<html>Busy</html>"},
        {"body": oai_document([], TODAY)},
        {"body": rss_document([], TODAY)},
    ],
    ids=lambda fault: str(fault)[:30],
)
async def test_a_failing_page_is_tried_again_with_back_off(arxiv, client, three_pages, fault):
    arxiv.fail("oai", times=3, when=later_page, **fault)
    assert ids(*await gathered(client.harvest(TODAY))) == FIVE
    assert gaps(arxiv.requests) == [3, 3, 6, 12, 3]


async def test_a_harvest_that_breaks_off_gives_its_pages_and_raises(arxiv, client, three_pages):
    arxiv.fail("oai", status=406, times=None, when=later_page)
    pages = []
    with pytest.raises(ArxivError, match="HTTP 406"):
        await gathered(client.harvest(TODAY), pages)
    assert ids(*pages) == FIVE[:2]


@pytest.mark.parametrize("status", [301, 304, 404])
async def test_an_answer_that_will_not_change_is_not_asked_for_again(arxiv, client, status):
    arxiv.fail(status=status)
    with pytest.raises(ArxivError, match=f"HTTP {status}"):
        await gathered(client.harvest(TODAY))
    assert client.requests == 1


async def test_an_error_sent_with_200_is_a_failure(client):
    with pytest.raises(ArxivError, match="badArgument"):
        await gathered(client.harvest(TODAY + timedelta(days=1)))


@pytest.mark.parametrize("as_date", [False, True])
async def test_retry_after_is_honoured_as_sent(arxiv, client, clock, as_date):
    then = format_datetime(clock.now() + timedelta(seconds=40), usegmt=True)
    arxiv.fail(status=503, retry_after=then if as_date else 40)
    await gathered(client.harvest(TODAY))
    assert gaps(arxiv.requests) == [40]


@pytest.mark.parametrize(
    ("sent", "held"), [(3600, timedelta(hours=1)), (10**400, timedelta(days=1))]
)
async def test_a_long_retry_after_ends_the_attempt_and_binds_other_processes(
    arxiv, connect, clock, sent, held
):
    arxiv.fail("oai", status=503, retry_after=sent)
    start = clock.now()
    for client in (connect(), connect()):
        with pytest.raises(ArxivError, match=f"before {start + held:%Y-%m-%d %H:%M}"):
            await gathered(client.harvest(TODAY))
    assert len(arxiv.requests) == 1
    assert len(await gathered(client.feeds())) == 4
    clock.time = start + held
    assert await gathered(client.harvest(TODAY))


async def test_a_token_that_expires_at_midnight_restarts_the_harvest(arxiv, client, three_pages):
    pages = []
    async for page in client.harvest(TODAY):
        pages.append(page)
        arxiv.today = TODAY + timedelta(days=1)
    assert ids(*pages) == FIVE[:2] + FIVE


async def test_a_harvest_restarts_only_once(arxiv, client, three_pages):
    arxiv.fail(body=oai_error("badResumptionToken", "No.", TODAY), times=None, when=later_page)
    with pytest.raises(ArxivError, match="badResumptionToken"):
        await gathered(client.harvest(TODAY))
    assert client.requests == 4


@pytest.mark.parametrize(
    ("page", "requests", "cause"),
    [
        (lambda n: ([paper(n)], "same"), 2, "repeating"),
        (lambda n: ([paper(n)], str(n % 2)), 3, "repeating"),
        (lambda n: ([paper()], str(n)), MAX_REPEATED_PAGES, "repeating"),
        (lambda n: ([], str(n)), MAX_REPEATED_PAGES, "repeating"),
        (lambda n: ([paper(n)], str(n)), 6, "limit of 6 pages"),
    ],
)
async def test_endless_tokens_end(arxiv, client, monkeypatch, page, requests, cause):
    def next_page(request):
        records, token = page(len(arxiv.requests))
        return Fault(body=oai_document(records, TODAY, token=token))

    monkeypatch.setattr(harvest, "MAX_PAGES", 6)
    arxiv.fail_by(next_page)
    with pytest.raises(ArxivError, match=cause):
        await gathered(client.harvest(TODAY))
    assert client.requests == requests


@pytest.mark.parametrize("packed", [False, True])
async def test_an_oversized_reply_is_refused(arxiv, client, monkeypatch, packed):
    monkeypatch.setattr(harvest, "FEED_GROUPS", [("cs",)])
    monkeypatch.setattr(harvest, "FEED_ATTEMPTS", 1)
    pack = gzip.compress if packed else bytes
    body = pack(rss_document([], TODAY)) + pack(b" " * MB) * (MAX_REPLY_BYTES // MB)
    arxiv.fail(body=body)
    with pytest.raises(ArxivError, match="limit of 32 MB"):
        await gathered(client.feeds())


@pytest.mark.parametrize(("fault", "limit"), [("hang", "stall"), ("drip", "request")])
async def test_a_stalled_socket_times_out_and_is_tried_again(arxiv, connect, fault, limit):
    arxiv.publish(paper())
    arxiv.fail(**{fault: True})
    assert ids(*await gathered(connect(**{limit: 0.2}).harvest(TODAY))) == ["2611.00001"]


async def test_a_server_that_never_answers_does_not_stop_the_next_poll(arxiv, connect):
    arxiv.fail(hang=True, times=None)
    hasty = connect(page=0.1, feed=0.1)
    for listings in (hasty.harvest(TODAY), hasty.feeds()):
        with pytest.raises(ArxivError, match=r"timed out|turn"):
            await gathered(listings)
    arxiv.heal()
    await hasty.close()
    assert await gathered(connect().harvest(TODAY))


async def test_with_arxiv_unreachable_harvest_and_feeds_give_up_in_two_minutes(database, clock):
    async with ArxivStandIn() as gone:
        client = Arxiv(database, clock, base_url=gone.url)
    start = clock.now()
    for listings in (client.harvest(TODAY), client.feeds()):
        with pytest.raises(ArxivError, match="cannot be reached"):
            await gathered(listings)
    await client.close()
    assert timedelta(seconds=30) < clock.now() - start <= timedelta(minutes=2)


def test_the_default_time_outs_outlast_arxivs_cdn_twice_and_the_feeds_stay_quick():
    limits = Timeouts()
    assert limits == Timeouts.allowing(limits.stall)
    assert 183 < limits.stall < limits.request and 2 * limits.stall < limits.page
    assert limits.feed + limits.feed / 3 * (len(harvest.FEED_GROUPS) - 1) <= 48


async def test_only_a_harvest_page_may_be_silent_for_long(arxiv, connect, monkeypatch):
    monkeypatch.setattr(fetching, "QUICK_SILENCE_SECONDS", 0.1)
    arxiv.fail(delay=0.3, times=None)
    client = connect()
    assert await gathered(client.harvest(TODAY))
    with pytest.raises(ArxivError, match="timed out"):
        await client.search("graphs")


@pytest.mark.parametrize(("subset", "attempts"), [("", 2), ("cs", 2), ("econ", 3)])
async def test_what_can_be_split_is_given_up_after_two_time_outs(arxiv, client, subset, attempts):
    arxiv.first_byte = lambda _: 200
    with pytest.raises(TooSlow, match="HTTP 503"):
        await gathered(client.harvest(TODAY, TODAY, subset))
    assert client.requests == attempts


@needs_data
def test_the_sets_are_arxivs_own_and_leave_out_nothing():
    real = set(re.findall("<setSpec>(.*?)<", (DATA / "arxiv/oai/new_ListSets.xml").read_text()))
    assert set(subsets("")) == {name for name in real if ":" not in name}
    for name, pattern in (
        ("cs", "cs:cs:.*"),
        ("math", "math:math:.*"),
        ("physics", "physics:[^:]*"),
    ):
        assert set(subsets(name)) == {part for part in real if re.fullmatch(pattern, part)}


async def test_four_feeds_cover_every_archive(arxiv, client):
    arxiv.publish(*(paper(n, categories=(archive,)) for n, archive in enumerate(ARCHIVES, 1)))
    assert sorted(ids(*await gathered(client.feeds()))) == [p.id for p in papers(20)]
    assert client.requests == 4


@pytest.mark.parametrize(
    "fields", [("cs.AI", "cs.CV", "cs.RO"), ("econ.EM", "q-bio.NC", "stat.ML")]
)
async def test_a_feed_at_the_cap_is_split(arxiv, client, monkeypatch, fields):
    monkeypatch.setattr(harvest, "FEED_CAP", 4)
    arxiv.feed_cap = 4
    arxiv.publish(*(paper(n, categories=(fields[n % 3],)) for n in range(1, 10)))
    assert set(ids(*await gathered(client.feeds()))) == {p.id for p in papers(9)}


async def test_a_single_category_at_the_cap_is_reported(arxiv, client, monkeypatch):
    monkeypatch.setattr(harvest, "FEED_CAP", 4)
    arxiv.feed_cap = 4
    arxiv.publish(*papers(5))
    with pytest.raises(ArxivError, match=r"Not read in full: cs\.LG\.$"):
        await gathered(client.feeds())


async def test_one_failing_feed_does_not_lose_the_others(arxiv, client):
    arxiv.publish(paper(categories=("math.GT",)))
    arxiv.fail(status=500, times=None, when=lambda request: request.path == "/rss/cs")
    feeds = []
    with pytest.raises(ArxivError, match=r"HTTP 500\. Not read in full: cs\."):
        await gathered(client.feeds(), feeds)
    assert (len(feeds), ids(*feeds)) == (3, ["2611.00001"])


async def test_a_403_stops_everything_for_hours_in_every_process(arxiv, connect, clock):
    arxiv.fail(status=403)
    first, other = connect(), connect()
    assert await other.blocked_until() is None
    for call in (gathered(first.harvest(TODAY)), gathered(other.feeds()), other.paper(FIVE[0])):
        with pytest.raises(Forbidden, match="403"):
            await call
    assert len(arxiv.requests) == 1
    assert await other.blocked_until() == clock.now() + timedelta(hours=6)
    clock.advance(hours=6)
    assert await other.blocked_until() is None
    assert await gathered(other.harvest(TODAY))


async def test_offline_nothing_is_sent(arxiv, connect):
    client = connect(offline=True)
    for call in (gathered(client.harvest(TODAY)), gathered(client.feeds()), client.paper(FIVE[0])):
        with pytest.raises(Offline):
            await call
    assert not arxiv.requests


async def test_a_feed_that_answers_not_modified_is_no_failure(arxiv, connect):
    arxiv.fail("rss", status=304, times=None)
    assert await gathered(connect().feeds()) == []
