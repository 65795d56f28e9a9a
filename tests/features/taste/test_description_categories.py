"""The categories that are chosen for a description."""

from bot.features.taste.descriptions import categories_of
from tests.lab import paper


def test_one_that_lists_most_of_the_papers_is_taken_though_others_cover_them():
    listed = [("cs.AI", "cs.CL")] * 6 + [("cs.AI",)] * 2 + [("cs.CV",)] * 2
    near = [paper(n, categories=its) for n, its in enumerate(listed)]
    assert categories_of(near) == ("cs.AI", "cs.CL", "cs.CV")
