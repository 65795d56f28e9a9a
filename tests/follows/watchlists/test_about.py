"""What a profile says in its own words is read, stored and exported."""

import re

import pytest

from bot.follows.following import wishes_of
from bot.follows.watchlists.export import write_export
from bot.follows.watchlists.reading import read_watchlist
from bot.messages import Call, File
from storage.records import About, Wish
from tests.lab import CHANNEL
from tests.support import both_engines

BIOGRAPHY = "Ada Quill is a Professor of Hydrology at Marsh University, where she studies tides."
PAGE = f"""About

{BIOGRAPHY}

Research topics

• Tides
• Caches

Selected publications

• Tidal caches, part 001

  ArXiv.org · 2026-11-01

• A policy for ebb

  Science · 2025-07-31 · 10 citations

Recent grants

• Ebb; flow | drift

  NSF · $550k · 2016–2022

Frequent coauthors

• Bo Fenn

  46 shared

Education

• B.S.

  Fen College

  2004

• Ph.D.

  Marsh University

  2011

Awards & honors

• Moon Medal (2016)
• =Neap Prize
"""
ABOUT = About(
    "Professor of Hydrology at Marsh University",
    BIOGRAPHY,
    ("Ebb; flow | drift · NSF · $550k · 2016–2022",),
    ("B.S. · Fen College · 2004", "Ph.D. · Marsh University · 2011"),
    ("Moon Medal (2016)", "=Neap Prize"),
)


def read(content):
    return [wish for _, wish in read_watchlist(File("", content)).wishes]


@pytest.mark.parametrize("page", [PAGE, re.sub(r"(?m)^(• |  )", "", PAGE)], ids=["bullets", "none"])
def test_every_section_is_read(page):
    assert read(page.encode())[0].about == ABOUT


@pytest.mark.parametrize(
    ("opening", "position"),
    [
        ("Ada Quill\nSenior Lecturer, Marsh University\n", "Senior Lecturer, Marsh University"),
        ("Ada Quill is a postdoc at St. Ebb's. She rows.\n", "Postdoc at St. Ebb's"),
        ("About\nAda Quill is a keen rower. Her father is a professor.\n", ""),
    ],
)
def test_the_position(opening, position):
    [wish] = read(f"{opening}\nResearch topics\n• Tides\n".encode())
    assert wish.about.position == position


@both_engines
async def test_it_is_stored_updated_and_exported(offline_lab):
    async def imported(content, to=CHANNEL):
        await offline_lab.ask(Call("import"), to, file=File("p", content))
        return (await offline_lab.database.read(wishes_of, to))[0].about

    await offline_lab.ask("follow Ada Quill")
    assert await imported(PAGE.encode()) == ABOUT
    newer = ABOUT._replace(awards=("Sun Medal", "=Neap Prize"))
    page = PAGE.replace("Moon Medal (2016)", "Sun\x07 Medal").replace("Education", "Teaching")
    assert await imported(page.encode()) == newer
    await offline_lab.ask("follow Ada Quill --in cs.LG")
    export = await offline_lab.ask("export")
    assert await imported(export.file.content, "slack:C2") == newer


def test_answers_about_papers_outside_arxiv_are_exported():
    ids = ("2501.10000", "doi:10.1890/0012(2006)87[28:t,a]2.0.co;2", "openalex:W12")
    wish = Wish("Ada Quill", rejected=ids)
    assert read(write_export([wish])) == [wish]
