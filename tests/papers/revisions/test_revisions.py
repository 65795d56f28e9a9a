from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from bot.papers.revisions.compare import Revision, compare_versions, publication, withdrawal_reason
from bot.papers.revisions.wording import word_diff
from storage.records import Paper, Source
from tests.digests.real import versions
from tests.support import needs_data

ABSTRACT = (
    "We show that $\\alpha$-stable tides return 2.5 times a day in every sea that we measured."
)
V1 = Paper("2610.00042", 1, "Bounds for L\\'evy Walks", "Ann Lee, Bo Fenn", ABSTRACT)


def revised(old=V1, **changes):
    return compare_versions(old, replace(old, version=2, source=Source.OAI, **changes))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"title": "BOUNDS for\n Lévy walks."},
        {"abstract": ABSTRACT.replace("$\\alpha$-", "α ")},
        {"abstract": "", "author_line": ""},
        {"comments": "Typos fixed; submitted to ICML 2031"},
    ],
)
def test_spelling_and_missing_data_are_no_change(changes):
    revision = revised(**changes)
    assert revision == Revision(from_version=1)
    assert (revision.quiet, revision.major, revision.account()) == (True, False, [])


def test_an_edit_is_neither_quiet_nor_major():
    revision = revised(abstract=ABSTRACT.replace("2.5", "25"))
    assert (revision.quiet, revision.major) == (False, False)
    assert revision.account() == ["abstract edited"]


def test_the_account_puts_the_biggest_news_first():
    revision = revised(
        title="Tidal Caches",
        author_line="Ann Lee, Ada Quill",
        abstract="A cache can forget on purpose. See https://github.com/quill/ebb.",
        comments="Accepted at ICML 2031",
    )
    assert revision.major
    assert revision.account() == [
        "accepted at ICML 2031",
        "retitled (was “Bounds for Lévy Walks”)",
        "added Ada Quill",
        "removed Bo Fenn",
        "abstract rewritten",
        "code link added",
    ]


def test_long_lists_and_titles_are_shortened():
    revision = Revision(1, "word " * 999, ("Ann Lee",) * 2003, ("Ann Lee", "Bo Fenn"))
    title, added, removed = revision.account()
    assert len(title) < 220
    assert added == "added Ann Lee, Ann Lee, Ann Lee and 2,000 more"
    assert removed == "removed Ann Lee and Bo Fenn"


@pytest.mark.parametrize(
    ("before", "after", "venue"),
    [
        ("Submitted to ICML 2031", "Accepted at ICML 2031", "ICML 2031"),
        ("Accepted at ICML 2031", "ICML'31 camera-ready", None),
        ("Accepted by TMLR", "Published in Transactions on Machine Learning Research", None),
        ("ICML 2031 Workshop on Tides", "Accepted at ICML 2031", "ICML 2031"),
    ],
)
def test_only_a_new_acceptance_counts(before, after, venue):
    assert revised(replace(V1, comments=before), comments=after).venue == venue


def test_only_a_new_journal_reference_counts():
    reference = "Phys. Rev. D 140, 1 (2031)"
    assert revised(journal_ref=reference).venue == "Phys. Rev. D"
    assert revised(replace(V1, journal_ref=reference)).venue is None


def test_after_a_feed_an_acceptance_is_told_unless_it_is_older_than_the_last_version():
    old = replace(V1, source=Source.FEED)
    submitted = {1: datetime(2031, 2, 1, tzinfo=UTC)}
    assert revised(old, comments="ICML 2031", submitted=submitted).venue == "ICML 2031"
    assert revised(old, comments="ICML 2030", submitted=submitted).venue is None
    assert revised(old, comments="Code: https://github.com/quill/ebb").quiet


@pytest.mark.parametrize(
    ("before", "after", "link"),
    [
        ("", r"See \url{https://github.com/quill/ebb\_2}.", "https://github.com/quill/ebb_2"),
        ("", "(github.com/quill/ebb)", "https://github.com/quill/ebb"),
        ("", "Our code is at https://example.org/ebb.", "https://example.org/ebb"),
        ("", "Code soon. Talk: https://example.org/ebb", None),
        ("http://www.github.com/Quill/Ebb.git", "https://github.com/quill/ebb/tree/main", None),
    ],
)
def test_only_a_new_link_to_code_counts(before, after, link):
    assert revised(replace(V1, comments=before), comments=after).code_link == link


def test_withdrawals_and_publications_are_described():
    paper = replace(V1, comments="9 pages, 1 figure. Withdrawn owing to a data error")
    assert withdrawal_reason(paper) == "Withdrawn owing to a data error"
    assert withdrawal_reason(V1) == publication(V1) == ""
    assert publication(replace(V1, journal_ref="A\\&A 9", doi="10.1/a_b 10.1/c")) == (
        "A&A 9 · doi:10.1/a_b"
    )


def real(paper_id, old, new):
    by_number = {paper.version: paper for paper in versions()[paper_id]}
    return compare_versions(by_number[old], by_number[new])


