"""Topics with a sign in a name, another search box's operators, or another keyboard's marks."""

import pytest

from bot.errors import BadInput
from bot.follows.keys import key_of
from bot.query import parse_query
from bot.query.topics import parse_topic, stored_topic
from storage.records import FollowKind, Wish
from tests.lab import paper
from tests.support import both_engines


@pytest.mark.parametrize(
    ("typed", "found", "passed_over"),
    [
        ("A*", ["A* search", "LLM-A*", "A$^\\star$", "$A^{\\ast}$", "A∗"], ["A moss", "*a* **A**"]),
        ("a*", ["A* search"], ["A moss", "Data*"]),
        ("RRT^*", ["Informed RRT*", "RRT$^*$"], ["RRT and A*"]),
        ("R(D*)", ["$R(D^{(*)})$"], ["R(D)"]),
        ("a * b", ["a*b"], []),
        ("RRT", ["RRT*", "RRT"], []),
        ("A* search", ["A$^\\star$ search"], ["A search"]),
        ("Sgr A*", ["Sgr~A$^*$"], ["Sgr A East"]),
        ("C*-algebras", ["A $C^\\ast$-algebra", "$\\mathrm{C}^{*}$-algebras"], ["C-algebras"]),
        ("Theta*", ["Theta* paths", "$\\theta^*$"], ["Theta waves"]),
        ("B+ tree", ["B+-trees", "B$^+$ trees"], ["B-trees"]),
        ("paths -A*", ["A few paths"], ["A* paths"]),
        ("2+1 gravity", ["2 + 1 gravity"], []),
    ],
)
def test_a_sign_is_part_of_a_name(typed, found, passed_over):
    for query in (parse_topic(typed), parse_query(typed)):
        matching = [t for t in found + passed_over if query.matches(paper(title=t, abstract=""))]
        assert matching == found


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("caches && tides", "caches AND tides"),
        ("caches&&tides", "caches AND tides"),
        ("caches || tides", "caches OR tides"),
        ("caches|tides", "caches OR tides"),
        ('+caches +"low tides"', "caches AND low tides"),
        ("caches !tides", "caches -tides"),
        ("caches && !(ebb || tides)", "caches -ebb -tides"),
        ("caches OR +tides", "caches OR tides"),
        ("caches；tides", "caches OR tides"),
        ("caches؛ tides", "caches OR tides"),
        ("（caches OR tides）AND ebb", "(caches OR tides) AND ebb"),
        ("ebb ＡＮＤ（caches｜tides）", "ebb AND (caches OR tides)"),
        ("ti：caches　－「low tides」", 'ti:caches -"low tides"'),
        ("KL(p||q)", '"KL(p||q)"'),
    ],
)
def test_other_ways_to_write_an_operator_mean_the_same(typed, meant):
    assert parse_topic(typed).key == parse_topic(meant).key


@pytest.mark.parametrize(
    "typed",
    [
        "caches，tides",
        "潮汐、缓存",
        "caches,tides",
        "caches & tides",
        "RL & tides",
        "caches + tides",
        "ebb / tides",
    ],
)
def test_an_unclear_separator_is_refused_unless_it_is_quoted(typed):
    with pytest.raises(BadInput, match="OR"):
        parse_topic(typed)
    assert parse_topic(f"“{typed}”").matches(
        paper(title=typed.replace("、", ", ").replace("，", ", "))
    )


@pytest.mark.parametrize(
    "typed", ['"tidal caches"|ebb', 'ebb||"tidal caches"', '"tidal caches"｜"ebb"']
)
def test_a_bar_beside_a_quote_is_or(typed):
    assert parse_topic(typed).key == parse_topic("tidal caches OR ebb").key


def test_a_signed_word_may_be_closed_up_with_the_one_before():
    assert parse_topic("Sgr A*").matches(paper(title="Flares of SgrA*"))


@pytest.mark.parametrize(
    "typed", ["transformer*", "LLM*", '"LLM* agents"', "GAN* OR RAG*", "AI*", "GPT4*", "LLM*-based"]
)
def test_a_stored_wildcard_still_finds_its_word(typed):
    title = "Transformers, AI, GPT-4, GANs, LLM agents and LLM-based search"
    assert stored_topic(typed).matches(paper(title=title))
    assert stored_topic(typed).key == stored_topic(typed.replace("*", "")).key


@pytest.mark.parametrize("typed", ["LLM*", "informed RRT*", "GAN* OR RAG*"])
def test_a_typed_star_that_may_be_either_is_refused_with_both_ways_to_write_it(typed):
    with pytest.raises(BadInput, match=r"no wildcards.*RRT\^\*"):
        parse_topic(typed)


@both_engines
async def test_topics_are_followed_and_searched_as_meant(offline_lab):
    await offline_lab.ask("topic A*；lantern graphs --in cs.LG，cs.AI")
    titles = ["A$^\\ast$ for boats", "A moss", "Lantern graphs"]
    await offline_lab.feed(*((paper(n, title=t), "new") for n, t in enumerate(titles, 1)))
    assert {int(entry["id"][5:]) for entry in await offline_lab.entries()} == {1, 3}
    found = await offline_lab.say("search A*")
    assert "for boats" in found and "moss" not in found


@both_engines
async def test_a_topic_stored_without_its_star_leaves_room_for_the_plain_word(offline_lab):
    await offline_lab.ask("topic tides")
    await offline_lab.store_follow(
        key_of(Wish("Theta", FollowKind.TOPIC)), Wish("Theta*", FollowKind.TOPIC)
    )
    assert "Already" in await offline_lab.say("topic Theta*")
    assert "Following “Theta”" in await offline_lab.say("topic Theta")
    assert "Already" in await offline_lab.say("topic Theta")
    await offline_lab.ask("unfollow Theta*")
    listed = await offline_lab.say("list")
    assert "Theta" in listed and "Theta*" not in listed


async def test_a_quoted_star_that_is_ignored_is_said_to_be(offline_lab):
    assert "star is ignored" in await offline_lab.say('topic "LLM*" OR tides')
