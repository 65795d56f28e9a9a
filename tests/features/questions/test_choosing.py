"""Who a follow is taken to mean, as papers, choices and answers come in any order."""

import csv
from datetime import date

import pytest

from tests.lab import paper, text_of
from tests.people import PHYSICS, VISION

ANN, BO = {"user": "U1"}, {"user": "U2"}
IN_VISION, IN_PHYSICS = paper(1, **VISION), paper(2, **PHYSICS)
RARE = "Zdenka Liang"
HERS = {**VISION, "authors": f"{RARE}, Ines Ortolan, Tom Reedling"}
STRAY = {**PHYSICS, "authors": f"Oskar Vint, {RARE}, Mara Ulland"}


async def verdicts(lab, options=""):
    return {entry["id"]: entry["sure"] for entry in await lab.entries(options)}


async def announce(lab, *papers):
    await lab.feed(*((one, "new") for one in papers))


async def choose(lab, question, field, **who):
    cards = [card for card in question.cards if field in card.title.lower()]
    return await lab.press(cards, "This one", **who)


@pytest.fixture
def rare(lab):
    for number in range(1, 9):
        lab.arxiv.publish(paper(f"2605.0000{number}", **HERS), day=date(2026, 5, 20))


@pytest.mark.parametrize("option", [f"--paper {IN_PHYSICS.id}", "--anyone"])
async def test_a_skipped_paper_comes_once_the_follow_takes_it_in(lab, namesakes, option):
    await lab.ask("follow Wei Wang --paper 2605.00001")
    await announce(lab, IN_PHYSICS)
    assert await verdicts(lab) == {}
    await lab.ask(f"follow Wei Wang {option}")
    assert await verdicts(lab) == {IN_PHYSICS.id: True}
    assert await verdicts(lab) == {}


@pytest.mark.parametrize("through", ["Choose again", "the first question"])
async def test_a_wrong_choice_is_put_right_and_what_it_held_back_arrives(lab, namesakes, through):
    question = await lab.ask("follow Wei Wang", **ANN)
    wrong = await choose(lab, question, "vision", **ANN)
    await announce(lab, IN_VISION, IN_PHYSICS)
    assert await verdicts(lab) == {IN_VISION.id: True}
    if through == "Choose again":
        question = await lab.press(wrong.cards, "Choose again", **ANN)
    await choose(lab, question, "oskar vint", **ANN)
    await lab.feed((paper(1, 2, **VISION), "replace"), (paper(3, **VISION), "new"))
    assert await verdicts(lab) == {IN_PHYSICS.id: True}
    [row] = csv.DictReader((await lab.ask("export")).file.content.decode().splitlines())
    assert [column for column, cell in row.items() if "2605." in cell] == ["unchosen"]


async def test_only_its_owner_changes_whom_a_follow_means(lab, namesakes):
    question = await lab.ask("follow Wei Wang", **ANN)
    await choose(lab, question, "vision", **ANN)
    assert "Only an admin" in text_of((await choose(lab, question, "oskar vint", **BO)).cards)
    await announce(lab, IN_VISION, IN_PHYSICS)
    assert await verdicts(lab) == {IN_VISION.id: True}


async def test_a_reset_takes_back_anyone_and_keeps_answers(lab, namesakes):
    await lab.ask("follow Wei Wang --anyone --as WW")
    await lab.ask("reject WW 2606.00001")
    assert "WHICH WEI WANG" in await lab.say("follow WW --reset")
    assert "anyone" not in await lab.say("list")
    assert "2606.00001" in (await lab.ask("export")).file.content.decode()


async def test_a_label_cannot_hide_a_followed_name(offline_lab):
    await offline_lab.ask("follow Wei Wang")
    assert (await offline_lab.ask("follow Wei Wang --as wei wang")).exit_status == 2
    assert (await offline_lab.ask("unfollow Wei Wang")).exit_status == 0


@pytest.mark.parametrize("again", [f"follow {RARE}", f"confirm {RARE} 2605.00001"])
async def test_learning_again_makes_no_waiting_or_open_paper_sure(lab, rare, again):
    await lab.ask(f"follow {RARE}")
    await announce(lab, paper(1, **STRAY))
    assert True not in (await verdicts(lab)).values()
    await announce(lab, paper(2, **STRAY), paper(3, **HERS))
    await lab.ask(again)
    assert "2611.00001" in await lab.say("review")
    assert [found for found, sure in (await verdicts(lab)).items() if sure] == ["2611.00003"]


async def test_a_catch_up_asks_about_a_stray_paper_that_the_history_took_in(lab, rare):
    await announce(lab, paper(1, **STRAY), paper(2, **HERS))
    await lab.ask(f"follow {RARE}")
    await lab.ask("settings --questions here")
    assert await verdicts(lab, "--since 14d") == {"2611.00001": False, "2611.00002": True}
    assert "2611.00001" in await lab.say("review")


@pytest.mark.parametrize("given", ["", "--paper 2605.00001"])
async def test_rejecting_a_namesake_keeps_the_person_and_drops_the_namesakes_team(lab, rare, given):
    for number in (9, 10, 11, 12, 13, 14):
        lab.arxiv.publish(paper(f"2605.{number:05}", **HERS), day=date(2026, 5, 20))
    lab.arxiv.publish(paper("2606.00001", **STRAY), day=date(2026, 6, 20))
    await lab.ask(f"follow {RARE} {given}")
    await announce(lab, paper(1, **STRAY))
    await lab.ask(f"reject {RARE} 2611.00001")
    await announce(lab, paper(2, **STRAY), paper(3, **HERS))
    assert await verdicts(lab) == {"2611.00003": True}


async def test_one_wrong_sure_does_not_bring_in_the_namesakes_history(lab, namesakes):
    await lab.ask("follow Wei Wang --paper 2605.00001")
    bridge = {**VISION, "authors": VISION["authors"] + ", Oskar Vint, Mara Ulland"}
    await announce(lab, paper(1, **bridge))
    assert await verdicts(lab) == {"2611.00001": True}
    await lab.ask("confirm Wei Wang 2605.00002")
    assert "2606." not in await lab.say("follow Wei Wang")
    await lab.feed((paper("2606.00001", 2, **PHYSICS), "replace"))
    await lab.ask("digest")
    assert "among their earlier papers" not in await lab.say("why 2606.00001")


async def test_two_labels_each_get_their_own_papers_and_share_one_entry(lab, namesakes):
    await lab.ask("follow Wei Wang --paper 2605.00001 --as Vision")
    await lab.ask("follow Wei Wang --paper 2606.00001 --as Physics")
    await announce(lab, IN_VISION, IN_PHYSICS)
    assert [e["follows"] for e in await lab.entries()] == [["Vision"], ["Physics"]]
    await lab.ask(f"confirm Physics {IN_VISION.id}")
    assert await lab.digest() == []
    await lab.feed((paper(1, 2, **VISION), "replace"))
    assert [e["follows"] for e in await lab.entries()] == [["Vision", "Physics"]]
