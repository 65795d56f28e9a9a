"""A link that is no paper, in the reading queue."""

import pytest

from bot.messages import Call
from tests.lab import text_of
from tests.support import both_engines

pytestmark = both_engines
ANN = {"user": "U1"}
LINK = "https://blog.example.org/2026/why-caches-ebb?part=1&lang=en"


async def test_a_link_is_queued_voted_for_and_read_like_a_paper(lab):
    queued = await lab.ask(f"queue {LINK} Why Caches Ebb", **ANN)
    assert "1 vote" in text_of((await lab.press(queued.cards, "Vote", **ANN)).cards)
    row = (await lab.ask("queue", **ANN)).cards[1]
    assert (row.lines[0][0].text, row.lines[0][0].url) == ("Why Caches Ebb", LINK)
    assert row.lines[0][-1].text == "blog.example.org"
    assert "You present" in await lab.say(f"present {LINK}", **ANN)
    assert "as read" in await lab.say("read caches ebb", **ANN)
    assert "Why Caches Ebb" in await lab.say("history", **ANN)
    assert lab.arxiv.requests == []


async def test_a_link_can_win_the_vote(lab):
    await lab.say(f"queue Why Caches Ebb {LINK}", **ANN)
    await lab.say("meeting thu 15:00", **ANN)
    for _ in range(2):
        lab.clock.advance(hours=12)
        await lab.tick()
    chosen = next(card for card in lab.chat.cards() if card.heading == "WE READ")
    assert (chosen.title, chosen.url, chosen.tag) == ("Why Caches Ebb", LINK, "blog.example.org")
    assert chosen.more == ()


async def test_its_title_belongs_to_one_destination(lab):
    await lab.say(f"queue {LINK} Our Secret Plan")
    await lab.say(f"queue {LINK} Why Caches Ebb", "slack:C2")
    assert "Secret" not in await lab.say("queue", "slack:C2")
    assert "Secret" in await lab.say("queue")
    assert "out of the queue" in await lab.say(f"queue {LINK} --remove")


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        (LINK, "give a title too"),
        ("https://arxiv.org@example.org/x A title", "is not a web address"),
        (f"https://example.org/{'x' * 400} A title", "at most 400"),
        (f"{LINK} {'long ' * 50}", "at most 200"),
        ("https://arxiv.org/abs/2611.0 A title", "not an arXiv id"),
        ("https://arxiv.org/pdf/2611.0 A title", "not an arXiv id"),
    ],
)
async def test_a_link_that_cannot_be_shown_is_refused(offline_lab, typed, advice):
    assert advice in await offline_lab.say(Call.of("queue", id=typed), **ANN)
    assert "queue is empty" in await offline_lab.say("queue")


async def test_a_link_that_was_never_queued_cannot_be_read(offline_lab):
    assert "not in the queue" in await offline_lab.say(f"read {LINK}", **ANN)
