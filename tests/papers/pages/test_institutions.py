"""Institutions are read from each way in which authors print them."""

import pytest
from lxml import etree

from bot.papers.pages.institutions import Affiliations, read_affiliations

AUTHORS = "Ada Quill, Bo Fenn and Zoë Marén"
HARBOUR, TIDE = "Harbour University", "Tidewell"


def span(kind: str, inner: str) -> str:
    return f'<span class="ltx_{kind}">{inner}</span>'


def author(name: str, notes: str = "") -> str:
    return span("creator", span("personname", name) + (notes and span("author_notes", notes)))


def tagged(text: str) -> str:
    return span("contact ltx_role_affiliation", span("contact_name", "Affiliation: ") + text)


def institute(mark: int, text: str) -> str:
    sup = f'<sup class="ltx_note_mark">{mark}</sup>'
    inner = span("note_content", sup + span("note_type", "institutetext: ") + text)
    return span("note ltx_role_institutetext", sup + inner)


def read(block: str, before: str = "", authors: str = AUTHORS) -> Affiliations:
    page = f'<article>{before}<div class="ltx_authors">{block}</div></article>'
    return read_affiliations(etree.HTML(page)[0][0], authors)


ADDRESS = f"Department of Physics, {HARBOUR}, 12 Quay Road, Port Ash 4410, Chile"
STYLES = {
    "tagged": (
        author("Ada Quill")
        + author("Bo Fenn", tagged(ADDRESS))
        + author("Zoë Marén", tagged(TIDE)),
    ),
    "lines": (
        author(
            f"Ada Quill, Bo Fenn<br>School of Physics<br>The {HARBOUR}<br>Port Ash, Chile<br>"
            f"{{ada,bo}}@harbour.example &amp;Zoe Maren<br>{TIDE}<br>Oslo<br>zoe@tide.example"
        ),
    ),
    "superscripts": (
        author(
            "Ada Quill<sup>1,*</sup> Bo Fenn<sup>1</sup> Zoë Marén<sup>2</sup><br>"
            f"<sup>1</sup>{ADDRESS} <sup>2</sup>{TIDE}<br><sup>*</sup>Corresponding author"
        ),
    ),
    "maths": (
        author(
            'A. Quill<math alttext="{}^{a}"/>, B. Fenn<math alttext="{}^{a,\\dagger}"/> and '
            'Z. Marén<math alttext="{}^{b}"/>',
            tagged(f'<math alttext="{{}}^{{a}}"/>{ADDRESS}<br><math alttext="^b"/>{TIDE}, Oslo'),
        ),
    ),
    "plain digits": (
        author("Ada Quill1, Bo Fenn<sup>13</sup>, Zoë Marén2", tagged(f"1{ADDRESS}<br>2{TIDE}")),
    ),
    "doubled marks": (
        author("Ada Quill", "11") + author("Bo Fenn", "11") + author("Zoë Marén", "22"),
        institute(1, ADDRESS) + institute(2, f"{TIDE}, Oslo, Norway"),
    ),
    "prose": (
        author(
            "Ada Quill, Bo Fenn, and Zoë Marén",
            "This work was supported by the Pier Institute and by Reef University under Grant 7. "
            f"(Corresponding author: Zoë Marén.)A. Quill and B. Fenn are with the {ADDRESS} "
            f"(e-mail: ada@harbour.example).Z. Marén is with {TIDE}, Oslo, Norway.",
        ),
    ),
}


@pytest.mark.parametrize("style", STYLES)
def test_each_author_gets_their_own_institution(style: str) -> None:
    found = read(*STYLES[style])
    assert found.institutions == (HARBOUR, TIDE)
    assert found.by_author == {"Ada Quill": (HARBOUR,), "Bo Fenn": (HARBOUR,), "Zoë Marén": (TIDE,)}
    assert "of Physics" in found.addresses[0]
    assert not any("@" in one or "Pier" in one for one in found.addresses)


@pytest.mark.parametrize("style", STYLES)
def test_names_that_the_metadata_spells_otherwise_are_no_institutions(style: str) -> None:
    found = read(*STYLES[style], authors="Cy Marsh")
    assert (found.institutions, found.by_author) == ((HARBOUR, TIDE), {})


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        (
            "Dept. of Physics, University of California, Davis, CA",
            ["University of California Davis"],
        ),
        ("Reef Lab, Pier Institute (PI), 01187 Dresden, Germany", ["Pier Institute"]),
        ("Harbour University<br>Tide Laboratory", [HARBOUR, "Tide Laboratory"]),
        ("Harbour University, Tide Laboratory", [HARBOUR]),
        ("Harbour University<br>of the Arts", ["Harbour University of the Arts"]),
        ("Tide Co., Ltd., Oslo; Harbour University", ["Tide Co., Ltd", HARBOUR]),
        ("Harbour University and Reef University", [HARBOUR, "Reef University"]),
        ("Department of Physics, Norway", []),
        ("these authors contributed equally", []),
        ("Independent researcher", []),
        ("{ada, bo}@harbour.example", []),
    ],
)
def test_an_address_is_cut_down_to_its_institutions(printed: str, expected: list[str]) -> None:
    assert list(read(author("Ada Quill", tagged(printed))).institutions) == expected


def test_the_abstract_and_the_title_name_no_institution() -> None:
    before = f'<h1 class="ltx_title">{HARBOUR}</h1><div class="ltx_abstract">{HARBOUR}</div>'
    assert read(author("Ada Quill"), before).institutions == ()


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Electrical and Computer Engineering", HARBOUR, "ada@harbour.example"], [HARBOUR]),
        (["Department of Physics", HARBOUR, "Port Ash, Aysén, Chile"], [HARBOUR]),
        (["Department of Physics", TIDE, "Norway"], [TIDE]),
        ([HARBOUR, "12 Quay Road", "Port Ash, Maine"], [HARBOUR]),
        ([HARBOUR, "Port Ash, P.R. China [-1ex]", TIDE, "Salem, OR"], [HARBOUR, TIDE]),
        ([TIDE, HARBOUR], [TIDE, HARBOUR]),
        ([HARBOUR, TIDE], [HARBOUR, TIDE]),
        ([f"{HARBOUR}, Chile", f"{TIDE}, Oslo, Norway"], [HARBOUR, TIDE]),
    ],
)
def test_an_address_may_have_each_line_tagged(lines: list[str], expected: list[str]) -> None:
    found = read(
        author("Ada Quill", "".join(map(tagged, lines))) + author("Bo Fenn", tagged("Reefly, Oslo"))
    )
    assert list(found.institutions) == [*expected, "Reefly"]
    assert found.by_author == {"Ada Quill": tuple(expected), "Bo Fenn": ("Reefly",)}


def test_a_note_on_the_title_may_say_where_authors_work() -> None:
    notes = span(
        "pubnote ltx_role_thanks", span("note_name", "Thanks: ") + f"A. Quill is with {HARBOUR}."
    )
    notes += span("pubnote ltx_role_journal", "Annals of the Pier Institute")
    title = f'<h1 class="ltx_title">Tides{span("pubnotes", notes)}</h1>'
    found = read(author("Ada Quill"), title)
    assert (found.institutions, found.by_author) == ((HARBOUR,), {"Ada Quill": (HARBOUR,)})


def test_half_an_e_mail_address_is_no_institution() -> None:
    assert read(author("Ada Quill", span("contact ltx_role_email", "ada.quill"))).institutions == ()
