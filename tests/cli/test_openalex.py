from tests.standins.openalex import KEY, OpenAlexStandIn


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
