"""`why` and suggestions answer the same, whatever another destination follows."""

from datetime import date

import pytest

from tests.features.journals.conftest import KNOWN, Days
from tests.lab import CHANNEL, paper
from tests.support import both_engines

pytestmark = both_engines

OTHER = "slack:C2"


@pytest.fixture
def days(lab, openalex):
    return Days(lab, openalex)


async def test_why_keeps_quiet_about_another_destinations_papers(lab, days):
    questions = [f"why {KNOWN.id}", "why 10.1234/w2"]
    before = [await lab.say(questions[0], OTHER)]
    await days.begin()
    days.add(2, "Moths")
    days.add(3, KNOWN.title)
    before.append(await lab.say(questions[1], OTHER))
    assert len(await days.next()) == 2
    assert [await lab.say(question, OTHER) for question in questions] == before
    for question in questions:
        assert ": posted" in await lab.say(question)
    await lab.say("follow Ada Quill --anyone", OTHER)
    assert await lab.digest("--since 14d", OTHER) == []


async def test_names_are_suggested_from_the_harvest_and_ones_own_list(lab):
    theirs = [paper(f"2301.0000{n}", authors="Odile Varnick, Odo Zane") for n in range(1, 4)]
    lab.arxiv.publish(*theirs, day=date(2023, 1, 2))
    await lab.feed(paper(1, authors="Odo Abel, Odo Zane"))

    async def suggested(to):
        return [
            await lab.desk.suggest("follow", "Od", to),
            "Odile Varnick" in await lab.say("author Odile Varnik", to),
            "Odile Varnick" in await lab.say("author Varnick", to),
        ]

    await lab.say("follow Odile Varnick")
    assert await suggested(OTHER) == [["Odo Abel", "Odo Zane"], False, False]
    assert (await suggested(CHANNEL))[0] == ["Odile Varnick", "Odo Abel", "Odo Zane"]


async def test_why_an_old_paper_is_the_same_whoever_follows_its_author(lab):
    lab.arxiv.publish(paper("2401.00001", authors="Zelda Quorn"), day=date(2024, 1, 2))
    before = await lab.say("why 2401.00001", OTHER)
    await lab.say("follow Zelda Quorn", "slack:DU1")
    assert await lab.say("why 2401.00001", OTHER) == before
    assert await lab.desk.suggest("follow", "Zelda", OTHER) == []
