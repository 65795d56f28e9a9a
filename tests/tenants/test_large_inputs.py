"""Large papers and files are worked on outside the writer and off the loop, or refused early."""

import asyncio
import json
import threading
from itertools import product
from random import Random

import pytest

from bot.base.computing import THREADS
from bot.errors import BadInput
from bot.follows.watchlists import library, reading
from bot.identity import answers
from bot.messages import File
from bot.papers import index
from storage.papers import papers
from tests.lab import paper
from tests.people import PHYSICS, VISION, made_up_names
from tests.support import both_engines

SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprstvwz", "aeiou")]


def collaboration(count, size, *others):
    """Papers whose authors have not been parsed before."""
    pick = Random(size).choices
    team = ["{}{} {}{}son".format(*pick(SYLLABLES, k=4)).title() for _ in range(size)]
    lines = (", ".join([*team[n:], *others]) for n in range(count))
    return [paper(number, authors=line) for number, line in enumerate(lines, 1)]


def crowds(count, size, *others):
    """Papers that share no authors but the others."""
    lines = (collaboration(1, size + n, *others)[0].author_line for n in range(count))
    return [paper(number, authors=line) for number, line in enumerate(lines, 1)]


async def stored_unparsed(lab, found):
    items = [index.indexed(one, ())._replace(names={"quill ada": "Ada Quill"}) for one in found]
    await lab.database.write(papers.store, items, lab.clock.now())


@pytest.fixture(autouse=True)
def strict(watchdog):
    watchdog.limit = 0.25


@both_engines
@pytest.mark.parametrize("answer", ["confirm", "reject"])
async def test_an_answer_among_a_collaborations_papers(offline_lab, answer):
    lab = offline_lab
    await lab.ask("follow Ada Quill")
    await stored_unparsed(lab, collaboration(50, 2500 + len(answer), "Ada Quill"))
    assert "Noted: 2611.00003" in await lab.say(f"{answer} Ada Quill 2611.00003")


async def test_following_a_member_of_a_collaboration(lab):
    lab.arxiv.publish(*crowds(30, 2400, "Ada Quill"))
    assert "Latest by Ada Quill" in await lab.say("follow Ada Quill")
    assert len(await lab.database.read(papers.latest, [paper(n).id for n in range(1, 31)])) == 30


@pytest.mark.parametrize(("command", "count"), [("bibtex", 10), ("paper", 50)])
async def test_many_papers_of_thousands_of_authors(offline_lab, command, count):
    found = crowds(count, 3000 + count)
    await stored_unparsed(offline_lab, found)
    said = await offline_lab.say(f"{command} {' '.join(one.id for one in found)}")
    assert all(one.id in said for one in found)


async def test_unfollowing_many_of_a_long_list(offline_lab):
    names = made_up_names(2000)
    await offline_lab.ask("import --anyone", file=File("names.txt", "\n".join(names).encode()))
    inverted = (f"{name.split()[1]}, Kim" for name in names[:200])
    assert "and 190 more" in await offline_lab.say(f"unfollow {'; '.join(inverted)}")


@both_engines
async def test_a_confirmed_paper_is_posted_though_the_judging_fails(offline_lab, monkeypatch):
    lab = offline_lab
    await lab.feed(paper(1, **VISION))
    await lab.ask("follow Wei Wang --paper 2611.00001")
    await lab.feed((paper(2, **PHYSICS), "new"))
    assert await lab.digest() == []
    monkeypatch.setattr(answers, "learn", None)
    with pytest.raises(TypeError):
        await lab.ask("confirm Wei Wang 2611.00002")
    assert await lab.digest() == [("2611.00002", 1, "new")]


@pytest.mark.parametrize("command", ["import", "import --likes"])
async def test_one_members_libraries_take_one_thread(lab, command, monkeypatch):
    running, may_finish = [], threading.Event()

    def slow(file, *_):
        if file.name == "large.bib":
            running.append(threading.current_thread())
            assert may_finish.wait(60)
        raise BadInput("Read.")

    monkeypatch.setattr("bot.features.follows.import_export.read_watchlist", slow)
    monkeypatch.setattr("bot.features.taste.importing.read_library", slow)
    lab.arxiv.publish(paper(1))
    large = [
        asyncio.create_task(lab.ask(command, f"slack:D{n}", user="U1", file=File("large.bib", b"")))
        for n in range(2 * THREADS)
    ]
    try:
        while not running:
            await asyncio.sleep(0.01)
        await lab.harvest()
        assert await lab.database.read(papers.latest, ["2611.00001"])
        assert await lab.say(command, "slack:C2", user="U2", file=File("small.bib", b"")) == "Read."
        assert len(running) == 1
    finally:
        may_finish.set()
        await asyncio.gather(*large)
    assert len(running) == len(large)


FILES = {
    "ids": lambda count: "".join(f"2501.{n:05}\n" for n in range(1, count + 1)),
    "refused lines": lambda count: "12 x 3456\n" * count,
    "table": lambda count: "author,title\n" + "Bo Fenn,Tides\n" * count,
    "BibTeX": lambda count: "@misc{a, author = {Bo Fenn}, title = {Tides}}\n" * count,
    "RIS": lambda count: "TY  - JOUR\nAU  - Fenn, Bo\nTI  - Tides\nER  - \n" * count,
    "CSL": lambda count: json.dumps([{"type": "article", "title": "Tides"}] * count),
}


@pytest.mark.parametrize("read", [reading.read_watchlist, library.read_library])
@pytest.mark.parametrize("form", FILES)
def test_too_many_entries_are_refused_before_they_are_read(read, form, counting, monkeypatch):
    monkeypatch.setattr("bot.follows.watchlists.watchlist.MAX_ENTRIES", 10)

    def cost(count):
        file = File("library", FILES[form](count).encode())
        with counting() as work, pytest.raises(BadInput, match="at most 10 entries"):
            read(file)
        return work.calls

    cost(11)
    assert cost(3000) < cost(300) + 3 * 2700


@pytest.mark.parametrize("text", ["Bo Fenn; " * 11, "name,orcid\n" + "Bo Fenn; " * 11 + ",\n"])
def test_entries_that_share_a_line_count_too(text, monkeypatch):
    monkeypatch.setattr("bot.follows.watchlists.watchlist.MAX_ENTRIES", 10)
    with pytest.raises(BadInput, match="at most 10 entries"):
        reading.read_watchlist(File("names", text.encode()))
