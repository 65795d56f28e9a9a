"""`topic --about`, and what a field's name or a lone surname is offered."""

import pytest

from bot.features.follows.described import subject_in
from bot.messages import Call, File
from bot.text.categories import categories_named
from tests.features.taste.shelf import SUBJECTS, Shelf
from tests.lab import paper, text_of
from tests.support import both_engines

CATEGORY = {"tides": "physics.ao-ph", "bees": "q-bio.PE"}


def day_of(shelf, each=8):
    return {s: shelf.some(s, each, categories=(CATEGORY.get(s, "cs.LG"),)) for s in SUBJECTS}


async def listed(lab, day):
    await lab.feed(*(one for papers in day.values() for one in papers))
    return {subject: {one.id for one in papers} for subject, papers in day.items()}


@both_engines
async def test_a_description_brings_its_subject_first_even_in_other_words(offline_lab):
    lab, shelf = offline_lab, Shelf()
    await listed(lab, day_of(shelf, 20))
    assert "from cs.LG (machine learning)." in await lab.say("topic --about I work on the gambit")
    day = day_of(shelf)
    ids = await listed(lab, day)
    assert any("gambit" not in one.abstract for one in day["chess"])
    entries = await lab.entries()
    assert {entry["id"] for entry in entries[:8]} == ids["chess"]
    assert entries[0]["reason"] == "about “the gambit”"
    assert len(entries) == 10  # of 32


async def test_likes_steer_a_description_and_all_picks_bring_no_flood(offline_lab):
    lab, shelf = offline_lab, Shelf()
    earlier = await listed(lab, day_of(shelf, 20))
    await lab.say("topic --about gambit --in cs.LG")
    await lab.say(f"like {' '.join(sorted(earlier['maps'])[:5])}")
    await lab.say("settings --picks all")
    ids = await listed(lab, day_of(shelf))
    shown = {entry["id"] for entry in await lab.entries()}
    assert ids["maps"] < shown <= ids["chess"] | ids["maps"]


async def test_a_description_takes_nothing_from_a_category_beside_it(offline_lab):
    lab = offline_lab
    for command in ("topic --about gambit --in cs.LG", "topic cs.LG", "settings --picks all"):
        await lab.say(command)
    await listed(lab, day_of(Shelf()))
    assert len(await lab.entries()) == 32


@both_engines
async def test_it_is_listed_exported_imported_and_unfollowed(offline_lab):
    lab, text = offline_lab, "Bees; hives OR -wasps"
    assert "from all of arXiv" in await lab.say(Call.of("topic", about=text))
    assert "Already following" in await lab.say(Call.of("topic", about=text.lower()))
    await lab.say(Call.of("topic", about="tides", in_="physics.ao-ph"))
    shown = await lab.say("list")
    assert "tides · topic · the best few · in physics.ao-ph" in shown
    exported = (await lab.ask("export")).file
    await lab.ask("import", "slack:C2", file=File("list.csv", exported.content))
    assert await lab.say("list", "slack:C2") == shown
    assert (await lab.ask("export", "slack:C2")).file == exported
    assert "No longer following" in await lab.say(Call.of("unfollow", name=text))
    [left] = (await lab.ask("list")).data["follows"]
    assert left == {
        "kind": "topic",
        "name": "tides",
        "about": "tides",
        "categories": ["physics.ao-ph"],
    }


async def test_before_any_poll_arxivs_search_chooses_the_categories(lab):
    lab.arxiv.publish(paper(1, title="Waggle dances", categories=("q-bio.PE",)))
    assert "from q-bio.PE (" in await lab.say("topic --about waggle dances")


@pytest.mark.parametrize(
    ("command", "refusal"),
    [
        ("topic --about xylophones", "No stored paper is about “xylophones”"),
        ("topic --about the of", "in English words"),
        ("topic tides --about gambit", "not both"),
    ],
)
async def test_a_description_that_cannot_work_is_refused(offline_lab, command, refusal):
    await listed(offline_lab, day_of(Shelf(), 1))
    assert refusal in await offline_lab.say(command)
    assert (await offline_lab.ask("list")).data["follows"] == []


