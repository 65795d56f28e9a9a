"""What pages add to a digest and to `paper`, and that both go on without them."""

import asyncio

import pytest

from bot.digests import composer
from bot.features.channel import page_status
from bot.features.lookup import paper as lookup
from bot.papers.pages.needed import FEW, queue_needed
from bot.service.page_reading import read_waiting
from tests.lab import paper, text_of
from tests.support import both_engines

CODE = "https://github.com/quill/tides"
HARBOUR = {"affiliations": {"Ada Quill": "Harbour University"}, "code": CODE}


@pytest.fixture
async def lab(lab):
    lab.read_pages()
    await lab.ask("follow Ada Quill --anyone")
    return lab


async def revise(lab):
    await lab.feed(paper())
    await lab.digest()
    lab.arxiv.add_page(paper(2), sections=["Introduction", "Method"])
    lab.arxiv.add_page(paper(2, 2), sections=["Introduction", "Method", "Failure Cases"])
    lab.arxiv.publish(paper(2), paper(2, 2))
    await lab.feed(paper(2, 2))


@both_engines
async def test_a_requested_digest_has_institutions_and_code_where_known(lab):
    lab.arxiv.add_page(paper(1), **HARBOUR)
    await lab.feed(paper(1), paper(2))
    found = {e["id"]: (e["institutions"], e["code"]) for e in await lab.entries()}
    assert found == {paper(1).id: (["Harbour University"], CODE), paper(2).id: (None, None)}


async def test_a_new_section_makes_a_revision_major(lab):
    await lab.ask("settings --revisions major")
    await revise(lab)
    [entry] = await lab.entries()
    assert entry["changes"]["body"]["sections_added"] == ["Failure Cases"]
    assert "Failure Cases" in text_of(lab.chat.cards())


async def test_a_requested_digest_gives_up_on_a_slow_page(lab, monkeypatch):
    await revise(lab)
    monkeypatch.setattr(composer, "PAGE_SECONDS", 0.2)
    lab.arxiv.fail("html", hang=True, times=None)
    [entry] = await lab.entries()
    assert entry["changes"]["body"] is None


async def test_a_scheduled_digest_waits_for_no_page(lab):
    await lab.feed(paper())
    await queue_needed(lab.resources)
    lab.arxiv.fail("html", hang=True)
    lab.clock.advance(hours=21)
    ticking = asyncio.create_task(lab.tick())
    while not (lab.chat.ids() and lab.arxiv.pages_asked()):
        await asyncio.sleep(0.01)
    assert not ticking.done()
    lab.arxiv.heal()
    await ticking


@pytest.mark.parametrize("minutes", [0, 6])
async def test_an_instant_digest_gives_its_pages_a_few_minutes(lab, minutes):
    await lab.tick()
    await lab.ask("schedule instant")
    await lab.feed(paper())
    await queue_needed(lab.resources)
    lab.clock.advance(minutes=minutes)
    await lab.tick()
    assert bool(lab.chat.ids()) == bool(minutes)
    await lab.tick()
    assert lab.chat.ids() == [paper().id]


async def test_a_poll_queues_peoples_papers_then_a_narrow_topics_and_no_whole_category(lab):
    await lab.ask("topic phonon")
    await lab.ask("topic --in cs.LG")
    await lab.ask("follow Cy Marsh --anyone", "slack:C2")
    await lab.ask("pause", "slack:C2")
    crowd = [paper(n, authors="Cy Marsh") for n in range(10, 10 + FEW)]
    await lab.feed(paper(1, authors="Di Reed", title="Phonon drag"), paper(2), paper(3, 2), *crowd)
    await queue_needed(lab.resources)
    await read_waiting(lab.resources)
    assert lab.arxiv.pages_asked() == [f"2611.0000{end}" for end in ("2v1", "3v2", "3v1", "1v1")]


async def test_paper_shows_institutions_and_code(lab):
    lab.arxiv.publish(paper())
    lab.arxiv.add_page(paper(), **HARBOUR)
    reply = await lab.ask(f"paper {paper().id}")
    assert (reply.data["institutions"], reply.data["code"]) == (["Harbour University"], CODE)
    assert f"Code: {CODE}" in await lab.say(f"paper {paper().id}")
    assert "Harbour University" in text_of(reply.cards)
    assert len(lab.arxiv.pages_asked()) == 1


async def test_paper_waits_for_no_turn_and_queues_its_page(lab):
    lab.read_pages(interval=3)
    lab.arxiv.publish(paper())
    lab.arxiv.add_page(paper(), **HARBOUR)
    start = lab.clock.now()
    assert (await lab.ask(f"paper {paper().id}")).data["institutions"] is None
    assert (lab.clock.now() - start).total_seconds() < lookup.FOR_A_CARD
    await read_waiting(lab.resources)
    assert (await lab.ask(f"paper {paper().id}")).data["code"] == CODE


@pytest.mark.parametrize("licence", ["CC BY 4.0", "arXiv.org perpetual non-exclusive license"])
async def test_only_a_creative_commons_figure_is_shown_and_with_credit(lab, licence):
    lab.arxiv.publish(paper())
    lab.arxiv.add_page(paper(), figure="x1.png", licence=licence)
    card = (await lab.ask(f"paper {paper().id}", user="U1")).cards[0]
    if licence.startswith("CC"):
        assert card.picture == f"https://arxiv.org/html/{paper().id}v1/x1.png"
        assert text_of([card]).endswith("An overview. · Ada Quill, Bo Fenn, CC BY 4.0")
    else:
        assert "x1.png" not in str(card)


async def test_the_doctor_reads_a_real_page(lab):
    lab.arxiv.add_page(page_status.PROBE, references=["A. Quill. Tides. 2015."])
    well, found = await page_status.check(lab.resources)
    assert well
    assert "1 reference" in found
    lab.arxiv.add_page(page_status.PROBE, b"<html><body>A new converter</body></html>")
    assert await page_status.check(lab.resources) == (
        False,
        "Papers' pages: The page was not made by LaTeXML.",
    )


@pytest.mark.parametrize("link", [CODE, "https://tides.example/code"])
async def test_a_paper_with_no_page_has_the_repository_in_its_abstract(lab, link):
    new = paper(abstract=f"We probe tides. Our code is at {link}.")
    lab.arxiv.publish(new)
    await lab.feed(new)
    [entry] = await lab.entries()
    card = await lab.ask(f"paper {new.id}")
    assert entry["code"] == card.data["code"] == (CODE if link == CODE else None)
