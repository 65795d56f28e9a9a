from collections import Counter

import pytest

from benchmarks.identity_frequencies import MemoryFrequencies
from bot.authors.names import parse_name
from bot.authors.namesakes import Decision, work_of
from storage.records import Paper
from tests.authors.namesakes.samples import PARSING, PHONONS, VISION, paper, strangers, verdict

SURE, ASK, SKIP = Decision.SURE, Decision.ASK, Decision.SKIP
KNOWN = (
    paper("Wei Wang, Ada Quill, Bram Fenn", **VISION),
    paper("Wei Wang, Ada Quill, Cleo Thorn", **VISION),
)


def test_a_stored_paper_becomes_a_work():
    work = work_of(Paper("2611.00001", 2, "Walks", r"In\'es D\'iaz (Vigo)", "On walks", ("cs.LG",)))
    assert (work.id, work.abstract, work.categories) == ("2611.00001", "On walks", ("cs.LG",))
    assert [(a.name.display, a.affiliations) for a in work.authors] == [("Inés Díaz", ("Vigo",))]


@pytest.mark.parametrize(
    ("followed", "printed", "decision"),
    [
        ("Zoe Maren", "Zoë Marén", SURE),
        ("Percy Liang", "Percy Liang", SURE),
        ("Tom Reed", "Tom Reed III", SURE),
        ("Nimbus Collaboration", "Nimbus Collaboration", SURE),
        ("Wei Wang", "Wei Wang", ASK),
        ("John Smith", "John Smith", ASK),
        ("Zoe Maren", "Z. Marén", ASK),
        ("R. Thorn", "R. B. Thorn", ASK),
        ("R. Thorn", "Rhea Thorn", ASK),
        ("Christopher Thorn", "Chris Thorn", ASK),
        ("Ada Quill", "Quill Ada", ASK),
    ],
)
def test_with_no_evidence_nothing_is_skipped(followed, printed, decision):
    assert verdict(followed, paper(f"{printed}, Bram Fenn", **PHONONS)).decision is decision


def test_words_of_different_authors_never_combine():
    assert verdict("Ada Quill", paper("Ada Fenn, Bo Quill")).decision is SKIP


def test_an_answer_outranks_all_other_evidence():
    odd, usual = paper("Wei Wang", **PHONONS), paper("Wei Wang, Ada Quill, Bram Fenn", **VISION)
    answers = {"known": (*KNOWN, odd), "rejected": (usual,)}
    assert verdict("Wei Wang", odd, **answers).decision is SURE
    assert verdict("Wei Wang", usual, **answers).decision is SKIP


def test_co_authors_settle_a_common_name():
    work = paper("Wei Wang, Ada Quill, Bram Fenn, Cleo Thorn", **PARSING)
    found = verdict("Wei Wang", work, known=KNOWN)
    assert (found.decision, found.reason) == (SURE, "3 co-authors in common")


def test_co_authors_follow_a_person_into_another_field():
    work = paper("Wei Wang, Ada Quill, Bram Fenn", **PHONONS)
    assert verdict("Wei Wang", work, known=KNOWN).decision is SURE


def test_a_commonly_named_co_author_proves_little():
    known = [paper("Wei Wang, Yang Liu", **VISION)]
    assert verdict("Wei Wang", paper("Wei Wang, Yang Liu"), known=known).decision is not SURE


@pytest.mark.parametrize("name", ["Wei Wang", "Wei Lan", "John Smith"])
def test_a_common_name_in_another_field_is_skipped(name):
    known = [paper(f"{name}, Ada Quill", **VISION)]
    found = verdict(name, paper(f"{name}, Dov Marsh", **PHONONS), known=known)
    assert (found.decision, found.reason) == (SKIP, "another field, no co-author in common")


def test_a_common_name_on_the_same_subject_is_asked_about():
    found = verdict("Wei Wang", paper("Wei Wang, Dov Marsh", **VISION), known=KNOWN)
    assert (found.decision, found.reason) == (ASK, "no co-author in common")


