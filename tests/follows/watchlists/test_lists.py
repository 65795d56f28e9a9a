import gzip
import io
import zipfile

import pytest

from bot.errors import BadInput
from bot.follows.watchlists.reading import read_watchlist
from bot.follows.watchlists.watchlist import FileFormat
from bot.messages import MAX_FILE_BYTES, File
from tests.support import corpus, needs_data


def read(content):
    return read_watchlist(File("", content.encode() if isinstance(content, str) else content))


def names(content):
    found = read(content)
    assert found.refused == ()
    return [wish.name for _, wish in found.wishes]


def test_each_name_keeps_its_line_number():
    found = read("Lab members\r\n\r\n# since 2020\r\n1. Ada Quill\r\n2) Bo Fenn  # away\r\n")
    assert [(line, wish.name) for line, wish in found.wishes] == [(4, "Ada Quill"), (5, "Bo Fenn")]
    assert (found.form, found.refused) == (FileFormat.LIST, ())


@pytest.mark.parametrize(
    "line",
    [
        "• Ada Quill",
        "- [x] Ada Quill",
        "* **Ada Quill**",
        "12\tAda Quill",
        "\u200b Ada\xa0 Quill ,",
        "Quill, Ada",
        '"Quill, Ada"',
        '"Quill, Ada",ada@example.org',
        "Prof. Dr. Ada Quill, PhD",
        "Ada Quill (Dept. of Physics, Example University; on leave)",
        "Ada Quill <ada@example.org>",
        "Ada Quill,ada@example.org",
        "Ada Quill, Example University",
        "Ada Quill, MIT",
        "Ada Quill,Professor",
        "Ada Quill – robots",
        "Ada Quill 👩‍💻 ✅",
        "```text\nAda Quill\n```",
        "Ada Quill\tExample University\t2021",
    ],
)
def test_what_surrounds_a_name_is_left_off(line):
    assert names(line) == ["Ada Quill"]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("Tom Reed, Jr.", "Tom Reed, Jr."),
        ("Reed, Tom, Jr.", "Tom Reed Jr."),
        ("Reed, Jr., Tom", "Tom Reed Jr."),
        ("van der Berg, Anna Maria", "Anna Maria van der Berg"),
        ("Thorn, R. B.", "R. B. Thorn"),
        ("Nimbus Collaboration", "Nimbus Collaboration"),
        ("In\\'es D\\'iaz", "Inés Díaz"),
        ("Anne-Lise Moreau-Kent", "Anne-Lise Moreau-Kent"),
        ("Minh The Do", "Minh The Do"),
        ("Wei You", "Wei You"),
        ("Jenna List", "Jenna List"),
        ("ada quill", "ada quill"),
        ("蓝伟", "蓝伟"),
    ],
)
def test_names_of_every_shape_are_taken(line, name):
    assert names(line) == [name]


