"""A destination hears of the withdrawal of each topic paper that it was shown."""

import pytest

from tests.lab import paper, text_of
from tests.support import both_engines

pytestmark = both_engines


def withdrawn(number, **fields):
    return paper(number, 2, withdrawn=True, comments="Withdrawn: the lemma is wrong", **fields)


async def announce(lab, *papers):
    lab.clock.advance(days=1)
    lab.arxiv.publish(*papers)
    await lab.harvest()


@pytest.fixture
async def shown(lab):
    """Paper 1 was the pick, and paper 2 was only counted."""
    await lab.ask("topic ebb --yes")
    await lab.ask("settings --picks 1")
    await announce(lab, paper(1), paper(2))
    assert await lab.digest() == [("2611.00001", 1, "new")]
    return lab


async def test_it_comes_once_and_takes_no_picks_place(shown):
    await announce(shown, withdrawn(1), withdrawn(2), paper(3))
    assert await shown.digest() == [("2611.00001", 2, "withdrawn"), ("2611.00003", 1, "new")]
    said = text_of(shown.chat.posts[-1][1].cards)
    assert said.startswith("WITHDRAWN") and "the lemma is wrong" in said
    assert await shown.digest("--since 7d") == []


async def test_it_comes_though_its_text_no_longer_matches(shown):
    await announce(shown, withdrawn(1, abstract="This paper has been withdrawn."))
    assert await shown.digest() == [("2611.00001", 2, "withdrawn")]
