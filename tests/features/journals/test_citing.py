"""A journal paper's BibTeX entry: its kind, its authors and its pages."""

import pytest

from bot.sources.openalex.reading import read_work
from tests.standins.openalex import work
from tests.support import both_engines

PROCEEDINGS = "Proceedings of the 9th Conference on Tides"


@pytest.mark.parametrize(
    ("location", "kind", "field"),
    [
        (
            {"source": {"display_name": PROCEEDINGS, "type": "conference"}},
            "inproceedings",
            "booktitle",
        ),
        ({"source": None, "raw_source_name": PROCEEDINGS}, "inproceedings", "booktitle"),
        ({"raw_type": "proceedings-article"}, "inproceedings", "booktitle"),
        (
            {"source": {"display_name": PROCEEDINGS, "type": "journal"}},
            "inproceedings",
            "booktitle",
        ),
    ],
)
async def test_a_conference_paper_is_cited_in_its_proceedings(lab, openalex, location, kind, field):
    record = work(1, venue=PROCEEDINGS)
    record["primary_location"] |= location
    openalex.add(record)
    entry = await lab.say("bibtex 10.1234/w1")
    assert f"@{kind}{{" in entry and f"{field} = {{{PROCEEDINGS}}}" in entry


@pytest.mark.parametrize("venue", ["Proceedings of the Tide Society", "Tides: Conference Series"])
def test_a_journal_with_such_a_name_stays_one(venue):
    assert read_work(work(1, venue=venue)).type == "article"


@both_engines
async def test_an_organisation_is_one_author(lab, openalex):
    groups = ["Ministry of Ports, Piers and Harbours", "World Tide Organization", "Tides for All"]
    openalex.add(work(1, "Tides", [*groups, "Varnick, Odile", "and Tam Oakes"]))
    listed = " and ".join(f"{{{group}}}" for group in groups)
    entry = await lab.say("bibtex 10.1234/w1")
    assert f"author = {{{listed} and Odile Varnick and Tam Oakes}}" in entry
    assert "{" not in await lab.say("paper 10.1234/w1")


@pytest.mark.parametrize(
    ("doi", "volume", "issue", "pages"),
    [
        ("10.1103/PhysRevX.99.011002", "99", "1", "011002"),
        ("10.1103/PhysRevB.104.L121101", "104", "12", "L121101"),
        ("10.1088/1742-5468/2008/10/P10008", "2008", "10", "P10008"),
        ("10.1007/JHEP05(2020)123", "2020", "5", "123"),
        ("10.1016/j.tide.2025.100814", "5", None, "100814"),
        ("10.1016/j.tide.2015.10.014", "10", None, ""),
        ("10.1103/abcd-1234", "112", "1", ""),
        ("10.1145/3448016.3452841", None, None, ""),
    ],
)
def test_an_article_number_stands_for_pages(doi, volume, issue, pages):
    assert read_work(work(1, doi=doi, biblio={"volume": volume, "issue": issue})).pages == pages


async def test_a_link_may_go_on_after_its_doi(lab, openalex):
    openalex.add(work(1, "Harbour Tides"))
    assert "Harbour Tides" in await lab.say("paper https://press.example/doi/10.1234/w1/mmc1")
    assert "10.1234/w2/mmc1 was not found" in await lab.say("paper 10.1234/w2/mmc1")


async def test_dois_may_stand_among_full_width_marks(lab, openalex):
    openalex.add(work(1, "Harbour Tides"), work(2, "Lantern Graphs"))
    shown = await lab.say("paper （doi:10.1234/w1），«10.1234/w2»")
    assert "Harbour Tides" in shown and "Lantern Graphs" in shown


@pytest.mark.parametrize(
    ("printed", "line"),
    [
        ("Ada Council", "Ada Council"),
        ("Council, Ada Mae", "Ada Mae Council"),
        ("Bo R. Hospital", "Bo R. Hospital"),
        ("Kwok on Tarn", "Kwok on Tarn"),
        ("Harbour Safety Council", "{{Harbour Safety Council}}"),
        ("National Council", "{{National Council}}"),
    ],
)
def test_a_surname_makes_no_organisation(printed, line):
    assert read_work(work(1, "Tides", [printed])).paper.author_line == line
