import csv
import io
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.follows.watchlists.export import write_export
from bot.follows.watchlists.reading import read_watchlist
from bot.follows.watchlists.watchlist import FileFormat, Watchlist
from bot.messages import File
from storage.records import FollowKind, Wish

ADA = Wish(
    "Quill, Adä",
    label="=1+1",
    categories=("cs.CL", "stat"),
    group="May 2026",
    orcid="0000-0002-1825-0097",
    member="123456789012345678",
    known=("2501.10000",),
    confirmed=("hep-th/9901001", "0704.0010"),
    rejected=("2502.19412",),
    publications=("A | B; 5% more", "Tides"),
    coauthors=(("Bo Fenn", 3),),
    interests=("Optics",),
)
TOPIC = Wish("", FollowKind.TOPIC, categories=("q-bio.NC",), anyone=True)
# Old exports must always import: add to this file, never change it.
SAVED = (
    "\ufeffkind,name,label,categories,anyone,group,orcid,member,known,confirmed,rejected,"
    "publications,coauthors,interests\r\n"
    "author,\"Quill, Adä\",'=1+1,cs.CL | stat,no,'May 2026,'0000-0002-1825-0097,"
    "user:123456789012345678,arXiv:2501.10000,arXiv:hep-th/9901001 | arXiv:0704.0010,"
    "arXiv:2502.19412,A %7C B%3B 5%25 more | Tides,Bo Fenn (3),Optics\r\n"
    "topic,,,q-bio.NC,yes,,,,,,,,,\r\n"
)


def tuples(items):
    return st.lists(items, max_size=3).map(tuple)


def some(*values):
    return st.lists(st.sampled_from(values), unique=True).map(tuple)


awkward = ["=", "+", "-", "@", "'", '"', ",", ";", "|", "%", "%41", " ", "\t", "\r", "\n", "\0",
           "\ufeff", "\xa0", " (2)", "user:", "\n@misc{a,", "TRUE", "1"]  # fmt: skip
texts = st.text(max_size=12) | st.lists(st.sampled_from(awkward), max_size=4).map("".join)
ids = some("2501.10000", "0704.0001", "hep-th/9901001")
any_wish = st.builds(
    Wish,
    name=st.tuples(st.sampled_from(["", *" =@'+"]), st.sampled_from(["", *" \t"])).map(
        "Zoë Marén".join
    ),
    kind=st.sampled_from(FollowKind),
    label=texts,
    categories=some("cs.CL", "hep-th", "math"),
    anyone=st.booleans(),
    group=texts,
    orcid=st.sampled_from(["", "0000-0002-1694-233X", "quill_a_1"]),
    member=texts,
    known=ids,
    confirmed=ids,
    rejected=ids,
    publications=tuples(texts),
    coauthors=tuples(st.tuples(texts, st.integers(0, 10_000))),
    interests=tuples(texts),
)  # fmt: skip


def restored(content):
    found = read_watchlist(File("", content))
    assert (found.form, found.refused) == (FileFormat.EXPORT, ())
    return [wish for _, wish in found.wishes]


def rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_the_format_is_fixed():
    assert write_export([TOPIC, ADA]) == SAVED.encode()
    assert restored(SAVED.encode()) == [ADA, TOPIC]


@settings(deadline=None)
@given(st.lists(any_wish, max_size=3))
def test_any_list_is_restored_exactly_and_no_cell_is_a_formula_or_number(wishes):
    content = write_export(wishes)
    assert Counter(restored(content)) == Counter(wishes)
    assert write_export(wishes[::-1]) == content
    assert b";" not in content
    for row in rows(content):
        assert all(cell[0].isalpha() or cell[0] == "'" for cell in row if cell)


def test_an_empty_list_is_a_header_that_imports_as_nothing():
    assert len(rows(write_export([]))) == 1
    assert read_watchlist(File("", write_export([]))) == Watchlist((), (), (), FileFormat.EXPORT)


@pytest.mark.parametrize(
    ("delimiter", "encoding"), [(";", "cp1252"), ("\t", "utf-16"), (",", "utf-8")]
)
def test_it_survives_a_spreadsheet_that_drops_apostrophes_and_moves_columns(delimiter, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [cell.removeprefix("'") for cell in reversed(row)] for row in rows(SAVED.encode())
    )
    assert restored(text.getvalue().encode(encoding)) == [ADA, TOPIC]


def test_a_prolific_authors_row_is_not_too_long():
    wish = Wish("Ada Quill", publications=tuple(f"{'Tides ' * 20}{n}" for n in range(2000)))
    assert restored(write_export([wish])) == [wish]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("journal,Bo Fenn", "author or topic"),
        ("author,Bo Fenn,,,perhaps", "yes or no"),
        ("author,Bo Fenn,,cs.ZZ", "cs.ZZ"),
        ("author,Bo " + "F" * 200, "200 characters"),
        ("author,", "name"),
        ("topic,", "phrase or a category"),
    ],
)
def test_a_badly_edited_row_is_refused_alone(row, reason):
    found = read_watchlist(File("", (SAVED + row).encode()))
    assert [wish for _, wish in found.wishes] == [ADA, TOPIC]
    [(line, _, why)] = found.refused
    assert line == 4
    assert reason in why
