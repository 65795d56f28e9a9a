import pytest

from bot.digests.gist import MAX_GIST, gist, sentences
from tests.support import corpus, needs_data


@pytest.mark.parametrize(
    "claim",
    [
        "We propose Ebb, a cache that forgets.",
        "Here we report a tide on Titan.",
        "This paper introduces a slower cache.",
        "In this note, we prove that tides return.",
        "A new gauge is presented.",
    ],
)
def test_it_quotes_the_claim_and_not_the_background(claim):
    abstract = f"Tides matter. We know little of them. {claim} We also present a data set."
    assert gist(abstract) == claim


def test_without_a_claim_it_quotes_the_opening():
    assert gist("L\\'evy walks are long. They end.") == "Lévy walks are long."
    assert gist(" ") == ""


def test_an_endless_sentence_is_cut():
    assert len(gist("We show " + "very " * 500)) <= MAX_GIST


@pytest.mark.parametrize(
    "first",
    [
        "Some models, e.g. Ebb and (cf. Fig. 2) Flow, gain 3.5 points vs. Neap.",
        "Quill et al. (2031) and A. B. Fenn agree.",
        "It holds for $n! > x. Y$ and \\(a. B\\) alike.",
        "It was first seen by Quill et al.",
        "We bound the group G.",
        "It costs $5.",
        "Is it “true?”",
        "It grows in E. coli and in the U.S. Navy.",
    ],
)
def test_sentences_end_only_where_they_end(first):
    assert sentences(f"{first}\nWe pay $9 more.") == [first, "We pay $9 more."]


@needs_data
def test_every_real_abstract_splits_without_loss_and_has_a_gist():
    for abstract in {row["abstract"] for row in corpus()}:
        assert " ".join(sentences(abstract)) == " ".join(abstract.split())
        assert 0 < len(gist(abstract)) <= MAX_GIST
