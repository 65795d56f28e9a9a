"""Thousands of citing papers with alike titles hold up neither the writer nor the loop."""

from itertools import islice, product

import pytest

from bot.features.citations import checking
from bot.papers import same_paper
from storage.features import citations
from storage.outbox import extras
from tests.features.citations.world import GRAPHS, WALKS
from tests.lab import CHANNEL
from tests.standins.semantic_scholar import record
from tests.support import both_engines

WORDS = [
    "moth",
    "reed",
    "rice",
    "kelp",
    "crab",
    "dune",
    "surf",
    "gull",
    "silt",
    "clam",
    "foam",
    "tern",
    "pier",
    "wave",
    "salt",
]


def alike(count):
    for one, two, three in islice(product(WORDS, repeat=3), count):
        yield f"Long-term effects of tidal flooding on {one} growth near {two} beds at {three}"


def cite(world, scholar, count):
    for n, title in enumerate(alike(count), 100):
        scholar.add(record(n, title, arxiv=f"2611.{n:05}", date=world.today, cites=[1]))


def test_a_search_compares_few_titles_and_still_finds_a_respelt_one(monkeypatch):
    compared, same_title = [], same_paper.same_title
    monkeypatch.setattr(
        same_paper, "same_title", lambda *two: compared.append(1) or same_title(*two)
    )
    shelf = same_paper.VersionIndex()
    for number, title in enumerate(alike(3000)):
        shelf.add(number, set(), title, "Cy Marsh")
    for number, title in list(enumerate(alike(3000)))[::30]:
        assert shelf.find(set(), title.replace("effects", "effect"), "C. Marsh") == [number]
    assert len(compared) <= 100 * 10


@both_engines
async def test_each_is_queued_once_in_short_writes(both, lab, scholar, monkeypatch):
    await both.watch()
    cite(both, scholar, 1200)
    written, save = [], citations.save
    monkeypatch.setattr(citations, "save", lambda tx, r: written.append(len(r)) or save(tx, r))
    await both.check()
    assert len((await lab.database.read(extras.waiting, CHANNEL))["cites"]) == 1200
    assert max(written) <= 500


async def test_a_crash_between_two_writes_loses_and_repeats_nothing(both, scholar, monkeypatch):
    await both.watch()
    cite(both, scholar, 5)
    monkeypatch.setattr(checking, "ROWS_PER_WRITE", 2)
    save = citations.save

    def crash(tx, rows):
        if any(row.citing == "2611.00102" for row in rows):
            raise RuntimeError("killed")
        save(tx, rows)

    with monkeypatch.context() as patch:
        patch.setattr(citations, "save", crash)
        with pytest.raises(RuntimeError):
            await both.check()
    told = [entry["id"] for entry in await both.lab.entries()]
    assert len(told) == 2
    assert sorted([*told, *await both.next(days=0)]) == [f"2611.{n:05}" for n in range(100, 105)]


async def test_twenty_destinations_watch_one_such_paper(world, lab, watchdog):
    channels = [f"slack:C{n}" for n in range(1, 21)]
    for channel in channels:
        await lab.say(f"citations {GRAPHS.id}", channel)
    await world.check(days=0)
    for n, title in enumerate(alike(200), 100):
        world.cite(n, title)
    watchdog.limit = 0.5
    await world.check()
    for channel in channels:
        assert len((await lab.database.read(extras.waiting, channel))["cites"]) == 200


async def test_a_posted_paper_is_recognised_however_many_came_since(world, monkeypatch):
    monkeypatch.setattr(checking, "REMEMBERED", 1)
    await world.watch(f"{GRAPHS.id} {WALKS.id}")
    for number, title in enumerate(("Moths", "Lichens"), 10):
        world.cite(number, title, venue="bioRxiv")
        assert len(await world.next()) == 1
    world.cite(12, "Moths", 2)
    assert await world.next() == {}
