import aiohttp
import pytest

from bot.base.ratelimit.fairness import Priority
from bot.sources.openalex.catalogue import AUTHOR, Catalogue, catalogue
from bot.sources.openalex.client import OpenAlex, OpenAlexError, OutOfCredit
from tests.standins.openalex import KEY, profile, work

ORCID = "0000-0002-1825-0097"


@pytest.fixture
def ask(lab, openalex):
    openalex.add(work(1))
    return catalogue(lab.resources)


async def test_it_is_off_unless_a_test_asks_for_it(lab):
    assert catalogue(lab.resources) is None
    assert "OpenAlex" not in await lab.say("status")


async def test_single_records_are_free(ask, openalex):
    odd = "10.1890/0012-9658(2006)87[2832:t,x+y]2.0.co;2#?"
    openalex.add(work(2, doi=odd), work(3, venue="arXiv", arxiv="hep-th/9901001"))
    openalex.add(profile("A7", "Ada Quill", ORCID))
    openalex.merge_authors("A1", "A7")
    for key, number in [("W1", 1), ("openalex:W1", 1), (f"doi:{odd}", 2), ("hep-th/9901001", 3)]:
        assert (await ask.work(key)).id == f"W{number}"
    assert await ask.work("doi:10.1/none") is None
    assert [(await ask.profile(key)).id for key in ("A1", f"orcid:{ORCID}")] == ["A7", "A7"]
    assert openalex.used == 0
    found = await ask.of_papers([f"doi:{odd}", "hep-th/9901001", "openalex:W1", "2611.99999"])
    assert [[one.id for one in its] for its in found.values()] == [["W2"], ["W3"], ["W1"]]
    assert [(row.name, row.works) for row in await ask.coauthors(["A7"])] == [("Bo Fenn", 3)]


async def test_lists_are_batched_paged_and_halved_when_they_time_out(ask, openalex):
    openalex.add(*(work(n, authors=[("Ann Lee", f"A{100 + n % 150}")]) for n in range(2, 302)))
    people = [f"A{n}" for n in range(100, 250)]
    works = await ask.works(AUTHOR, people)
    assert (len(works.found), works.complete, openalex.used) == (300, True, 3)
    assert not (await ask.works(AUTHOR, people, most_pages=1)).complete
    openalex.slow_above = 30
    assert len((await ask.works(AUTHOR, people)).found) == 300
    assert (await ask.works(AUTHOR, ["A9999999999", ""])).found == []
    assert await ask.of_papers(f"doi:10.1234/{'é' * 40}{n}" for n in range(60)) == {}


async def test_credits_follow_the_headers_and_the_last_are_kept_for_commands(lab, ask, openalex):
    polls = catalogue(lab.resources, Priority.HARVEST)
    openalex.spend(748)
    for _ in range(2):
        await polls.page("type:article")
    with pytest.raises(OutOfCredit):
        await polls.page("type:article")
    assert "250 of today's 1,000 credits are left. They are kept" in await lab.say("status")
    await ask.page("type:article")
    openalex.spend(249)
    for _ in range(2):
        with pytest.raises(OutOfCredit):
            await ask.page("type:article")
    assert len(openalex.requests) == 4
    assert await ask.work("W1")
    lab.clock.advance(hours=12)
    assert (await polls.page("type:article")).total == 1


@pytest.mark.parametrize("fault", [500, 404, 401, "garbled", "cut", "hang", "inactive"])
async def test_a_failure_is_told_and_spares_the_next_asker(lab, ask, openalex, fault):
    openalex.down, ask.client.seconds = fault, 1 if fault == "hang" else 12
    with pytest.raises(OpenAlexError):
        await catalogue(lab.resources, Priority.HARVEST).page("type:article")
    openalex.down = None
    with pytest.raises(OpenAlexError, match="OpenAlex"):
        await ask.work("W1")
    assert "OpenAlex has failed since" in await lab.say("status")
    lab.clock.advance(minutes=1)
    assert await ask.work("W1")
    assert (await lab.ask("status")).data["openalex"]["fault"] is None


async def test_an_extra_is_waited_for_in_vain_only_once(lab, ask, openalex):
    openalex.down = "hang"
    for _ in range(3):
        with pytest.raises(OpenAlexError, match="slow"):
            await catalogue(lab.resources, patience=0.5).work("W1")
    assert len(openalex.requests) == 1


async def test_throttling_is_waited_out_but_a_paid_filter_is_not_tried_again(ask, openalex):
    openalex.fail_next("throttle", 2)
    assert await ask.work("W1")
    for openalex.paid_status in (403, 429):
        with pytest.raises(OpenAlexError, match="Plan upgrade"):
            await ask.page("from_created_date:2026-01-01")
    assert len(openalex.refusals) == 2
    openalex.refusals.clear()


async def test_a_key_gives_more_credits_and_stays_out_of_addresses(lab, openalex):
    good, bad = (OpenAlex(lab.database, lab.clock, openalex.url, key) for key in (KEY, "wrong"))
    await Catalogue(good).page("type:article")
    assert (await good.account()).remaining == 9999
    with pytest.raises(OpenAlexError, match="refuses OPENALEX_API_KEY"):
        await Catalogue(bad).work("W1")
    assert KEY not in str(openalex.requests)
    await good.close()
    await bad.close()


async def test_the_stand_in_refuses_what_openalex_would(lab, openalex):
    refused = {
        400: [
            *("foo=1", "limit=5", "filter=foo:1", "filter=type:a&filter=type:b", "filter=type:a,"),
            *("select=foo", "select=open_access.is_oa", "select=id&group_by=author.id"),
            *("filter=cites:W1|doi:10.1/a", "filter=cites:x", "filter=from_publication_date:soon"),
            *("per_page=101", "per_page=100&page=101", "page=2&cursor=*"),
            "filter=cites:" + "|".join(f"W{n}" for n in range(101)),
            "filter=doi:10.1/" + "x" * 8200,
        ],
        401: ["cursor=2", "api_key=wrong"],
        403: ["filter=from_updated_date:2026-01-01", "sort=created_date:desc"],
    }
    async with aiohttp.ClientSession(openalex.url) as session:
        for status, query in ((s, query) for s, queries in refused.items() for query in queries):
            lab.clock.advance(seconds=1)
            assert (await session.get(f"/works?{query}")).status == status, query
        lab.clock.advance(seconds=1)
        statuses = [(await session.get("/works")).status for _ in range(11)]
    assert (statuses, openalex.used) == ([200] * 10 + [429], 10)
    openalex.refusals.clear()


async def test_a_per_second_refusal_spends_no_credits(ask, openalex):
    openalex.fail_next("throttle", 3)
    with pytest.raises(OpenAlexError, match="slow down"):
        await ask.page("type:article")
    assert (await ask.client.account()).remaining == 1000


async def test_prepaid_credits_are_used_once_the_days_are_spent(lab, ask, openalex):
    polls = catalogue(lab.resources, Priority.HARVEST)
    openalex.spend(1000)
    openalex.prepaid = 253
    for _ in range(3):
        assert (await polls.page("type:article")).total == 1
    with pytest.raises(OutOfCredit):
        await polls.page("type:article")
    assert "0 of today's 1,000 credits are left, and 250 prepaid." in await lab.say("status")
    assert (await ask.page("type:article")).total == 1
