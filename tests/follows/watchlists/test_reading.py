"""Telling a list from a profile, with no name lost in silence."""

import pytest

from bot.follows.watchlists.reading import read_watchlist
from bot.messages import File


def read(text, person=""):
    found = read_watchlist(File("", text.encode()), person)
    return [wish.name for _, wish in found.wishes], [text for _, text, _ in found.refused]


@pytest.mark.parametrize(
    "text",
    [
        "Ada Quill\nAbout\nBo Fenn\nTom Reed",
        "About\nAda Quill\nBo Fenn\nTom Reed",
        "- Ada Quill\n\nPublications\n- Bo Fenn\n- Tom Reed",
        "## Selected Publications\nAda Quill\nBo Fenn\n\nStudents\nTom Reed",
    ],
)
def test_a_list_with_a_profiles_heading_is_still_a_list(text):
    assert read(text) == (["Ada Quill", "Bo Fenn", "Tom Reed"], [])


def test_a_given_name_makes_it_a_profile():
    assert read("Publications\nQuiet Graphs\nTidal Caches", "Ada Quill") == (["Ada Quill"], [])


def test_names_under_a_biography_are_reported():
    text = "About\nAda Quill leads the tides group.\nBo Fenn\nTom Reed"
    assert read(text) == (["Ada Quill"], ["Bo Fenn", "Tom Reed"])


@pytest.mark.parametrize(
    ("text", "names", "refused"),
    [
        ("Ada Quill; Bo Fenn; 123", ["Ada Quill", "Bo Fenn"], ["123"]),
        ("Ada Quill; WANG; Bo Fenn\nTom Reed", ["Ada Quill", "Bo Fenn", "Tom Reed"], ["WANG"]),
        ("Ada Quill; 123", ["Ada Quill"], ["123"]),
        ("Ada Quill; MIT\nBo Fenn; 2024", ["Ada Quill", "Bo Fenn"], []),
    ],
)
def test_what_stands_among_names_is_reported_but_a_rows_details_are_not(text, names, refused):
    assert read(text) == (names, refused)
