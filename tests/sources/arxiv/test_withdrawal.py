import pytest

from bot.sources.arxiv.withdrawal import says_withdrawn


@pytest.mark.parametrize(
    "comment",
    [
        "Withdrawn owing to a data error",
        "WITHDRAWN",
        "[Withdrawn] see the journal",
        "12 pages, 3 figures, withdrawn",
        "12 pages. Paper withdrawn by its author",
        "This paper has been withdrawn from arXiv",
        "This preprint is temporarily withdrawn; a corrected version will follow",
        "This version of the article has been withdrawn",
        "arXiv admin note: withdrawn for text overlap",
        "Sent to a journal in May, the manuscript is hereby retracted",
        "We found a gap in Lemma 2 and withdraw the paper",
        "The proof is not correct, so we wish to withdraw it",
        "I have withdrawn this note",
        "The authors request the withdrawal of this submission",
        "Withdrawal: Table 2 is wrong",
        "v2: new title. v3: withdrawn, Lemma 2 is false",
        "v2: typos fixed. This paper has been withdrawn",
        "Withdrawn. The error is now fixed in arXiv:2611.00002",
    ],
)
def test_a_notice_is_a_withdrawal(comment):
    assert says_withdrawn(3, comment, "")


@pytest.mark.parametrize(
    "comment",
    [
        "",
        "supersedes withdrawn arXiv:2501.00001",
        "This paper replaces the withdrawn paper arXiv:2501.00001",
        "Withdrawn paper arXiv:2501.00001 is merged into this one",
        "v2 was withdrawn, now fixed",
        "v2: withdrawn. v3: new proof",
        "withdrawn from ICLR",
        "This paper was withdrawn by the authors from the conference",
        "We withdraw this paper from NeurIPS and post it here",
        "The previous version was withdrawn because of an error",
        "An earlier version of this paper was withdrawn",
        "This paper was previously withdrawn",
        "The paper was withdrawn in May and is now reinstated",
        "The paper was withdrawn over a gap. This version fixes it",
        "This paper has not been withdrawn",
        "We do not withdraw this paper",
        "The claim of Theorem 3 is withdrawn",
        "v3: Retracted two findings in Section 4",
        "Withdrawal of Theorem 2; other results stand",
    ],
)
def test_a_mention_is_not(comment):
    assert not says_withdrawn(3, comment, "")


@pytest.mark.parametrize(
    ("abstract", "withdrawn"),
    [
        ("This article has been withdrawn by its authors.", True),
        ("Lemma 4 is false. We withdraw the paper.", True),
        ("This paper has been withdrawn. " + "We study graphs. " * 40, True),
        ("Withdrawal of a plate from a bath leaves a film.", False),
        ("Withdrawn students are hard to survey.", False),
        ("Retracted in error or not, papers keep being cited. " + "We count them. " * 40, False),
        ("We study journals. " * 40 + "Citations go on after the paper is retracted.", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_abstract_counts_only_as_a_notice(abstract, withdrawn):
    assert says_withdrawn(2, "", abstract) == withdrawn
