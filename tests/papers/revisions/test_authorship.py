from itertools import product

import pytest

from bot.papers.revisions.authorship import author_changes


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("In\\'es D\\'iaz", "Ines Diaz"),
        ("R. Thorn", "Rita B. Thorn"),
        ("Lan Wei", "Wei Lan"),
        ("Xiao-Ming Lan", "Xiaoming Lan"),
        ("Chris Reed", "Christopher Reed"),
        ("Ada, Quill", "Ada Quill"),
        ("Ada Quill", "Ada Quill Moreau"),
        ("Ada Quill (Tide Lab, Oslo)", "Ada Quill (1) ((1) Moon Lab)"),
        ("Ada Quill, Ada Quill", "Ada Quill"),
    ],
)
def test_a_respelt_or_moved_author_is_no_change(old, new):
    assert author_changes(f"Bo Fenn, {old}", f"{new} and Bo Fenn") == ((), (), ())
    assert author_changes(f"Bo Fenn, {new}", f"{old} and Bo Fenn") == ((), (), ())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Paul Lan", "Percy Lan"),
        ("Wei Lan", "Lei Lan"),
        ("A. Quill", "B. Quill"),
        ("Wei Zhang", "Wei Wang"),
    ],
)
def test_another_person_with_half_the_name_is_a_change(old, new):
    assert author_changes(f"Bo Fenn, {old}", f"Bo Fenn, {new}") == ((new,), (old,), ())


def test_one_initial_stands_for_only_one_person():
    assert author_changes("A. Quill", "Ada Quill, Ann Quill") == (("Ann Quill",), (), ())


def test_one_newcomer_among_three_thousand_respelt_authors():
    surnames = [
        "".join(parts).title() for parts in product("bdfgklmnpr", "aeiou", "lmnrst", "aeiou", "kt")
    ]
    old = ", ".join(f"A. {surname}" for surname in surnames)
    new = ", ".join(f"Ada {surname}" for surname in reversed(surnames))
    assert author_changes(old, f"{new}, Bo Fenn") == (("Bo Fenn",), (), ())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Micheal Reed", "Michael Reed"),
        ("Ada Quil", "Ada Quill"),
        ("Daniel Rossi", "Daniela Rossi"),
    ],
)
def test_a_name_that_changes_by_a_letter_neither_joins_nor_leaves(old, new):
    assert author_changes(f"Bo Fenn, {old}", f"{new} and Bo Fenn") == ((), (), ((old, new),))
    assert author_changes(f"Bo Fenn, {new}", f"{old} and Bo Fenn") == ((), (), ((new, old),))
