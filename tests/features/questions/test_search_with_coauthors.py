"""Finding a person's papers behind the newest ones under their common name."""

from datetime import date

import pytest

from bot.identity import earlier_papers
from tests.lab import paper
from tests.people import PHYSICS, VISION
from tests.support import both_engines

TEAMS = [
    "Ines Ortolan, Tom Reedling",
    "Ines Ortolan, Tom Reedling, Dov Marsh, Lu Orrery",
    "Dov Marsh, Lu Orrery, Edda Pike, Bram Fenn",
]
FOLLOW = "follow Wei Wang --paper 2601.00001"
NEW = paper(1, **VISION | {"authors": "Wei Wang, Edda Pike, Bram Fenn"})


@pytest.fixture(autouse=True)
def small_searches(monkeypatch):
    for module in ("earlier_papers", "learning", "recognition"):
        monkeypatch.setattr(f"bot.identity.{module}.PAPERS_PER_NAME", 4)


def publish(lab, name="Wei Wang", crowd=4):
    for n, team in enumerate(TEAMS, 1):
        theirs = paper(f"2601.0000{n}", **VISION | {"authors": f"{name}, {team}"})
        lab.arxiv.publish(theirs, day=date(2026, 1, 9))
    for n in range(crowd):
        other = paper(f"2610.0000{n}", **PHYSICS | {"authors": f"{name}, Oskar Vint"})
        lab.arxiv.publish(other, day=date(2026, 10, 9))


def is_with_coauthors(request):
    return " AND " in request.params.get("search_query", "")


def searches(lab):
    return [r.params["search_query"] for r in lab.arxiv.requests if is_with_coauthors(r)]


@both_engines
async def test_two_searches_find_their_teams_for_that_channel_alone(lab):
    publish(lab)
    await lab.ask("follow Wei Wang --paper 2610.00000", "slack:C2")
    await lab.ask(FOLLOW)
    assert searches(lab)[-2:] == [
        'au:"wei wang" AND (au:"ines ortolan" OR au:"tom reedling")',
        'au:"wei wang" AND (au:"dov marsh" OR au:"lu orrery")',
    ]
    await lab.feed(NEW)
    assert await lab.digest() == [(NEW.id, 1, "new")]
    assert await lab.digest(to="slack:C2") == []


async def test_choosing_someone_else_forgets_what_was_found(lab):
    publish(lab)
    await lab.ask(FOLLOW)
    await lab.ask("follow Wei Wang --reset --paper 2610.00000")
    await lab.feed(NEW)
    assert await lab.digest() == []


@pytest.mark.parametrize(
    ("name", "crowd", "options"),
    [
        ("Wei Wang", 1, "--paper 2601.00001"),
        ("Wei Wang", 4, "--anyone"),
        ("Wei Wang", 4, ""),
        ("Ada Quill", 4, "--paper 2601.00001"),
    ],
)
async def test_no_search_is_made_where_it_could_add_nothing(lab, name, crowd, options):
    publish(lab, name, crowd)
    await lab.ask(f"follow {name} {options}")
    assert lab.arxiv.requests and not searches(lab)


async def test_a_search_that_fails_is_made_later_and_releases_the_paper_once(lab):
    publish(lab)
    lab.arxiv.fail("api", times=None, when=is_with_coauthors, status=503)
    assert "could not fetch their history" in await lab.say(FOLLOW)
    await lab.feed(NEW)
    assert await lab.digest() == []
    assert NEW.id in await lab.say("review")
    lab.arxiv.heal()
    lab.clock.advance(hours=1)
    assert await earlier_papers.fetch_waiting(lab.resources)
    assert await lab.digest() == [(NEW.id, 1, "new")]
    assert not await earlier_papers.fetch_waiting(lab.resources)
    assert await lab.digest() == []


async def test_a_search_that_arxiv_refuses_holds_up_nobody(lab):
    publish(lab)
    lab.arxiv.fail("api", times=None, when=is_with_coauthors, status=400)
    assert "Latest by Wei Wang" in await lab.say(FOLLOW)
    assert len(searches(lab)) == 1
    assert not await earlier_papers.fetch_waiting(lab.resources)