@pytest.mark.parametrize(
    "line",
    [
        "Ada Quill; Bo Fenn; Wei Lan",
        "Quill, Ada; Fenn, Bo; Lan, Wei;",
        "Ada Quill, Bo Fenn, Wei Lan",
        "Ada Quill, Bo Fenn, and Wei Lan",
        "Ada Quill, Bo Fenn & Wei Lan",
        "Quill, Ada and Fenn, Bo and Lan, Wei",
        "Ada Quill <a@example.org>; Bo Fenn <b@example.org>; Wei Lan (MIT)",
    ],
)
def test_a_line_may_hold_several_names(line):
    assert names(line) == ["Ada Quill", "Bo Fenn", "Wei Lan"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("Example University", "institution"),
        ("Please add the people below", "sentence"),
        ("Still missing some", "sentence"),
        ("Tidal Reading Group", "heading"),
        ("Ada Quill:", "heading"),
        ("Spring 2026", 'no "2"'),
        ("Quill", "one word"),
        ("ada@example.org", "no name"),
        ("Wei Lan, Tom Reed", "two ways"),
        ("Wei Lan, Uppsala", "two ways"),
        ("Ada " + "Q" * 200, "200 characters"),
        ("Ada " + "Q" * 200_000, "200 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_line_that_is_no_name_is_refused_and_the_rest_are_kept(line, reason):
    found = read(f"Ada Quill\n{line}\nBo Fenn")
    assert [wish.name for _, wish in found.wishes] == ["Ada Quill", "Bo Fenn"]
    [(number, text, why)] = found.refused
    assert (number, text[:4]) == (2, line[:4])
    assert reason in why
    assert len(text) <= 100


def test_a_name_is_followed_without_its_mistyped_orcid():
    found = read("Ada Quill\nWei Lan 0000-0002-1825-0098")
    assert [(it.name, it.orcid) for _, it in found.wishes] == [("Ada Quill", ""), ("Wei Lan", "")]
    [(number, _, why)] = found.refused
    assert number == 2
    assert "check digit" in why


def test_a_double_surname_is_read_as_its_neighbours_are():
    assert names("Quill, Ada\nDíaz Soler, Inés\nFenn, Bo")[1] == "Inés Díaz Soler"


@pytest.mark.parametrize("text", ['"Díaz Soler, Inés"', "Name (Last, First)\nDíaz Soler, Inés"])
def test_quotes_or_a_header_make_a_double_surname_one_person(text):
    assert names(text) == ["Inés Díaz Soler"]


@pytest.mark.parametrize("mark", ",;\t")
def test_without_a_header_only_the_first_column_is_followed(mark):
    found = read(f"Ada Quill{mark}Uppsala\nBo Fenn{mark}San Diego")
    assert [wish.name for _, wish in found.wishes] == ["Ada Quill", "Bo Fenn"]
    assert [(line, text) for line, text, _ in found.refused] == [(2, "San Diego")]


@pytest.mark.parametrize(
    "rest", ["- Ada Quill\n- Bo Fenn", "Name\nAda Quill\nBo Fenn", "Name,Room\nAda Quill\nBo Fenn"]
)
def test_a_title_that_could_be_a_name_is_reported_and_not_followed(rest):
    found = read(f"Winter Retreat\n{rest}")
    assert [wish.name for _, wish in found.wishes] == ["Ada Quill", "Bo Fenn"]
    assert [line for line, _, _ in found.refused] == [1]


def test_an_orcid_beside_a_name_is_kept():
    [(_, wish)] = read("Ada Quill (https://orcid.org/0000-0002-1825-0097)").wishes
    assert (wish.name, wish.orcid) == ("Ada Quill", "0000-0002-1825-0097")


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
@pytest.mark.parametrize("name", ["Zoë Marén", "Juho Määttä", "A. Košir", "Søren O’Fenn"])
def test_one_short_accented_name_survives_each_encoding(name, encoding):
    assert names(name.encode(encoding)) == [name]


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"\xef\xbb\xbf \r\n", "empty"),
        (lambda: b"# nobody yet\nName\n", "no names"),
        (lambda: b"%PDF-1.7\nAda Quill", "PDF"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old .xls"),
        (lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (lambda: bytes(64), "binary"),
        (lambda: gzip.compress(b"Ada Quill"), "gzip"),
        (lambda: b"<!DOCTYPE html>\nAda Quill", "HTML"),
        (lambda: b"a" * (MAX_FILE_BYTES + 1), "over 5 MB"),
        (lambda: zipped("xl/workbook.xml", bytes(51 * 2**20)), "over 50 MB"),
        (lambda: zipped("word/document.xml", "Ada Quill"), "not an xlsx"),
        (lambda: zipped("xl/workbook.xml", "<a>")[:40], "damaged"),
        (lambda: b"Host,E-mail\nAda Quill,ada@example.org", "line 1 has no name column"),
        (lambda: b"Ada,Quill\nBo,Fenn", "Add a header"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(make, cause):
    with pytest.raises(BadInput, match=cause):
        read(make())


@needs_data
def test_real_authors_are_rarely_refused_and_never_dropped():
    authors = sorted({name for paper in corpus()[::10] for name in paper["authors"] if " " in name})
    found = read("\n".join(authors))
    assert len({line for line, _ in found.wishes}) > 0.99 * len(authors)
    assert len({line for line, *_ in found.wishes + found.refused}) == len(authors)
