"""What databases and reference managers export gives its authors and its papers, and no more."""

import pytest

from bot.errors import BadInput
from bot.follows.watchlists.library import read_library
from bot.follows.watchlists.reading import MOST_FROM_PAPERS, read_watchlist
from bot.messages import File
from tests.follows.watchlists.test_tables import workbook
from tests.people import made_up_names

FULL, SHORT = ["Odile B. Varnick", "Tam Oakes"], ["Varnick O.B.", "Oakes T."]
BOTH = "Varnick, Odile B.; Oakes, Tam"
WOS = ["Publication Type", "Authors", "Author Full Names", "Article Title", "ORCIDs", "DOI"]
EXPORTS = {
    "PubMed's CSV": (
        "PMID,Title,Authors,Citation,First Author,DOI\n"
        '1,Tides in piers,"Varnick OB, Oakes T.",Coast Lett. 2024,Varnick OB,10.5555/t_1',
        ["Varnick OB", "Oakes T"],
    ),
    "PubMed's nbib": (
        "PMID- 1\nOWN - NLM\nDP  - 2024 Sep\nTI  - Tides in\n      piers\nLID - S01 [pii]\n"
        "LID - 10.5555/t_1 [doi]\nFAU - Varnick, Odile B.\nAU  - Varnick OB\n"
        "AUID- ORCID: 0000-0002-1825-0097\nAD  - Gannet Rock,\n      Pier Town.\n"
        "FAU - Oakes, Tam\nAU  - Oakes T\nFIR - Reed, Di\nCIN - Ebb. doi: 10.5555/other",
        FULL,
    ),
    "Embase": (
        '"SEARCH QUERY","tides:ti"\n------\n\n"Title","Original Title","Author Names","DOI"\n'
        '"Tides in piers",,"Varnick O.B., Oakes T.",10.5555/t_1',
        SHORT,
    ),
    "Scopus": (
        "Authors,Author full names,Title,Funding Texts,References,DOI\n"
        'Varnick O.B.; Oakes T.,"Varnick, Odile B. (571); Oakes, Tam (572)",Tides in piers,'
        "10.13039/501,arXiv:2501.00001,10.5555/t_1",
        FULL,
    ),
    "older Scopus": (
        'Authors,Title,DOI\n"Varnick, O.B., Oakes, T.",Tides in piers,10.5555/t_1',
        ["O.B. Varnick", "T. Oakes"],
    ),
    "Scopus's BibTeX": (
        "Scopus\nEXPORT DATE: 1 May 2026\n\n@ARTICLE{Van Tessel, Jr.2024117,\n"
        "author={Varnick, Odile B. and Oakes, Tam},\ntitle={Tides in piers},\n"
        "funding_text\xa01={None},\ndoi={10.5555/t_1},\n}",
        FULL,
    ),
    "Web of Science's tags": (
        "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Varnick, OB\n   Oakes, T\n"
        "AF Varnick, Odile B.\n   Oakes, Tam\nTI Tides in\n   piers\nSO COASTAL LETTERS\n"
        "CR Reed D, 2001, EBB, DOI 10.5555/other\nDI 10.5555/t_1\nER\n\nEF",
        FULL,
    ),
    "Web of Science's tabs": (
        "PT\tAU\tAF\tTI\tSO\tCR\tDI\n"
        f'J\tVarnick, OB; Oakes, T\t{BOTH}\tTides in piers\t"COAST\tDOI 10.5555/x\t10.5555/t_1\t',
        FULL,
    ),
    "Web of Science's workbook": (
        workbook(savedrecs=[WOS, ["J", "Oakes, T", BOTH, "Tides in piers", "T/0", "10.5555/t_1"]]),
        FULL,
    ),
    "Web of Science through R": (
        f'"","AU","AF","TI","DI"\n"VARNICK OB, 2024, COAST",X,"{BOTH}",Tides in piers,10.5555/t_1',
        FULL,
    ),
    "Springer": (
        "Item Title,Item DOI,Authors\nTides in piers,10.5555/t_1,Odile B. VarnickTam Oakes",
        FULL,
    ),
    "a notebook's table": (
        'Name,Authors,Paper\nTides in piers,"Odile B. Varnick, Tam Oakes",doi.org/10.5555/t_1',
        FULL,
    ),
    "ORCID": (
        "@article{Tides in piers, title={Tides in piers}, author={Varnick OB, Oakes T}}\n,\n"
        "@article{author={Varnick, Odile B. and Oakes, Tam}, title={Tides in piers},"
        " doi={10.5555/t_1}}",
        FULL,
    ),
    "Mendeley": (
        "@article{,\nauthor = {Varnick, Odile B. and Oakes, Tam},\ndoi = {10.5555/t{\\_}1},\n"
        "title = {{Tides in {\\textless}i{\\textgreater}piers{\\textless}/i{\\textgreater}}}\n}",
        FULL,
    ),
    "Zotero's CSL JSON": (
        '[{"type": "book", "title": "<i>Tides</i> in <span class=\\"nocase\\">piers</span>", "DOI":'
        ' "10.5555/t_1", "author": [{"family": "Oakes", "given": "Tam"}]}]',
        ["Tam Oakes"],
    ),
}


