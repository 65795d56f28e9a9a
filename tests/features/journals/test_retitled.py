"""A version under another title is recognised by its authors and its abstract."""

from bot.features.journals.polling import poll
from tests.features.citations.world import World
from tests.lab import paper
from tests.standins.semantic_scholar import record
from tests.support import both_engines

ABSTRACT = (
    "Caches in shallow water drift with the $k$-th tide. We measure that drift at forty piers over "
    "nine years, and show that it ebbs twice a day. A sparse probe predicts the ebb from few "
    "samples, which lets harbour masters move their caches before the flood."
)
EDITED = "Abstract " + ABSTRACT.replace("$k$", "k").replace("We measure", "Here we measure")
NO_ABSTRACT = "An abstract is not available for this content so a preview has been provided."
PREPRINT = paper(1, title="Caches ebb", abstract=ABSTRACT)


@both_engines
async def test_the_journal_version_of_an_arxiv_paper_is_its_publication(lab, days):
    await days.begin()
    await lab.feed(PREPRINT)
    assert await days.next() == [(PREPRINT.id, "new")]
    days.add(2, "Semidiurnal drift at forty piers", abstract=EDITED)
    assert await days.next() == [(PREPRINT.id, "published")]


@both_engines
async def test_so_is_that_of_another_servers_preprint(days):
    days.add(2, "Caches ebb", venue="bioRxiv", date="2024-02-02")
    await days.begin()
    days.add(2, "Caches ebb", venue="bioRxiv", date="2026-08-02", abstract=ABSTRACT)
    assert await days.next() == []
    days.add(3, "Semidiurnal drift at forty piers", abstract=EDITED)
    assert await days.next() == [("doi:10.1234/w3", "published")]


@both_engines
async def test_a_journal_paper_is_not_new_again_on_arxiv_under_another_title(lab, days):
    await days.begin()
    days.add(2, "Semidiurnal drift at forty piers", abstract=EDITED)
    assert await days.next() == [("doi:10.1234/w2", "new")]
    await lab.feed(PREPRINT)
    assert await days.next() == []


async def test_nor_when_both_wait_for_one_digest(lab, days):
    await days.begin()
    days.add(2, "Semidiurnal drift at forty piers", abstract=EDITED)
    await poll(lab.resources, again=True)
    await lab.feed(PREPRINT)
    assert await days.next() == [(PREPRINT.id, "new")]


async def test_a_sequel_another_team_and_a_publishers_stock_text_stay_apart(lab, days):
    days.add(2, "Moths", abstract=NO_ABSTRACT)
    await days.begin()
    await lab.feed(PREPRINT)
    await days.next()
    days.add(3, "Lichens", abstract=NO_ABSTRACT)
    days.add(4, "Caches ebb II", abstract=ABSTRACT)
    days.add(5, "Glaciers", ("Ada Quill", "A1"), "Cy Marsh", "Di Reed", abstract=ABSTRACT)
    assert await days.next() == [(f"doi:10.1234/w{n}", "new") for n in (3, 4, 5)]


@both_engines
async def test_a_citing_paper_comes_once(lab, openalex, scholar):
    world = World(lab, openalex)
    scholar.add(*world.at_scholar)
    await world.watch("2501.00001 2501.00002")
    scholar.add(record(9, "Caches ebb", arxiv="2611.00009", cites=[1], abstract=ABSTRACT))
    assert list(await world.next()) == ["2611.00009"]
    world.cite(10, "Semidiurnal drift at forty piers", 1, 2, abstract=EDITED)
    assert await world.next() == {}


async def test_a_malformed_abstract_loses_no_paper(days):
    await days.begin()
    days.add(2, "Moths", abstract_inverted_index={"IndexLength": 3, "InvertedIndex": {}})
    assert await days.next() == [("doi:10.1234/w2", "new")]
