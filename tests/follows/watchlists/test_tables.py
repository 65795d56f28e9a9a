import io

import openpyxl
import pytest

from bot.errors import BadInput
from bot.follows.watchlists.reading import read_watchlist
from bot.follows.watchlists.watchlist import FileFormat
from bot.messages import File
from storage.records import Wish

ORCID = "0000-0002-1825-0097"


def read(content):
    return read_watchlist(File("", content.encode() if isinstance(content, str) else content))


def wishes(content):
    found = read(content)
    assert found.refused == ()
    return [wish for _, wish in found.wishes]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "name,room\nZoë Marén,1\nBo Fenn,2",
        "Room;FULL NAME\n1;Marén, Zoë\n2;Fenn, Bo\n;\n",
        "sep=;\nRoom;Author\n1;Zoë Marén\n2;Bo Fenn",
        'Researcher\tNotes\nZoë Marén\t"two\nlines"\nBo Fenn\t',
        'Authors,,\nKept by Ada Quill,,\n,,\n#,Name,Room\n1,"Marén, Zoë",4\n2,Bo Fenn,5',
        "Author:,Ada Quill\nRoom,Name\n1,Zoë Marén\n2,Bo Fenn",
        "Annual report\nName,Room\nZoë Marén,1\nBo Fenn,2",
        "Last Name,first_name\nMarén,Zoë\nFenn,Bo",
        "Name,Surname\nZoë,Marén\nBo,Fenn",
        "Name;Vorname\nMarén;Zoë\nFenn;Bo",
        "Name,First name\nZoë Marén,Zoë\nBo Fenn,Robert",
        "PI,First name,Last name\nAda Quill,Zoë,Marén\nAda Quill,Bo,Fenn",
        "Name,Papers,Category,Group\nZoë Marén,12,Faculty,A\nBo Fenn,3,post-doc,B",
        "Name,Room\nZoë Marén,1\nName,Room\nBo Fenn,2",
        "| Name | Room |\n|---|---|\n| Zoë Marén | 1 |\n| Bo Fenn | 2 |",
        '"Name,Room"\n"Zoë Marén,1"\n"Bo Fenn,2"',
        "Name\nMarén, Zoë\nFenn, Bo",
        "Name,\nZoë Marén,\nBo Fenn,",
    ],
)
def test_every_way_of_saving_gives_the_same_follows(text):
    assert wishes(text) == [Wish("Zoë Marén"), Wish("Bo Fenn")]


def test_optional_columns_are_read_in_any_usual_spelling():
    text = (
        "Name,ORCID iD,Known papers,Categories\n"
        f'Ada Quill,https://orcid.org/{ORCID},"arXiv: 2501.19393v2, hep-th/9901001",CS.cl; stat\n'
        "Bo Fenn,fenn_b_1,https://arxiv.org/abs/2502.19412,n/a"
    )
    assert read(text).form is FileFormat.TABLE
    assert wishes(text) == [
        Wish(
            "Ada Quill",
            orcid=ORCID,
            known=("2501.19393", "hep-th/9901001"),
            categories=("cs.CL", "stat"),
        ),
        Wish("Bo Fenn", orcid="fenn_b_1", known=("2502.19412",)),
    ]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("Bo Fenn,0000-0002-1825-0098,,", "check digit"),
        ("Bo Fenn,12345,,", "not an ORCID"),
        ("Bo Fenn,,soon,", "not an arXiv id"),
        ("Bo Fenn,,2501.1,", "drop zeros"),
        ("Bo Fenn,,,cs.ZZ", "cs.ZZ"),
        (",,2501.19393,", "no name"),
        ("Total,,,", "heading"),
        ("Fenn, Bo,,,cs.CL", "put quotes"),
        ('"Bo Fenn,,,\nWei Lan,,,', "closing quote"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(row, reason):
    found = read(f"Our lab\nName,ORCID,Known papers,Categories\nAda Quill,,,\n{row}")
    [(line, _, why)] = found.refused
    assert line == 4
    assert reason in why
    kept = [(4, Wish("Bo Fenn"))] if row.startswith("Bo Fenn") else []
    assert found.wishes == ((3, Wish("Ada Quill")), *kept)
    assert why.endswith("(followed without it)") == bool(kept)


def test_an_unquoted_comma_does_not_follow_half_a_name():
    found = read("Name,Room\nAda Quill,1\nFenn, Bo")
    assert [wish.name for _, wish in found.wishes] == ["Ada Quill"]
    assert [line for line, _, _ in found.refused] == [3]


@pytest.mark.parametrize(
    "cell", ["2501,19393", "2,501.19393", "2 501,19393", "２５０１．１９３９３"]
)
def test_an_id_formatted_as_a_number_is_still_that_id(cell):
    assert wishes(f"Name;Papers\nAda Quill;{cell}") == [Wish("Ada Quill", known=("2501.19393",))]


def test_two_name_columns_are_ambiguous():
    with pytest.raises(BadInput, match='two columns headed "Name"'):
        read("Name,Name\nAda Quill,Bo Fenn")


def test_a_workbook_gives_back_the_zeros_of_ids_stored_as_numbers():
    rows = [["Our lab"], [], ["Name", "Papers"], ["Ada Quill", 2501.1], ["Bo Fenn", 704.001]]
    assert read(workbook(Notes=[["Ask Wei Lan"]], People=rows)).wishes == (
        (4, Wish("Ada Quill", known=("2501.10000",))),
        (5, Wish("Bo Fenn", known=("0704.0010",))),
    )


def test_a_workbook_needs_no_header():
    assert wishes(workbook(People=[["Ada Quill", "MIT"], ["Fenn, Bo"]])) == [
        Wish("Ada Quill"),
        Wish("Bo Fenn"),
    ]


def test_a_second_sheet_of_names_is_reported():
    found = read(workbook(Now=[["Name"], ["Ada Quill"]], Alumni=[["Name"], ["Bo Fenn"]]))
    assert found.wishes == ((2, Wish("Ada Quill")),)
    assert found.refused == ((1, "Sheet Alumni", 'only the sheet "Now" was read'),)