def file(content):
    return File("", content.encode() if isinstance(content, str) else content)


def named(content):
    found = read_watchlist(file(content))
    wishes = [*found.offered, *(wish for _, wish in found.wishes)]
    return list(dict.fromkeys(wish.name for wish in wishes)), [it[1] for it in found.refused]


@pytest.mark.parametrize("kind", EXPORTS)
def test_each_export_gives_its_authors_and_its_paper(kind):
    content, authors = EXPORTS[kind]
    assert named(content) == (authors, [])
    library = read_library(file(content))
    assert [(entry.title, entry.paper, entry.doi) for entry in library.entries] == [
        ("Tides in piers", "", "10.5555/t_1")
    ]
    assert library.refused == ()


@pytest.mark.parametrize(
    ("line", "names", "refused"),
    [
        ("Quill A, Marsh C; TIDE Study Group.", ["Quill A", "Marsh C"], ["TIDE Study Group."]),
        ("Tarn M, Reed D Jr, Fenn B 3rd, et al.", ["Tarn M", "Reed D Jr", "Fenn B"], []),
        ("Diaz Soler MD, Wang YU, Oakes T", ["M. D. Diaz Soler", "Y. U. Wang", "Oakes T"], []),
        ("Reed, D., Jr., Thorn, J.-É., Li, W.", ["D. Reed Jr.", "J.-É. Thorn", "W. Li"], []),
        ("Díaz Soler, Inés María; Oakes, Tam", ["Inés María Díaz Soler", "Tam Oakes"], []),
        ("Ivanov, Yu.A., Oakes, T.", ["Yu.A. Ivanov", "T. Oakes"], []),
        ("['Ada Quill', 'Bo Fenn']", ["Ada Quill", "Bo Fenn"], []),
        ("Ada Quill|Bo Fenn…", ["Ada Quill", "Bo Fenn"], []),
        ("谭晓岚, 蓝伟, 欧克斯", ["谭晓岚", "蓝伟", "欧克斯"], []),
        ("Quill, Ada and Fenn, Bo", ["Ada Quill", "Bo Fenn"], []),
        ("Quill, ADA; Wei LI", ["ADA Quill", "Wei LI"], []),
        ("Quill, Ada, Fenn, Bo", [], ["Quill, Ada, Fenn, Bo"]),
    ],
)
def test_an_author_line_is_split_by_its_own_style(line, names, refused):
    assert named(f'Title,Authors\nTides,"{line}"') == (names, refused)


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Ada McDonaldBo DeVries", ["Ada McDonald", "Bo DeVries"]),
        ("DeShawn MacLeodZoë MarénÉlise Fenn", ["DeShawn MacLeod", "Zoë Marén", "Élise Fenn"]),
        ("R. B. ThornW. Lan", ["R. B. Thorn", "W. Lan"]),
        *((line, []) for line in ("Wei LeTam Oakes", "Wei LITam Oakes", "Bo FennXiaoLan Tarn")),
    ],
)
def test_springers_names_are_parted_or_the_row_is_refused(line, names):
    found, refused = named(f"Item Title,Authors\nTides,{line}")
    assert (found, len(refused)) == (names, 0 if names else 1)


