"""Settling whom the names of a list mean, and one person's several spellings."""

from datetime import date

import pytest

from tests.lab import paper, text_of
from tests.people import PHYSICS, VISION, made_up_names

ANN = {"user": "U1"}
NAMES = "Wei Wang; Ada Quill; Yang Liu; Bo Fenn"


async def index(lab, *authors, **subject):
    """Earlier papers, which the index holds."""
    found = [
        paper(f"2605.{next(lab._events) + 1:05}", **subject | {"authors": line}) for line in authors
    ]
    await lab.feed(*((one, "new") for one in found))
    return found


@pytest.mark.parametrize("command", ["follow", "import"])
async def test_a_list_ends_with_the_names_that_need_a_choice_and_walks_through_them(
    lab, namesakes, command
):
    lab.arxiv.publish(paper("2607.00001", authors="Yang Liu, Cy Marsh"), day=date(2026, 7, 1))
    reply = await lab.ask(f"{command} {NAMES}", **ANN)
    assert "2 names need a choice: Wei Wang" in text_of(reply.cards)
    said = len(lab.chat.posts)
    first = await lab.press(reply.cards, "Choose now", **ANN)
    assert "WHICH WEI WANG" in text_of(first.cards)
    assert "WHICH YANG LIU" in text_of((await lab.press(first.cards, "Skip", **ANN)).cards)
    chosen = await lab.press(first.cards, "This one", **ANN)
    assert "WHICH YANG LIU" in text_of(chosen.cards)
    last = text_of((await lab.press(chosen.cards, "This one", **ANN)).cards)
    assert "a choice" not in last and "WHICH" not in last
    assert "No name needs a choice" in await lab.say("review --names")
    assert len(lab.chat.posts) == said


async def test_several_teams_can_be_chosen_as_one_person(lab, namesakes):
    question = await lab.ask("follow Wei Wang", **ANN)
    chosen = await lab.press(question.cards, "This one", **ANN)
    both = await lab.press(chosen.cards, "This one too", **ANN)
    assert "THEIRS TOO" not in text_of(both.cards)
    await lab.feed((paper(1, **VISION), "new"), (paper(2, **PHYSICS), "new"))
    assert [entry["sure"] for entry in await lab.entries()] == [True, True]


@pytest.mark.parametrize("command", ["follow", "import"])
async def test_follows_made_in_bulk_learn_from_the_index(offline_lab, command):
    lab = offline_lab
    await index(lab, "Ada Quill, Ines Ortolan, Tom Reedling")
    await lab.ask(f"{command} {NAMES}")
    await lab.feed((paper(1, authors="A. Quill, I. Ortolan, T. Reedling"), "new"))
    assert [entry["sure"] for entry in await lab.entries()] == [True]


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("Mei-Mei Wang", "Wang Mei-Mei"),
        ("Chris Quill", "Christopher Quill"),
        ("Zeno Quill", "J. Zeno Quill"),
    ],
)
async def test_follow_and_author_join_spellings_that_share_co_authors(offline_lab, typed, printed):
    lab = offline_lab
    others = made_up_names(4)
    await index(lab, f"{others[0]}, {typed}", *(f"{other}, {printed}" for other in others))
    card = await lab.say(f"author {typed}")
    assert "From 5 papers" in card and f"Also printed as {printed}" in card
    assert f"Also printed as {printed}" in await lab.say(f"follow {typed}")
    await lab.feed((paper(1, authors=f"Cy Marsh, {printed}"), "new"))
    assert [entry["follows"] for entry in await lab.entries()] == [[typed]]


async def test_a_short_name_is_searched_for_in_full_and_offered(lab):
    lab.arxiv.publish(paper("2605.00001", authors="Christopher Quill"), day=date(2026, 5, 1))
    asked = await lab.say("follow Chris Quill")
    assert "WHICH CHRIS QUILL" in asked and "printed as Christopher Quill" in asked


async def test_a_few_strays_beside_many_papers_raise_no_question(offline_lab):
    lab = offline_lab
    await index(lab, *["Wei Wang, Ines Ortolan"] * 12, **VISION)
    [stray] = await index(lab, "Wei Wang, Oskar Vint", **PHYSICS)
    reply = await lab.say("follow Wei Wang")
    assert "Latest by" in reply and stray.id not in reply


async def test_the_card_of_a_followed_name_shows_that_person(lab, namesakes):
    assert "From 8 papers under this name" in await lab.say("author Wei Wang")
    await lab.ask("follow Wei Wang --paper 2606.00001")
    card = await lab.say("author Wei Wang")
    assert "From 4 papers by the person followed here" in card and "Ortolan" not in card
    assert "From 8 papers" in await lab.say("author Wei Wang", "slack:C2")


async def test_a_surname_offers_its_people_the_followed_first(offline_lab):
    lab = offline_lab
    await index(lab, "Ada Quill", "Ada Quill", "Rhea Quill", "Bo Fenn")
    await lab.ask("follow Rhea Quill")
    reply = await lab.ask("author quill")
    assert [button.label for button in reply.cards[0].buttons] == ["Rhea Quill", "Ada Quill"]
    assert "From 2 papers" in text_of((await lab.press(reply.cards, "Ada Quill")).cards)


async def test_a_rare_name_takes_a_career_that_is_all_under_another_spelling(offline_lab):
    await index(offline_lab, *(f"{other}, J. Zeno Quill" for other in made_up_names(3)))
    assert "Also printed as J. Zeno Quill" in await offline_lab.say("follow Zeno Quill")


async def test_a_namesake_who_writes_with_someone_on_the_list_is_offered_first(lab, namesakes):
    await lab.ask("follow Mara Ulland --anyone")
    assert "Mara Ulland, followed here" in text_of((await lab.ask("follow Wei Wang")).cards[1:2])
    await lab.ask("follow Tom Reedling --anyone", "slack:C2")
    asked = await lab.ask("follow Wei Wang", "slack:C2")
    assert "Tom Reedling, followed here" in text_of(asked.cards[1:2])
