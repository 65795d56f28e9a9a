import json
from datetime import date

import pytest

from bot.errors import Failure
from bot.features.citations import from_openalex, from_semantic_scholar, news
from bot.features.citations.checking import CitationCheck
from storage.features import citations
from tests.features.citations.world import GRAPHS, WALKS, doi
from tests.lab import CHANNEL, paper
from tests.standins.openalex import work
from tests.standins.semantic_scholar import Refused, record
from tests.support import DATA, both_engines, needs_data

OTHER = "slack:C2"
ADA = ("Ada Quill", "A1")
TIDES = "Lévy tides in $k$-shallow caches"


@both_engines
async def test_the_first_reading_is_silent_and_a_citing_paper_comes_once(world, lab):
    world.cite(10, "Already there")
    await world.watch(f"{GRAPHS.id} {WALKS.id}")
    await lab.say("follow Cy Marsh", OTHER)
    world.cite(11, "Moths", 1, 2)
    world.cite(12, "Lichens", 2, doi=None)
    world.cite(13, "Of something else", 10)
    assert await world.next() == {doi(11): [GRAPHS.id, WALKS.id], "openalex:W12": [WALKS.id]}
    assert await world.next() == await world.next(to=OTHER) == {}


async def test_each_destination_has_its_own_first_reading_and_shares_the_requests(world, openalex):
    await world.watch()
    world.cite(10, "Between the two")
    await world.watch(to=OTHER)
    world.cite(11, "After both")
    assert list(await world.next(to=OTHER)) == [doi(11)]
    assert openalex.used == 2  # the recent months, and 1 January
    assert sorted(await world.next(days=0)) == [doi(10), doi(11)]
    assert openalex.used == 2


async def test_what_is_no_news(world, openalex):
    world.cite(10, "Soon to move", date="2026-10-01")
    world.cite(11, TIDES, date="2025-03-01", venue="bioRxiv")
    await world.watch()
    openalex.remove("W10")
    world.cite(20, "Moved and retitled", doi="10.1234/w10")
    world.cite(21, "Levy Tides in k-Shallow Caches")
    world.cite(22, "Indexed late", date="2026-02-02", created=world.today)
    world.cite(23, "Measurements", type="dataset")
    world.cite(24, "Erratum to “Moths”")
    world.cite(25, "Taken back", is_retracted=True)
    world.cite(26, GRAPHS.title, authors=[ADA, "Bo Fenn"])
    world.cite(27, "Reassigned", date="2026-01-01", created="2026-02-01")
    assert await world.next() == {}


async def test_odd_dates_sequels_and_a_long_outage_lose_nothing(world, lab):
    world.cite(10, TIDES)
    await world.watch()
    world.cite(11, "Only a year", date="2026-01-01", created=world.today)
    world.cite(12, "Next year's issue", date="2027-09-01", created=world.today)
    world.cite(13, f"{TIDES} II")
    assert sorted(await world.next(days=200)) == [doi(11), doi(12), doi(13)]


async def test_a_watched_paper_is_followed_to_a_new_id_and_to_its_journal_version(world, openalex):
    world.cite(10, "Already there")
    await world.watch()
    openalex.remove("W1")
    openalex.add(work(5, GRAPHS.title, arxiv=GRAPHS.id), work(6, GRAPHS.title, arxiv=GRAPHS.id))
    openalex.add(work(7, "A stranger's, merged in", ["Di Reed"], arxiv=GRAPHS.id))
    world.cite(10, "Already there", 5)
    world.cite(11, "From before the watch", 6, date="2026-10-01")
    world.cite(12, "Moths", 5, 6)
    world.cite(13, "Of the stranger's", 7)
    assert await world.next(days=7) == {doi(12): [GRAPHS.id]}


async def test_a_first_reading_that_waits_for_credits_misses_nothing(world, lab, openalex):
    world.cite(10, "Already there")
    openalex.spend(990)
    await lab.say(f"citations {GRAPHS.id}")
    check = CitationCheck(lab.resources)
    await check.run()
    assert "waits for tomorrow's credits" in str(check)
    lab.clock.advance(days=1)
    world.cite(11, "Came meanwhile")
    assert list(await world.next()) == [doi(11)]