@pytest.mark.parametrize(
    ("sentence", "subject"),
    [
        ("I work on multilingual evaluation.", "multilingual evaluation"),
        ("i'm mostly interested in tides in estuaries", "tides in estuaries"),
        ("We study bees in cities", "bees in cities"),
        ("I work in optics", "optics"),
        ("We are interested in yeast", "yeast"),
        ("My research is about glass", "glass"),
        ("I want papers on dark matter", "dark matter"),
        ("Ising models on graphs", ""),
        ("We are in the queue?", ""),
    ],
)
def test_the_subject_of_a_sentence_about_oneself(sentence, subject):
    assert subject_in(sentence) == subject


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("hep", ["hep-ex", "hep-lat", "hep-ph", "hep-th"]),
        ("Algebraic  Geometry", ["math.AG"]),
        ("NLP", ["cs.CL"]),
        ("geometry", []),
        ("q", []),
        ("", []),
    ],
)
def test_a_fields_name_gives_its_categories(typed, meant):
    assert categories_named(typed) == meant


@pytest.mark.parametrize("command", ["follow hep", "topic hep", "topic --in hep"])
async def test_a_fields_name_offers_its_categories(offline_lab, command):
    offer = await offline_lab.ask(command)
    followed = await offline_lab.press(offer.cards, "Follow them all")
    assert "Following hep-ex, hep-lat, hep-ph, hep-th." in text_of(followed.cards)
    assert "author" not in await offline_lab.say("list")


@pytest.mark.parametrize(("label", "taken"), [("All of them", 32), ("The best few", 5)])
async def test_a_category_says_its_daily_count_and_offers_all_or_a_few(offline_lab, label, taken):
    await listed(offline_lab, day_of(Shelf()))
    reply = await offline_lab.ask("topic cs.LG")
    assert "about 32 papers a day" in text_of(reply.cards)
    await offline_lab.press(reply.cards, label)
    assert len(await offline_lab.entries("--since 7d")) == taken


@pytest.mark.parametrize(
    ("label", "name"), [("Follow Bo Fenn", "Bo Fenn"), ("Just “Fenn”", "Fenn")]
)
async def test_a_lone_surname_offers_its_people_and_follows_nobody(offline_lab, label, name):
    lab = offline_lab
    await lab.feed(paper(1))
    offer = await lab.ask("follow Fenn --group Lab", user="U1")
    assert (await lab.ask("list")).data["follows"] == []
    await lab.press(offer.cards, label, user="U1")
    assert (await lab.ask("list")).data["follows"] == [
        {"kind": "author", "name": name, "group": "Lab"}
    ]


async def test_a_fields_name_after_in_is_read_whole(offline_lab):
    offer = await offline_lab.ask("topic --in algebraic geometry")
    assert "Following math.AG." in text_of(
        (await offline_lab.press(offer.cards, "Follow math.AG")).cards
    )


async def test_saying_what_one_works_on_offers_it_with_one_button(offline_lab):
    own = {"to": "slack:DU1", "user": "U1", "direct": True}
    offer = await offline_lab.ask("I work on tidal estuaries", **own)
    followed = await offline_lab.press(offer.cards, "Follow that", **own)
    assert "Following papers about “tidal estuaries”." in text_of(followed.cards)


async def test_a_description_takes_turns_with_a_phrase(offline_lab):
    lab, shelf = offline_lab, Shelf()
    await listed(lab, day_of(shelf, 20))
    for command in ("topic --about gambit --in cs.LG", "topic neap caches", "settings --picks 3"):
        await lab.say(command)
    wanted = paper(9001, title="Neap Caches")
    await listed(lab, day_of(shelf) | {"caches": [wanted]})
    assert wanted.id in {entry["id"] for entry in await lab.entries()}