def test_a_prolific_person_is_not_a_common_name():
    works = [paper(f"Zoë Marén, {other}", **VISION) for other in strangers(80)]
    frequencies = MemoryFrequencies(works)
    new = paper("Zoë Marén, Dov Marsh", **PHONONS)
    assert verdict("Zoe Maren", new, frequencies).decision is SURE
    history = {"known": works, "history_total": 80}
    in_her_field = paper("Zoë Marén, Dov Marsh", **VISION)
    assert verdict("Zoe Maren", in_her_field, frequencies, **history).decision is SURE
    assert verdict("Zoe Maren", new, frequencies, **history).decision is ASK


def test_the_index_reveals_a_common_name_that_no_list_holds():
    parts = [name.split() for name in strangers(40)]
    frequencies = MemoryFrequencies(
        paper(f"{given} Okafor, Emeka {surname}") for given, surname in parts
    )
    work = paper("Emeka Okafor")
    assert verdict("Emeka Okafor", work).decision is SURE
    assert verdict("Emeka Okafor", work, frequencies).decision is ASK


@pytest.mark.parametrize("history", [{"history_people": 3}, {"history_total": 4000}])
def test_a_search_can_reveal_a_common_name(history):
    assert verdict("Ada Quill", paper("Ada Quill"), **history).decision is ASK


def test_with_only_rejections_only_what_resembles_them_is_skipped():
    rejected = [paper("Wei Wang, Dov Marsh, Edda Pike", **PHONONS)]
    found = verdict("Wei Wang", paper("Wei Wang, Dov Marsh", **PHONONS), rejected=rejected)
    assert (found.decision, found.reason) == (SKIP, "1 co-author from a rejected paper")
    other = paper("Wei Wang, Ada Quill", **VISION)
    assert verdict("Wei Wang", other, rejected=rejected).decision is ASK


@pytest.mark.parametrize("with_known", [False, True])
def test_a_rejection_teaches_that_a_rare_name_has_a_namesake(with_known):
    evidence = {
        "known": [paper("Ada Quill, Bram Fenn", **VISION)] if with_known else [],
        "rejected": [paper("Ada Quill, Dov Marsh", **PHONONS)],
    }
    theirs, unclear = paper("Ada Quill, Dov Marsh", **PHONONS), paper("Ada Quill, Edda Pike")
    assert verdict("Ada Quill", theirs, **evidence).decision is SKIP
    assert verdict("Ada Quill", unclear, **evidence).decision is ASK


def test_rejecting_an_initial_casts_no_doubt_on_the_full_name():
    rejected = [paper("A. Quill, Dov Marsh", **PHONONS)]
    assert verdict("Ada Quill", paper("Ada Quill"), rejected=rejected).decision is SURE


@pytest.mark.parametrize("printed", ["C. Thorn", "Chris Thorn", "Thorn Christopher"])
def test_a_partial_name_needs_a_co_author(printed):
    known = [paper("Christopher Thorn, Ada Quill, Bram Fenn", **VISION)]
    alone, joined = paper(printed, **VISION), paper(f"{printed}, A. Quill, B. Fenn", **VISION)
    assert verdict("Christopher Thorn", alone, known=known).decision is ASK
    assert verdict("Christopher Thorn", joined, known=known).decision is SURE


def test_known_papers_spell_out_a_followed_initial():
    known = [paper("Rhea Thorn, Ada Quill", **VISION)]
    assert verdict("R. Thorn", paper("Rhea Thorn", **VISION), known=known).decision is SURE
    assert verdict("R. Thorn", paper("Rolf Thorn", **PHONONS), known=known).decision is SKIP


@pytest.mark.parametrize("source", ["colleagues", "coauthors"])
def test_other_follows_and_stated_co_authors_are_evidence_only_in_favour(source):
    evidence = {source: [parse_name(each) for each in ("Ada Quill", "Bram Fenn", "Wei Wang")]}
    assert verdict("Wei Wang", paper("Wei Wang, Ada Quill, Bram Fenn"), **evidence).decision is SURE
    assert verdict("Wei Wang", paper("Wei Wang, Dov Marsh"), **evidence).decision is ASK