async def test_a_long_lists_first_reading_holds_up_no_short_one(world, lab, monkeypatch):
    monkeypatch.setattr(from_openalex, "SHORT_LIST", 1)
    monkeypatch.setattr("bot.sources.openalex.credits.FOR_BACKGROUND", 0)
    await world.watch(f"{GRAPHS.id} {WALKS.id}", OTHER)
    await world.watch()
    world.cite(10, "Moths")
    assert await world.next(to=OTHER) == {}
    assert list(await world.next(days=0)) == [doi(10)]


async def test_a_much_cited_paper_costs_few_pages_and_hides_no_other(world, openalex, monkeypatch):
    monkeypatch.setattr(from_openalex, "MOST_PAGES", 3)
    for n in range(100, 550):
        world.cite(n, f"Study {n}", date=date(2026, 9 + n % 2, 1 + n % 28), citations=5)
    await world.watch(f"{GRAPHS.id} {WALKS.id}")
    world.cite(10, "Moths")
    world.cite(11, "Lichens", 2)
    assert await world.next() == {doi(10): [GRAPHS.id], doi(11): [WALKS.id]}
    assert openalex.used <= 10
    assert await world.next() == {}


async def test_a_person_is_watched_through_known_papers_and_profile(world, lab, openalex):
    openalex.add(work(3, "Only in a journal", date="2020-05-05"))
    openalex.add(work(4, WALKS.title.upper(), date="2026-01-05"))
    openalex.add(work(5, "A namesake's", [("Ada Quill", "A66")], date="2020-05-05"))
    await lab.say(f"follow Ada Quill --paper {GRAPHS.id} --group Tides")
    await world.watch("ada quill")
    world.cite(10, "Moths", 1, 3, 5)
    world.cite(11, "Lichens", 2, 4)
    assert await world.next() == {doi(10): [GRAPHS.id, doi(3)], doi(11): [WALKS.id]}

    await lab.say(f"reject Ada Quill {WALKS.id}")
    world.cite(12, "Glaciers", 2)
    world.cite(13, "Pulsars", 3)
    assert await world.next() == {doi(13): [doi(3)]}
    world.cite(14, "Estuaries", 3)
    await world.check()
    await lab.say("unfollow Ada Quill")
    assert await lab.entries() == []
    await world.check()
    assert await lab.database.read(citations.watching) == []


async def test_polling_again_asks_for_citations_before_all_that_can_wait(world, lab, openalex):
    await lab.say(f"follow Ada Quill --paper {GRAPHS.id}")
    await world.watch("Ada Quill")
    world.cite(10, "Moths")
    openalex.requests.clear()
    await CitationCheck(lab.resources).run(again=True)
    assert openalex.requests[0].query["filter"].startswith("cites:")
    assert list(await world.next(days=0)) == [doi(10)]


async def test_a_paper_that_joins_a_profile_is_watched_from_that_day(world, lab, openalex):
    await lab.say(f"follow Ada Quill --paper {GRAPHS.id}")
    await lab.say("settings --sources all")
    await world.watch("Ada Quill")
    openalex.add(work(3, "Indexed late", date="2026-08-01"))
    lab.clock.advance(days=1)
    world.cite(10, "Moths", 3)
    await world.check(days=0)
    assert doi(10) in [entry["id"] for entry in await lab.entries()]


async def test_a_group_is_whoever_is_in_it_now(world, lab, openalex):
    di = paper("2501.00003", authors="Di Reed", title="Ebbing queues")
    lab.arxiv.publish(di, day=date(2025, 1, 2))
    openalex.add(work(3, di.title, [("Di Reed", "A4")], venue="arXiv", arxiv=di.id))
    await lab.say(f"follow Ada Quill --paper {GRAPHS.id} --group Tides")
    await world.watch("tides")
    world.cite(10, "Before Di joined", 3)
    await lab.say(f"follow Di Reed --paper {di.id} --group Tides")
    assert await world.next() == {}
    await lab.say("unfollow Ada Quill")
    world.cite(11, "Moths", 1, 3)
    assert await world.next() == {doi(11): [di.id]}
    assert "cites “Ebbing queues” (Tides)" in world.shown()


