"""Judging a name that many bear: the rate of others' papers, affiliations, groups and choices."""

from dataclasses import replace
from itertools import permutations

import pytest

from benchmarks.identity_frequencies import MemoryFrequencies
from bot.authors.names import parse_name
from bot.authors.namesakes import Decision, likely_people
from tests.authors.namesakes.samples import PARSING, PHONONS, VISION, paper, strangers, verdict

SURE, ASK, SKIP = Decision.SURE, Decision.ASK, Decision.SKIP
KNOWN = [paper(f"Wei Wang, {team}", **VISION) for team in ("Ada Quill", "Ada Quill, Bram Fenn")]


def posted(found):
    return found.decision is SURE or found.probable


def at(work, *places):
    return replace(work, affiliations=places)


def test_a_like_subject_alone_never_posts_a_crowded_name():
    found = verdict("Wei Wang", paper("Wei Wang, Dov Marsh", **VISION), known=KNOWN)
    assert found.probability > 0.5 and not posted(found)


def test_the_more_papers_others_write_under_the_name_the_less_a_weak_tie_is_worth():
    known = [paper("Wei Wang, Yang Liu", **VISION)]
    work = paper("Wei Wang, Yang Liu", "Counting pedestrians", ("cs.CV",))
    crowd = [paper(f"Wei Wang, {other}", **VISION) for other in strangers(100)]
    assert posted(verdict("Wei Wang", work, known=known))
    assert not posted(verdict("Wei Wang", work, known=known, others=crowd))


def test_an_unlikely_paper_is_no_question_once_others_are_seen_in_its_category():
    work = paper("Wei Wang, Dov Marsh", "Staging lymphoma", ("cs.CV",))
    crowd = [paper(f"Wei Wang, {other}", **VISION) for other in strangers(3)]
    assert verdict("Wei Wang", work, known=KNOWN).decision is ASK
    assert verdict("Wei Wang", work, known=KNOWN, others=crowd).decision is SKIP


def test_a_chain_of_co_authors_makes_a_paper_probable_but_not_sure():
    chain = [paper(f"Wei Wang, {a}, Dov Marsh", **VISION) for a in ("Ada Quill", "Edda Pike")]
    found = verdict("Wei Wang", paper("Wei Wang, Edda Pike", **VISION), known=KNOWN, others=chain)
    assert found.probable and found.reason.startswith("1 co-author from their team's other papers")


def test_a_missing_affiliation_never_counts_against_and_a_giant_is_weak():
    work = paper("Wei Wang, Dov Marsh", **PARSING)

    def chance(theirs, *its):
        known = [at(each, theirs) for each in KNOWN]
        return verdict("Wei Wang", at(work, *its), known=known).probability

    missing = chance("University of Tarn")
    assert missing == verdict("Wei Wang", work, known=KNOWN).probability
    giant = chance("Tsinghua University", "Department of Physics, Tsinghua University, Beijing")
    assert missing < giant < chance("University of Tarn", "Tarn University, Albi, France")
    assert chance("Tarn University, Albi, France", "Ouse University, Albi, France") < missing


def test_a_shared_giant_is_never_sure():
    known = [at(each, "Google") for each in KNOWN]
    work = at(paper("Wei Wang, Dov Marsh", **VISION), "Google")
    assert verdict("Wei Wang", work, known=known).decision is ASK


def test_a_team_that_was_not_chosen_counts_against_until_a_paper_joins_it_to_the_person():
    known = [paper("Ada Quill, Bram Fenn", **VISION)]
    offered, later = (paper("Ada Quill, Dov Marsh", **VISION) for _ in range(2))
    evidence = {"known": known, "unchosen": [offered], "history_people": 2}
    for work in (offered, later):
        found = verdict("Ada Quill", work, **evidence)
        assert not posted(found) and found.reason == "by someone who was offered and not chosen"
    joining = paper("Ada Quill, Bram Fenn, Dov Marsh", **VISION)
    assert posted(verdict("Ada Quill", later, others=[joining], **evidence))


