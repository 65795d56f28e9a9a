"""Topics with several categories, unknown fields, or many parts."""

import pytest

from tests.lab import paper
from tests.support import both_engines

LISTED = [("math.AG",), ("math.NT", "math.CO"), ("math.NT", "math.AG")]


@both_engines
@pytest.mark.parametrize(
    ("typed", "reasons"),
    [
        ("--in math.AG math.NT", {1: "in math.AG", 2: "in math.NT", 3: "in math.AG, math.NT"}),
        ("math.AG OR math.NT -cat:math.CO", {1: "in math.AG", 3: "in math.AG, math.NT"}),
        ("math.AG AND math.NT", {3: "in math.AG, math.NT"}),
        ("math.NT AND (math.CO OR hep-th)", {2: "in math.NT, math.CO"}),
    ],
)
async def test_a_paper_is_said_to_be_in_its_own_categories_only(offline_lab, typed, reasons):
    await offline_lab.ask(f"topic {typed}")
    await offline_lab.feed(*((paper(n, categories=c), "new") for n, c in enumerate(LISTED, 1)))
    assert {int(e["id"][5:]): e["reason"] for e in await offline_lab.entries()} == reasons


@both_engines
async def test_the_length_limit_is_for_each_topic(offline_lab):
    topics = [f"tidal caches of harbour {number}" for number in range(20)]
    await offline_lab.ask(f"topic {'; '.join(topics)}")
    listed = await offline_lab.say("list")
    assert all(topic in listed for topic in topics)
    assert "at most 200 characters" in await offline_lab.say(f"topic ebb; {'tide ' * 50}")
    assert "ebb" not in await offline_lab.say("list")


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("msc:11G05", "The fields are"),
        ("MSC: 11G05", "The fields are"),
        ("caches AND affiliation:Harbour", "The fields are"),
        ("math.AG and math.NT", "AND for both"),
    ],
)
async def test_what_would_be_followed_as_a_phrase_by_mistake_is_refused(offline_lab, typed, advice):
    assert advice in await offline_lab.say(f"topic {typed}")


@pytest.mark.parametrize("typed", ["Nd:YAG lasers", "PEDOT:PSS", '"er:yag"', "2:1 resonance"])
async def test_a_phrase_may_have_a_colon(offline_lab, typed):
    assert "Following" in await offline_lab.say(f"topic {typed}")