def test_an_affiliation_counts_only_when_it_is_the_followed_authors():
    known = [paper("Wei Wang (University of Tarn), Ada Quill", **VISION)]
    own = verdict("Wei Wang", paper("Wei Wang (Tarn University), Dov Marsh", **VISION), known=known)
    assert (own.decision, own.reason) == (SURE, "same affiliation")
    others = paper("Wei Wang (University of Ouse), Dov Marsh (University of Tarn)", **VISION)
    assert verdict("Wei Wang", others, known=known).decision is ASK


def test_a_firmly_tied_sure_paper_vouches_for_its_co_authors():
    presumed = [paper("Wei Wang, Ada Quill, Bram Fenn, Dov Marsh, Edda Pike", **VISION)]
    work = paper("Wei Wang, Dov Marsh, Edda Pike", **VISION)
    assert verdict("Wei Wang", work, known=KNOWN).decision is ASK
    assert verdict("Wei Wang", work, known=KNOWN, others=presumed).decision is SURE


def test_one_wrong_sure_does_not_drag_the_profile_to_a_namesake():
    wrong = paper("Wei Wang, Ada Quill, Dov Marsh, Edda Pike, Finn Rook", **VISION)
    assert verdict("Wei Wang", wrong, known=KNOWN).decision is SURE
    namesakes = [paper("Wei Wang, Dov Marsh, Edda Pike, Finn Rook", **VISION) for _ in range(5)]
    for number, work in enumerate(namesakes):
        presumed = [wrong, *namesakes[:number]]  # even had the earlier ones been presumed too
        assert verdict("Wei Wang", work, known=KNOWN, others=presumed).decision is ASK
    own = paper("Wei Wang, Cleo Thorn, Bram Fenn", **VISION)
    assert verdict("Wei Wang", own, known=KNOWN, others=[wrong, *namesakes]).decision is SURE


def test_a_presumed_paper_is_no_evidence_for_its_own_revision():
    work = paper("Wei Wang, Ada Quill, Bram Fenn, Dov Marsh", **VISION)
    again = verdict("Wei Wang", work, known=KNOWN, others=[work])
    assert again == verdict("Wei Wang", work, known=KNOWN)


class CountingCensus:
    def __init__(self):
        self.asked = Counter()

    def __getattr__(self, question):
        self.asked[question] += 1
        return getattr(MemoryFrequencies(), question)


def test_overlap_between_huge_author_lists_is_weak_and_cheap():
    known = [paper(", ".join(["Wei Wang", *strangers(1000)]), **VISION)]
    work = paper(", ".join(["Wei Wang", *strangers(1000, start=980)]), **PARSING)
    frequencies = CountingCensus()
    assert verdict("Wei Wang", work, frequencies, known=known).decision is SKIP
    assert frequencies.asked["names_with_surname"] < 20


class ScaledCensus:
    """An index of any size in which every share stays the same."""

    def __init__(self, papers):
        self.papers, self.names = papers, 2 * papers

    def names_with_surname(self, surname):
        return self.names // 50 if surname == "wang" else 1

    def names_with_given(self, given):
        return self.names // 1000 if given == "wei" else 1

    def word_share(self, word):
        return 0.01


def test_the_size_of_the_index_hardly_matters():
    work = paper("Wei Wang, Ada Quill", **VISION)
    small, large = (verdict("Wei Wang", work, ScaledCensus(n), known=KNOWN) for n in (5000, 500000))
    assert small.probability == pytest.approx(large.probability, abs=0.02)


def test_a_second_team_under_a_rare_name_is_asked_about_until_one_yes():
    known = [paper("Ada Quill, Bram Fenn", **VISION) for _ in range(2)]
    first, second = (paper("Ada Quill, Dov Marsh", **PARSING) for _ in range(2))
    assert verdict("Ada Quill", first, known=known).decision is SURE
    team = [paper("Ada Quill, Dov Marsh", **PARSING) for _ in range(6)]
    assert verdict("Ada Quill", second, known=known, others=team).decision is ASK
    assert verdict("Ada Quill", second, known=[*known, first], others=team).decision is SURE


