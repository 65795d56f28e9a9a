"""A team's papers stay apart though their abstracts are written from one template."""

import pytest

from tests.features.citations.world import World
from tests.lab import paper
from tests.standins.semantic_scholar import record
from tests.support import both_engines

TEMPLATE = (
    "A search for a heavy resonance decaying into {} is presented, using proton-proton collision "
    "data recorded with the Tide detector at the Large Hadron Collider. The data correspond to the "
    "full integrated luminosity of the second run. No significant excess over the Standard Model "
    "background is observed, and upper limits are set on the production cross-section times "
    "branching ratio as a function of the resonance mass."
)
MUONS = {"title": "Search for dimuon resonances", "abstract": TEMPLATE.format("a pair of muons")}
TAUS = {"title": "Limits on ditau production", "abstract": TEMPLATE.format("a pair of taus")}
JETS = {
    "title": "Search for excited quarks in photon and jet events",
    "abstract": TEMPLATE.format("a photon and a jet"),
}
# Neither title names what the abstracts differ in.
VAGUE = {**MUONS, "title": "Hunting a new gauge boson"}
ALSO_VAGUE = {**JETS, "title": "Are quarks composite?"}


@both_engines
@pytest.mark.parametrize(("first", "second"), [(MUONS, JETS), (VAGUE, ALSO_VAGUE)])
async def test_two_arxiv_ids_are_two_citing_papers(lab, openalex, scholar, first, second):
    world = World(lab, openalex)
    scholar.add(*world.at_scholar)
    await world.watch("2501.00001")
    for number, text in ((11, first), (12, second)):
        scholar.add(record(number, arxiv=f"2611.000{number}", cites=[1], **text))
        assert list(await world.next()) == [f"2611.000{number}"]


@both_engines
@pytest.mark.parametrize(("first", "second"), [(MUONS, JETS), (VAGUE, ALSO_VAGUE)])
async def test_a_preprint_gets_no_second_journal_version(lab, days, first, second):
    await days.begin()
    await lab.feed(preprint := paper(1, **first))
    assert await days.next() == [(preprint.id, "new")]
    days.add(2, **first)
    assert await days.next() == [(preprint.id, "published")]
    days.add(3, **second)
    assert await days.next() == [("doi:10.1234/w3", "new")]


@both_engines
@pytest.mark.parametrize(("first", "second"), [(MUONS, JETS), (MUONS, TAUS), (JETS, VAGUE)])
async def test_an_arxiv_paper_is_not_taken_for_an_earlier_journal_paper(lab, days, first, second):
    await days.begin()
    days.add(2, **first)
    assert await days.next() == [("doi:10.1234/w2", "new")]
    await lab.feed(preprint := paper(1, **second))
    assert await days.next() == [(preprint.id, "new")]


async def test_a_retitled_version_may_be_copy_edited(lab, days):
    await days.begin()
    await lab.feed(preprint := paper(1, **MUONS))
    await days.next()
    edited = (
        MUONS["abstract"].replace("presented", "reported").replace("pair of muons", "muon pair")
    )
    days.add(2, "Heavy particles decaying into muons", abstract=edited)
    assert await days.next() == [(preprint.id, "published")]
