"""DOIs in look-ups, and what OpenAlex adds to a paper's card."""

import json
from datetime import timedelta

import pytest
from pybtex.database import parse_string

from bot.messages import Call
from storage.tables import likes
from tests.lab import paper, text_of
from tests.standins.openalex import work
from tests.support import both_engines

ANN = {"user": "U1"}
BIBLIO = {"volume": "12", "issue": "3", "first_page": "101", "last_page": "109"}
ARTICLE = work(
    1,
    "Tides of <i>E. coli</i> &amp; CO<sub>2</sub>",
    date="2025-07-31",
    venue="Science",
    doi="10.1126/science.abc",
    citations=1200,
    is_oa=True,
    biblio=BIBLIO,
    abstract_inverted_index={"Caches": [0], "ebb": [1, 3], "and": [2], "again.": [4]},
)
TITLE = "Tides of E. coli & CO₂"


async def as_json(lab, typed):
    return json.loads(await lab.say(f"paper {typed} --json"))


def added(found):
    return found["venue"], found["citations"], found["open_access"]


async def entry(lab, typed):
    [found] = parse_string((await lab.ask(f"bibtex {typed}")).verbatim, "bibtex").entries.values()
    return found


@both_engines
async def test_a_doi_gives_a_card_for_free_and_is_kept(lab, openalex):
    openalex.add(ARTICLE)
    reply = await lab.ask("https://www.science.org/doi/full/10.1126/Science.ABC", **ANN)
    card = reply.cards[0]
    assert (card.title, card.url) == (TITLE, "https://doi.org/10.1126/science.abc")
    assert "OpenAlex: Science · 1,200 citations · open access" in text_of([card])
    assert [b.label for b in card.buttons] == ["Open access", "BibTeX", "Share to channel"]
    found = await as_json(lab, "Quill, A. (2025). Tides. Science 12, doi:10.1126/science.abc.")
    assert (found["id"], *added(found)) == ("doi:10.1126/science.abc", "Science", 1200, True)
    assert found["abstract"] == "Caches ebb and ebb again."
    assert (len(openalex.requests), openalex.used, lab.arxiv.requests) == (1, 0, [])
    assert (await as_json(lab, "openalex.org/W1"))["id"] == found["id"]


async def test_a_doi_is_cited_as_published(lab, openalex):
    sici = "10.1890/0012-9658(2006)87[2832:tiopma]2.0.co;2"
    openalex.add(ARTICLE, work(2, venue="Ebb 2026", type="conference-paper", doi=sici))
    cited = await entry(lab, "10.1126/science.abc")
    assert cited.type == "article"
    assert dict(cited.fields) == {
        "title": r"{Tides of E. coli \& CO\textsubscript{2}}",
        "journal": "Science",
        "year": "2025",
        "volume": "12",
        "number": "3",
        "pages": "101--109",
        "doi": "10.1126/science.abc",
        "url": "https://doi.org/10.1126/science.abc",
    }
    talk = await entry(lab, f"{sici};{sici},")
    assert (talk.type, talk.fields["booktitle"]) == ("inproceedings", "Ebb 2026")

    await lab.clock.sleep(timedelta(days=2).total_seconds())
    openalex.down = 500
    assert "Volumes and pages are missing" in await lab.say("bibtex 10.1126/science.abc")
    assert (await entry(lab, "10.1126/science.abc")).fields["journal"] == "Science"


@both_engines
async def test_a_stored_papers_dois_lead_to_it_without_any_source(offline_lab):
    lab = offline_lab
    volume = [(paper(n, doi="10.1000/volume"), "new") for n in (2, 3)]
    await lab.feed((paper(1, doi="10.1000/Tides 10.1000/erratum"), "new"), *volume)
    for typed in ("10.1000/tides", "doi.org/10.1000/ERRATUM", "10.48550/arXiv.2611.00001"):
        found = await as_json(lab, typed)
        assert (found["id"], *added(found)) == ("2611.00001", None, None, None)
    assert (await lab.desk.preview("https://doi.org/10.1000/tides")).title == paper(1).title
    assert "2611.00001" in await lab.say("why 10.1000/tides")
    assert "OpenAlex is turned off here" in await lab.say("paper 10.1000/volume")


async def test_openalex_leads_a_doi_to_arxiv_unless_it_merged_strangers(lab, openalex):
    lab.arxiv.publish(paper(1), paper(2, authors="Cy Marsh"))
    openalex.add(work(1, arxiv="2611.00001", biblio=BIBLIO), work(2, arxiv="2611.00002"))
    assert (await as_json(lab, "10.1234/w1"))["id"] == "2611.00001"
    assert (await as_json(lab, "10.1234/w2"))["id"] == "doi:10.1234/w2"
    cited = await entry(lab, "10.1234/w1 2611.00001")
    assert (cited.type, cited.fields["eprint"]) == ("article", "2611.00001")
    assert (cited.fields["journal"], cited.fields["doi"]) == ("Journal of Tides", "10.1234/w1")
    assert (await entry(lab, "2611.00001")).type == "misc"


