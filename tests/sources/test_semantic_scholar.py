import gzip
import json
from datetime import date

import aiohttp
import pytest

from bot.features.citations import semantic_scholar_status
from bot.settings import Settings
from bot.sources.http import Response
from bot.sources.semantic_scholar import SOURCE, client
from bot.sources.semantic_scholar.client import SemanticScholar, SemanticScholarError
from bot.sources.semantic_scholar.records import read_record
from tests.standins.semantic_scholar import KEY, record
from tests.support import DATA, needs_data

CITED = record(1, arxiv="2501.00001", doi="10.1234/A")
LONG_AGO = date(2020, 1, 1)


@pytest.fixture
def ask(lab, scholar):
    scholar.add(CITED)
    return lab.resources.sources["semantic_scholar"]()


async def test_counts_come_in_batches_of_which_some_know_no_paper(ask, scholar):
    scholar.add(record(2, cites=[1]))
    unknown = [f"2502.{n:05}" for n in range(600)]
    found = await ask.counts([*unknown, "2501.00001", "openalex:W1", "doi:10.1234/a"])
    assert {id: one.citations for id, one in found.items()} == {"2501.00001": 1, "doi:10.1234/a": 1}
    assert len(scholar.requests) == 2


async def test_citations_are_paged_up_to_a_limit_and_may_be_withheld(ask, scholar, monkeypatch):
    monkeypatch.setattr(client, "PER_PAGE", 2)
    scholar.add(*(record(n, date=f"2026-0{n}-02", cites=[1]) for n in range(2, 10)))
    assert [r.published.month for r in await ask.citing("2501.00001", LONG_AGO)] == [
        9,
        8,
        7,
        6,
        5,
        4,
    ]
    assert len(await ask.citing("2501.00001", date(2026, 7, 1))) == 3
    scholar.withheld.add(1)
    assert await ask.citing("2501.00001", LONG_AGO) == []


async def test_a_doi_stays_one_part_of_the_address(ask, scholar):
    doi = "10.1234/(a)<b>;c#d?e%2f"
    scholar.add(record(2, doi=doi), record(3, cites=[2]))
    assert len(await ask.citing(f"doi:{doi}", LONG_AGO)) == 1
    assert await ask.counts(["doi:10.1234/../../author"]) == {}
    assert len(scholar.requests) == 1


async def test_throttling_is_waited_out_for_ever_longer_and_then_left_alone(ask, scholar, lab):
    scholar.fail_next(429, 3)
    began = lab.clock.now()
    assert await ask.counts(["2501.00001"])
    assert (lab.clock.now() - began).total_seconds() >= 2 + 4 + 8
    scholar.down = 429
    for _ in range(2):
        with pytest.raises(SemanticScholarError, match="slow down"):
            await ask.counts(["2501.00001"])
    assert len(scholar.requests) == 8


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (500, "HTTP 500"),
        (404, "HTTP 404"),
        ("garbled", "not be read"),
        ("cut", "reached"),
        ("hang", "slow"),
    ],
)
async def test_a_failure_is_never_an_empty_answer(ask, scholar, fault, said):
    scholar.down, ask.seconds = fault, 0.1 if fault == "hang" else 30
    for question in (ask.counts(["2501.00001"]), ask.citing("2501.00001", LONG_AGO)):
        with pytest.raises(SemanticScholarError, match=said):
            await question


async def test_doctor_names_a_bad_key(lab, scholar):
    assert (await semantic_scholar_status.check(lab.resources, None))[0]
    await lab.resources.sources["semantic_scholar"]().close()
    lab.connect("semantic_scholar", SemanticScholar(lab.database, lab.clock, scholar.url, "wrong"))
    well, said = await semantic_scholar_status.check(lab.resources, None)
    assert not well
    assert "refuses SEMANTIC_SCHOLAR_API_KEY" in said


