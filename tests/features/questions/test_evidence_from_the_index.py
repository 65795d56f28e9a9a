"""What the stored papers, and a follow's group, say about who is meant."""

import pytest

from bot.base.ratelimit.fairness import Priority
from bot.identity import earlier_papers
from storage.follows import follows
from tests.lab import CHANNEL, paper
from tests.people import PHYSICS, VISION
from tests.support import both_engines


async def posted(lab):
    return {entry["id"]: entry["sure"] for entry in await lab.entries()}


@both_engines
async def test_a_co_author_of_a_co_author_speaks_for_a_paper(offline_lab):
    lab = offline_lab
    await lab.feed(
        paper("2605.00001", **VISION), paper("2605.00002", authors="Ines Ortolan, Lu Orrery")
    )
    await lab.ask("follow Wei Wang --paper 2605.00001")
    near, far = ({"authors": f"Wei Wang, {other}"} for other in ("Lu Orrery", "Dov Marsh"))
    await lab.feed(paper(1, **VISION | near), paper(2, **VISION | far))
    assert await posted(lab) == {"2611.00001": False}
    assert "1 co-author of their co-authors" in await lab.say("why 2611.00001")
    assert "2611.00002" in await lab.say("review")


@both_engines
async def test_the_names_earlier_papers_show_that_a_stranger_is_no_question(offline_lab):
    lab = offline_lab
    crowd = (paper(f"2605.0001{n}", authors="Wei Wang", categories=("cs.CV",)) for n in range(5))
    await lab.feed(paper("2605.00001", **VISION), paper("2605.00002", **VISION), *crowd)
    await lab.ask("follow Wei Wang --paper 2605.00001")
    await lab.feed(paper(1, authors="Wei Wang, Dov Marsh", categories=("cs.CV",)))
    assert await posted(lab) == {}
    assert "0 open questions, 1 skipped" in await lab.say("review")


async def test_someone_known_from_one_paper_has_their_other_teams_asked_about(offline_lab):
    lab, vision = offline_lab, {"categories": ("cs.CV",)}
    teams = (paper(f"2605.0001{n}", authors="Wei Wang", **vision) for n in range(5))
    await lab.feed(paper("2605.00001", **VISION), *teams)
    await lab.ask("follow Wei Wang --paper 2605.00001")
    await lab.feed(*(paper(n, authors="Wei Wang, Dov Marsh, Lu Orrery", **vision) for n in (1, 2)))
    assert await posted(lab) == {}
    assert "1 open question, 0 skipped" in await lab.say("review")
    await lab.ask("confirm Wei Wang 2611.00001")
    assert await posted(lab) == {"2611.00001": True, "2611.00002": True}


@both_engines
async def test_a_tie_is_found_behind_a_crowded_names_newest_papers(offline_lab, monkeypatch):
    monkeypatch.setattr("bot.identity.recognition.PAPERS_PER_NAME", 3)
    lab = offline_lab
    await lab.feed(paper("2605.00001", **VISION))
    await lab.ask("follow Wei Wang --paper 2605.00001")
    await lab.ask("pause")
    joining = VISION | {"authors": f"{VISION['authors']}, Dov Marsh, Lu Orrery"}
    crowd = (paper(f"2607.0000{n}", **PHYSICS) for n in range(3))
    await lab.feed(paper("2606.00001", **joining), *crowd)
    await lab.ask("resume --skip --yes")
    await lab.feed(paper(1, **VISION | {"authors": "Wei Wang, Dov Marsh, Lu Orrery"}))
    assert list(await posted(lab)) == ["2611.00001"]


