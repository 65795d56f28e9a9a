"""The ranking itself, without a database."""

import math
from dataclasses import replace

import pytest

from bot.features.taste import model, terms
from bot.features.taste.examples import Example
from bot.features.taste.interests import interests
from bot.features.taste.terms import Background, terms_of
from tests.features.taste.shelf import SUBJECTS, flat
from tests.lab import paper


def said(papers, voice="ann", **how):
    return [Example(each, voice, **how) for each in papers]


def rated(examples, papers):
    return model.rate(examples, papers, Background([*(e.paper for e in examples), *papers]))


def best(examples, day, how_many):
    """The subjects of the best papers, in order."""
    ratings = rated(examples, flat(day))
    subjects = {each.id: subject for subject, papers in day.items() for each in papers}
    return [subjects[id] for id in sorted(ratings, key=lambda id: -ratings[id].value)][:how_many]


def test_one_like_lifts_its_subject_and_is_the_reason(shelf):
    liked, day = shelf.one("bees"), shelf.day()
    assert best(said([liked]), day, 5) == ["bees"] * 5
    ratings = rated(said([liked]), flat(day))
    strong = {id for id, rating in ratings.items() if rating.strong}
    assert len(strong) >= 3
    assert strong <= {each.id for each in day["bees"]}
    assert {ratings[id].near.paper.id for id in strong} == {liked.id}
    assert all(ratings[each.id].near is None for each in day["glass"])


def test_the_reason_is_the_nearest_like(shelf):
    likes, day = shelf.some("bees", 6), shelf.day()
    twin = replace(likes[3], id="2611.09999", title="A sequel")
    assert rated(said(likes), [twin, *flat(day)])[twin.id].near.paper == likes[3]


@pytest.mark.parametrize("others", [("bo", "cy"), ("ann", "ann")], ids=["members", "one person"])
def test_many_likes_of_one_subject_leave_room_for_the_others(shelf, others):
    examples = said(shelf.some("tides", 60))
    examples += said(shelf.some("bees", 5), others[0]) + said(shelf.some("chess", 2), others[1])
    day = shelf.day(12) | {"bees": shelf.some("bees", 3), "chess": shelf.some("chess", 3)}
    assert {"bees", "chess"} <= set(best(examples, day, 6))
    assert set(best(examples, day, 18)) == {"tides", "bees", "chess"}


def test_a_member_with_one_interest_is_heard_beside_one_with_many(shelf):
    broad = [each for subject in list(SUBJECTS)[:4] for each in shelf.some(subject, 10)]
    narrow, day = shelf.some("yeast", 2), shelf.day()
    assert best(said(broad) + said(narrow, "bo"), day, 4) == ["yeast"] * 4
    assert best(said(broad) + said(narrow), day, 4) != ["yeast"] * 4


def test_a_like_outranks_followed_peoples_papers_which_outrank_the_rest(shelf):
    examples = said(shelf.some("glass", 10), "Ada Quill", weak=True) + said([shelf.one("maps")])
    order = best(examples, shelf.day(), 10)
    assert order[:3] == ["maps"] * 3
    assert set(order) == {"maps", "glass"}


def test_a_dislike_sinks_its_subject_and_nothing_else(shelf):
    day = shelf.day()
    dislikes = said(shelf.some("chess", 2), less=True)
    assert best(dislikes, day, 30)[-5:] == ["chess"] * 5
    weak = {id for id, rating in rated(dislikes, flat(day)).items() if not rating.strong}
    assert weak == {each.id for each in day["chess"]}


def test_a_dislike_overrules_a_followed_persons_sideline(shelf):
    theirs = said([shelf.one("glass"), shelf.one("chess")], "Ada Quill", weak=True)
    day = shelf.day()
    assert "chess" in best(theirs, day, 5)
    assert best(theirs + said(shelf.some("chess", 2), less=True), day, 5) == ["glass"] * 5


@pytest.mark.parametrize("liking", [0, 3])
def test_one_member_who_dislikes_everything_leaves_half(shelf, liking):
    day = flat(shelf.day())
    likes = said(shelf.some("bees", liking))
    before = sum(rating.strong for rating in rated(likes, day).values()) if likes else len(day)
    after = rated(likes + said(flat(shelf.day()) + day, "grump", less=True), day).values()
    assert before >= 4
    assert before / 2 <= sum(rating.strong for rating in after) < before
    assert sum(bool(rating.near and rating.near.less) for rating in after) <= len(day) / 2


