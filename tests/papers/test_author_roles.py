"""What a place in an author list says."""

import pytest

from bot.authors.lines import parse_authors
from bot.papers.researcher_profiles import author_role


def ends(line):
    names = [author.name for author in parse_authors(line)]
    return author_role(0, names), author_role(len(names) - 1, names)


@pytest.mark.parametrize(
    "line",
    [
        "Zoe Abel, Bo Fenn, Ada Quill",
        "Zoë Ábel, Bo van der Fenn, Ada Quill",
        "Ann Lee, Bo van der Fenn, Ada Zorn",
        "Tide Collaboration, Bo Fenn, Ada Quill",
    ],
)
def test_an_alphabetical_list_has_no_first_or_senior_author(line):
    assert ends(line) == ("author 1 of 3", "author 3 of 3")


def test_any_other_list_has_both():
    assert ends("Bo Fenn, Zoe Abel, Ada Quill") == ("first author", "senior author")
    assert ends("Bo Fenn") == ("sole author", "sole author")
