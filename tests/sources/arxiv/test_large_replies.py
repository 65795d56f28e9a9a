"""A query whose reply is over the limit, as a collaboration's papers are, is asked for in parts."""

import pytest

from bot.sources.arxiv import feeds
from bot.sources.arxiv.listing import TooLarge
from bot.text.ids import Ref
from tests.lab import paper

CROWD = ", ".join(["Ada Quill", *(f"Bo Fenn{a}{b}" for a in "abcdefghij" for b in "abcde")])
PAPERS = [paper(number, authors=CROWD) for number in range(1, 13)]
IDS = [one.id for one in PAPERS]


@pytest.fixture
async def client(lab, monkeypatch):
    monkeypatch.setattr(feeds, "MAX_FEED_TAGS", 1000)  # about four of these papers
    lab.arxiv.publish(*PAPERS)
    return lab.resources.arxiv


async def test_an_authors_papers_all_arrive(client):
    found = await client.by_authors(["Ada Quill"], 12)
    assert sorted(sighting.paper.id for sighting in found.sightings) == IDS


async def test_papers_by_id_all_arrive_in_order(client):
    assert [one.id for one in await client.papers([Ref(i, None) for i in IDS])] == IDS


async def test_one_paper_over_the_limit_is_an_error_and_is_asked_for_once(client, monkeypatch):
    monkeypatch.setattr(feeds, "MAX_FEED_TAGS", 100)
    with pytest.raises(TooLarge, match="limit of 100 tags"):
        await client.papers([Ref(IDS[0], None)])
    assert client.requests == 1
    with pytest.raises(TooLarge, match="limit of 100 tags"):
        await client.by_authors(["Ada Quill"])
