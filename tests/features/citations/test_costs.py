"""One destination's watches, however costly, leave credits for all others."""

from datetime import timedelta

import pytest

from bot.features.citations import from_openalex, listing
from bot.features.citations.checking import CitationCheck
from bot.sources.openalex.catalogue import catalogue
from storage.features import citations
from storage.features.profiles import GIVEN, Link
from storage.follows import follows
from tests.features.citations.world import GRAPHS, WALKS, doi
from tests.lab import CHANNEL
from tests.standins.openalex import work

OTHER = "slack:C2"


@pytest.fixture
async def famous(world, openalex):
    """OTHER watches W21 to W28, which are much cited and so are read one by one."""
    numbers = range(21, 29)
    openalex.add(*(work(n, f"Study {n}", date="2020-05-05", citations=9000) for n in numbers))
    await world.watch(" ".join(map(doi, numbers)), OTHER)
    return numbers


async def on_a_day_with(credits_left, lab, openalex):
    lab.clock.advance(days=1)
    openalex.spend(1000 - credits_left)
    await CitationCheck(lab.resources).run()


async def test_much_cited_papers_leave_credits_for_a_short_list(world, famous, lab, openalex):
    await world.watch()
    await lab.say(f"citations {WALKS.id}")
    lab.clock.advance(days=1)
    world.cite(10, "Moths")
    world.cite(11, "Lichens", 2)
    await on_a_day_with(262, lab, openalex)
    assert sorted(entry["id"] for entry in await lab.entries()) == [doi(10), doi(11)]


async def test_a_list_that_costs_more_than_a_day_has_is_read_in_turns(world, famous, lab, openalex):
    await world.watch(to=OTHER)
    for number in (1, *famous):
        world.cite(100 + number, f"Reply {number}", number)
    for _ in range(3):
        await on_a_day_with(607, lab, openalex)
        assert openalex.used <= 1000 * (1 - from_openalex.LEFT_BY_DAILY)
    told = {entry["id"] for entry in await lab.entries(to=OTHER)}
    assert told == {doi(100 + number) for number in (1, *famous)}


async def test_of_too_many_works_the_newest_are_watched(world, lab, openalex, monkeypatch):
    monkeypatch.setattr(listing, "PAGES_OF_WORKS", 1)
    first = world.today - timedelta(days=1500)
    openalex.add(*(work(n, f"Study {n}", date=first + timedelta(n)) for n in range(100, 250)))
    await lab.say(f"follow Ada Quill --paper {GRAPHS.id}")
    await world.watch("Ada Quill")
    watched = await lab.database.read(citations.watched_in, CHANNEL)
    assert {doi(n) for n in range(152, 250)} <= watched.keys()


async def test_all_of_a_large_group_s_profiles_share_the_pages(lab, openalex, monkeypatch):
    monkeypatch.setattr(listing, "PAGES_OF_WORKS", 2)
    await lab.say("follow Ada Quill")
    [follow] = await lab.database.read(follows.of, CHANNEL)
    links = [Link(follow.id, f"A{n}", GIVEN) for n in range(1000, 1200)]
    openalex.add(*(work(n, authors=[("Ada Quill", links[n % 200].key)]) for n in range(100, 700)))
    inputs = listing.WatchInputs([], {1: [follow]}, {follow.id: links}, "")
    works = await listing.works_of(catalogue(lab.resources), inputs)
    assert len(works[follow.id]) == 200


@pytest.mark.parametrize(("spent", "asks_again"), [(0, True), (300, False)])
async def test_profiles_are_listed_twice_a_day_only_with_credits_to_spare(
    world, lab, openalex, spent, asks_again
):
    await lab.say(f"follow Ada Quill --paper {GRAPHS.id}")
    openalex.spend(spent)
    await world.watch("Ada Quill")
    await lab.say(f"reject Ada Quill {WALKS.id}")
    openalex.requests.clear()
    await CitationCheck(lab.resources).run()
    assert bool(openalex.requests) == asks_again
    await world.check()
    assert list(await lab.database.read(citations.watched_in, CHANNEL)) == [GRAPHS.id]
