"""`import FILE --likes`."""

from datetime import timedelta

from bot.commands.task_context import TaskContext
from bot.features.taste import importing
from bot.features.taste.examples import examples_of
from bot.features.taste.importing import fetch_due
from bot.messages import File
from storage.features import likes
from storage.follows import destinations, follows
from storage.papers import papers
from tests.features.taste.shelf import flat, ids, stock
from tests.lab import CHANNEL, text_of
from tests.standins.openalex import work
from tests.support import both_engines


def library(*entries):
    rows = (
        f"@article{{k{n}, {', '.join(f'{name} = {{{value}}}' for name, value in entry.items())}}}"
        for n, entry in enumerate(entries)
    )
    return File("library.bib", "\n".join(rows).encode())


async def titles(lab):
    return {example.paper.title for example in await lab.database.read(examples_of, CHANNEL)}


@both_engines
async def test_a_library_teaches_by_its_own_words_and_follows_nobody(offline_lab, shelf):
    lab, day = offline_lab, shelf.day(3)
    texts = [shelf.text("glass", n) | {"author": "Quill, Ada"} for n in (801, 802, 803)]
    file = library(texts[0] | {"doi": "10.1234/abc"}, texts[1], texts[2] | {"eprint": "2401.00001"})
    await lab.ask("settings --editors admins")
    await lab.ask("topic --in cs.LG")
    for _ in range(2):
        assert "Liked 3 papers." in await lab.say("import --likes", file=file, user="U1")
    assert await lab.database.read(likes.tally, CHANNEL) == {False: (3, 1)}
    assert len(await lab.database.read(follows.of, CHANNEL)) == 1
    assert "Only workspace admins" in await lab.say("import", file=file, user="U1")
    # A file's words are nobody else's business, and may be wrong.
    assert await lab.database.read(papers.latest, ["2401.00001", "doi:10.1234/abc"]) == {}
    assert texts[1]["title"] in await lab.say("taste", user="U1")

    await lab.feed(*flat(day))
    entries = await lab.entries()
    assert {entry["id"] for entry in entries[:3]} == {each.id for each in day["glass"]}
    assert entries[0]["reason"] in {f"close to “{text['title']}”" for text in texts}
    assert await lab.say("taste --clear", user="U1") == "Took back 3 likes and dislikes."


@both_engines
async def test_the_newest_papers_are_fetched_at_once_and_the_rest_later(lab, shelf, monkeypatch):
    monkeypatch.setattr(importing, "MOST_LIKES", 3)
    stored, *wanted = shelf.some("bees", 5)
    await stock(lab, stored)
    lab.arxiv.publish(*wanted)
    file = File("ids.txt", f"{ids([stored, *wanted])}\n2611.09999\n10.1234/abc\n".encode())
    said = await lab.say("import --likes", file=file)
    assert "Not found on arXiv: 2611.09999." in said
    assert "2 older papers will be fetched later" in said
    assert "a DOI alone says too little" in said
    assert await titles(lab) == {each.title for each in (stored, *wanted[2:])}
    for _ in range(2):
        await fetch_due(TaskContext(lab.resources, lab.outbox, timedelta(days=180)))
    assert await titles(lab) == {each.title for each in (stored, *wanted)}
    assert len(lab.arxiv.requests) == 2


async def test_without_arxiv_titles_serve_and_the_abstracts_stay_due(offline_lab):
    lab = offline_lab
    file = library({"title": "Waggle dances", "eprint": "2401.00001"})
    said = await lab.say("import --likes", file=file)
    assert "Still to be fetched: 1 abstract." in said
    assert await titles(lab) == {"Waggle dances"}
    assert await lab.database.read(likes.due, 10) == ["2401.00001"]


async def test_a_library_does_not_overrule_a_dislike(offline_lab, shelf):
    lab, paper = offline_lab, shelf.one("bees")
    await stock(lab, paper)
    await lab.ask(f"like {paper.id} --less")
    await lab.ask(f"import {paper.id} --likes")
    assert await lab.database.read(likes.tally, CHANNEL) == {True: (1, 1)}


async def test_a_preview_or_a_mistake_stores_nothing(lab):
    file = library({"title": "Waggle dances", "eprint": "2401.00001"})
    assert "Would like 1 paper." in await lab.say("import --likes --preview", file=file)
    for command, given, cause in [
        ("import --likes", File("names.txt", b"Ada Quill\nBo Fenn\n"), "no papers in that file"),
        ("import --likes", None, "Give a library's file"),
        ("import --likes --coauthors", file, "follow nobody"),
    ]:
        reply = await lab.ask(command, file=given)
        assert (cause in text_of(reply.cards), reply.exit_status) == (True, 2)
    assert await lab.database.read(destinations.get, CHANNEL) is None
    assert lab.arxiv.requests == []


@both_engines
async def test_bare_dois_are_looked_up_together(lab, openalex):
    openalex.add(work(1, "Harbour tides"), work(2, "Ebbs in moss"))
    file = File("dois.txt", b"10.1234/w1\nhttps://doi.org/10.1234/w2\n10.1234/none")
    said = await lab.say("import --likes", file=file)
    assert "Liked 2 papers." in said and "doi:10.1234/none: OpenAlex does not know" in said
    assert await titles(lab) == {"Harbour tides", "Ebbs in moss"}
    assert len(openalex.requests) == 1
