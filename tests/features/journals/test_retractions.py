"""A retraction shows wherever the paper does."""

import json
from dataclasses import replace

from storage.papers import papers
from tests.features.journals.conftest import KNOWN
from tests.lab import paper
from tests.standins.openalex import work
from tests.support import both_engines

MARKED = "Retracted: Harbour Tides"


@both_engines
async def test_it_shows_in_bibtex_and_the_queue_and_outlasts_the_cache(lab, openalex):
    openalex.add(work(1, "Harbour Tides", is_retracted=True))
    assert "note = {Retracted}" in await lab.say("bibtex 10.1234/w1")
    assert f"Queued “{MARKED}”" in await lab.say("queue 10.1234/w1")
    lab.clock.advance(days=3)
    assert MARKED in await lab.say("queue")
    assert json.loads(await lab.say("queue --json"))["queue"][0]["retracted"]


@both_engines
async def test_a_stored_paper_follows_its_record(lab, openalex):
    openalex.add(work(1, "Harbour Tide"))
    assert "Retracted" not in await lab.say("paper 10.1234/w1")
    lab.clock.advance(days=2)
    openalex.add(work(1, "Harbour Tides", is_retracted=True))
    assert "Retracted" in await lab.say("queue 10.1234/w1")
    assert MARKED in await lab.say("queue")
    lab.clock.advance(days=2)
    openalex.add(work(1, "Harbour Tides"))
    await lab.say("paper 10.1234/w1")
    assert "Retracted" not in await lab.say("queue")


@both_engines
async def test_it_shows_on_the_preprint_in_search_and_digests(lab, openalex):
    preprint = paper(title="Harbour Tides")
    await lab.say("follow Ada Quill --anyone")
    await lab.feed((preprint, "new"))
    openalex.add(work(1, "Harbour Tides", arxiv=preprint.id, is_retracted=True))
    assert "Retracted" in await lab.say("bibtex 10.1234/w1")
    for command in ("search harbour", f"bibtex {preprint.id}", "digest --preview"):
        assert "Retracted" in await lab.say(command), command


@both_engines
async def test_reading_a_profile_tells_of_one_and_posts_nothing(days):
    await days.begin()
    days.add(2, "Harbour Tides")
    assert await days.next() == [("doi:10.1234/w2", "new")]
    days.add(2, "Harbour Tides", is_retracted=True)
    assert await days.next() == []
    assert MARKED in await days.lab.say("history")
    assert '"retracted": true' in await days.lab.say("author Ada Quill --json")
    for command in ("author Ada Quill", "report Ada Quill", "report Ada Quill --format bibtex"):
        shown = await days.lab.say(command)
        assert "retracted" in shown.lower() and KNOWN.title in shown, command


@both_engines
async def test_a_newer_version_keeps_the_mark(offline_lab):
    preprint = paper(title="Harbour Tides")
    await offline_lab.feed((preprint, "new"))
    await offline_lab.database.write(papers.set_retracted, {preprint.id: True})
    await offline_lab.feed((replace(preprint, version=2), "replace"))
    latest = (await offline_lab.database.read(papers.latest, [preprint.id]))[preprint.id]
    assert (latest.version, latest.retracted) == (2, True)
