import re
from dataclasses import replace

import pytest

from bot.errors import BadInput
from bot.follows.watchlists.files import starter
from bot.follows.watchlists.reading import read_watchlist
from bot.follows.watchlists.watchlist import FileFormat
from bot.messages import File
from storage.records import Wish
from tests.support import DATA, needs_data

ABOUT = "About\n\nDr. Zoë van Marén is a Professor of Physics. She was advised by Tom Reed.\n\n"
TOPICS = "Research topics\n\n• Optics\n• Education\n\n"
PAPERS = """Selected publications

• Tidal Caches, Revisited

  ArXiv.org · 2025-05-12

  preprintOpen access

  We revisit caches.

  PublisherDOI

• Quiet Graphs

  Example Letters · 2024-01-01 · 3 citations

"""
GRANTS = "Recent grants\n\n• CAREER: Loud Graphs\n\n  NSF · $5k · 2016–2022\n\n"
PEOPLE = (
    "Frequent coauthors\n\n• Bo Fenn\n\n  Example University\n\n  12 shared\n\n"
    "• Wei Lan\n\n  3 shared\n\n"
)
UNKNOWN = "Outreach\n\n• Ada Quill\n\n"
PAGE = ABOUT + TOPICS + PAPERS + GRANTS + PEOPLE
ZOE = Wish(
    "Zoë van Marén",
    publications=("Tidal Caches, Revisited", "Quiet Graphs"),
    coauthors=(("Bo Fenn", 12), ("Wei Lan", 3)),
    interests=("Optics", "Education"),
)


def read(text, person=""):
    found = read_watchlist(File("", text.encode()), person)
    assert (found.form, found.refused) == (FileFormat.PROFILE, ())
    return found


def owner(text, person=""):
    [(_, wish)] = read(text, person).wishes
    return wish


@pytest.mark.parametrize(
    "text",
    [
        PAGE,
        PEOPLE + GRANTS + PAPERS + ABOUT + TOPICS,
        ABOUT + TOPICS + UNKNOWN + PAPERS + UNKNOWN + PEOPLE + UNKNOWN,
        PAGE.replace("\n\n", "\r\n"),
        PAGE.replace("•", "-").replace("Frequent coauthors", "## Frequent Co-Authors:"),
        PAGE.replace("Caches, ", "Caches,\n  "),
        re.sub("(?m)^ +", "", PAGE),
        re.sub("(?m)^[• ]+", "", PAGE.replace("• Education", "Education ·")).replace(
            "Optics\nEducation ·", "Optics · Education"
        ),
    ],
)
def test_a_page_reads_the_same_however_it_was_copied(text):
    assert owner(text) == ZOE


def test_coauthors_are_offered_with_the_owner_as_evidence():
    assert read(PAGE).offered == (
        Wish("Bo Fenn", coauthors=((ZOE.name, 12),)),
        Wish("Wei Lan", coauthors=((ZOE.name, 3),)),
    )


@pytest.mark.parametrize(
    "opening",
    [
        "Ada B. Quill\n\n",
        "About\nAda B. Quill, PhD, studies tides.\n",
        "About\nAda B. Quill (she/her) received her degree in 2010.\n",
        "About\nProfessor Ada B. Quill's research is about tides.\n",
        "About\nI am Ada B. Quill, a physicist.\n",
        "Campus Directory\nAbout\nAda B. Quill, a physicist, leads the tides group.\n",
    ],
)
def test_the_owner_is_told_from_the_opening(opening):
    assert owner(opening + TOPICS) == Wish("Ada B. Quill", interests=ZOE.interests)


@pytest.mark.parametrize(
    "opening", ["", "About\nHer main interest is tides.\n", "About\nProfessor Quill is here.\n"]
)
def test_a_page_without_a_name_asks_for_one(opening):
    with pytest.raises(BadInput, match="--name"):
        read(opening + PEOPLE)
    assert owner(opening + PEOPLE, "Ada Quill") == Wish("Ada Quill", coauthors=ZOE.coauthors)


def test_the_starter_list_is_percy_liang():
    found = read_watchlist(starter("Percy-Liang"))
    [(_, wish)] = found.wishes
    assert wish.name == "Percy Liang"
    sizes = map(len, (wish.publications, wish.known, wish.coauthors, found.offered, wish.interests))
    assert list(sizes) == [10, 9, 8, 8, 24]
    assert ("Jure Leskovec", 27) in wish.coauthors


@pytest.mark.parametrize("name", ["nobody", "", "demo", "../seeds/percy-liang", "Ada\0Quill"])
def test_other_words_are_not_starters(name):
    assert starter(name) is None


@needs_data
def test_the_real_page_gives_the_starters_facts():
    [(_, seed)] = read_watchlist(starter("percy-liang")).wishes
    assert owner((DATA / "seed-profile.txt").read_text("utf-8")) == replace(seed, known=())