@pytest.mark.parametrize(("member", "sure"), [("Mara Ulland", True), ("Yang Liu", False)])
def test_writing_with_the_group_is_sure_unless_both_names_are_crowded(member, sure):
    found = verdict("Wei Wang", paper(f"Wei Wang, {member}"), group=[parse_name(member)])
    assert (found.decision is SURE) is sure


def test_someone_who_goes_by_a_middle_name_is_not_the_person_with_that_initial():
    known = [paper("Diyi Yang, Ada Quill", "Social agents", ("cs.CL", "cs.LG"))]
    work = paper("Dov Marsh, D. ChangMo Yang", "Interatomic potentials", ("cs.LG",))
    assert verdict("Diyi Yang", work, known=known).decision is SKIP
    assert not posted(verdict("Diyi Yang", work))


@pytest.mark.parametrize("name", ["Jinwoo Shin", "Juho Kim", "Sung Ju Hwang", "Minjoon Seo"])
def test_a_company_report_is_not_surely_by_a_professor_with_a_common_korean_name(name):
    known = [paper(f"Jaehyung Kim, Sihyun Lee, Ada Quill, {name}", **VISION) for _ in range(3)]
    staff = [*strangers(30), name, "Jaehyung Kim", "Sihyun Lee", *strangers(25, start=30)]
    report = paper(", ".join(staff), "Technical report on video", ("cs.CV",))
    assert verdict(name, report, known=known).decision is not SURE


def test_two_common_names_of_a_group_do_not_outweigh_another_field():
    work = paper("Oskar Vint, Wei Wang, David Smith", **PHONONS)
    found = verdict("Wei Wang", work, known=KNOWN, group=[parse_name("David Smith")])
    assert not posted(found)


def test_the_rarer_name_of_two_members_makes_their_paper_sure_for_either():
    work = paper("Wei Lan, Yang Liu")
    for name, member in permutations(["Wei Lan", "Yang Liu"]):
        assert verdict(name, work, group=[parse_name(member)]).decision is SURE


@pytest.mark.parametrize("name", ["Yejin Choi", "Jinwoo Shin"])
def test_a_korean_name_is_not_split_into_its_teams(name):
    works = [paper(f"{name}, {other}", **PARSING) for other in strangers(6)]
    assert len(likely_people(parse_name(name), works, MemoryFrequencies())) == 1


class WeekOfArxiv(MemoryFrequencies):
    """Many share a Korean surname, but a given name goes with few, so it looks rare."""

    names = 14_000

    def names_with_surname(self, surname):
        return 90


@pytest.mark.parametrize("name", ["Minsu Kim", "Jaeho Lee", "Jiwon Park"])
def test_the_commonest_korean_names_stay_common_in_a_full_index(name):
    index = WeekOfArxiv()
    works = [paper(f"{name}, {other}", **PARSING) for other in strangers(3)]
    assert len(likely_people(parse_name(name), works, index)) == 3


def test_a_less_common_names_other_teams_are_no_rivals():
    known = [paper("Wei Lan, Ada Quill", **VISION)]
    teams = [paper(f"Wei Lan, {other}", **VISION) for other in strangers(8)]
    evidence = {"known": known, "others": teams, "history_people": 9}
    assert posted(verdict("Wei Lan", paper("Wei Lan, Dov Marsh", **VISION), **evidence))
    unlike = paper("Wei Lan, Dov Marsh", "Staging lymphoma", ("cs.CV",))
    assert verdict("Wei Lan", unlike, **evidence).decision is ASK


@pytest.mark.parametrize("name", ["James Doyne Farmer", "James D. Farmer"])
def test_someone_may_go_by_their_own_middle_name(name):
    known = [paper(f"{name}, Ada Quill", **VISION)]
    assert posted(verdict(name, paper("J. Doyne Farmer, Dov Marsh", **VISION), known=known))


def test_an_initial_beside_a_rare_known_co_author_is_probable():
    known = [paper("J. Miller, I. Ortolan", "Dwarf galaxies", ("astro-ph.GA",))]
    work = paper("J. Miller, I. Ortolan, L. Orrery", "Quasar winds", ("astro-ph.GA",))
    assert verdict("John Miller", work, known=known).probable


