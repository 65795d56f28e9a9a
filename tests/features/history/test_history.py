import json

import pytest

from bot.base.declarations import Score
from tests.lab import paper, text_of
from tests.people import VISION
from tests.support import both_engines

pytestmark = both_engines


@pytest.fixture
async def lab(offline_lab):
    """Paper 1 was posted seven weeks ago, and 2 to 4 today. 5 was left out, and 6 waits."""
    lab = offline_lab
    for asked in ("follow Ada Quill --anyone", "topic --in cs.LG", "settings picks 2"):
        await lab.ask(asked)
    await lab.feed(paper(1, title="Neap tides"))
    await lab.digest()
    lab.clock.advance(weeks=7)
    others = [paper(n, authors="Cy Moss", abstract="Of neap tides.") for n in (2, 3, 5)]
    await lab.feed(*others, paper(4), paper(1, 2, title="Neap tides"))
    await lab.digest()
    await lab.feed(paper(6, title="Neap tides again"))
    return lab


async def found(lab, asked, to="slack:C1"):
    reply = await lab.ask(asked, to)
    return [int(card.papers[0][-5:]) for card in reply.cards if card.papers]


async def test_words_find_only_what_was_posted_here_best_match_first(lab):
    assert await found(lab, "history neap tide") == [1, 3, 2]
    assert await found(lab, "history neap -au:Moss") == [1]
    assert "posted Wed 4 Nov" in await lab.say("history ti:neap")
    assert "Nothing like that was posted here" in await lab.say("history spring tides")
    assert await found(lab, "history neap", "slack:C2") == []


async def test_a_word_finds_its_hyphenated_form(lab):
    await lab.feed(paper(7, title="Follow-up of k-means over Wi-Fi"))
    await lab.digest()
    for word in ("wifi", "kmeans", "followup"):
        assert await found(lab, f"history {word}") == [7]


async def test_without_words_the_best_come_first(lab, monkeypatch):
    assert await found(lab, "history") == [4, 2, 3, 1]
    assert await found(lab, "history --since 8w") == [4, 1, 2, 3]
    liked = {"2611.00003": Score(2), "2611.00002": Score(1)}
    monkeypatch.setattr("bot.features.history.command.scoring.scores", lambda *_: liked)
    assert await found(lab, "history") == [4, 3, 2, 1]


async def test_a_digest_that_never_arrived_is_not_history(lab):
    lab.chat.forbidden.add("C1")
    await lab.ask("digest")
    assert await found(lab, "history again") == []


async def test_a_probable_paper_leads_until_someone_says_that_it_is_a_namesakes(lab):
    with_a_common_name = VISION | {"authors": "Wei Wang, Yang Liu"}
    await lab.feed((paper("2605.00007", **with_a_common_name), "new"))
    await lab.ask("follow Wei Wang --paper 2605.00007")
    await lab.feed(paper(8, **with_a_common_name))
    assert [entry["sure"] for entry in await lab.entries()] == [True, False]
    assert await found(lab, "history") == [8, 6, 4, 2, 3, 1]
    await lab.ask("reject Wei Wang 2611.00008")
    assert await found(lab, "history") == [6, 4, 2, 3, 1, 8]


async def test_the_best_ten_come_first_with_no_count_of_pages(lab):
    await lab.feed(*map(paper, range(10, 40)))
    await lab.digest()
    reply = await lab.ask("history", user="U1")
    assert sum(bool(card.papers) for card in reply.cards) == 10
    assert "Page" not in text_of(reply.cards)
    assert len(json.loads(await lab.say("history --json"))["papers"]) == 35
    more = await lab.press(reply.cards, "Next", user="U1")
    assert not {c.papers for c in more.cards if c.papers} & {c.papers for c in reply.cards}


async def test_a_guess_at_history_can_be_json(lab):
    listed = await lab.say("history --json")
    assert json.loads(listed)["papers"]
    assert await lab.say("show me the history --json") == listed
