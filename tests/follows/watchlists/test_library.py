import json

import pytest

from bot.errors import BadInput
from bot.follows.watchlists.bibliographies import Reference
from bot.follows.watchlists.library import read_library
from bot.follows.watchlists.reading import read_watchlist
from bot.messages import File

BIBTEX = r"""@misc{a, author = {{van Tessel}, Joris and Oakes, Tam}, title = {L\'evy {G}raphs},
  doi = {10.48550/arXiv.2501.00001}, abstract = {Graphs that glow.}, year = 2025}
@article{b, title = {Tides}, url = {https://doi.org/10.1000/T\_1}}"""
RIS = """Provider: Example
TY  - JOUR

AU  - van Tessel, Joris
AU\xa0 – Oakes, Tam
TI  - Lévy
Graphs
AB  - Graphs
that glow.
PY  - 2025/01/02
KW  - cover time
mixing time
UR  - http://arxiv.org/abs/2501.00001v2
ER  -
TY - JOUR
T1 - Tides
DO - 10.1000/T_1"""
ZOTERO = """"Key","Publication Year","Author","Title","DOI","Url","Abstract Note"
A,2025,"van Tessel, Joris; Oakes, Tam",Lévy Graphs,,arxiv.org/abs/2501.00001,Graphs that glow.
B,,,Tides,10.1000/T_1,,"""
CSL = json.dumps(
    [
        {
            "type": "article",
            "title": "Lévy Graphs",
            "abstract": "Graphs that glow.",
            "number": "arXiv:2501.00001",
            "issued": {"date-parts": [["2025", 1]]},
            "author": [
                {"given": "Joris", "non-dropping-particle": "van", "family": "Tessel"},
                {"literal": "Tam Oakes"},
            ],
        },
        {"type": "article-journal", "title": "Tides", "DOI": "10.1000/T_1", "author": 3},
    ]
)
AUTHORS = ("Joris van Tessel", "Tam Oakes")


def read(text):
    return read_library(File("", text.encode()))


@pytest.mark.parametrize("text", [BIBTEX, RIS, ZOTERO, CSL], ids=["bib", "ris", "csv", "csl"])
def test_every_format_gives_the_same_papers_and_authors(text):
    assert read(text).entries == (
        Reference("Lévy Graphs", "2501.00001", AUTHORS, "", "Graphs that glow.", 2025),
        Reference("Tides", "", (), "10.1000/t_1"),
    )
    found = read_watchlist(File("", text.encode()))
    named = found.offered or [wish for _, wish in found.wishes]
    assert tuple(wish.name for wish in named) == AUTHORS


def test_a_list_of_ids_and_links_gives_each_paper_once():
    found = read(
        "# mine\n2501.00001, hep-th/9901001\nsoon\n"
        "[a](https://doi.org/10.1/x) (doi:10.1000/a)\narxiv.org/pdf/2501.00001"
    )
    assert [e.paper or e.doi for e in found.entries] == [
        "2501.00001",
        "hep-th/9901001",
        "10.1000/a",
    ]
    assert [(line, text) for line, text, _ in found.refused] == [(3, "soon")]


def test_inspires_collaborations_are_authors():
    [entry] = read(
        '@article{a, author = "Quill, A. and others", title = "Waves",'
        ' collaboration = "LIGO Scientific, Virgo, CTA Consortium"}'
    ).entries
    assert entry.authors == (
        "A. Quill",
        "LIGO Scientific Collaboration",
        "Virgo Collaboration",
        "CTA Consortium",
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ada Quill\nBo Fenn", "no papers"),
        (CSL[:-9], "JSON is damaged"),
        ("%0 Journal Article\n%A Quill, Ada", "EndNote"),
        ("RT Journal Article\nA1 Quill, Ada", "RefWorks"),
        ("\\bibitem{a} Quill, A. 2024", "LaTeX"),
    ],
)
def test_other_files_are_refused_by_name(text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text)


def test_works_that_share_a_title_stay_apart_if_their_ids_differ():
    found = read(
        """@misc{a, title = {Decays of $B^+$}, eprint = {2501.00001}}
        @misc{b, title = {Decays of $B^-$}, eprint = {2501.00002}}
        @misc{c, title = {Decays of $B^-$}, eprint = {2501.00002}, doi = {10.1000/b}}
        @misc{d, title = {Editorial}, doi = {10.1000/d}}
        @misc{e, title = {Editorial}, doi = {10.1000/e}}
        @misc{f, title = {EDITORIAL}, abstract = {Of tides.}}"""
    )
    assert [(e.paper, e.doi, e.abstract) for e in found.entries] == [
        ("2501.00001", "", ""),
        ("2501.00002", "10.1000/b", ""),
        ("", "10.1000/d", "Of tides."),
        ("", "10.1000/e", ""),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "arXiv\n2501.00001, 2501.00002\n2501.0000x",
        "Title,arXiv\n,2501.00001\n,2501.0000x\n,2501.00002",
    ],
)
def test_under_a_heading_every_line_is_read_or_refused(text):
    found = read(text)
    assert [entry.paper for entry in found.entries] == ["2501.00001", "2501.00002"]
    assert [(line, text) for line, text, _ in found.refused] == [(3, "2501.0000x")]


def test_abbreviations_cannot_grow_beyond_the_size_of_a_file():
    doubling = "".join(f"@string{{s{n + 1} = s{n} # s{n}}}\n" for n in range(22))
    with pytest.raises(BadInput, match="@string"):
        read("@string{s0 = {tide}}\n" + doubling + "@misc{a, title = s22}")
