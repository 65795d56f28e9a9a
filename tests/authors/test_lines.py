import re
import subprocess
import sys

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from bot.authors.lines import parse_authors
from tests.support import corpus, needs_data


def shown(line):
    """Authors joined by bars, with groups in angle brackets and affiliations after @."""
    return "|".join(
        "@".join((f"<{name.display}>" if name.collective else name.display, *places))
        for name, places in parse_authors(line)
    )


@pytest.mark.parametrize(("line", "expected"), [
    (r"In\'es D\'iaz, and Bo M{ü}ller", "Inés Díaz|Bo Müller"),
    ('F. H"olzken, Linxi "Jim" Fan', 'F. Hölzken|Linxi "Jim" Fan'),
    ("Tom Reed III, Tom Fox, Jr., et al.", "Tom Reed III|Tom Fox Jr."),
    ("Ann Lee*; Bo Fenn$^{1,2}$ & Ada Quill", "Ann Lee|Bo Fenn|Ada Quill"),
    ("Lee, Ann; Fenn, Bo", "Ann Lee|Bo Fenn"),
    ("Ann Lee (Uni A (West), Oslo) and Bo Fenn", "Ann Lee@Uni A (West), Oslo|Bo Fenn"),
    ("Ann Lee (1), Bo Wu (1 and 2) ((1) Uni A, (2) Uni B)", "Ann Lee@Uni A|Bo Wu@Uni A@Uni B"),
    ("Ann Lee (Uni A, Bo Fenn (Uni B), Ada Quill", "Ann Lee@Uni A|Bo Fenn@Uni B|Ada Quill"),
    ("Ann Lee), Bo Fenn", "Ann Lee|Bo Fenn"),
    ("Ann Lee (Leo), Junhao (Leo), Xu", "Ann Lee|Junhao Xu"),
    ("Junhao (Leo) Xu", "Junhao Xu"),
    (" Nimbus AI,  :, Ann Lee", "<Nimbus AI>|Ann Lee"),
    ("Nimbus Collaboration: R. B. Thorn et al", "<Nimbus Collaboration>|R. B. Thorn"),
    ("Ann Lee, for the Nimbus Collaboration", "Ann Lee|<Nimbus Collaboration>"),
    ("Ann Lee (the Nimbus Collaboration)", "Ann Lee|<Nimbus Collaboration>"),
    ("Ann Lee for the AB and CD Collaborations", "Ann Lee|<AB Collaboration>|<CD Collaboration>"),
    ("", ""),
])  # fmt: skip
def test_author_lines(line, expected):
    assert shown(line) == expected


def test_a_very_long_line_keeps_everyone():
    assert len(parse_authors("Ann Lee (Uni A, " * 5000)) == 5000


def test_names_are_read_without_the_tex_library():
    code = (
        "import sys; from bot.authors.lines import parse_authors;"
        "parse_authors(sys.argv[1]); sys.exit('pylatexenc' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, r"Fran\c{c}ois M\"uller"], check=True)


NAMES = st.sampled_from(["Ann Lee", "R. B. Thorn", "Anne-Lise Moreau-Kent", "Zoë van der Berg"])
NOTES = st.sampled_from(["", "*", " (Uni A, Oslo)", " (A and B (C))", " (1,2)"])
SEPARATORS = st.sampled_from([", ", " and ", ", and ", "; ", " & ", ",\n  "])


@seed(1)
@settings(deadline=None, database=None)
@given(st.lists(st.tuples(SEPARATORS, NAMES, NOTES), max_size=8))
def test_names_come_back_in_order(entries):
    authors = parse_authors("Bo Fenn" + "".join(map("".join, entries)))
    assert [a.name.display for a in authors] == ["Bo Fenn", *(name for _, name, _ in entries)]


@seed(1)
@settings(deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from([*'(),;:\\{}"-. 1', "Ann", " and ", "Jr"]) | st.text(max_size=2)))
def test_any_line_gives_clean_names(pieces):
    for author in parse_authors("".join(pieces)):
        assert author.name.key and not re.search(r"[\\{}()\x00-\x1f]", author.name.display)


@pytest.mark.slow
@needs_data
def test_no_real_name_keeps_debris():
    names = {a.name.display for paper in corpus() for a in parse_authors(paper["authors_raw"])}
    assert len(names) > 50_000
    assert [name for name in names if re.search(r'[\\{}$^~`()]|\w"\w', name)] == []


def test_a_long_number_before_other_text_is_read_at_once():
    """A pattern that could split the digits in many ways would outlast the test's time limit."""
    assert [author.name.display for author in parse_authors(f"Ada Quill ({'2' * 200}x)")] == [
        "Ada Quill"
    ]
