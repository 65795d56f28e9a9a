"""What papers' pages say of where an author works: in verdicts, the chooser and the card."""

import json

import pytest

from bot.digests import storing
from bot.identity import answers
from bot.papers.pages.needed import queue_needed
from bot.service.page_reading import read_waiting
from storage.papers import pages
from storage.papers.pages import Attempt, Places
from tests.lab import CHANNEL, paper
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


def pages_come_just_before(lab, monkeypatch, name):
    """Store both pages between a judging and the write of this name."""
    write = lab.database.write

    async def delayed(query, *args, **kwargs):
        if query.__name__ == name:
            read = Attempt(lab.clock.now(), places=Places([TARN]))
            for one in (KNOWN, NEW):
                await write(pages.store, (one.id, 1), read)
        return await write(query, *args, **kwargs)

    monkeypatch.setattr(lab.database, "write", delayed)


@both_engines
async def test_a_page_that_comes_while_a_digest_is_drafted_releases_its_paper(lab, monkeypatch):
    pages_come_just_before(lab, monkeypatch, storing.commit.__name__)
    await hold_back(lab)
    assert await lab.digest() == [(NEW.id, 1, "new")]
    assert await lab.digest() == []


@both_engines
async def test_a_page_that_comes_while_a_paper_is_judged_again_releases_it(lab, monkeypatch):
    await hold_back(lab)
    pages_come_just_before(lab, monkeypatch, "save")
    await answers.judge_with_page(lab.resources, CHANNEL, (KNOWN.id, 1))
    assert await lab.digest() == [(NEW.id, 1, "new")]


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
