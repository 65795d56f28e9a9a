"""The quick test that `history` and `topic` make first loses no paper that matches."""

import random

import pytest

from bot.query import parse_query
from bot.query.document import Document, skeleton_of
from bot.query.parser import plain_words
from storage.records import Paper
from tests.support import DATA, corpus


def passes(query, paper):
    skeleton = skeleton_of(paper.title, paper.abstract, paper.author_line)
    return any(clause.may_match(skeleton) for clause in query.clauses)


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("wifi", "Sensing with Wi-Fi"),
        ("texttospeech", "Text-to-Speech for all"),
        ("levy", r"Sparse L\'{e}vy walks"),
        ("retrieval", r"\textbf{R}etrieval at scale"),
        ("policies", "A policy for tides"),
        ("optimisation", "Optimization of caches"),
        ("matrix", "Random matrices"),
        ("learning", "What caches learn"),
        ('"lyman alpha"', r"The Ly$\alpha$ forest"),
        ("H2O", "Traces of H$_2$O"),
        ("He", "He in stars"),
        ("quill", "By its author alone"),
        ('au:"Quill A"', "By its author alone"),
        ("cs.LG -survey", "In its category alone"),
        ("phonons OR tides", "Low tide"),
    ],
)
def test_a_match_passes_however_it_is_written(typed, text):
    paper = Paper("2501.00001", 1, text, "Ada Quill", "", ("cs.LG",))
    query = parse_query(typed)
    assert query.matches(paper)
    assert passes(query, paper)


def test_a_paper_without_the_letters_is_ruled_out():
    assert not passes(
        parse_query("tidal phonons"), Paper("2501.00001", 1, "Tidal caches", "Bo Fenn")
    )


@pytest.mark.slow
@pytest.mark.skipif(not DATA.is_dir(), reason="the corpus is absent")
def test_no_match_among_real_papers_is_lost():
    draw = random.Random(0)
    rows = draw.sample(list(corpus()), 500)
    papers = [Paper(r["id"], 1, r["title"], r["authors_raw"], r["abstract"]) for r in rows]
    documents = list(map(Document, papers))
    for paper in papers:
        word = draw.choice([word for word in paper.title.split() if any(map(str.isalpha, word))])
        query = plain_words(word.replace("-", ""))
        assert all(passes(query, d.paper) for d in documents if query.matches(d)), word
