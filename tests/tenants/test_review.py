from tests.lab import paper
from tests.support import both_engines


@both_engines
async def test_one_yes_releases_no_unrelated_paper(offline_lab):
    lab = offline_lab
    await lab.ask("follow Wei Wang")
    unrelated = (paper(n, authors="Wei Wang", title=f"Q{n}", abstract="") for n in range(1, 41))
    await lab.feed(*((one, "new") for one in unrelated))
    await lab.entries()
    assert "40 open questions" in await lab.say("review")
    await lab.ask("confirm Wei Wang 2611.00001")
    assert "0 open questions, 39 skipped" in await lab.say("review")
    assert [entry["id"] for entry in await lab.entries()] == ["2611.00001"]
    assert "0 open questions, 39 skipped" in await lab.say("review")


async def test_questions_that_a_yes_settles_are_posted_and_not_reviewed(offline_lab):
    lab = offline_lab
    await lab.ask("follow Wei Wang")
    team = "Wei Wang, Ines Ortolan, Tom Reedling, Pia Ashgrove"
    await lab.feed(*((paper(n, authors=team), "new") for n in range(1, 13)))
    asked = {entry["id"] for entry in await lab.entries()}
    await lab.ask("confirm Wei Wang 2611.00012")
    review = await lab.say("review")
    settled = {entry["id"] for entry in await lab.entries() if entry["sure"]}
    assert len(settled | asked) == 12
    assert not any(paper_id in review for paper_id in settled)


@both_engines
async def test_papers_that_a_yes_does_not_make_sure_stay_in_review(offline_lab):
    lab = offline_lab
    await lab.ask("follow Wei Wang")
    await lab.feed(*((paper(n, authors="Wei Wang"), "new") for n in range(1, 41)))
    await lab.entries()
    assert "40 open questions" in await lab.say("review")
    await lab.ask("confirm Wei Wang 2611.00001")
    before = await lab.say("review")
    await lab.entries()
    assert before.split("\n")[:2] == (await lab.say("review")).split("\n")[:2]
    pages = "".join([await lab.say(f"review --page {page}") for page in range(1, 6)])
    assert [n for n in range(1, 41) if f"2611.{n:05}" not in pages] == [1]
