"""What keeps a followed person whole, and keeps strangers and other channels out of it."""

import pytest

from storage.follows import follows
from storage.records import Evidence
from tests.lab import CHANNEL, paper
from tests.people import PHYSICS, VISION
from tests.support import both_engines

TEAMS = ("Ines Ortolan", "Lu Orrery", "Dov Marsh")


async def posted(lab):
    return {entry["id"]: entry["sure"] for entry in await lab.entries()}


async def history(lab):
    (person,) = await lab.database.read(follows.of, CHANNEL)
    evidence = (await lab.database.read(follows.evidence_of, [person.id]))[person.id]
    return {id for id, kind in evidence.items() if kind is Evidence.HISTORY}


async def adopt_three_teams(lab):
    earlier = [
        paper(f"2605.0000{n}", **VISION | {"authors": f"Wei Wang, {other}"})
        for n, other in enumerate(TEAMS, 1)
    ]
    await lab.feed(*earlier)
    await lab.ask("follow Wei Wang")
    (person,) = await lab.database.read(follows.of, CHANNEL)
    ids = {one.id for one in earlier}
    await lab.database.write(follows.add_evidence, person.id, Evidence.HISTORY, ids)
    return ids


@both_engines
@pytest.mark.parametrize("command", ["follow Wei Wang", "confirm Wei Wang 2605.00001"])
async def test_learning_again_keeps_the_papers_adopted_before(offline_lab, command):
    adopted = await adopt_three_teams(offline_lab)
    await offline_lab.ask(command)
    assert await history(offline_lab) >= adopted - {"2605.00001"}


async def test_a_rejection_takes_only_its_team_out_of_the_adopted_papers(offline_lab):
    lab = offline_lab
    adopted = await adopt_three_teams(lab)
    await lab.feed(paper(1, **VISION | {"authors": "Wei Wang, Dov Marsh"}))
    await lab.ask("reject Wei Wang 2611.00001")
    assert await history(lab) == adopted - {"2605.00003"}


@both_engines
async def test_a_paper_that_another_channel_fetched_joins_nobody(lab):
    await lab.feed(paper("2605.00001", **VISION))
    await lab.ask("follow Wei Wang --paper 2605.00001")
    lab.arxiv.publish(paper("2001.00002", authors="Ines Ortolan, Dov Marsh"))
    await lab.ask("follow Dov Marsh", "slack:C2")
    await lab.feed(paper(1, **VISION | {"authors": "Wei Wang, Dov Marsh"}))
    assert await posted(lab) == {}


async def test_a_members_initial_does_not_pick_the_person(offline_lab):
    lab = offline_lab
    await lab.feed(
        *(paper(f"2605.0000{n}", **VISION) for n in (1, 2, 3)),
        paper("2605.00005", **PHYSICS | {"authors": "Oskar Vint, Wei Wang, M. Fischer"}),
    )
    await lab.ask("follow Maria Fischer --group Lab")
    assert "WHICH" in await lab.say("follow Wei Wang --group Lab")
