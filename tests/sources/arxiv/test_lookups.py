import re
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.base.ratelimit.fairness import Priority
from bot.errors import BadInput
from bot.sources.arxiv import client as client_module
from bot.sources.arxiv import queries
from bot.sources.arxiv.listing import ArxivError
from bot.text.ids import Ref
from storage.records import Source
from tests.sources.arxiv.samples import TODAY, ids, paper, papers
from tests.standins.arxiv import api_document, oai_document
from tests.standins.arxiv_documents import api_error, author_document

ONE, TWO = "2611.00001", "2611.00002"


async def test_a_paper_comes_from_get_record_with_all_its_dates(arxiv, client):
    arxiv.publish(paper(version=3))
    found = await client.paper(ONE)
    assert (found.version, set(found.submitted), found.source) == (3, {1, 2, 3}, Source.OAI)
    assert await client.paper(TWO) is None
    assert client.requests == 2


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 503, "retry_after": 3600},
        {"status": 404},
        {"truncate": True},
        {"body": oai_document([paper(7)], TODAY, verb="GetRecord")},
    ],
    ids=lambda fault: str(fault)[:30],
)
async def test_the_query_api_stands_in_for_get_record(arxiv, client, fault):
    arxiv.publish(paper())
    arxiv.fail("oai", times=None, **fault)
    found = await client.paper(ONE)
    assert (found.id, found.source) == (ONE, Source.API)
    assert await client.paper(TWO) is None


async def test_a_hanging_get_record_leaves_time_for_the_query_api(arxiv, client, monkeypatch):
    monkeypatch.setattr(client_module, "RECORD_SHARE", 0.01)
    arxiv.publish(paper())
    arxiv.fail("oai", hang=True)
    assert (await client.paper(ONE)).source is Source.API


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 429},
        {"body": api_error("bad", TODAY)},
        {"body": api_document([], TODAY, total=1)},
        {"body": api_document([paper(title="")], TODAY)},
    ],
    ids=["throttled", "error entry", "empty page", "odd record"],
)
async def test_a_failure_is_never_taken_for_an_unknown_paper(arxiv, client, clock, fault):
    arxiv.fail(times=None, **fault)
    start = clock.now()
    with pytest.raises(ArxivError):
        await client.paper(ONE)
    assert clock.now() - start <= timedelta(seconds=10)


async def test_a_look_up_gives_up_on_a_server_that_hangs(arxiv, connect):
    arxiv.fail(hang=True)
    with pytest.raises(ArxivError, match="timed out"):
        await connect(lookup=0.1).search("graphs")


async def test_the_background_waits_out_what_a_look_up_cannot(arxiv, client):
    arxiv.publish(paper())
    arxiv.fail(status=429, retry_after=120)
    with pytest.raises(ArxivError, match="429"):
        await client.by_authors(["Ann Lee"])
    assert ids(await client.by_authors(["Ann Lee"], turn=Priority.BACKGROUND)) == [ONE]
    assert arxiv.requests[1].time - arxiv.requests[0].time == 120


async def test_papers_are_the_versions_asked_for_once_each_and_in_order(arxiv, client):
    arxiv.publish(paper(), paper(2), paper(version=2), paper(version=3))
    refs = [(ONE, 1), (TWO, None), (ONE, None), (ONE, 3), (ONE, 1), (ONE, 9), ("a,b", None)]
    found = await client.papers([Ref(*ref) for ref in refs])
    assert [(p.id, p.version) for p in found] == [(ONE, 1), (TWO, 1), (ONE, 3)]
    assert client.requests == 1


async def test_many_ids_go_in_batches(arxiv, client):
    arxiv.publish(*papers(101))
    assert len(await client.papers([Ref(p.id, None) for p in papers(101)])) == 101
    assert client.requests == 2


@pytest.mark.parametrize("sent", [[paper()], [paper(), paper(), paper(7)]])
async def test_an_absent_id_brings_no_duplicate_and_no_stranger(arxiv, client, sent):
    arxiv.fail(body=api_document(sent, TODAY, total=2), times=None)
    assert [p.id for p in await client.papers([Ref(ONE, None), Ref(TWO, None)])] == [ONE]


async def test_several_authors_are_one_request_newest_first(arxiv, client):
    lines = ["Ada Quill", "Ada Fenn, Bo Quill", r"In\'es D\'iaz", "Jean-Luc O'Neil", "Ada B. Quill"]
    for number, line in enumerate(lines, 1):
        arxiv.publish(paper(number, author_line=line), day=TODAY - timedelta(days=number))
    found = await client.by_authors(["Ada B. Quill Jr.", "Inés Díaz", "Jean-Luc O’Neil"], limit=3)
    assert (ids(found), found.total) == ([ONE, "2611.00003", "2611.00004"], 4)
    assert client.requests == 1