@pytest.mark.parametrize("theirs", [True, False])
async def test_a_colleague_is_no_evidence_on_a_paper_that_is_not_theirs(offline_lab, theirs):
    lab, ours = offline_lab, VISION if theirs else PHYSICS
    await lab.feed(
        paper("2605.00001", **VISION), paper("2605.00002", **ours | {"authors": "Wei Lan"})
    )
    await lab.ask("follow Wei Wang --paper 2605.00001 --group Lab")
    await lab.ask("follow Wei Lan --paper 2605.00002 --group Lab")
    await lab.feed(paper(1, **VISION | {"authors": "Wei Wang, Wei Lan"}))
    if not theirs:
        await lab.ask("reject Wei Lan 2611.00001")
    assert await posted(lab) == ({"2611.00001": True} if theirs else {})


async def test_a_given_paper_does_not_adopt_the_other_teams_of_a_shared_name(offline_lab):
    lab, name = offline_lab, "Amit Agarwal"
    theirs = paper("2605.00001", **VISION | {"authors": f"{name}, Ines Ortolan"})
    await lab.feed(theirs, paper("2605.00002", authors=f"{name}, Dov Marsh", categories=("cs.CL",)))
    reply = await lab.say(f"follow {name} --paper 2605.00001")
    assert "2605.00001" in reply and "2605.00002" not in reply


async def test_a_middle_initial_joins_a_crowded_names_teams(offline_lab):
    others = ["Ines Ortolan"] * 8 + ["Dov Marsh", "Lu Orrery"] * 2
    await offline_lab.feed(
        *(paper(n, **VISION | {"authors": f"Wei K. Wang, {x}"}) for n, x in enumerate(others, 1))
    )
    assert "Latest by Wei K. Wang" in await offline_lab.say("follow Wei K. Wang")


@pytest.mark.parametrize(
    "commands",
    [
        ["follow Wei Wang", "follow Mara Ulland"],
        ["follow Mara Ulland", "follow Wei Wang"],
        ["follow Wei Wang; Mara Ulland"],
        ["follow Wei Wang", "import Mara Ulland"],
    ],
)
async def test_a_member_who_writes_with_the_group_needs_no_choice(lab, commands):
    subjects = enumerate([VISION] * 4 + [PHYSICS] * 2, 1)
    earlier = [paper(f"2605.0000{n}", **subject) for n, subject in subjects]
    await lab.feed(*earlier)
    for command in commands:
        await lab.ask(f"{command} --group Lab", user="U1")
    assert "a choice" not in await lab.say("review")
    report = await lab.say("report Lab")
    assert [one.id for one in earlier if one.id in report] == ["2605.00005", "2605.00006"]


async def test_a_held_back_paper_comes_once_when_the_earlier_papers_arrive(lab):
    known = paper("2605.00001", **VISION)
    await lab.feed(known)
    await lab.ask("follow Wei Wang --paper 2605.00001")
    await lab.feed(paper(1, **VISION | {"authors": "Wei Wang, Lu Orrery"}))
    assert await posted(lab) == {}
    joining = VISION | {"authors": "Wei Wang, Ines Ortolan, Lu Orrery"}
    lab.arxiv.publish(paper("2501.00001", **joining))
    lab.clock.advance(days=2)
    people = await lab.database.read(follows.of, CHANNEL)
    await earlier_papers.fetch(lab.resources, people, Priority.BACKGROUND)
    assert await posted(lab) == {"2611.00001": True}
    assert await posted(lab) == {}


async def test_the_example_of_an_option_that_was_not_chosen_is_not_posted(offline_lab):
    lab = offline_lab
    teams = ["Wei Lan, Ines Ortolan"] * 2 + ["Wei Lan, Lu Orrery"]
    titles = ["Segmenting images"] * 2 + ["Staging lymphoma"]
    await lab.feed(
        *(
            paper(n, authors=team, title=title, abstract="", categories=("cs.CV",))
            for n, (team, title) in enumerate(zip(teams, titles, strict=True), 1)
        )
    )
    question = await lab.ask("follow Wei Lan", user="U1")
    await lab.press([c for c in question.cards if "Ortolan" in c.title], "This one", user="U1")
    assert {entry["id"] for entry in await lab.entries("--since 14d")} == {
        "2611.00001",
        "2611.00002",
    }
    assert "offered and not chosen" in await lab.say("why 2611.00003")
