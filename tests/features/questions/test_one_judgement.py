"""Digests, `review`, `report` and `author` agree on whose a paper is, and lose none in doubt."""

import pytest

from bot.features.channel.skipping import hold_everywhere
from bot.identity import answers
from bot.messages import TERMINAL
from storage.follows import follows
from tests.lab import CHANNEL, paper
from tests.people import PHYSICS, VISION
from tests.support import both_engines

KNOWN = "2605.00001"


def by(number, authors):
    return paper(number, **VISION | {"authors": authors})


async def follow_and_hold(lab, *held):
    await lab.feed(paper(KNOWN, **VISION))
    await lab.ask(f"follow Wei Wang --paper {KNOWN} --group Lab")
    await lab.feed(*held)
    assert await lab.digest() == []


@both_engines
@pytest.mark.parametrize("restored", [False, True])
async def test_skipping_drops_what_evidence_released_and_keeps_the_doubts(offline_lab, restored):
    lab = offline_lab
    doubtful, released = by(1, "Wei Wang, Lu Orrery"), by(2, "Wei Wang, Ada Quill")
    await follow_and_hold(lab, doubtful, released)
    await lab.ask("follow Ada Quill --group Lab")
    if restored:
        await lab.database.write(hold_everywhere, lab.clock.now())
    else:
        await lab.ask("pause")
        assert "Skipped 1 waiting paper." in await lab.say("resume --skip --yes")
    review = await lab.say("review")
    assert doubtful.id in review and released.id not in review
    assert await lab.digest() == []
    await lab.ask(f"confirm Wei Wang {doubtful.id}")
    assert await lab.digest() == [(doubtful.id, 1, "new")]


@both_engines
async def test_report_and_author_list_what_the_digest_posted(offline_lab):
    lab = offline_lab
    await lab.feed(by(KNOWN, "Wei Lan, Ines Ortolan, Tom Reedling"))
    await lab.ask(f"follow Wei Lan --paper {KNOWN}")
    other = {"title": "Translating speech", "abstract": "We translate.", "categories": ("cs.CV",)}
    new = [
        by(1, "Wei Lan, Ines Ortolan, Tom Reedling"),
        paper(2, authors="Wei Lan, Lu Orrery", **other),
        by(3, "Wei Lan, Dov Marsh"),
    ]
    await lab.feed(*new)
    posted = {entry["id"]: entry["sure"] for entry in await lab.entries()}
    assert posted == {new[0].id: True, new[2].id: False}
    report = await lab.say("report Wei Lan")
    assert "3 papers by Wei Lan" in report
    assert f"Included, as probably theirs: {new[2].id}" in report
    assert f"Left out, as perhaps a namesake's: {new[1].id}" in report
    card = await lab.say("author Wei Lan")
    assert "From 3 papers by the person followed here" in card
    assert f"1 paper that may be by namesakes. In doubt: {new[1].id}" in card


@both_engines
@pytest.mark.parametrize("to", [CHANNEL, TERMINAL])
async def test_a_typed_reset_counts_nobody_as_offered(offline_lab, to):
    lab = offline_lab
    await lab.feed(paper(KNOWN, **VISION), paper("2605.00002", **PHYSICS))
    for _ in range(2):
        await lab.ask(f"follow Wei Wang --paper {KNOWN} --reset", to)
        [follow] = await lab.database.read(follows.of, to)
        assert follow.wish.unchosen == ()


async def test_the_terminal_offers_a_choice_as_commands_and_another_way_on(offline_lab):
    lab = offline_lab
    await lab.feed(paper(KNOWN, **VISION), paper("2605.00002", **PHYSICS))
    asked = await lab.say("follow Wei Wang", TERMINAL, user="")
    assert "None of these? Follow them again with --paper ID" in asked
    await lab.ask(f"follow Wei Wang --paper {KNOWN} --reset", TERMINAL, user="")
    [follow] = await lab.database.read(follows.of, TERMINAL)
    assert follow.wish.unchosen == ("2605.00002",)


@both_engines
@pytest.mark.parametrize("questions", ["private", "here"])
async def test_a_common_name_swapped_with_no_tie_is_no_question(offline_lab, questions):
    lab = offline_lab
    await lab.ask(f"settings --questions {questions}")
    swapped = by(1, "Wang Wei, Lu Orrery")
    await follow_and_hold(lab, swapped)
    review = await lab.say("review")
    assert "0 open questions" in review and "1 under another form of a common name" in review
    assert swapped.id in review


@both_engines
async def test_a_reset_drops_the_papers_that_were_only_guessed(offline_lab):
    lab = offline_lab
    physics = paper("2605.00009", **PHYSICS)
    await lab.feed(*(paper(f"2604.000{n}", **VISION) for n in range(10, 22)), physics)
    assert "Latest by Wei Wang" in await lab.say("follow Wei Wang")
    await lab.ask(f"follow Wei Wang --paper {physics.id} --reset")
    assert "1 paper by Wei Wang" in await lab.say("report Wei Wang")


@both_engines
async def test_a_paper_that_joins_a_team_not_chosen_has_that_team_judged_again(offline_lab):
    lab = offline_lab
    await lab.feed(paper(KNOWN, **VISION), by("2605.00002", "Wei Wang, Lu Orrery, Dov Marsh"))
    await lab.ask("settings --questions off", TERMINAL, user="")
    await lab.ask("follow Wei Wang", TERMINAL, user="")
    await lab.ask(f"follow Wei Wang --paper {KNOWN} --reset", TERMINAL, user="")
    held = by(1, "Wei Wang, Dov Marsh")
    await lab.feed(held)
    await lab.ask("digest", TERMINAL, user="")
    [follow] = await lab.database.read(follows.of, TERMINAL)
    joining = by(2, "Wei Wang, Ines Ortolan, Tom Reedling, Lu Orrery")
    again = await lab.database.read(answers.related, follow, [joining])
    assert [match.change.paper_id for match in again] == [held.id]


@both_engines
async def test_a_rejection_changes_what_is_said_of_the_teams_probable_papers(offline_lab):
    lab = offline_lab
    await lab.feed(by(KNOWN, "Wei Lan, Ines Ortolan, Tom Reedling"))
    await lab.ask(f"follow Wei Lan --paper {KNOWN}")
    first, second = (by(number, "Wei Lan, Dov Marsh, Lu Orrery") for number in (1, 2))
    await lab.feed(first, second)
    assert [entry["sure"] for entry in await lab.entries()] == [False, False]
    await lab.ask(f"reject Wei Lan {first.id}")
    assert "from a rejected paper" in await lab.say(f"why {second.id}")
    await lab.ask(f"reject Wei Lan {first.id} --undo")
    assert "from a rejected paper" not in await lab.say(f"why {second.id}")
    assert await lab.digest() == []