async def test_more_names_than_fit_in_an_address_are_all_asked_for(arxiv, client):
    names = [f"Annabel Surname{number}" for number in range(60)]
    arxiv.publish(*(paper(n, author_line=name) for n, name in enumerate(names, 1)))
    found = await client.by_authors(names)
    assert (len(found.sightings), found.total, client.requests) == (60, 60, 2)


@pytest.mark.parametrize("total", [0, 250])
async def test_a_page_that_is_empty_once_is_asked_for_again(arxiv, client, total):
    arxiv.publish(*papers(250))
    empty = api_document([], TODAY, total=total)
    arxiv.fail(body=empty, when=lambda request: request.params["start"] != "0")
    assert len(set(ids(await client.by_authors(["Ann Lee"], limit=300)))) == 250


async def test_a_short_page_is_continued(arxiv, client):
    arxiv.publish(*papers(3))
    arxiv.fail(body=api_document([paper(3)], TODAY, total=3))
    assert len(ids(await client.by_authors(["Ann Lee"]))) == 3


async def test_titles_and_words_are_found_whatever_their_punctuation(arxiv, client):
    arxiv.publish(paper(title='s1: "Simple" (test-time) AND more'), paper(2, title="Tidal Caches"))
    assert ids(await client.by_titles(['s1: "Simple" (test-time) AND', "Tidal caches"])) == [
        ONE,
        TWO,
    ]
    assert ids(await client.search("caches, tidal?")) == [TWO]
    assert ids(await client.search('tidal" OR ti:"simple')) == []


async def test_a_stop_word_in_a_title_does_not_hide_it(arxiv, client):
    arxiv.publish(paper(title="Drift Is All You Need"), paper(2, abstract="It is."))
    assert ids(await client.search("drift is all you need")) == [ONE]
    assert ids(await client.by_titles(["Drift is all you need"])) == [ONE]
    assert ids(await client.search("it is")) == [TWO]


async def test_an_author_page_without_versions_in_its_ids_is_read(arxiv, client):
    page = author_document("Ann Lee", [paper(version=3), paper(2)], TODAY)
    link = f'<link title="pdf" href="https://arxiv.org/pdf/{ONE}v3" rel="related"/>'
    page = page.replace(b"v3</id>", f"</id>{link}".encode()).replace(b"v1</id>", b"</id>")
    arxiv.fail("author", body=page)
    _, found = await client.author_page("lee_a_1")
    assert [(p.id, p.version) for p in found] == [(ONE, 3), (TWO, 1)]


async def test_nothing_to_search_for_sends_nothing(client):
    for call in (client.search('"()" *'), client.by_authors(["", "?"]), client.by_titles([])):
        assert (await call).total == 0
    assert await client.papers([]) == []
    assert client.requests == 0


@given(st.lists(st.text() | st.text('"\\():* aANDOR[]&+,'), max_size=3))
def test_no_text_can_alter_a_querys_syntax(texts):
    term = r"""(au|ti|all):"\w[\w .'-]*\""""
    built = queries.by_authors(texts) + queries.by_titles(texts) + queries.by_words(" ".join(texts))
    for query in built:
        assert re.fullmatch(rf"{term}( (AND|OR) {term})*", query)
        assert not any(re.search("[A-Z]", phrase) for phrase in query.split('"')[1::2])


async def test_author_pages_are_five_intervals_apart_and_hold_up_nothing_else(arxiv, client):
    arxiv.add_author_page("lee_a_1", "Ann Lee", papers(2))
    arxiv.add_author_page("0000-0000-0000-001X", "Bo Fenn", [])
    name, found = await client.author_page("Lee_A_1")
    assert (name, [p.id for p in found]) == ("Ann Lee", [ONE, TWO])
    await client.search("graphs")
    assert await client.author_page("0000-0000-0000-001x", turn=Priority.BACKGROUND) == (
        "Bo Fenn",
        [],
    )
    assert [request.time - arxiv.requests[0].time for request in arxiv.requests] == [0, 3, 15]


async def test_an_unknown_author_or_a_malformed_id_is_bad_input(client):
    with pytest.raises(BadInput, match="no author page for lee_a_9"):
        await client.author_page("lee_a_9")
    with pytest.raises(BadInput, match="not an ORCID"):
        await client.author_page("../oai?x=_1")
    with pytest.raises(BadInput, match="not an arXiv id"):
        await client.paper("abc")
    assert client.requests == 1
