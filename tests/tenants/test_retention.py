"""What a destination no longer needs is freed, and asks nothing of arXiv."""

from datetime import timedelta

import pytest

from bot.messages import Call
from bot.service.harvesting import fetch_earlier_versions
from bot.service.tidying import tidy
from storage.features import citations
from storage.follows import destinations, matches
from storage.outbox import extras, requests
from storage.papers import names, papers
from tests.features.citations.world import GRAPHS, World, doi
from tests.lab import CHANNEL, paper, text_of
from tests.support import both_engines

pytestmark = both_engines

IDS = [paper(n).id for n in range(1, 5)]


async def days_pass(lab, days):
    """Tidying trusts a date once it has held for a day."""
    for step in (19, 1) * (days // 20):
        lab.clock.advance(days=step)
        await tidy(lab.resources, timedelta(days=180))


async def stored(lab):
    return sorted(await lab.database.read(papers.latest, IDS))


async def test_a_deleted_channel_keeps_a_month_of_topics_and_all_of_its_people(offline_lab):
    lab = offline_lab
    await lab.ask("topic cs.LG")
    await lab.ask("follow Cy Marsh --anyone")
    await lab.feed((paper(1), "new"))
    lab.chat.forbidden.add("C1")
    assert (await lab.ask("digest")).exit_status == 1
    await lab.feed((paper(2), "new"), (paper(3, authors="Cy Marsh"), "new"))
    await days_pass(lab, 200)
    await lab.feed((paper(4), "new"))
    await days_pass(lab, 20)
    assert await stored(lab) == [IDS[0], IDS[2], IDS[3]]
    lab.chat.forbidden.clear()
    assert sorted(found for found, *_ in await lab.digest()) == await stored(lab)


async def test_a_paused_channel_keeps_everything(offline_lab):
    lab = offline_lab
    await lab.ask("topic cs.LG")
    await lab.ask("pause")
    await lab.feed((paper(1), "new"))
    await days_pass(lab, 220)
    assert await lab.database.read(matches.papers_waiting, CHANNEL) == 1
    assert await stored(lab) == IDS[:1]


async def test_topic_papers_that_were_never_shown_expire(offline_lab):
    lab = offline_lab
    await lab.ask("topic cs.LG")
    await lab.feed((paper(1), "new"))
    await lab.entries()
    await lab.feed((paper(2), "new"))
    await lab.ask("resume --skip")
    await days_pass(lab, 200)
    assert await stored(lab) == IDS[:1]


@pytest.mark.parametrize("pinned", [False, True], ids=["now", "as the first release stored it"])
async def test_forget_frees_the_papers_that_nobody_else_needs(offline_lab, pinned):
    lab = offline_lab
    await lab.ask("topic cs.LG")
    await lab.ask(f"follow Cy Marsh --anyone --paper {IDS[3]}", "slack:C2")
    listed = [paper(1), paper(2, authors="Cy Marsh"), paper(3, categories=("hep-th",))]
    await lab.feed(*((one, "new") for one in listed), (paper(4, authors="Cy Marsh"), "cross"))
    await lab.ask(f"paper {IDS[2]}")
    await lab.entries()
    if pinned:
        await lab.database.write(papers.keep, IDS)
    await days_pass(lab, 200)
    assert await stored(lab) == IDS
    await lab.ask("forget --yes")
    await days_pass(lab, 20)
    assert await stored(lab) == IDS[1:]


async def test_a_saved_call_lasts_three_months_from_its_last_offer(offline_lab):
    lab = offline_lab
    await lab.database.write(requests.save_actions, CHANNEL, {"old": "list?", "used": "list?"})
    await days_pass(lab, 80)
    await lab.database.write(requests.save_actions, CHANNEL, {"used": "list?"})
    await days_pass(lab, 40)
    assert "no longer works" in text_of((await lab.ask(Call.of("saved", token="old"))).cards)
    assert (await lab.ask(Call.of("saved", token="used"))).exit_status == 0


@pytest.mark.parametrize(("commands", "asks"), [
    (["follow Ada Quill --anyone"], True),
    (["follow Ada Quill --anyone", "pause", "settings revisions none"], False),
    (["follow Ada Quill --anyone", "pause"], False),
    (["follow Ada Quill --anyone", "settings revisions none"], False),
    (["topic cs.LG"], False), (["topic cs.LG", "settings topics all"], True),
])  # fmt: skip
async def test_earlier_versions_are_fetched_only_to_be_shown(lab, commands, asks):
    for command in commands:
        await lab.ask(command)
    await lab.feed((paper(1, version=2), "replace"))
    before = len(lab.arxiv.requests)
    await fetch_earlier_versions(lab.resources)
    assert (len(lab.arxiv.requests) > before) == asks


@pytest.mark.parametrize("tidied_before", [False, True])
@pytest.mark.parametrize("ahead", [20, 59, 365])
async def test_one_round_with_the_clock_ahead_deletes_nothing(offline_lab, tidied_before, ahead):
    lab, now = offline_lab, offline_lab.clock.now()
    await lab.ask("topic cs.LG")
    await lab.database.write(destinations.change, CHANNEL, removed_at=now - timedelta(days=20))
    if tidied_before:
        await tidy(lab.resources, timedelta(days=180))
    for days in (ahead, -ahead):
        lab.clock.advance(days=days)
        await tidy(lab.resources, timedelta(days=180))
    assert await lab.database.read(destinations.get, CHANNEL)


async def test_a_name_goes_with_its_last_paper(offline_lab):
    lab = offline_lab
    await lab.feed(paper(1), paper(2, authors="Ada Quill, Cy Marsh"))
    await lab.feed((paper(1, version=2), "replace"))
    await days_pass(lab, 100)
    await lab.feed(paper(3, authors="Ada Quill"), (paper(2, 2, "Ada Quill, Cy Marsh"), "replace"))
    await days_pass(lab, 100)
    left = await lab.database.read(names.starting, "", 10)
    assert [(name.display, name.papers) for name in left] == [("Ada Quill", 2), ("Cy Marsh", 1)]


async def test_citations_go_unless_they_were_posted_or_can_still_be(lab, openalex):
    world, dead = World(lab, openalex), "slack:C2"
    world.cite(10, "Moths", date=world.today - timedelta(days=30))
    for address in (CHANNEL, dead):
        await world.watch(to=address)
    world.cite(11, "Lichens")
    assert list(await world.next()) == [doi(11)]
    await lab.database.write(destinations.change, dead, suspended=True)
    await days_pass(lab, 40)
    assert await lab.database.read(extras.waiting, dead) == {}
    await lab.database.write(destinations.change, dead, suspended=False)
    assert await world.next(to=dead) == {}

    lab.clock.advance(days=3 * 365)
    await days_pass(lab, 20)
    for address, left in ((CHANNEL, [doi(11)]), (dead, [])):
        rows = await lab.database.read(citations.citing, address, [GRAPHS.id])
        assert [row.citing for row in rows[GRAPHS.id]] == left
