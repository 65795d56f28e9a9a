"""A title that is nearly another paper's, and a subject that begins with a command's name."""

import pytest

from bot.messages import Call
from tests.lab import paper, text_of

ANN = {"user": "U1"}
TITLES = (
    "Tide2 Technical Report",
    "Small Tidal Models Are Also Quick Learners",
    "Link Prediction at Sea",
    "Faster Link Prediction",
    "Topic Modeling at Sea",
    "Neural Topic Modeling",
)


async def stock(lab):
    await lab.saved_harvest(*(paper(n, title=title) for n, title in enumerate(TITLES, 1)))


def calls(reply):
    return [button.call for card in reply.cards for button in card.buttons]


async def test_a_title_with_another_number_is_another_paper(lab):
    await stock(lab)
    assert "@misc" in await lab.say("bibtex Tide2 Tecnical Report")
    assert (await lab.ask("bibtex Tide3 Technical Report")).exit_status == 2


@pytest.mark.parametrize("near", ["Tidal Models Are Quick Learners", "Tide2 Tecnical Report"])
async def test_a_near_title_changes_nothing_without_asking(lab, near):
    await stock(lab)
    offered = await lab.ask(f"queue {near}", **ANN)
    assert "queue is empty" in await lab.say("queue")
    assert "Queued" in await lab.say(calls(offered)[0], **ANN)
    assert "Link Prediction at Sea" in await lab.say("queue prediction at sea", **ANN)


async def test_without_arxiv_a_near_title_is_not_cited(offline_lab):
    await stock(offline_lab)
    assert (await offline_lab.ask("bibtex Tidal Models Are Quick Learners")).exit_status == 2
    assert "@misc" in await offline_lab.say("bibtex small tidal")


async def test_a_command_that_is_also_a_subject_offers_a_search(offline_lab):
    lab = offline_lab
    await stock(lab)
    refused = await lab.ask("link prediction", **ANN)
    assert calls(refused) == [Call.of("search", words="link prediction")]
    assert "2 matches" in await lab.say(calls(refused)[0], **ANN)
    followed = await lab.ask("topic modeling papers", **ANN)
    assert text_of(followed.cards).startswith("Following “modeling papers”")
    assert calls(followed) == [Call.of("search", words="topic modeling")]
    assert calls(await lab.ask("link nobody", **ANN)) == []
    assert "Did you mean" not in await lab.say("link prediction", "terminal")


async def test_a_question_about_presenting_shows_the_meeting(offline_lab):
    await offline_lab.say("meeting thu 15:00")
    assert "meets every Thursday" in await offline_lab.say("who is presenting next", **ANN)