def test_a_third_team_shows_someone_who_works_with_many():
    known = [paper("Ada Quill, Bram Fenn", **VISION) for _ in range(2)]
    presumed = [paper(f"Ada Quill, {other}", **PARSING) for other in ("Dov Marsh", "Edda Pike")]
    work = paper("Ada Quill, Dov Marsh", **PARSING)
    assert verdict("Ada Quill", work, known=known, others=presumed).decision is SURE


@pytest.mark.parametrize("authors", [3, 3000])
def test_an_initial_with_a_rare_surname_and_two_known_co_authors_is_sure(authors):
    def among(*named, start):
        return paper(", ".join([*named, *strangers(authors - 3, start)]), **PHONONS)

    def decision(name, *others):
        known = [among(name, "B. Fenn", "Z. Maren", "Y. Wang", "J. Li", start=3200)]
        return verdict(name, among(name, *others, start=0), known=known).decision

    assert len(strangers(3000)) == 3000
    assert decision("A. Thorn", "B. Fenn", "Z. Maren") is SURE
    if authors > 3:
        assert decision("A. Thorn", "B. Fenn") is not SURE
        assert decision("A. Thorn", "Y. Wang", "J. Li") is not SURE
        assert decision("X. Zhang", "B. Fenn", "Z. Maren") is not SURE


def test_other_follows_alone_never_make_an_initial_sure():
    neutrinos = {"title": "Sterile neutrinos at a reactor", "categories": ("hep-ex",)}
    galaxies = {"title": "Dust in dwarf galaxies", "categories": ("astro-ph.GA",)}
    evidence = {
        "known": [paper("A. Thorn, D. Marsh", **neutrinos)],
        "colleagues": [parse_name("Bo Fenn"), parse_name("Zoe Maren")],
    }
    far = verdict("A. Thorn", paper("Adarsh Thorn, B. Fenn, Z. Maren", **galaxies), **evidence)
    assert far.decision is not SURE and not far.probable
    near = verdict("A. Thorn", paper("A. Thorn, B. Fenn, Z. Maren", **neutrinos), **evidence)
    assert near.decision is ASK and near.probable


def test_a_leading_initial_does_not_make_a_name_vague():
    known = [paper("J. Zeno Quill, Bram Fenn", **VISION)]
    work = paper("J. Zeno Quill, Dov Marsh", **VISION)
    assert verdict("Zeno Quill", work, known=known).decision is SURE


def test_nothing_is_probable_on_a_name_alone():
    for name in ("Wei Wang", "Wei Lan", "R. Thorn"):
        assert not verdict(name, paper(f"{name}, Ada Quill", **VISION)).probable


def test_a_team_that_keeps_apart_from_the_known_papers_looks_ever_less_like_theirs():
    others = [paper("Wei Wang, Dov Marsh", **VISION) for _ in range(8)]
    work = paper("Wei Wang, Dov Marsh", "Counting occluded pedestrians", ("cs.CV",))
    alone, few, many = (
        verdict("Wei Wang", work, known=KNOWN, others=others[:n]) for n in (0, 1, 8)
    )
    assert alone.probability > few.probability > many.probability
    assert alone.probability > 0.5 > many.probability


def test_a_large_team_is_no_stranger_once_any_of_its_papers_meets_the_known_ones():
    known = [paper("Ada Quill, Bram Fenn", **VISION) for _ in range(2)]
    team = [paper("Ada Quill, Dov Marsh, Edda Pike", **PARSING) for _ in range(40)]
    bridge = paper("Ada Quill, Bram Fenn, Edda Pike", **PARSING)
    work = paper("Ada Quill, Dov Marsh", **PARSING)
    assert verdict("Ada Quill", work, known=known, others=team).decision is ASK
    assert verdict("Ada Quill", work, known=known, others=[*team, bridge]).decision is SURE
