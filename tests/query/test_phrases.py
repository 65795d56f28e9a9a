import pytest

from bot.errors import BadInput
from bot.query.topics import TopicIndex, parse_topic
from tests.lab import paper
from tests.support import raise_it


@pytest.mark.parametrize(("typed", "text", "found"), [
    ('"test-time scaling"', r"On Test Time \emph{Scaling}", True),
    ("test time scaling", "scaling at test time", False),
    ("time scaling", "saves time. Scaling is next", False),
    ("pre-training", "Pretraining", True), ("rag", "storage", False),
    ("policy", "policies", True), ("LLMs", "an LLM's", True), ("bias", "biases", True),
    ("cache", "caches", True), ("loss", "losses", True), ("matrix", "matrices", True),
    ("levy walk", r"L\'evy walks", True), ("α-divergence", r"$\alpha$-divergence", True),
    ("C++", "written in C", False), ("diffusion -image", "diffusion of images", False),
    ("diffusion -image", "diffusion of heat", True),
    ('agent -"tool use"', "agents use a tool", True),
    ('agent -"tool use"', "agent tool use", False),
])  # fmt: skip
def test_a_phrase_is_found_as_whole_words_in_order(typed, text, found):
    index = TopicIndex(raise_it)
    index.add(typed)
    index.add("something else")
    assert index.find_all([paper(title="", abstract=text)]) == ({typed: [0]} if found else {})


def test_spellings_of_a_phrase_share_a_key():
    assert parse_topic("World-Models -a -b").key == parse_topic('"world model" -b -a').key


@pytest.mark.parametrize("typed", ["", '""', "-word", "?!", "long " * 100])
def test_an_unusable_phrase_is_refused(typed):
    with pytest.raises(BadInput):
        parse_topic(typed)