async def test_dois_can_be_liked_and_taken_back(lab, openalex):
    lab.arxiv.publish(paper(1))
    openalex.add(ARTICLE, work(2, arxiv="2611.00001"))

    async def liked():
        return {
            r.paper_id for r in await lab.database.read(lambda tx: tx.execute(likes.select()).all())
        }

    await lab.ask("like 10.1126/science.abc, 10.1234/w2", **ANN)
    assert await liked() == {"doi:10.1126/science.abc", "2611.00001"}
    assert "2611.00001" in await lab.say("similar 10.1126/science.abc")
    assert "nothing" not in await lab.say("like 10.1126/science.abc 10.1234/w2 --undo", **ANN)
    assert await liked() == set()


async def test_a_follow_from_a_journal_paper_gets_the_persons_next_paper(lab, openalex):
    openalex.add(ARTICLE)
    reply = await lab.ask("paper 10.1126/science.abc", **ANN)
    assert (await lab.press(reply.cards, "Follow Ada Quill", **ANN)).exit_status == 0
    await lab.feed((paper(1), "new"))
    assert await lab.digest() == [("2611.00001", 1, "new")]


async def test_an_arxiv_card_adds_up_the_versions_that_openalex_keeps_apart(lab, openalex):
    lab.arxiv.publish(paper(1, doi="10.1234/w1"), paper(2), paper(3))
    openalex.add(work(1, citations=30), work(2, venue="arXiv", arxiv="2611.00001", citations=4))
    openalex.add(work(3, venue="arXiv", arxiv="2611.00002"))
    assert "OpenAlex: Journal of Tides · 34 citations" in await lab.say("paper 2611.00001")
    assert added(await as_json(lab, "2611.00002")) == (None, 0, True)
    assert added(await as_json(lab, "2611.00003")) == (None, None, None)
    asked = len(openalex.requests)
    assert "34 citations" in text_of([await lab.desk.preview("arxiv.org/abs/2611.00001")])
    await lab.ask("paper 2611.00001 2611.00002 2611.00003")
    assert len(openalex.requests) == asked

    await lab.clock.sleep(timedelta(days=2).total_seconds())
    assert "34 citations" in await lab.say("paper 2611.00001 2611.00002 2611.00003")
    assert openalex.used == 2


@pytest.mark.parametrize("fault", ["hang", 500, "garbled"])
async def test_a_failing_openalex_costs_one_short_wait(lab, openalex, monkeypatch, fault):
    monkeypatch.setattr("bot.features.lookup.paper.FOR_A_CARD", 0.5)
    await lab.feed((paper(1), "new"), (paper(2), "new"))
    openalex.down = fault
    for number in (1, 2):
        reply = await lab.ask(f"paper 2611.0000{number}")
        assert (reply.cards[0].title, reply.exit_status) == (paper(number).title, 0)
        assert "Citations are missing. OpenAlex" in text_of(reply.cards)
    assert len(openalex.requests) == 1


async def test_without_credits_single_records_still_answer(lab, openalex):
    await lab.feed((paper(1), "new"), (paper(2), "new"))
    openalex.add(ARTICLE, work(3, venue="arXiv", arxiv="2611.00001", citations=4))
    openalex.spend(1000)
    assert "4 citations" in await lab.say("paper 2611.00001")
    assert "credits" in await lab.say("paper 2611.00002")
    assert TITLE in await lab.say("paper 10.1126/science.abc")


async def test_a_doi_that_cannot_be_had_says_why(lab, openalex):
    absent = await lab.ask("paper 10.1000/none")
    assert (absent.exit_status, "was not found" in text_of(absent.cards)) == (2, True)
    openalex.down = 503
    down = await lab.ask(Call.of("paper", id="10.1000/none 2611.99999"))
    assert (down.exit_status, "HTTP 503" in text_of(down.cards)) == (1, True)
    assert "2611.99999 was not found on arXiv" in await lab.say("diff 2611.99999")
    assert "nor a DOI" in await lab.say("bibtex https://www.sciencedirect.com/science/pii/S01")


async def test_a_pasted_citation_is_cited_but_changes_nothing(lab, openalex):
    openalex.add(ARTICLE)
    citation = "Quill, A. (2025). Tides. Science 12. https://doi.org/10.1126/science.abc"
    assert (await entry(lab, citation)).fields["journal"] == "Science"
    assert (await entry(lab, "10.1126/science.abc and openalex:W1")).type == "article"
    assert (await lab.ask("bibtex 10.1126/science.abc 2611.0x001")).exit_status == 2
    for command in ("like", "queue"):
        reply = await lab.ask(f"{command} {citation}", **ANN)
        assert reply.exit_status == 2
        assert "Give only doi:10.1126/science.abc" in text_of(reply.cards)


@pytest.mark.parametrize("command", ["", "paper", "bibtex", "like", "queue"])
async def test_a_link_without_a_doi_is_refused_with_what_to_do(lab, command):
    said = await lab.say(f"{command} https://ieeexplore.ieee.org/document/7780459", **ANN)
    assert "copy the DOI" in said
    assert lab.arxiv.requests == []


@pytest.mark.parametrize("link", ["https://example.org/a b", "https://example.org/" + "a" * 600])
async def test_a_link_that_a_platform_would_refuse_is_no_button(lab, openalex, link):
    openalex.add(work(1, open_access={"is_oa": True, "oa_url": link}))
    [card] = (await lab.ask("paper 10.1234/w1")).cards
    assert [button.label for button in card.buttons] == ["BibTeX"]
