import pytest

from benchmarks.identity_frequencies import MemoryFrequencies
from bot.authors.names import parse_name
from bot.authors.namesakes import is_rare, likely_people
from tests.authors.namesakes.samples import PARSING, PHONONS, VISION, paper, strangers


def people(name, works):
    return likely_people(parse_name(name), works, MemoryFrequencies(works))


def rare(name, works, total=None):
    return is_rare(parse_name(name), works, total or len(works), MemoryFrequencies(works))


@pytest.mark.parametrize("name", ["Wei Lan", "Zoë Marén"])
def test_namesakes_in_two_fields_are_two_people_largest_first(name):
    works = [
        paper(f"{name}, Dov Marsh", **PHONONS),
        paper(f"Bram Fenn, Ada Quill, {name}", **VISION),
        paper(f"{name}, Dov Marsh", **PHONONS),
        paper(f"{name}, Ada Quill", **VISION),
        paper(f"{name}, Ada Quill, Bram Fenn", **VISION),
    ]
    assert [(len(p.works), p.categories, p.coauthors) for p in people(name, works)] == [
        (3, ("cs.CV",), ("Ada Quill", "Bram Fenn")),
        (2, ("cond-mat.mes-hall",), ("Dov Marsh",)),
    ]
    assert not rare(name, works)


def test_a_rare_name_with_ever_new_co_authors_and_subjects_is_one_person():
    subjects = [VISION, PHONONS, PARSING, {}] * 20
    works = [paper(f"Zoë Marén, {a}", **s) for a, s in zip(strangers(80), subjects, strict=True)]
    assert [person.works for person in people("Zoe Maren", works)] == [tuple(works)]
    assert rare("Zoe Maren", works, total=700)
    assert not rare("Zoe Maren", works, total=7000)


def test_a_common_name_is_joined_only_by_telling_co_authors():
    works = [paper(f"Wei Wang, Yang Liu, {other}", **VISION) for other in strangers(4)]
    assert len(people("Wei Wang", works)) == 4
    assert not rare("Wei Wang", works)


def test_a_common_name_is_one_persons_only_if_every_result_hangs_together():
    works = [paper("Wei Lan, Ada Quill", **VISION) for _ in range(3)]
    assert rare("Wei Lan", works)
    assert not rare("Wei Lan", works, total=300)
    assert not rare("Wei Lan", works[:1])


def test_an_initial_is_split_by_the_names_that_it_stands_for():
    works = [paper("Rhea Thorn, Ada Quill", **VISION), paper("Rolf Thorn, Ada Quill", **VISION)]
    assert len(people("R. Thorn", works)) == 2


def test_stray_results_are_left_out():
    own = [paper("Ada Quill, Bram Fenn", **VISION), paper("A. Quill, Bram Fenn", **VISION)]
    stray = [paper("Ada Fenn, Bo Quill", **VISION), paper("A. Quill, Dov Marsh", **PHONONS)]
    assert [person.works for person in people("Ada Quill", own + stray + own)] == [tuple(own)]


def test_an_empty_search_leaves_the_name_to_decide():
    assert people("Ada Quill", []) == []
    assert rare("Ada Quill", [])
    assert not rare("Wei Wang", [])


def test_a_collaboration_is_never_split():
    works = [paper("Nimbus Collaboration", **subject) for subject in (VISION, PHONONS)]
    assert len(people("Nimbus Collaboration", works)) == 1
    assert rare("Nimbus Collaboration", works, total=9000)


def test_spellings_that_share_a_co_author_are_one_person():
    swapped = [paper(f"Wang Mei-Mei, {other}", **VISION) for other in strangers(5)]
    works = [
        *swapped,
        paper(f"Mei-Mei Wang, {strangers(1)[0]}", **VISION),
        *(paper("Meimei Wang, Dov Marsh", **PHONONS) for _ in range(2)),
    ]
    assert [(len(p.works), p.spellings) for p in people("Mei-Mei Wang", works)] == [
        (6, ("Wang Mei-Mei", "Mei-Mei Wang")),
        (2, ("Meimei Wang",)),
    ]


def test_another_spelling_that_nothing_ties_is_offered_only_if_it_has_more_papers():
    full = [paper(f"Christopher Quill, {other}", **PHONONS) for other in strangers(3)]
    short = [paper("Chris Quill, Dov Marsh", **VISION)]
    assert [p.spellings for p in people("Chris Quill", full + short)] == [
        ("Christopher Quill",),
        ("Chris Quill",),
    ]
    assert [p.works for p in people("Christopher Quill", full + short)] == [tuple(full)]


def test_a_leaders_teams_on_one_subject_are_one_person():
    def team(member, subject):
        return [paper(f"{member}, Wei Lan", **subject) for _ in range(2)]

    works = [*team("Ada Quill", VISION), *team("Bram Fenn", VISION), *team("Dov Marsh", PHONONS)]
    assert [len(person.works) for person in people("Wei Lan", works)] == [4, 2]


def test_a_crowded_names_teams_are_not_joined_by_their_subject():
    works = [paper(f"{member}, Yu Cheng", **VISION) for member in ("Ada Quill", "Bram Fenn") * 2]
    assert [len(person.works) for person in people("Yu Cheng", works)] == [2, 2]


def test_one_half_common_co_author_does_not_join_two_teams():
    members = ("Ada Quill", "Bram Fenn") * 2
    works = [paper(f"{member}, Siyuan Huang, Yu Cheng", **VISION) for member in members]
    assert [len(person.works) for person in people("Yu Cheng", works)] == [2, 2]
