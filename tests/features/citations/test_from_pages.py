"""Citations are found in the pages of new papers, with no other source."""

import pytest

from bot.errors import Failure
from bot.features.citations import checking
from bot.papers.pages.references import CitedIndex
from bot.service import page_reading
from storage.upkeep import faults, restores
from tests.features.citations.world import GRAPHS
from tests.lab import CHANNEL, paper, text_of
from tests.standins.semantic_scholar import record
from tests.support import both_engines

OURS = paper("2501.00007", title="Sparse probes for long random walks", authors="Zoë Marén")
BY_TITLE = f"Z. Maren. {OURS.title}. In Tides, 2025."
SENTENCE = "Unlike the sparse probes of Marén et al. {}, we need no samples."


@pytest.fixture
def reading(lab):
    lab.read_pages()
    return lab


async def watch(lab, **where):
    lab.arxiv.publish(OURS, day=lab.clock.now().date().replace(year=2025))
    return await lab.say(f"citations {OURS.id}", **where)


def announce(lab, number, *references, **fields):
    new = paper(number, authors="Di Reed, Eva Moss", **fields)
    lab.arxiv.publish(new)
    lab.arxiv.add_page(new, references=references)
    return new


async def poll(lab):
    await lab.harvest()
    await page_reading.read_waiting(lab.resources)
    await checking.check_now(lab.resources)


@both_engines
async def test_a_citation_comes_once_with_its_sentence(reading):
    lab = reading
    assert "new papers in cs.LG" in await watch(lab)
    titled = announce(lab, 1, (BY_TITLE, SENTENCE))
    numbered = announce(lab, 2, f"Z. M., arXiv:{OURS.id}")
    announce(lab, 3, f"C. Marsh. {OURS.title}. 2025.")
    announce(lab, 4, BY_TITLE, categories=("math.AG",))
    await poll(lab)
    entries = {entry["id"]: entry for entry in await lab.entries()}
    quoted = SENTENCE.format("[1]")
    assert {id: e["context"] for id, e in entries.items()} == {titled.id: quoted, numbered.id: None}
    assert entries[titled.id]["cited_according_to"] == ["arXiv"]
    assert f"“{quoted}”" in text_of(lab.chat.cards())
    lab.clock.advance(days=1)
    await poll(lab)
    assert await lab.entries() == []
    assert len(lab.arxiv.pages_asked()) == 3


async def test_the_service_finds_it_as_soon_as_the_page_is_read(reading):
    await watch(reading)
    new = announce(reading, 1, BY_TITLE)
    for _ in range(3):
        await reading.tick()
        reading.clock.advance(seconds=1)
    await reading.entries()
    assert reading.chat.ids() == [new.id]


async def test_a_page_that_comes_days_late_is_still_searched(reading):
    await watch(reading)
    late = announce(reading, 1, BY_TITLE)
    await reading.harvest()
    await checking.check_now(reading.resources)
    assert await reading.entries() == []
    assert "not yet reached 1." in await reading.say("citations")
    reading.clock.advance(days=2)
    announce(reading, 2)
    await poll(reading)
    assert [entry["id"] for entry in await reading.entries()] == [late.id]


async def test_a_new_watch_starts_from_the_current_listing(reading):
    await watch(reading, to="slack:C2")
    announce(reading, 1, BY_TITLE)
    await poll(reading)
    reading.clock.advance(days=1)
    current = announce(reading, 2, BY_TITLE)
    await poll(reading)
    await reading.say(f"citations {OURS.id}")
    await poll(reading)
    assert [entry["id"] for entry in await reading.entries()] == [current.id]
    assert len(await reading.entries(to="slack:C2")) == 2


@pytest.mark.parametrize("first", ["arXiv", "Semantic Scholar"])
async def test_it_comes_once_whichever_source_has_it_first(both, scholar, reading, first):
    await both.watch()
    new = announce(reading, 1, f"arXiv:{GRAPHS.id}", categories=GRAPHS.categories)

    async def at_scholar():
        scholar.add(record(10, new.title, arxiv=new.id, cites=[1], date=both.today))
        await checking.check_now(reading.resources)

    steps = [lambda: poll(reading), at_scholar]
    found = []
    for step in steps if first == "arXiv" else reversed(steps):
        await step()
        found += [(e["id"], e["cited_according_to"]) for e in await reading.entries()]
    assert found == [(new.id, [first])]


async def test_each_page_is_searched_once_however_many_watch(reading, monkeypatch):
    searches, find = [], CitedIndex.find
    monkeypatch.setattr(CitedIndex, "find", lambda *args: searches.append(1) or find(*args))
    for channel in range(4):
        await watch(reading, to=f"slack:C{channel}")
    announce(reading, 1, BY_TITLE)
    announce(reading, 2)
    await poll(reading)
    await poll(reading)
    assert len(searches) == 2
    assert len(await reading.entries(to="slack:C3")) == 1


async def test_it_says_what_the_budget_does_not_reach(lab):
    lab.read_pages(per_day=4)
    await watch(lab)
    lab.arxiv.publish(paper(1))
    for number in range(2, 8):
        announce(lab, number)
    await poll(lab)
    said = await lab.say("citations")
    assert "I have read 3, found no readable page for 1 and not yet reached 3." in said
    assert "About 7 come with each listing, and the budget allows 4 a day at most" in said


async def test_what_may_have_been_posted_before_a_restore_is_held(reading):
    await watch(reading)
    announce(reading, 1, BY_TITLE)
    await reading.database.write(restores.record, CHANNEL, reading.clock.now().date())
    await checking.check_now(reading.resources)
    reading.clock.advance(days=1)
    later = announce(reading, 2, BY_TITLE)
    await poll(reading)
    assert [entry["id"] for entry in await reading.entries()] == [later.id]


async def test_reading_pages_does_not_fail_with_the_check_that_follows(reading, monkeypatch):
    async def fail(*_, **__):
        raise Failure("OpenAlex is down.")

    await watch(reading)
    announce(reading, 1, BY_TITLE)
    await reading.harvest()
    monkeypatch.setattr(checking.CitationCheck, "run", fail)
    await reading.tick()
    assert reading.arxiv.pages_asked()
    assert await reading.database.read(faults.get, faults.Work.PAGES) is None


async def test_a_citation_says_where_its_authors_work(reading):
    await watch(reading)
    new = announce(reading, 1)
    reading.arxiv.add_page(new, references=[BY_TITLE], affiliations={"Di Reed": "Tarn University"})
    await poll(reading)
    assert "Of the latest 1 paper, I have read 1." in await reading.say("citations")
    await reading.entries()
    assert "Di Reed, Eva Moss · Tarn University" in text_of(reading.chat.cards())
