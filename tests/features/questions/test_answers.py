"""`confirm`, `reject`, `review` and `why`."""

import pytest

from tests.lab import paper, text_of
from tests.people import PHYSICS, VISION

ANN = {"user": "U1"}
MOVED = {"authors": "Wei Wang, Lu Orrery, Pia Ashgrove", "categories": ("cs.CV",)}
HIS, NAMESAKES, DOUBTFUL = paper(1, **VISION), paper(2, **PHYSICS), paper(3, **MOVED)


@pytest.fixture
async def asked(lab, namesakes):
    """Two channels have had a digest with one sure paper, one question and one skipped."""
    for channel in ("slack:C1", "slack:C2"):
        await lab.ask("follow Wei Wang --paper 2605.00001", channel)
        await lab.ask("settings --questions here", channel)
    await lab.feed(*((one, "new") for one in (HIS, NAMESAKES, DOUBTFUL)))
    for channel in ("slack:C1", "slack:C2"):
        assert await verdicts(lab, channel) == {HIS.id: True, DOUBTFUL.id: False}
    return lab


async def verdicts(lab, to="slack:C1"):
    return {entry["id"]: entry["sure"] for entry in await lab.entries(to=to)}


async def test_anyone_takes_every_namesake(lab, namesakes):
    question = await lab.ask("follow Wei Wang", **ANN)
    assert "Computer vision, with" in text_of(question.cards)
    await lab.press(question.cards, "Anyone", **ANN)
    await lab.feed((HIS, "new"), (NAMESAKES, "new"))
    assert await verdicts(lab) == {HIS.id: True, NAMESAKES.id: True}


async def test_with_no_evidence_nothing_is_skipped_and_five_are_asked(offline_lab):
    lab = offline_lab
    await lab.ask("follow Wei Wang")
    await lab.ask("settings --questions here")
    await lab.feed(*((paper(n, authors="Wei Wang"), "new") for n in range(1, 12)))
    assert list((await verdicts(lab)).values()) == [False] * 5
    assert "6 more papers that may be theirs" in text_of(lab.chat.cards())
    review = await lab.press(lab.chat.cards(), "Review", **ANN)
    assert "11 open questions, 0 skipped" in text_of(review.cards)
    assert "Page 2 of 2" in text_of((await lab.press(review.cards, "Next", **ANN)).cards)


async def test_a_yes_teaches_this_channel_alone(asked):
    await asked.press(asked.chat.cards(), "Yes", **ANN)
    assert DOUBTFUL.id not in await asked.say("review")
    assert DOUBTFUL.id in await asked.say("review", "slack:C2")
    await asked.feed((paper(4, **MOVED), "new"))
    assert await verdicts(asked) == {"2611.00004": True}
    assert await verdicts(asked, "slack:C2") == {"2611.00004": False}


async def test_confirming_a_skipped_paper_posts_it_once(asked):
    assert "1 open question, 1 skipped" in await asked.say("review")
    reply = await asked.ask(f"confirm Wei Wang {NAMESAKES.id}", **ANN)
    await asked.press(reply.cards, "Send now", **ANN)
    await asked.ask(f"confirm Wei Wang {NAMESAKES.id}")
    assert await asked.digest() == []
    assert asked.chat.ids().count(NAMESAKES.id) == 1


async def test_undoing_a_confirmation_holds_the_paper_back_again(asked):
    reply = await asked.ask(f"confirm Wei Wang {NAMESAKES.id}", **ANN)
    await asked.press(reply.cards, "Undo", **ANN)
    assert await asked.digest() == []
    assert NAMESAKES.id in await asked.say("review")


@pytest.mark.parametrize("rejected", [HIS, DOUBTFUL], ids=["posted as sure", "asked about"])
async def test_a_rejected_papers_revisions_stay_away_until_that_is_undone(asked, rejected):
    reply = await asked.ask(f"reject Wei Wang {rejected.id}", **ANN)
    revised = paper(rejected.id, 2, rejected.author_line, categories=rejected.categories)
    await asked.feed((revised, "replace"))
    assert await asked.digest() == []
    assert "you said it is someone else" in await asked.say(f"why {rejected.id}")
    await asked.press(reply.cards, "Undo", **ANN)
    # A doubtful paper has been asked about once, so its revision waits in review.
    assert await asked.digest() == ([(HIS.id, 2, "revised")] if rejected is HIS else [])
    assert (rejected.id in await asked.say("review")) is (rejected is DOUBTFUL)


@pytest.mark.parametrize(("amends", "sure"), [("reject --undo", False), ("confirm", True)])
async def test_taking_a_rejection_back_frees_the_papers_skipped_for_it(asked, amends, sure):
    await asked.ask(f"reject Wei Wang {DOUBTFUL.id}")
    await asked.feed((paper(4, **MOVED), "new"))
    assert await verdicts(asked) == {}
    await asked.ask(f"{amends} Wei Wang {DOUBTFUL.id}")
    assert await verdicts(asked) == {"2611.00004": sure}


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ("confirm Ada Quill 2611.00001", "not followed here"),
        ("confirm Wei Wang 2611.99999", "not found"),
        ("reject Wei Wang 2611.00009", "does not list Wei Wang"),
        ("reject Wei Wang", "not an arXiv id"),
    ],
)
async def test_an_answer_that_cannot_be_meant_is_refused(asked, answer, told):
    asked.arxiv.publish(paper(9))
    reply = await asked.ask(answer)
    assert reply.exit_status == 2
    assert told in text_of(reply.cards)


async def test_why_explains_every_fate(asked):
    await asked.feed((paper(4, **VISION), "new"), (paper(5), "new"))
    for paper_id, parts in {
        HIS.id: ["posted Wed 4 Nov 12:00 UTC", "co-authors in common"],
        NAMESAKES.id: ["not posted", "skipped as a namesake ("],
        DOUBTFUL.id: ["asked whether it is them"],
        "2611.00004": ["waiting for the next digest"],
        "2611.00005": ["no follow matched"],
        "2605.00001": ["Never seen"],
        "2611.99999": ["Never seen"],
    }.items():
        said = await asked.say(f"why {paper_id}")
        assert all(part in said for part in parts), said
    assert "no follow matched" in await asked.say(f"why {HIS.id}", "slack:C3")


@pytest.mark.parametrize("quiet_digest_first", [False, True])
async def test_a_rejected_papers_revision_is_not_counted_as_skipped(asked, quiet_digest_first):
    await asked.ask(f"reject Wei Wang {DOUBTFUL.id}")
    await asked.feed((paper(3, 2, **MOVED), "replace"))
    if quiet_digest_first:
        assert "skipped" not in await asked.say("digest")
    await asked.feed((paper(4, **VISION), "new"), (paper(5, **PHYSICS), "new"))
    assert await verdicts(asked) == {"2611.00004": True}
    assert (
        text_of(asked.chat.cards()[-1:])
        == "Not shown: 1 paper skipped as by a namesake · /papers help"
    )


async def test_a_skipped_paper_is_not_counted_once_it_is_rejected(asked):
    await asked.feed((paper(4, **PHYSICS), "new"))
    assert "1 paper skipped" in await asked.say("digest")
    await asked.ask("reject Wei Wang 2611.00004")
    assert "skipped" not in await asked.say("digest")