def test_another_members_dislikes_do_not_take_an_interest_away(shelf):
    examples = said(shelf.some("bees", 2)) + said(shelf.some("bees", 30), "grump", less=True)
    assert best(examples, shelf.day(), 3) == ["bees"] * 3


def test_a_liked_paper_comes_first_and_is_not_its_own_reason(shelf):
    day = shelf.day()
    liked = day["maps"][2]
    ratings = rated(said([liked]), flat(day))
    assert max(ratings, key=lambda id: ratings[id].value) == liked.id
    assert ratings[liked.id].near is None


def test_three_papers_are_enough(shelf):
    liked, near, far = *shelf.some("bees", 2), shelf.one("glass")
    ratings = rated(said([liked]), [near, far])
    assert ratings[near.id].value > ratings[far.id].value
    assert (ratings[near.id].strong, ratings[far.id].strong) == (True, False)


def test_a_fields_everyday_words_make_no_paper_close(shelf):
    def physics(subject):
        each = shelf.one(subject, categories=("astro-ph.GA",))
        return replace(each, abstract=f"{each.abstract} Galaxy redshift stellar halo mass survey.")

    liked, elsewhere = physics("bees"), shelf.some("chess", 300)
    today = [physics("bees"), physics("glass"), physics("maps")]
    usual = [physics(subject) for subject in ("tides", "yeast") for _ in range(15)]
    ratings = model.rate(said([liked]), today, Background(elsewhere), usual)
    assert [ratings[each.id].strong for each in today] == [True, False, False]


@pytest.mark.parametrize("text", ["", "the of and", "量子 計算", "$\\alpha$ \ud800", "x" * 10**6])
def test_papers_without_usable_words_get_a_number(shelf, text):
    odd = [paper(n, authors="", title=text, abstract=text, categories=()) for n in (901, 902)]
    for examples, papers in [
        (said(odd[:1]), odd[1:]),
        (said(odd[:1], less=True), odd),
        (said([shelf.one("bees"), odd[0]]), [odd[1], shelf.one("bees")]),
    ]:
        for background in (Background([]), Background(odd)):
            ratings = model.rate(examples, papers, background)
            assert [math.isfinite(ratings[each.id].value) for each in papers] == [True] * len(
                papers
            )


def test_spellings_of_a_word_are_one_term():
    one, other = (paper(title=t, abstract="") for t in (r"L\'evy Walks", "lévy-walking"))
    assert terms_of(one).keys.tolist() == terms_of(other).keys.tolist()


def test_a_long_backlog_is_rated_in_parts(shelf, monkeypatch):
    monkeypatch.setattr(model, "MOST_COMPARED", 45)
    assert best(said(shelf.some("bees", 3)), shelf.day(20), 20) == ["bees"] * 20


def test_a_paper_is_read_once_for_all_destinations(shelf, monkeypatch):
    day, tastes = flat(shelf.day()), [said([shelf.one(subject)]) for subject in SUBJECTS]
    read, tokens = [], terms.tokens
    monkeypatch.setattr(terms, "tokens", lambda text: read.append(text) or tokens(text))
    terms_of.cache_clear()
    for examples in tastes:
        rated(examples, [replace(each) for each in day])
    assert len(read) == 2 * (len(day) + len(tastes))  # a title and an abstract


def test_interests_are_found_and_named(shelf):
    likes = said(shelf.some("bees", 6) + shelf.some("glass", 3))
    found = interests(likes, Background(flat(shelf.day())))
    assert [interest.size for interest in found] == [6, 3]
    for interest, subject in zip(found, ("bees", "glass"), strict=True):
        assert set(" ".join(interest.keywords).split()) <= set(SUBJECTS[subject].split())
        assert len(interest.keywords) == 3


def test_a_paper_that_suits_an_interest_names_a_like_that_is_half_as_close(shelf, monkeypatch):
    liked, day = shelf.one("bees"), shelf.day(2)
    fitting = day["bees"][0].id
    closeness = rated(said([liked]), flat(day))[fitting].closeness
    monkeypatch.setattr(model, "CLOSE", 1.5 * closeness)
    monkeypatch.setattr(model, "STRONG", 1)
    assert rated(said([liked]), flat(day))[fitting].near.paper == liked
    monkeypatch.setattr(model, "STRONG", 100)
    assert rated(said([liked]), flat(day))[fitting].near is None
