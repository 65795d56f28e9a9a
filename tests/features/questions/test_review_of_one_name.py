"""`review NAME`, and how many of a person's doubtful papers a report names."""

import re

from tests.lab import paper
from tests.people import VISION, made_up_names


def by(number, authors):
    return paper(number, **VISION | {"authors": authors})


async def test_review_takes_a_name(offline_lab):
    lab = offline_lab
    await lab.feed(by("2605.00001", "Wei Wang, Lu Orrery"), by("2605.00002", "Lei Li, Ada Quill"))
    await lab.ask("follow Wei Wang --paper 2605.00001")
    await lab.ask("follow Lei Li --paper 2605.00002")
    await lab.feed(by(1, "Wei Wang, Dov Marsh"), by(2, "Lei Li, Bo Fenn"))
    assert await lab.digest() == []
    reply = await lab.say("review Wei Wang")
    assert "1 open question" in reply and "2611.00001" in reply and "2611.00002" not in reply
    assert "“Yang Liu” is not followed here" in await lab.say("review Yang Liu")


async def test_review_of_an_undecided_name_offers_the_choice(lab, namesakes):
    await lab.ask("follow Wei Wang")
    assert "WHICH WEI WANG" in await lab.say("review Wei Wang")


async def test_a_report_names_only_the_likeliest_doubtful_papers(offline_lab):
    lab = offline_lab
    unlike = (
        paper(n, authors=f"Wei Wang, {other}", categories=("cs.CV",))
        for n, other in enumerate(made_up_names(6), 2)
    )
    await lab.feed(paper("2605.00001", **VISION), by(1, "Wei Wang, Dov Marsh"), *unlike)
    await lab.ask("follow Wei Wang --paper 2605.00001")
    report = await lab.say("report Wei Wang")
    named = re.findall(r"(2611\.\d+) \(Wei Wang\)", report)
    assert len(named) == 3 and named[0] == "2611.00001"
    assert "namesakes: 4 papers" in report


async def test_a_choice_says_when_it_shows_only_some_teams(offline_lab):
    teams = enumerate(made_up_names(9), 1)
    await offline_lab.feed(*(by(f"2605.{n:05}", f"Wei Wang, {other}") for n, other in teams))
    assert "These are 4 of 9 teams with this name." in await offline_lab.say("follow Wei Wang")


async def test_an_answer_with_only_an_id_asks_for_the_name(offline_lab):
    for command in ("confirm", "reject"):
        assert "The name is missing." in await offline_lab.say(f"{command} 2605.00001")