def test_a_regular_co_author_joins_a_team_that_was_not_chosen():
    known = [paper("Yong Li, Ada Quill, Wei Lan", **VISION) for _ in range(2)]
    offered = [paper("Yong Li, Wei Lan, Dov Marsh, Edda Pike", **VISION)]
    work = paper("Yong Li, Dov Marsh, Edda Pike", **VISION)
    assert not posted(verdict("Yong Li", work, known=known[:1], unchosen=offered))
    assert posted(verdict("Yong Li", work, known=known, unchosen=offered))


def test_the_rest_of_an_option_follows_its_paper_that_was_joined():
    known = [paper("Yong Li, Ada Quill", **VISION) for _ in range(5)]
    teams = ("Ada Quill, Bram Fenn", "Bram Fenn, Dov Marsh")
    offered = [paper(f"Yong Li, {team}", **VISION) for team in teams]
    work = paper("Yong Li, Dov Marsh", **VISION)
    assert posted(verdict("Yong Li", work, known=known, unchosen=offered))


def test_a_paper_that_hangs_by_an_occasional_co_author_brings_in_no_team():
    known = [paper("Wei Wang, Ada Quill", **VISION) for _ in range(5)]
    known.append(paper("Wei Wang, Ada Quill, Bram Fenn", **VISION))
    first = paper("Wei Wang, Bram Fenn, Dov Marsh, Edda Pike", **VISION)
    second = paper("Wei Wang, Dov Marsh, Edda Pike", **VISION)
    assert not posted(verdict("Wei Wang", second, known=known, others=[first]))


@pytest.mark.parametrize(
    ("theirs", "its", "same"),
    [
        ("Chinese University of Hong Kong", "University of Hong Kong", False),
        ("Hong Kong Polytechnic University", "University of Hong Kong", False),
        ("University Hospital Essen", "University Hospital Essen", True),
        ("Vector Institute for Artificial Intelligence", "Artificial Intelligence Lab", False),
        ("Indian Institute of Technology Delhi", "Indian Institute of Technology Bombay", False),
        ("Hong Kong University of Science and Technology", "HKUST", True),
        ("Shanghai AI Laboratory", "Shanghai Artificial Intelligence Laboratory", True),
        ("Tarn University", "Tarn University School of Medicine", True),
        ("University of California, Berkeley", "UC Berkeley", True),
        ("University of California, Los Angeles", "UCLA", True),
        ("University of Texas, Austin", "The University of Texas at Austin", True),
        ("Technical University of Munich", "TU Munich", True),
        ("UC San Diego", "UC Berkeley", False),
        ("Northeastern University, Shenyang", "NUS", False),
    ],
)
def test_institutions_are_one_only_if_their_names_agree(theirs, its, same):
    known = [at(each, theirs) for each in KNOWN]
    work = at(paper("Wei Wang, Dov Marsh", **VISION), its)
    assert posted(verdict("Wei Wang", work, known=known)) is same


@pytest.mark.parametrize(
    ("theirs", "its", "against"),
    [
        ("University of Cologne", "Universität zu Köln", False),
        ("Meta", "FAIR", False),
        ("Tsinghua University", "清华大学", False),
        ("Massachusetts Institute of Technology", "MIT CSAIL", False),
        ("Tarn University", "State Key Laboratory of Tides", False),
        ("Tarn University", "Tarn State University", False),
        ("Tarn University", "University of Ouse", True),
    ],
)
def test_a_difference_that_may_be_only_spelling_does_not_count_against(theirs, its, against):
    known, work = [at(each, theirs) for each in KNOWN], paper("Wei Wang, Dov Marsh", **VISION)
    without, given = (
        verdict("Wei Wang", w, known=known).probability for w in (work, at(work, its))
    )
    assert (given < without) is against


def test_a_giant_is_as_weak_under_its_initials():
    known = [at(each, "Carnegie Mellon University") for each in KNOWN]
    work = paper("Wei Wang, Dov Marsh", **VISION)
    short, full = (at(work, place) for place in ("CMU", "Carnegie Mellon University"))
    assert verdict("Wei Wang", short, known=known) == verdict("Wei Wang", full, known=known)
