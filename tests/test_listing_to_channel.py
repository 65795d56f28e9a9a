"""The whole way from a listing to a channel, at the places where a paper is easily lost."""

import asyncio
import re
from datetime import UTC, date, datetime

import pytest

from tests.lab import paper, text_of
from tests.standins.arxiv import rss_document

FIRST, SECOND = "2611.00002", "2611.00003"


@pytest.fixture
async def running(lab):
    await lab.ask("follow Ada Quill --anyone")
    lab.arxiv.publish(paper(1, authors="Cy Moss"))
    await lab.harvest()
    return lab


async def run_until(lab, day, hour):
    while lab.clock.now() < datetime(2026, 11, day, hour, tzinfo=UTC):
        lab.clock.advance(hours=1)
        await lab.tick()


async def test_a_digest_before_the_announcement_says_what_it_covers_and_closes_no_day(running):
    await running.ask("schedule daily 01:05")
    running.arxiv.publish(paper(2))
    await run_until(running, 5, 3)
    running.arxiv.publish(paper(3))
    await run_until(running, 6, 3)
    assert running.chat.ids() == [FIRST, SECOND]
    assert [post.headline for _, post in running.chat.posts] == [
        "Thu 5 Nov · 1 new · listed up to Wed 4 Nov",
        "Fri 6 Nov · 1 new · listed up to Thu 5 Nov",
    ]


async def test_neither_a_new_paper_nor_an_old_ones_revision_waits_for_the_search_api(running):
    running.arxiv.fail("api", status=503, times=None)
    running.arxiv.publish(paper(2), paper("1905.00001", 4))
    await running.harvest()
    assert await running.digest() == [(FIRST, 1, "new"), ("1905.00001", 4, "revised")]
    running.arxiv.heal()
    running.clock.advance(days=2)
    await running.ask("author Ada Quill")
    await running.harvest()
    assert await running.digest() == []


async def test_a_cross_list_comes_once_to_a_channel_that_follows_both_categories(offline_lab):
    lab = offline_lab
    await lab.ask("topic --in cs.LG")
    await lab.ask("topic --in stat.ML")
    crossed = paper(2, categories=("stat.ML", "cs.LG"))
    await lab.feed((crossed, "cross"), name="cs.LG")
    assert [entry["follows"] for entry in await lab.entries()] == [["cs.LG", "stat.ML"]]
    await lab.feed((crossed, "new"), name="stat.ML")
    assert await lab.digest() == []


async def test_one_channel_mutes_revisions_and_another_gets_them_apart_from_the_new(offline_lab):
    lab = offline_lab
    await lab.feed(*(paper(n) for n in range(10, 16)))
    for channel in ("slack:C1", "slack:C2"):
        await lab.ask("follow Ada Quill --anyone", channel)
    await lab.ask("settings revisions none")
    await lab.feed(paper(2), *(paper(n, 2) for n in range(10, 16)))
    assert await lab.digest() == [(FIRST, 1, "new")]
    assert [kind for *_, kind in await lab.digest(to="slack:C2")] == ["new"] + ["revised"] * 6


@pytest.mark.parametrize(
    ("followed", "printed", "shown"),
    [
        ("R. Thorn", "R. B. Thorn, for the Nimbus Collaboration", "R. B. Thorn"),
        ("Nimbus Collaboration", "Bo Fenn, for the Nimbus Collaboration", "Nimbus Collaboration"),
        ("Ines Diaz", "Inés Díaz", "Inés Díaz"),
        ("Ines Diaz", r"In\'es D\'iaz", "Inés Díaz"),
        ("Tom Reed", "Tom Reed III, Bo Fenn", "Tom Reed III"),
        ("Ada Quill", "Ada Fenn, Bo Quill", None),
    ],
)
async def test_a_name_is_matched_whole_however_it_is_printed(offline_lab, followed, printed, shown):
    await offline_lab.ask(f"follow {followed}")
    await offline_lab.ask("settings --questions here")  # an initial alone is in doubt
    await offline_lab.feed(paper(2, authors=printed))
    entries = await offline_lab.entries()
    assert [shown in entry["authors"] for entry in entries] == ([True] if shown else [])


async def test_links_are_built_from_the_id_when_a_listing_has_none(offline_lab):
    await offline_lab.ask("follow Ada Quill")
    feed = rss_document([paper(2)], date(2026, 11, 4))
    await offline_lab.read(re.sub(rb"<link>.*?</link>", b"", feed))
    await offline_lab.ask("digest")
    entry, _ = offline_lab.chat.cards()
    assert entry.url == f"https://arxiv.org/abs/{FIRST}"


async def test_a_follow_sent_twice_while_arxiv_is_slow_is_stored_once(lab):
    lab.arxiv.fail("api", delay=0.05, times=None)
    await asyncio.gather(*(lab.ask("follow Ada Quill", user="U1") for _ in range(2)))
    assert (await lab.ask("list")).data == {"follows": [{"kind": "author", "name": "Ada Quill"}]}


async def test_on_a_quiet_day_a_preview_still_tests_the_channel(lab):
    assert "cannot post" not in await lab.say("digest --preview", user="U1")
    lab.chat.forbidden.add("C1")
    assert "cannot post" in await lab.say("digest --preview", user="U1")


async def test_three_members_of_a_group_share_one_entry(offline_lab):
    lab = offline_lab
    await lab.ask("import Ada Quill; Bo Fenn; Cy Moss; Tom Reed --group Tides")
    await lab.feed(paper(2, authors="Ada Quill, Bo Fenn, Cy Moss"))
    assert [e["follows"] for e in await lab.entries()] == [["Ada Quill", "Bo Fenn", "Cy Moss"]]
    assert "for Tides" in text_of(lab.chat.cards())