@both_engines
@pytest.mark.parametrize("first", ["openalex", "scholar", "together"])
async def test_two_sources_and_two_versions_are_one_citation(both, scholar, first):
    await both.watch(f"{GRAPHS.id} {WALKS.id}")

    def preprint():
        scholar.add(record(9, TIDES, ["C. Marsh"], arxiv="2611.00009", date=both.today, cites=[1]))

    def article():
        both.cite(10, "Levy Tides in k-Shallow Caches", 1, 2)

    steps = {"openalex": [[article], [preprint]], "scholar": [[preprint], [article]]}
    told = []
    for step in steps.get(first, [[preprint, article]]):
        for appear in step:
            appear()
        told += await both.next()
    assert told == ["2611.00009" if first == "scholar" else doi(10)]
    assert await both.next(days=40) == {}
    assert (
        "via Semantic Scholar" in both.shown() if first == "scholar" else "via" not in both.shown()
    )


async def test_semantic_scholar_is_asked_for_a_list_only_where_a_count_has_moved(both, scholar):
    scholar.add(record(8, "Already there", arxiv="2610.00008", cites=[1, 2]))
    await both.watch(f"{GRAPHS.id} {WALKS.id}")
    scholar.add(
        record(9, "Moths", arxiv="2611.00009", cites=[2]),
        record(10, "Only a year", doi="10.1234/YEAR", date=2026, cites=[2], types=None),
        record(11, "Indexed late", arxiv="2602.00011", date="2026-02-02", cites=[2]),
        record(12, "No id yet", cites=[2]),
        record(13, "Measurements", doi="10.1234/data", cites=[2], types=["Dataset"]),
    )
    scholar.requests.clear()
    assert sorted(await both.next()) == ["2611.00009", "doi:10.1234/year"]
    assert await both.next(days=0) == {}
    assert [url.name for url in scholar.requests] == ["batch", "citations"]


async def test_lists_beyond_one_check_wait_for_the_next(both, scholar, monkeypatch):
    monkeypatch.setattr(from_semantic_scholar, "MOST_LISTS", 1)
    await both.watch(f"{GRAPHS.id} {WALKS.id}")
    scholar.add(*(record(8 + n, f"Study {n}", arxiv=f"2611.0000{n}", cites=[n]) for n in (1, 2)))
    assert [*await both.next(), *await both.next(days=0)] == ["2611.00001", "2611.00002"]


@pytest.mark.parametrize("failing", ["openalex", "scholar"])
async def test_a_failing_source_stops_no_other_and_loses_nothing(both, openalex, scholar, failing):
    await both.watch()
    both.cite(10, "Moths")
    scholar.add(record(9, "Lichens", arxiv="2611.00009", cites=[1]))
    source = openalex if failing == "openalex" else scholar
    source.down = 500
    both.lab.clock.advance(days=1)
    with pytest.raises(Failure, match="is failing"):
        await CitationCheck(both.lab.resources).run()
    told = [entry["id"] for entry in await both.lab.entries()]
    source.down = None
    assert len(told) == 1
    assert sorted([*told, *await both.next()]) == ["2611.00009", doi(10)]


async def test_a_watch_that_is_undone_during_a_check_stores_nothing(world, lab, monkeypatch):
    await world.watch()
    world.cite(10, "Moths")
    citing = from_openalex._citing

    async def undone_meanwhile(*args, **options):
        await lab.say(f"citations {GRAPHS.id} --undo")
        return await citing(*args, **options)

    monkeypatch.setattr(from_openalex, "_citing", undone_meanwhile)
    await world.check()
    assert await lab.database.read(citations.watched_in, CHANNEL) == {}
    assert "0 papers waiting" in await lab.say("status")