@pytest.mark.parametrize(
    ("author", "name"),
    [
        ("family=Tessel, given=Joris, prefix=van, useprefix=true", "Joris van Tessel"),
        ("given={Jean Luc}, given-i=JL, family={de la Mare}, suffix=Jr", "Jean Luc de la Mare Jr"),
        (r"family=Mar{\'e}n, given=Zo{\"e}", "Zoë Marén"),
        (r"Wr\'obli\ifmmode \acute{n}\else \'{n}\fi{}ski, Marek", "Marek Wróbliński"),
        (r"\ifmmode \check{S}\else \v{S}\fi{}imrak, Lena", "Lena Šimrak"),
        ("{Nimbus Collaboration}", "Nimbus Collaboration"),
    ],
)
def test_bibtex_names_of_every_dialect(author, name):
    assert named(f"@misc{{a, author = {{{author} and Bo Fenn}}}}") == ([name, "Bo Fenn"], [])


def test_an_author_who_is_left_out_is_reported():
    text = "@misc{a, author = {{Gannet and Tern Press} and Wiranti and Bo Fenn}}"
    names, refused = named(text)
    assert (names, sorted(refused)) == (["Bo Fenn"], ["Gannet and Tern Press", "Wiranti"])


def test_one_person_written_two_ways_is_one_follow():
    lines = ["Varnick OB; Tarn M", "Odile B. Varnick; Mei Tarn", "Varnick, O.B.; Milo Tarn"]
    table = "Title,Authors\n" + "\n".join(f'Tides {n},"{line}"' for n, line in enumerate(lines))
    assert named(table) == (["Odile B. Varnick", "Tarn M", "Mei Tarn", "Milo Tarn"], [])


def test_a_large_table_is_split_as_a_small_one_is():
    surnames = {name.replace(" ", "").title() for name in made_up_names(MOST_FROM_PAPERS + 9)}
    rows = (f'"Varnick O.B., {surname} A., Oakes T.",On {surname}' for surname in surnames)
    assert named("Authors,Title\n" + "\n".join(rows)) == (SHORT, [])


def test_a_citation_file_gives_only_its_own_authors():
    text = """cff-version: 1.2.0
authors:
  - {family-names: Tessel, name-particle: van, given-names: Joris}
  - name: Gannet Rock
references:
  - authors:
      - {family-names: Oakes, given-names: Tam}
    publisher:
      name: Tern Publications
"""
    assert named(text) == (["Joris van Tessel"], ["Gannet Rock"])


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Titre Original,Auteurs,Année\nMarées Hautes,Odile Varnick,2024", "no name column"),
        ("Titre Original;Auteurs\nMarées Hautes;Bo Fenn\nMousses Vertes;Tam Oakes", "name column"),
        ("Tidal Caches\tAda Quill\t2024\nQuiet Graphs\tBo Fenn\t2025", "no name column"),
        ("| Werk | Verfasser |\n|-|-|\n| Tidal Caches | Ada Quill |", "no name column"),
        ("Titre Original,Revue,Pays\nMarées Hautes,Nature,France", "no name column"),
        ("作者,文献标题,年份\nOakes T.,Tides,2024", "no name column"),
        ('"TITLE","Tides"\n"AUTHOR NAMES","Oakes T."\n"MEDLINE PMID","1"', "Embase.*RIS"),
        ("- [Tidal Caches](https://arxiv.org/abs/2501.00001)", "list of papers"),
    ],
)
def test_what_would_be_a_guess_is_refused_in_one_line(text, advice):
    with pytest.raises(BadInput, match=advice):
        named(text)


def test_a_pages_own_citation_does_not_hide_its_people():
    page = "- Ada Quill\n- Bo Fenn\n\n```bibtex\n@misc{a, author = {Tam Oakes}}\n```"
    assert named(page) == (["Ada Quill", "Bo Fenn"], [])


A, B, C = "2501.00001", "2501.00002", "10.5555/t_1"
CITATION = "```bibtex\n@misc{a, title = {A Survey}, eprint = {2501.00002}}\n```"


