"""What papers' pages say of where an author works: in verdicts, the chooser and the card."""

import json

import pytest

from bot.papers.pages.needed import queue_needed
from bot.service.page_reading import read_waiting
from tests.lab import paper
from tests.people import PHYSICS, VISION
from tests.support import both_engines

KNOWN = paper("2605.00001", **VISION)
NEW = paper(1, **VISION | {"authors": "Wei Wang, Dov Marsh"})
TARN = "University of Tarn"


def at(lab, one, **places):
    affiliations = {name.replace("_", " "): place for name, place in places.items()}
    lab.arxiv.add_page(one, affiliations=affiliations)


async def hold_back(lab):
    """Have a scheduled digest hold a paper back, before any page is read."""
    await lab.feed(KNOWN)
    await lab.ask(f"follow Wei Wang --paper {KNOWN.id}")
    await lab.feed(NEW)
    assert await lab.digest() == []
    lab.read_pages()


@both_engines
async def test_an_affiliation_releases_a_held_back_paper_once(lab):
    at(lab, KNOWN, Wei_Wang=TARN)
    at(lab, NEW, Wei_Wang="Tarn University", Dov_Marsh="Ouse Institute")
    await hold_back(lab)
    await read_waiting(lab.resources)
    assert await lab.digest() == [(NEW.id, 1, "new")]
    assert "same affiliation" in await lab.say(f"why {NEW.id}")
    await read_waiting(lab.resources)
    assert await lab.digest() == []
    assert lab.arxiv.pages_asked() == [f"{KNOWN.id}v1", f"{NEW.id}v1"]


@pytest.mark.parametrize("has_page", [True, False])
async def test_a_co_authors_institution_or_a_missing_page_releases_nothing(lab, has_page):
    at(lab, KNOWN, Wei_Wang=TARN)
    if has_page:
        at(lab, NEW, Wei_Wang="Ouse Institute", Dov_Marsh=TARN)
    await hold_back(lab)
    await read_waiting(lab.resources)
    assert await lab.digest() == []
    assert NEW.id in await lab.say("review")


async def test_following_queues_the_known_pages_so_that_the_first_digest_decides(lab):
    lab.read_pages()
    at(lab, KNOWN, Wei_Wang=TARN)
    at(lab, NEW, Wei_Wang=TARN)
    await lab.feed(KNOWN)
    await lab.ask(f"follow Wei Wang --paper {KNOWN.id}")
    await lab.feed(NEW)
    await queue_needed(lab.resources)
    await read_waiting(lab.resources)
    assert await lab.digest() == [(NEW.id, 1, "new")]


async def test_the_chooser_and_the_card_show_the_persons_own_institution(lab):
    lab.read_pages()
    other = paper("2606.00001", **PHYSICS)
    at(lab, KNOWN, Wei_Wang=TARN, Ines_Ortolan="Ouse Institute")
    at(lab, other, Wei_Wang="Pier University")
    await lab.feed(KNOWN, other)
    question = await lab.say("follow Wei Wang")
    assert f"{TARN}\n1 paper" in question and "Pier University\n1 paper" in question
    assert "University" not in await lab.say("author Wei Wang")
    await lab.ask(f"follow Wei Wang --paper {KNOWN.id}")
    assert f"Wei Wang\n{TARN} (arXiv)" in await lab.say("author Wei Wang")
    assert json.loads(await lab.say("author Wei Wang --json"))["affiliations"] == [TARN]