@pytest.mark.parametrize(
    ("ours", "theirs", "shared"),
    [
        ("Ada Quill, Bo Fenn", "Cy Marsh, B. Fenn", True),
        ("Ada Quill, Bo Fenn", "Alan Quill", False),
        ("Yi Wang" + ", Ada Quill" * 9, "Y. Wang" + ", Cy Marsh" * 9, False),
        ("Yi Wang" + ", Ada Quill" * 9, "Yi Wang" + ", Cy Marsh" * 9, True),
        ("Ada Quill", "", False),
    ],
)
def test_self_citations(ours, theirs, shared):
    assert news.share_an_author(ours, theirs) is shared


@needs_data
async def test_five_real_months_bring_one_new_paper_and_not_the_one_that_moved(lab, openalex):
    def captured(name):
        return json.loads((DATA / f"scholarly/openalex/{name}.json").read_bytes())["results"]

    lab.clock.time = lab.clock.time.replace(2025, 11, 17)
    before, after = captured("cites_2025-11-17"), captured("cites_2026-04-17")
    openalex.add(*captured("works_by-ids"), *before)
    await lab.say("citations openalex:W3046863325 openalex:W3045921891")
    await CitationCheck(lab.resources).run()
    assert await lab.entries() == []
    for one in before:
        openalex.remove(one["id"].rpartition("/")[2])
    openalex.add(*after)
    lab.clock.time = lab.clock.time.replace(2026, 4, 17)
    await CitationCheck(lab.resources).run()
    [new] = {one["doi"] for one in after} - {one["doi"] for one in before}
    assert [entry["url"] for entry in await lab.entries()] == [new]


async def test_a_malformed_citing_paper_hides_no_other(both, scholar):
    await both.watch()
    both.cite(10, "Moths")
    both.cite(11, "Malformed", open_access="closed")
    scholar.add(record(9, "Lichens", arxiv="2611.00009", cites=[1]))
    scholar.add(record(8, "Malformed", arxiv="2611.00008", cites=[1]) | {"authors": ["Cy Marsh"]})
    assert sorted(await both.next()) == ["2611.00009", doi(10)]


async def test_a_paper_that_openalex_refuses_holds_up_no_other(world, lab, openalex):
    await world.watch(GRAPHS.id, to=OTHER)
    await world.watch(WALKS.id)
    world.cite(10, "Moths", 1, 2)
    openalex.fail_by = lambda: 504 if "W1" in str(openalex.requests[-1]) else None
    with pytest.raises(Failure, match="timed out"):
        await world.check()
    assert [entry["id"] for entry in await lab.entries()] == [doi(10)]
    openalex.fail_by = lambda: None
    assert list(await world.next(days=0, to=OTHER)) == [doi(10)]


async def test_a_list_that_semantic_scholar_fails_on_goes_last(both, lab, scholar, monkeypatch):
    await both.watch(f"{GRAPHS.id} {WALKS.id}")
    scholar.add(*(record(8 + n, f"Study {n}", arxiv=f"2611.0000{n}", cites=[n]) for n in (1, 2)))
    admit = scholar._admit

    def failing(request, fault):
        admit(request, 500 if GRAPHS.id in request.path else fault)

    with monkeypatch.context() as patch:
        patch.setattr(scholar, "_admit", failing)
        with pytest.raises(Failure, match="is failing"):
            await both.check()
        assert list(await both.next(days=0)) == ["2611.00002"]
    assert list(await both.next()) == ["2611.00001"]


async def test_an_id_that_semantic_scholar_refuses_holds_up_no_other(both, scholar, monkeypatch):
    await both.watch(f"{GRAPHS.id} {WALKS.id}")
    scholar.add(record(9, "Lichens", arxiv="2611.00009", cites=[2]))
    answer = scholar._answer

    async def refusing(request):
        if GRAPHS.id in await request.text():
            raise Refused(400, "Malformed id", blameless=True)
        return await answer(request)

    monkeypatch.setattr(scholar, "_answer", refusing)
    assert list(await both.next()) == ["2611.00009"]
