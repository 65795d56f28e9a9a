from dataclasses import replace

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from bot.papers.revisions.compare import compare_versions
from bot.papers.revisions.notes import MAX_NOTE
from storage.records import Paper, Source
from tests.lab import paper

V1 = Paper("2610.00042", 1, "Tidal Caches", "Ann Lee", "Tides keep caches fresh.")
FEED = replace(V1, source=Source.FEED)


def revised(comments, old=V1, **changes):
    new = replace(old, version=old.version + 1, source=Source.OAI, comments=comments)
    return compare_versions(old, replace(new, **changes))


@pytest.mark.parametrize("old", [V1, FEED])
@pytest.mark.parametrize(
    "note",
    [
        "error in Theorem 2 corrected, conclusions changed",
        "Fixed a bug in the evaluation",
        "Corrected typos and the proof of Lemma 4",
        "a small gap in the proof of Thm. 3 is closed",
        "sign error in Eq. (7), typos",
        "Lemma 3 of the first version does not hold",
        "Proposition 1 was not correct",
        "Includes an erratum",
        "Substantially rewritten",
        "main theorem weakened",
    ],
)
def test_a_correction_is_quoted_and_major(old, note):
    revision = revised(f"12 pages, 3 figures. v2: {note}.", old)
    assert (revision.note, revision.major, revision.account()) == (note, True, [f"“{note}”"])


@pytest.mark.parametrize(
    "note",
    [
        "added experiments on Titan",
        "New appendix",
        "error bars added to the tide plots",
        "one-loop corrections added",
        "new section on error correction",
        "the gauge is cooled first",
    ],
)
def test_other_news_is_quoted_and_not_major(note):
    revision = revised(f"9 pages; {note}")
    assert (revision.quiet, revision.major, revision.account()) == (False, False, [f"“{note}”"])


@pytest.mark.parametrize(
    "note",
    [
        "typos corrected, references added",
        "Corrected typos and references",
        "minor corrections; no changes to the results",
        "fixed a typo in Theorem 2",
        "Author name corrected",
    ],
)
def test_a_slight_note_leaves_a_revision_quiet(note):
    revision = revised(note)
    assert revision.quiet
    assert revision.summary() == ["same title, authors and abstract", f"“{note}”"]


@pytest.mark.parametrize(
    ("before", "after", "note"),
    [
        ("9 pages, 2 figures", "11pages, 3 eps figures and two tables, RevTeX4", None),
        ("Error in Lemma 1 fixed. 9 pages", "10 pages; error in Lemma 1 fixed", None),
        ("9 pages", "Revised version, to appear in Rev. Mod. Phys.", None),
        ("", "Accepted at the Workshop on Error Correction, New Delhi, India", None),
        ("", "Code: https://example.org/fixed. Comments welcome!", None),
        ("A long survey of tides", "", None),
        ("Talk notes", "Talk notes. Proof of Lemma 2 fixed", "Proof of Lemma 2 fixed"),
        ("", r"Accepted by ApJ, corrected $\alpha$, 9 pages", "corrected α"),
    ],
)
def test_only_what_is_new_is_quoted(before, after, note):
    assert revised(after, replace(V1, comments=before)).note == note


def test_an_earlier_versions_note_is_not_repeated():
    comments = "v2: error in Lemma 1 fixed; v3: typos corrected"
    assert revised(comments, replace(FEED, version=2)).note == "typos corrected"
    again = revised(
        "v2: typos fixed. v3: typos fixed", replace(V1, version=2, comments="v2: typos fixed")
    )
    assert again.note == "typos fixed"


def test_a_feeds_missing_comment_is_unknown():
    assert revised("A long survey of tides", FEED).note is None
    assert revised("", replace(V1, comments="Proof fixed"), source=Source.FEED).quiet


def test_a_withdrawals_reason_is_not_also_a_note():
    assert revised("Withdrawn: error in Lemma 1", withdrawn=True).note is None


def test_a_long_note_keeps_its_correction():
    revision = revised("added a study of one more sea, " * 12 + "error in Lemma 1 corrected")
    assert revision.major and "Lemma 1" in revision.note


PIECES = ["v2:", "v3", "(", ")", ",", ";", ".", "error", "fixed", "no", "and", "9 pages", "x" * 90]


@seed(1)
@settings(deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map(" ".join))
def test_any_comment_gives_a_short_note(comments):
    revision = revised(comments)
    assert len(revision.note or "") <= MAX_NOTE
    assert revision.quiet == (not revision.account())


async def test_diff_quotes_the_note(lab):
    lab.arxiv.publish(replace(V1, comments="9 pages"))
    lab.arxiv.publish(replace(V1, version=2, comments="10 pages; error in Theorem 2 corrected"))
    assert "v1 → v2\n“error in Theorem 2 corrected”" in await lab.say(f"diff {V1.id}")


@pytest.mark.parametrize(
    ("before", "after", "account"),
    [
        ("", "Accepted at ICML 2031 (Oral)", ["accepted at ICML 2031 (oral)"]),
        ("", "NeurIPS 2031. Spotlight paper", ["accepted at NeurIPS 2031 (spotlight)"]),
        ("ICML 2031", "ICML 2031, oral presentation", ["chosen for oral presentation"]),
        ("ICML 2031 oral", "ICML 2031 oral, 9 pages", []),
        ("", "Accepted by TPAMI; extends our CVPR 2030 oral", ["accepted at TPAMI"]),
        ("ApJ, in press", "Published in The Astrophysical Journal", []),
    ],
)
def test_an_acceptance_is_told_once_with_its_distinction(before, after, account):
    assert revised(after, replace(V1, comments=before)).account() == account


async def test_a_channel_that_wants_major_revisions_hears_of_a_correction_alone(offline_lab):
    lab = offline_lab
    await lab.ask("follow Ada Quill --anyone")
    await lab.ask("settings --revisions major")
    await lab.saved_harvest(paper(1, comments="9 pages"), paper(2, comments="9 pages"))
    await lab.digest()
    await lab.saved_harvest(
        paper(1, 2, comments="9 pages. Error in Theorem 2 corrected"),
        paper(2, 2, comments="11 pages"),
    )
    [entry] = await lab.entries()
    assert (entry["id"], entry["changes"]["note"]) == ("2611.00001", "Error in Theorem 2 corrected")
