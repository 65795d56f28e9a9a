"""One record that is malformed, or one request that is refused, holds up no other."""

import asyncio
import threading
from datetime import date

import pytest

from bot.errors import Failure
from bot.features.journals import intake
from bot.features.journals.polling import poll
from bot.sources.openalex.client import OpenAlexError
from bot.sources.openalex.reading import read_profile, read_work
from storage.features import profiles
from storage.follows import follows
from storage.sql import lock_destination, serialize
from tests.features.journals.conftest import KNOWN
from tests.lab import CHANNEL, paper
from tests.standins.openalex import profile, work
from tests.support import both_engines

OTHER = "slack:C2"
ADA, DI = ("Ada Quill", "A1"), ("Di Reed", "A4")


@pytest.mark.parametrize(
    "odd",
    [
        {"cited_by_count": float("inf")},
        {"open_access": "closed"},
        {"biblio": [1]},
        {"type": ["article"]},
        {"id": "https://openalex.org/W0000000000000002"},
    ],
)
async def test_a_malformed_work_hides_no_other(days, openalex, odd):
    openalex.add(work(2, "Malformed") | odd)
    await days.begin()
    days.add(3, "Moths")
    assert await days.next() == [("doi:10.1234/w3", "new")]


def test_what_cannot_be_an_id_or_a_figure_is_left_out():
    one = read_work(work(1, authors=[("Ada Quill", "null", "n/a")], doi=f"10.1234/{'x' * 3000}"))
    assert (one.paper_id, one.authorships[0][1:3]) == ("openalex:W1", ("", ""))
    assert read_work(work(1, doi="10.1234/é|x")).paper_id == "openalex:W1"
    assert read_work(work(1, open_access={"is_oa": "no"})).open_access is None
    assert read_profile(profile("A1", "Ada Quill", h_index="7")).h_index == 7


async def test_a_page_with_nothing_readable_is_a_failure(days):
    await days.begin()
    for number in (2, 3):
        days.add(number, "Malformed", open_access="closed")
    with pytest.raises(Failure, match="could not be read"):
        await days.next()


@pytest.mark.parametrize(("status", "begun"), [(504, True), (400, True), (504, False)])
async def test_a_profile_that_is_refused_holds_up_no_other(lab, days, openalex, status, begun):
    hers = paper("2501.00003", authors="Di Reed", title="Ebbing queues")
    lab.arxiv.publish(hers, day=date(2025, 1, 2))
    openalex.add(work(9, hers.title, [DI], venue="arXiv", arxiv=hers.id, date="2025-01-02"))
    for name, known, to in (("Di Reed", hers.id, OTHER), ("Ada Quill", "2501.00001", CHANNEL)):
        await lab.say(f"follow {name} --paper {known}", to)
        await lab.say("settings --sources all", to)
    if begun:
        await poll(lab.resources)
    openalex.fail_by = lambda: status if "A4" in str(openalex.requests[-1]) else None
    for number in (None, 2):
        lab.clock.advance(days=1)
        if number:
            days.add(number, "Moths")
        with pytest.raises(Failure, match="OpenAlex"):
            await poll(lab.resources)
    assert await lab.digest() == [("doi:10.1234/w2", 1, "new")]


async def test_a_long_author_list_that_is_refused_holds_up_no_other_paper(days, openalex):
    await days.begin()
    days.add(
        2, "A consortium", *[(f"Al Name{'x' * (n % 9)}", f"A{n}") for n in range(100, 220)], ADA
    )
    days.add(3, "Moths")
    openalex.fail_by = lambda: 504 if openalex.requests[-1].path == "/works/W2" else None
    assert await days.next() == [("doi:10.1234/w3", "new")]
    openalex.fail_by = lambda: None
    assert await days.next() == [("doi:10.1234/w2", "new")]


async def test_when_every_request_is_refused_a_poll_soon_gives_up(lab, openalex):
    for number in range(1, 41):
        openalex.add(profile(f"A{number + 1000}", f"Ada Quill{'abcdefg'[number % 7] * number}"))
        await lab.say(f"follow https://openalex.org/A{number + 1000}")
    openalex.down = 400
    openalex.requests.clear()
    with pytest.raises(Failure, match="refused"):
        await poll(lab.resources)
    assert len(openalex.requests) < 25


@both_engines
async def test_a_reading_takes_its_locks_in_the_order_that_a_new_follow_does(
    lab, days, monkeypatch
):
    """On PostgreSQL each would otherwise wait for the other, until one is killed."""
    await days.begin()
    days.add(2, "Moths")
    holding, recording = threading.Event(), threading.Event()
    compare = intake.news.compare

    def as_a_new_follow(tx):
        serialize(tx, "versions")
        holding.set()
        recording.wait(1)
        lock_destination(tx, CHANNEL)

    monkeypatch.setattr(intake.news, "compare", lambda *a: recording.set() or compare(*a))
    other = asyncio.create_task(lab.database.write(as_a_new_follow))
    await asyncio.to_thread(holding.wait)
    assert await days.next() == [("doi:10.1234/w2", "new")]
    await other


@both_engines
async def test_a_merged_profile_waits_for_an_unfollow(lab, days):
    await days.begin()
    [link] = (await lab.database.read(profiles.links_of, [1]))[1]
    removing = threading.Event()

    def unfollow(tx):
        follows.remove(tx, [1])
        removing.set()
        threading.Event().wait(0.3)

    other = asyncio.create_task(lab.database.write(unfollow))
    await asyncio.to_thread(removing.wait)
    await lab.database.write(profiles.move, link, "A7")
    await other
    assert await lab.database.read(profiles.linked, [1]) == {1: []}


async def test_a_partial_list_is_never_taken_for_a_whole_one(lab, days, openalex):
    days.add(2, "Ninety days old", date="2026-08-06")
    await lab.say(f"follow Ada Quill --paper {KNOWN.id}")
    await lab.say("settings --sources all")
    openalex.fail_by = lambda: (
        "partial" if "publication" in str(openalex.requests[-1].query.get("filter")) else None
    )
    with pytest.raises(OpenAlexError, match="timed out"):
        await days.next()
    openalex.fail_by = lambda: None
    assert await days.next() == await days.next() == []