def test_it_is_on_only_with_a_key_and_closed_beside_a_mirror(monkeypatch):
    def why_off(name="", value=""):
        monkeypatch.setenv(name or "UNRELATED", value)
        return Settings(_env_file=None).why_off(SOURCE)

    assert why_off() == "SEMANTIC_SCHOLAR_API_KEY is not set"
    assert why_off("SEMANTIC_SCHOLAR_API_KEY", KEY) == ""
    assert "BYLINE_SEMANTIC_SCHOLAR_URL is not" in why_off("BYLINE_ARXIV_URL", "http://127.0.0.1:1")
    assert why_off("BYLINE_SEMANTIC_SCHOLAR_URL", "http://127.0.0.1:1") == ""
    assert "leaves it out" in why_off("BYLINE_SOURCES", "arxiv,openalex")


@pytest.mark.parametrize(
    ("path", "ids", "key", "status"),
    [
        ("batch", ["ARXIV:2501.00001"] * 500, KEY, 200),
        ("batch", ["ARXIV:2501.00001"] * 501, KEY, 400),
        ("batch", ["ARXIV:2501.00002"], KEY, 400),
        ("batch?fields=unknown", ["ARXIV:2501.00001"], KEY, 400),
        ("batch", ["ARXIV:2501.00001"], "", 429),
        ("ARXIV:2501.00001/citations?offset=9000&limit=1000", None, KEY, 400),
        ("ARXIV:2501.00002/citations", None, KEY, 404),
    ],
)
async def test_the_stand_in_is_strict(ask, scholar, path, ids, key, status):
    url, sent = f"{scholar.url}/graph/v1/paper/{path}", ids and {"ids": ids}
    async with aiohttp.request(
        "POST" if ids else "GET", url, json=sent, headers={"x-api-key": key}
    ) as reply:
        assert reply.status == status
    scholar.refusals.clear()


def captured(name):
    raw = (DATA / "scholarly/s2" / name).read_bytes()
    return json.loads(gzip.decompress(raw) if name.endswith(".gz") else raw)


@needs_data
async def test_captured_replies_of_the_requests_that_are_made(ask, monkeypatch):
    def replay(*replies):
        left = list(replies)

        async def send(*_):
            status, name = left.pop(0)
            return Response(status, {}, json.dumps(captured(name)).encode())

        monkeypatch.setattr(ask, "_send", send)

    replay((200, "citations_first-page.json"), (200, "citations_last-page.json"))
    citing = await ask.citing("2501.00001", LONG_AGO)
    assert len(citing) == 100 + len(captured("citations_last-page.json")["data"])
    assert all(one.title for one in citing)
    ids = [f"2501.0000{n}" for n in range(4)]
    replay((200, "paper-batch_with-null.json"))
    counts = await ask.counts(ids)
    assert list(counts) == ids[1:]
    assert counts[ids[2]].keys == ("doi:10.2139/ssrn.2250500",)
    replay((400, "error_400_unknown-field.json"), (404, "error_404_biorxiv-doi.json"))
    for said in ("unsupported fields", "no longer has"):
        with pytest.raises(client.ScholarRefusal, match=said):
            await ask.citing("2501.00001", LONG_AGO)


@needs_data
def test_captured_papers():
    only = read_record(captured("paper_arxiv-only.json"))
    assert (only.keys, only.venue, only.citations) == (("2312.07559",), "", 111)
    merged = read_record(captured("paper_arxiv-and-journal-merged.json"))
    assert merged.keys == ("2304.05376", "doi:10.1038/s42256-024-00832-8")
    journal = read_record(captured("paper_journal-of-biorxiv.json"))
    assert journal.keys == ("doi:10.1016/j.xgen.2025.100814",)
    assert all(read_record(row).title for row in captured("author-papers_first-page.json")["data"])
    rows = captured("paper_nested-citations.json.gz")["citations"]
    for row, one in zip(rows, map(read_record, rows), strict=True):
        assert bool(one.keys) == bool({"ArXiv", "DOI"} & set(row["externalIds"]))
        assert (one.id, str(one.published)) == (row["paperId"], row["publicationDate"])
