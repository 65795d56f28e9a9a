"""Which held-back papers are asked about, and that each comes once when evidence settles it."""

import pytest

from tests.delivery.test_notices import EditingChat
from tests.features.questions.test_private_questions import announce, later, messages, unrelated
from tests.lab import paper, text_of
from tests.people import PHYSICS, VISION
from tests.support import both_engines

ANN = {"user": "U1"}
TEAM = "Wei Wang, Lu Orrery, Pia Ashgrove"


@pytest.fixture(autouse=True)
def editing(lab):
    lab.chat = EditingChat()


async def comes_once(lab, *papers):
    assert sorted(await lab.digest()) == [(one.id, 1, "new") for one in papers]
    assert await lab.digest() == []


@both_engines
async def test_a_team_is_one_question_whose_answer_releases_all_its_papers(lab):
    await lab.ask("follow Wei Wang", **ANN)
    team = [unrelated(number, TEAM) for number in (1, 2, 3)]
    await announce(lab, *team[:2])
    await later(lab)
    await announce(lab, team[2])
    await later(lab, days=7)
    assert (len(messages(lab)), lab.chat.ids("DU1")) == (1, [team[0].id])
    review = await lab.say("review")
    assert "1 open question," in review and "2 by the same teams" in review
    assert all(one.id in review for one in team)
    await lab.press(lab.chat.cards("DU1"), "Yes", "slack:DU1", direct=True, **ANN)
    await comes_once(lab, *team)


async def test_a_digest_asks_about_one_paper_of_a_team(lab):
    await lab.ask("follow Wei Wang", **ANN)
    await lab.ask("settings --questions here")
    team = [unrelated(number, TEAM) for number in (1, 2, 3)]
    [asked] = await announce(lab, *team)
    await lab.press(lab.chat.cards(), "Yes", **ANN)
    await comes_once(lab, *(one for one in team if one.id != asked["id"]))


@pytest.mark.parametrize("questions", ["private", "here"])
async def test_an_old_papers_revision_is_listed_and_not_asked_about(lab, questions):
    await lab.ask("follow Wei Wang", **ANN)
    await lab.ask(f"settings --questions {questions}")
    old = unrelated("2301.00001", version=2)
    assert await announce(lab, old) == []
    await later(lab)
    review = await lab.say("review")
    assert messages(lab) == [] and "0 open questions" in review and old.id in review
    await lab.ask(f"confirm Wei Wang {old.id}")
    assert await lab.digest() == [(old.id, 2, "revised")]


async def test_a_question_closes_after_a_month_and_its_paper_stays_listed(lab):
    await lab.ask("follow Wei Wang", **ANN)
    await announce(lab, unrelated(1))
    assert "1 open question," in await lab.say("review")
    lab.clock.advance(days=31)
    review = await lab.say("review")
    assert "0 open questions" in review and "2611.00001" in review


@pytest.mark.parametrize("skipped", [False, True])
async def test_a_name_that_needs_a_choice_raises_no_question_about_papers(lab, namesakes, skipped):
    question = await lab.ask("follow Wei Wang", **ANN)
    if skipped:
        await lab.ask("review --skip Wei Wang", **ANN)
    his, other = paper(1, **VISION), paper(2, **PHYSICS)
    assert await announce(lab, his, other) == []
    await later(lab)
    assert lab.chat.ids("DU1") == []
    assert ("Say who is meant by Wei Wang" in text_of(lab.chat.cards("DU1"))) is not skipped
    review = await lab.say("review")
    assert "0 open questions" in review and his.id in review and other.id in review
    await lab.press([c for c in question.cards if "Ortolan" in c.title], "This one", **ANN)
    await comes_once(lab, his)
    assert other.id in await lab.say("review")


@both_engines
async def test_a_second_choice_releases_the_papers_that_the_first_ruled_out(lab, namesakes):
    question = await lab.ask("follow Wei Wang", **ANN)
    chosen = await lab.press([c for c in question.cards if "Ortolan" in c.title], "This one", **ANN)
    other = paper(1, **PHYSICS)
    assert await announce(lab, other) == []
    assert "1 skipped" in await lab.say("review")
    await lab.press(chosen.cards, "This one too", **ANN)
    await comes_once(lab, other)


async def test_a_new_sure_paper_releases_a_held_one_of_its_team(lab, namesakes):
    await lab.ask("follow Wei Wang --paper 2605.00001", **ANN)
    held = paper(1, **VISION | {"authors": TEAM, "abstract": "", "title": "Q"})
    assert await announce(lab, held) == []
    assert held.id in await lab.say("review")
    await announce(lab, paper(2, **VISION | {"authors": f"{TEAM}, Ines Ortolan, Tom Reedling"}))
    await comes_once(lab, held)


@both_engines
@pytest.mark.parametrize("command", ["follow", "import"])
async def test_a_new_member_of_the_group_releases_the_papers_written_with_them(lab, command):
    await lab.ask("follow Wei Wang --group Lab", **ANN)
    ours, other = unrelated(1, "Wei Wang, Lu Orrery"), unrelated(2)
    assert await announce(lab, ours, other) == []
    await lab.ask(f"{command} Lu Orrery --group Lab", **ANN)
    await comes_once(lab, ours)
    assert other.id in await lab.say("review")


@pytest.mark.parametrize("settled_by", ["an answer", "a sure paper"])
async def test_a_paper_is_released_from_behind_a_hundred_newer_ones(lab, namesakes, settled_by):
    await lab.ask("follow Wei Wang --paper 2605.00001", **ANN)
    held = unrelated(1, TEAM)
    assert await announce(lab, held) == []
    lab.clock.advance(days=1)
    second = unrelated(2, TEAM)
    await announce(lab, second, *(paper(n, **PHYSICS) for n in range(10, 120)))
    if settled_by == "an answer":
        await lab.ask(f"confirm Wei Wang {second.id}")
    else:
        await announce(lab, unrelated(3, f"{TEAM}, Ines Ortolan, Tom Reedling"))
    await comes_once(lab, held, second)