@pytest.mark.parametrize(
    "text",
    [
        f"# Tides\n- [Caches](https://arxiv.org/abs/{A})\n{CITATION}\nMail a@b.org. doi:{C}.",
        f"[[pdf](https://doi.org/{C})][[code](x)] **[a](https://arxiv.org/pdf/{A}v2.pdf)**, {B}",
        f"Title, link, code\n\n| Title | Link |\n|-|-|\n| Caches | {A} |\n## Title\n{B}\n{C}",
        f"@misc{{broken, title = {{\n{A}\n{C}\n{CITATION}\narxiv.org/abs/{B}",
        f'{{"items": [{{"DOI": "10.5555\\/t_1", "extra": "{A}\\n{B}"}}]}}',
        f'<p><a href="https://arxiv.org/abs/{A}">a</a> <b>{C}</b> {B}<br></p>',
        f"\\bibitem{{a}} Quill, arXiv:{A}\n\\bibitem{{b}} \\doi{{{C}}}, \\eprint{{{B}}}",
        f"{C},Tides,2024\nhttps://ui.adsabs.harvard.edu/abs/2025arXiv250100001Q/abstract;x\n{B}",
        f'Title,Paper,Abstract\nTides,"{A}, {B}",Unlike arXiv:2501.00009\nEbbs,{C},',
        f"DOI,Seen\n{C},\n,{A} {B}",
        f"TY  - JOUR\nTI  - Tides\nDO  - {C}\nER  - \n\nSee also {A} and {B}",
        workbook(Now=[["Title", "Link"], ["Tides", A]], Later=[[B], [C]]),
    ],
    ids=range(12),
)
def test_likes_come_from_every_id_in_a_file(text):
    library = read_library(file(text))
    assert sorted(entry.paper or entry.doi for entry in library.entries) == [C, A, B]


@pytest.mark.parametrize("kind", ["Springer", "Zotero's CSL JSON", "PubMed's nbib"])
def test_an_export_pasted_from_a_chat_reads_the_same(kind):
    text = EXPORTS[kind][0]
    pasted = "```text\n" + text.replace("- ", "– ") + "\n```"
    assert (read_library(file(pasted)), named(pasted)) == (read_library(file(text)), named(text))


def test_a_pages_other_lines_are_counted_and_not_listed():
    library = read_library(file("Some words\n" * 40 + A))
    assert [text for _, text, _ in library.refused] == ["40 other lines"]


@pytest.mark.parametrize(
    ("field", "names", "unclear"),
    [
        ("Dee Reed, Eli Thorn", [], ["Dee Reed, Eli Thorn"]),
        ("Dee Reed, Eli Thorn and Ada Quill", ["Ada Quill"], ["Dee Reed, Eli Thorn"]),
        ("Díaz Soler, Inés María and Oakes, Tam", ["Inés María Díaz Soler", "Tam Oakes"], []),
        ("{Díaz Soler}, Inés María", ["Inés María Díaz Soler"], []),
        ("Díaz Soler, Inés M.", ["Inés M. Díaz Soler"], []),
        ("Díaz Soler, Inés", ["Inés Díaz Soler"], []),
        ("van der Tessel, Joris Jan", ["Joris Jan van der Tessel"], []),
        ("Dee Reed, Eli Thorn, Ada Quill", ["Dee Reed", "Eli Thorn", "Ada Quill"], []),
    ],
)
def test_a_bibtex_comma_that_may_part_two_people_is_reported(field, names, unclear):
    found = read_watchlist(File("", f"@article{{a, title={{Tides}}, author={{{field}}}}}".encode()))
    assert [wish.name for wish in found.offered] == names
    assert [(text, why[:17]) for _, text, why in found.refused] == [
        (text, "one person or two") for text in unclear
    ]


@pytest.mark.parametrize("group", ["TIDE Investigators", "Writing Committee for the TIDE Trial"])
def test_pubmeds_groups_are_reported_as_the_file_writes_them(group):
    text = f'PMID,Title,Authors,First Author\n1,Tides,"Oakes T; {group}.",Oakes T'
    [(_, shown, why)] = read_watchlist(File("", text.encode())).refused
    assert shown == group
    assert "organisation" in why
