"""What a destination no longer needs is freed, and asks nothing of arXiv."""

from datetime import timedelta

import pytest

from bot.messages import Call
from bot.service import duties
from storage import matches, papers, requests
from tests.lab import CHANNEL, paper, text_of
from tests.support import both_engines

pytestmark = both_engines

IDS = [paper(n).id for n in range(1, 5)]


async def days_pass(lab, days):
    for _ in range(days // 20):
        lab.clock.advance(days=20)
        await duties.tidy(lab.resources, timedelta(days=180))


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
    await duties.fetch_earlier_versions(lab.resources)
    assert (len(lab.arxiv.requests) > before) == asks
