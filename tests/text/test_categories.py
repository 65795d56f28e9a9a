import pytest

from bot.errors import BadInput
from bot.text.categories import parse_category, subject, within
from bot.text.taxonomy import ALIASES, ARCHIVES, SUBDIVISIONS


def test_the_taxonomy_is_complete():
    undivided = set(ARCHIVES) - {name.partition(".")[0] for name in SUBDIVISIONS}
    assert (len(ARCHIVES), len({*undivided, *SUBDIVISIONS, *ALIASES})) == (20, 155)


def test_case_and_aliases_do_not_matter():
    assert [parse_category(t) for t in ("CS.cl", "stat.th", "Math")] == ["cs.CL", "math.ST", "math"]
    assert subject("math.IT") == "information theory"


@pytest.mark.parametrize("typed", ["cs.CVV", "cv", "computer vision"])
def test_an_unknown_category_gets_a_suggestion(typed):
    with pytest.raises(BadInput, match=r"Did you mean cs\.CV"):
        parse_category(typed)


def test_cross_lists_archives_and_aliases_count():
    assert within(["stat.ML", "cs.LG"], ["cs.LG"]) and within(["cs.SY"], ["eess.SY"])
    assert within(["cs.IT"], ["math"]) and within(["hep-th"], [])
    assert not within(["cs.LG"], ["cs.CL", "math"])
