"""Files whose shape could be read in two ways."""

import pytest

from bot.errors import BadInput
from bot.follows.watchlists import bibliographies
from bot.follows.watchlists.library import read_library
from bot.follows.watchlists.reading import read_watchlist
from bot.messages import File
from tests.follows.watchlists.test_exports_of_papers import named

BOTH = ["Ada Quill", "Bo Fenn"]


def liked(text):
    return read_library(File("", text.encode())).entries


@pytest.mark.parametrize(
    "text",
    [
        "Ada Quill\tCarnegie Mellon\nBo Fenn\tGeorgia Tech",
        "Ada Quill\tMIT\tfinite fields\nBo Fenn\tETH\tcoral reefs",
        "Ada Quill,MIT\nBo Fenn,bo@example.org",
        "Ada Quill,none\nBo Fenn,0000-0002-1825-0097",
        "Ada Quill,MIT,2020\nBo Fenn,ETH,2021",
    ],
)
def test_without_a_header_the_first_column_is_a_list(text):
    assert named(text)[0] == BOTH


@pytest.mark.parametrize(
    "text",
    [
        "Voller Titel,Ort\nAda Quill,Bonn\nBo Fenn,Kiel",
        "Pełne Imię\tUczelnia\nAda Quill\tMIT\nBo Fenn\tETH",
        "Nume Complet;Locul Muncii\nAda Quill;MIT\nBo Fenn;Example University",
    ],
)
def test_a_first_row_that_may_be_a_header_is_reported_and_not_followed(text):
    names, refused = named(text)
    assert (names, len(refused)) == (BOTH, 1)


@pytest.mark.parametrize(
    "text",
    [
        "Tidal Caches,2020\nSparse Lanterns,2021",
        "Tidal Caches\tNature\t2020\nSparse Lanterns\tCell\t2021",
        "Tidal Caches,Ada Quill,12\nSparse Lanterns,Bo Fenn,7",
        "Titre Original,Pages\nTidal Caches,12\nSparse Lanterns,7",
    ],
)
def test_titles_that_look_like_names_are_refused(text):
    with pytest.raises(BadInput, match="no name column"):
        named(text)


def test_names_that_hold_a_word_of_headings_are_people():
    names = ["The Anh Han", "Ada Staff", "The Duy Nguyen", "Bo Fenn", "Mei Staff"]
    text = "\n".join(names[:3]) + "\nTechnical Staff\nThe Usual Suspects\nBo Fenn; Mei Staff"
    assert named(text) == (names, ["Technical Staff", "The Usual Suspects"])


@pytest.mark.parametrize("headings", ["Authors,Room", "Author,Title"])
def test_a_table_headed_like_one_of_papers_keeps_its_papers_and_categories(headings):
    text = f"{headings},arXiv ids,Categories\nAda Quill,Dr,2501.00001 2501.00002,cs.CL"
    [(_, wish)] = read_watchlist(File("", text.encode())).wishes
    assert (wish.known, wish.categories) == (("2501.00001", "2501.00002"), ("cs.CL",))


def test_one_author_may_have_two_surnames():
    assert named('Author,Title\n"Díaz Soler, Inés María",Tides') == (["Inés María Díaz Soler"], [])


def test_another_formats_tag_does_not_replace_the_authors_in_ris():
    text = "TY  - JOUR\nAU  - Quill, Ada\nAU  - Fenn, Bo\nAF  - Gannet Rock\nER  - "
    assert named(text) == (BOTH, [])


@pytest.mark.parametrize(
    ("text", "doi"),
    [
        ("10.5555/1520(1999)020<0130:TIP>2.0.CO;2", "10.5555/1520(1999)020<0130:tip>2.0.co;2"),
        ("<a href='https://doi.org/10.5555/a'>Tides</a>", "10.5555/a"),
        ("_doi:10.5555/a_b_", "10.5555/a_b"),
        ("<a href=https://doi.org/10.5555/a>Tides</a>", "10.5555/a"),
    ],
)
def test_a_liked_doi_ends_where_it_does(text, doi):
    assert [entry.doi for entry in liked(text)] == [doi]


def test_a_score_is_no_arxiv_id():
    rows = "Title,Score,Preprint\nA,2001.12345,\nB,13.5,2501.00001\nC,7.25,"
    assert [entry.paper for entry in liked(rows)] == ["", "2501.00001", ""]


def test_a_liked_title_keeps_the_braces_that_have_a_meaning():
    [entry] = liked(r"@article{a, title={{Tides} on $\{0,1\}^n$ in $\sqrt[q]{x+1}$ steps}}")
    assert entry.title == r"Tides on {0,1}ⁿ in \sqrt[q]{x+1} steps"


def test_full_names_of_one_surname_are_not_compared_in_pairs(monkeypatch):
    compared = []
    monkeypatch.setattr(bibliographies, "compatible", lambda *pair: compared.append(pair))
    given = [f"Y{vowel}{end}" for vowel in "aeiou" for end in "dklmnrst"]
    named("".join(f"@article{{k, author={{{one} Tarn}}, title={{{one}}}}}\n" for one in given))
    assert len(compared) < len(given)


@pytest.mark.parametrize(
    ("text", "names", "refused"),
    [
        (
            'PMID,Title,Authors,First Author\n1,T,"Quill A; Gannet Rock; Fenn BJ.",Quill A',
            ["Quill A", "Fenn BJ"],
            ["Gannet Rock"],
        ),
        ("TY  - JOUR\nAU  - Gannet Rock,\nAU  - Fenn, Bo\nER  - ", ["Bo Fenn"], ["Gannet Rock"]),
        ("Bo Fenn\nAda KÃ¶ll", ["Bo Fenn"], ["Ada KÃ¶ll"]),
        (
            "- **Ada Quill**, with us, since May\n\n| Name | Now |\n|-|-|\n| Bo Fenn | MIT |",
            ["Bo Fenn"],
            ["- **Ada Quill**, with us, since May"],
        ),
    ],
)
def test_what_is_not_followed_is_reported(text, names, refused):
    assert named(text) == (names, refused)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Name,Status\nNeural Tides,Read\nPier Diffusion,Read\nTidal Caches,Next", "as likes"),
        ("Scopus\nEXPORT DATE: 2 January 2026\n\nQuill A., Fenn B.", "BibTeX or RIS"),
    ],
)
def test_papers_in_a_shape_that_has_no_reader_are_refused(text, advice):
    with pytest.raises(BadInput, match=advice):
        named(text)
