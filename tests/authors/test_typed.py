"""The reader of typed names, which `follow` and every importer share."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.authors.index import AuthorIndex, NameIndex
from bot.authors.name import read_name
from bot.authors.names import likeness, parse_name
from bot.authors.typed import clean_name
from bot.follows.watchlists import people
from tests.support import raise_it

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
GIVEN = ("Ada", "Inés María", "Jean-Luc", "R. B.", "Wei", "Sergei", "Sergey", "Zoë", "S.")
SURNAMES = ("Quill", "van der Berg", "O'Fenn", "Moreau-Kent", "Moreau", "Lü", "Lv", "Ma", "Do")
given_names, surnames = st.sampled_from(GIVEN), st.sampled_from(SURNAMES)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Mei Tarn 0003", "Mei Tarn"),
        ("Mei Tarn1,2*", "Mei Tarn"),
        ("Odile Varnick MD, MPH", "Odile Varnick"),
        ("Ada Quill, MSc, Example University", "Ada Quill"),
        ("Ada Quill, FInstP", "Ada Quill"),
        ("Univ.-Prof. Dr. rer. nat. Ada Quill", "Ada Quill"),
        ("{van Tessel}, Joris", "Joris van Tessel"),
        ("Ren&eacute; O&#39;Fenn", "René O'Fenn"),
        ("Ren&amp;eacute; Fenn", "René Fenn"),
        ("A.~Quill et~al.", "A. Quill"),
        ("A.B.Quill.1", "A. B. Quill"),
        ("<b>Ada Quill</b><sup>1,2</sup>", "Ada Quill"),
        ("1. Ada Quill '27", "Ada Quill"),
        ("Ada Quill.", "Ada Quill"),
        ("~Ada_Quill1", "Ada Quill"),
        ("Smith, JA", "J. A. Smith"),
        ("Varnick, M.D.", "M.D. Varnick"),
        ("QUILL, ADA", "ADA QUILL"),
        ('"Ada Quill"', "Ada Quill"),
        *((name, name) for name in ("Varnick MD", "Xiao Ming MA", "Dame Diop", "MR Thorn")),
        *(
            (name, name)
            for name in (
                "Abdul Karim Md",
                "Ada B. Meng",
                "Bo C. Mba",
                "NA62",
                "Muon g-2",
                'Linxi "Jim" Fan',
            )
        ),
    ],
)
def test_it_reads(typed, name):
    assert clean_name(typed) == name


@seeded
@given(
    given_names,
    surnames,
    st.booleans(),
    st.sampled_from(("", "Dr. ", "Prof. Dr. ", "professor ", "Assoc. Prof. ")),
    st.sampled_from(("", " 0002", " MD", ", MSc", " Ph.D.", ", MD, PhD", " et al.", "†")),
    st.sampled_from(("", " (MIT)", " <a@example.org>", " - tides", ", Example University")),
)
def test_nothing_around_a_name_changes_it(first, last, inverted, title, after, aside):
    typed = title + (f"{last}, {first}" if inverted else f"{first} {last}") + after + aside
    assert clean_name(typed) == f"{first} {last}"
    assert people.name_or_reason(typed) == (f"{first} {last}", "")
    assert parse_name(typed) == read_name(f"{first} {last}")


@seeded
@given(st.lists(st.sampled_from([*"aZé1 ,.-@[]{}~&;\"'\\", "Dr. ", " MD", " et al", "http://"])))
def test_any_stored_text_with_a_letter_is_still_a_name(pieces):
    text = "Q" + "".join(pieces)
    index = NameIndex(raise_it)
    index.add(text)
    assert [typed for typed, _ in index.find(parse_name(text))] == [text]


@seeded
@given(
    st.lists(st.tuples(given_names, surnames, st.sampled_from(("", " Soler", " SB"))), max_size=12)
)
def test_likeness_is_symmetric_and_the_index_misses_none(drawn):
    names = {f"{a} {b}{c}" if c != " SB" else b + c for a, b, c in drawn}
    index = NameIndex(raise_it)
    for name in names:
        index.add(name)
    authors = list(map(parse_name, names))
    listed = AuthorIndex(authors)
    for author in authors:
        alike = {place for place, other in enumerate(authors) if likeness(author, other)}
        assert alike <= set(listed.near(author))
        rated = {name: likeness(parse_name(name), author) for name in names}
        assert rated == {name: likeness(author, parse_name(name)) for name in names}
        assert dict(index.find(author)) == {name: level for name, level in rated.items() if level}