@needs_data
@pytest.mark.slow
def test_known_real_revisions():
    unlearning = real("2412.06966", 1, 2)
    assert unlearning.old_title.endswith("Policy, Research, and Practice")
    assert sorted(unlearning.authors_added) == ["Kevin Klyman", "Pamela Samuelson"]
    assert unlearning.authors_removed == ()
    assert real("2505.12546", 1, 2).authors_added == ("Ahmed Ahmed",)
    assert real("2501.19393", 2, 3).quiet
    assert "Percy Liang" in real("2511.20836", 1, 2).authors_removed


@needs_data
@pytest.mark.slow
def test_every_real_pair_has_a_short_account_and_a_diff():
    pairs = [pair for papers in versions().values() for pair in pairwise(papers)]
    assert len(pairs) > 7500
    for old, new in pairs:
        revision = compare_versions(old, new)
        assert revision.quiet == (not revision.account()), new.id
        assert all(len(phrase) < 250 for phrase in revision.account()), new.id
        if revision.abstract_changed:
            spans = word_diff(old.abstract, new.abstract)
            assert any(span.bold or span.strike for span in spans), new.id


@pytest.mark.parametrize(("old", "new"), [
    ("$P = NP$", r"$P \neq NP$"), ("P = NP", r"$P \not= NP$"), ("$2n$", "$2^n$"), ("2n", "2^n"),
    ("$10^3$", "103"), ("$x_q$", "$x^q$"), (r"$x \in S$", r"$x \notin S$"), ("$n$", "$n!$"),
    (r"$A \subset B$", r"$A \supset B$"), (r"$\sqrt{n}$", "$n$"), ("$e^{-x}$", "$e^{x}$"),
    (r"$a \to b$", r"$a \leftarrow b$"), ("1/2", "12"), ("3-5", "35"), ("5%", "5"), ("C", "C#"),
    (r"$\forall x$", r"$\exists x$"), ("$x=y$", "$x=-y$"), (r"$3 \pm 1$", "31"), ("$n/2$", "$n-2$"),
    ("P = NP", "P != NP"), (r"$n/\log n$", r"$n \log n$"), ("$n-k$", "$nk$"), ("$n/k$", "$nk$"),
    (r"$\frac{n}{k}$", "$nk$"), ("$2^{n+1}$", "$2^n+1$"), (r"$\tilde{O}(n)$", "$O(n)$"),
    (r"$K\bar{K}$", "$KK$"), ("$f'$", "$f$"), ("$O(n)$", "$o(n)$"), (r"$\Omega$", r"$\omega$"),
    ("$(a+b)c$", "$a+bc$"), ("5 mW", "5 MW"), ("$x_{n+1}$", "$x_n+1$"), ("2 meV", "2 MeV"),
    (r"$n^{1-\epsilon}$", r"$n^{1/\epsilon}$"), (r"$K\bar{\nu}$", r"$K\nu$"), ("$O(N)$", "$O(n)$"),
    ("$f'(x)$", "$f(x)$"), ("$(n+1)^2$", "$n+1^2$"),
])  # fmt: skip
def test_a_changed_formula_is_a_change(old, new):
    before = replace(V1, title=f"On {old} walks", abstract=f"{ABSTRACT} So {old} holds.")
    revision = revised(before, title=f"On {new} walks", abstract=f"{ABSTRACT} So {new} holds.")
    assert revision.old_title and revision.abstract_changed
    assert any(span.strike for span in word_diff(f"So {old} holds", f"So {new} holds"))


@pytest.mark.parametrize(("old", "new"), [
    (r"$P \neq NP$", "P≠NP"), ("$2^n$", "2^n"), ("$C^2$", "C²"), ("$L_2$", "L2"), ("1,000", "1000"),
    ("3--5", "3-5"), (r"$4\times$", "4x"), (r"$30^\circ$", "30°"), ("$x = -y$", "$x=-y$"),
    ("$n - k$", "n−k"), (r"$\frac{n}{k}$", "n / k"), (r"$P \neq NP$", "P != NP"), ("$f'$", "f′"),
    ("$k$-means, a 3d", "K-Means: A 3D"), (r"$\tilde{O}(n)$", "Õ(n)"), ("and/or", "and or"),
    ("$2^{n+1}$", "2^(n+1)"), ("(long-range)", "long range"), ("5mW", "5 mW"),
    ("(IDP), then", "(IDP)-then"),
])  # fmt: skip
def test_a_formula_written_another_way_is_no_change(old, new):
    assert revised(replace(V1, title=f"On {old} walks"), title=f"On {new} walks").quiet


def test_a_name_that_changes_by_a_letter_is_told_but_is_not_major():
    revision = revised(replace(V1, author_line="Daniel Rossi"), author_line="Daniela Rossi")
    assert revision.summary() == ["now lists Daniela Rossi (was Daniel Rossi)"]
    assert (revision.quiet, revision.major) == (False, False)
