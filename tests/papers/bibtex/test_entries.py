import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pybtex.database import parse_string

from bot.papers.bibtex.entries import bibtex
from storage.records import Paper
from tests.digests.real import versions
from tests.lab import paper
from tests.papers.bibtex.writing import entries_for
from tests.support import both_engines, needs_data

PAPER = Paper(
    "1601.00042", 2, "On Tides", "Zo\\\"e Mar\\'en (Tide Lab, Oslo)", "", ("cs.LG", "cs.AI")
)
COMMANDS = ["input", "include", "write", "openout", "csname", "catcode", "def", "let", "begin"]
COMMANDS += ["directlua", "special", "href", "url", "usepackage", "immediate", "read", "end"]


def entry(**changes):
    (only,) = parse_string(entries_for([replace(PAPER, **changes)]), "bibtex").entries.values()
    return only


def test_an_entry_has_what_a_citation_needs():
    cited = entry(doi="10.1000/a_b 10.1000/c")
    assert cited.key == "maren2016tides"
    assert [str(person) for person in cited.persons["author"]] == [r"Mar{\'e}n, Zo{\"e}"]
    assert dict(cited.fields) == {
        "title": "{On Tides}",
        "year": "2016",
        "howpublished": "arXiv:1601.00042",
        "eprint": "1601.00042",
        "archivePrefix": "arXiv",
        "primaryClass": "cs.LG",
        "doi": "10.1000/a_b",
        "url": "https://arxiv.org/abs/1601.00042",
    }


def test_the_year_is_the_first_versions_or_else_the_ids():
    dates = {1: datetime(2015, 12, 31, tzinfo=UTC), 2: datetime(2016, 5, 1, tzinfo=UTC)}
    assert entry(submitted=dates).fields["year"] == "2015"
    assert entry(id="hep-th/9901001").fields["year"] == "1999"


def test_groups_and_suffixes_are_each_one_author():
    group, reed, quill = entry(
        author_line="Nimbus Collaboration, Tom van Reed III, Ada Quill"
    ).persons["author"]
    assert group.last_names == ["{Nimbus Collaboration}"]
    assert (reed.first_names, reed.last_names, reed.lineage_names) == (["Tom"], ["Reed"], ["III"])
    assert quill.last_names == ["Quill"]


@pytest.mark.parametrize(
    ("printed", "written"),
    [
        ("Joris Van Tessel", "Van Tessel, Joris"),
        ("Ana De La Rosa", "De La Rosa, Ana"),
        ("Ada van der Quill", "van der Quill, Ada"),
        ("Ana Maria dos Santos Fenn", "dos Santos Fenn, Ana Maria"),
        ("Ana Quill y Fenn", "Quill y Fenn, Ana"),
        ("Omar al-Fenn", "al-Fenn, Omar"),
        ("Di Wang", "Di Wang"),
        ("ada quill", "quill, ada"),
        (r"\'Eloi \c{C}elen", r"{\'E}loi {\c{C}}elen"),
        ("Łucja Groß", r"{\L}ucja Gro{\ss}"),
        ("Иван Тарн", "Ivan Tarn"),
    ],
)
def test_a_name_is_ascii_and_its_surname_is_whole(printed, written):
    assert f"author = {{{written}}}," in entries_for([replace(PAPER, author_line=printed)])


def test_a_published_paper_has_its_journal_and_its_id():
    fields = entry(journal_ref="A&A 9, 1 (2031)").fields
    assert (fields["howpublished"], fields["note"]) == (r"A\&A 9, 1 (2031)", "arXiv:1601.00042")


def test_a_paper_from_elsewhere_is_no_eprint():
    fields = entry(id="doi:10.1000/a_b").fields
    assert fields["howpublished"] == r"doi:10.1000/a\_b"
    assert not {"eprint", "archivePrefix", "year"} & set(fields)


@pytest.mark.parametrize(("title", "word"), [("V^3: Tides", "v"), ("$L^2$ Tides", "l2")])
def test_a_power_is_part_of_a_key_only_in_a_formula(title, word):
    assert entry(title=title).key == f"maren2016{word}"


@both_engines
async def test_a_key_is_one_papers_in_every_command(lab):
    lab.arxiv.publish(paper(1), paper(2), paper(3, title="Neap caches"))

    async def keys(*numbers):
        reply = await lab.ask("bibtex " + " ".join(f"2611.0000{n}" for n in numbers))
        return re.findall(r"@misc\{(.+),", reply.verbatim)

    assert await keys(2) == ["quill2026tidal"]
    assert await keys(1) == ["quill2026tidal-2"]
    assert await keys(1, 3, 2, 1) == ["quill2026tidal-2", "quill2026neap", "quill2026tidal"]


def test_keys_are_unique_and_a_paper_is_cited_once():
    numbers = {"1601.00042": 1, "1601.00043": 2}
    text = bibtex([PAPER, replace(PAPER, id="1601.00043"), PAPER], numbers, {})
    assert list(parse_string(text, "bibtex").entries) == ["maren2016tides", "maren2016tides-2"]


@pytest.mark.parametrize(
    "title",
    [
        r"L\'evy and Erd\H{o}s on {\it tides}, 5\% \& more",
        r"An $O(n^{2} \log_2 \frac{\alpha}{\epsilon})$ bound in $\mathbb{R}^d$ for {$x \leq y$}",
    ],
)
def test_ordinary_tex_survives(title):
    assert entry(title=title).fields["title"] == f"{{{title}}}"


@pytest.mark.parametrize(
    ("title", "written"),
    [
        ("95% Q&A #1 a_b for $5", r"95\% Q\&A \#1 a\_b for \$5"),
        ("a} b{", r"a\textbraceright{} b\textbraceleft{}"),
        (r"$\{x\}$ and \(y_1\)", r"$\lbrace x\rbrace $ and $y_1$"),
        (r"40 {\mu}s at 360{\deg}", r"40 {$\mu$}s at 360{{\textdegree}}"),
        (r"Quill$\unicode{x2013}$Fenn", "Quill--Fenn"),
        ("α ≤ x² at z~5, Fig.~5, a<b", r"$\alpha$ $\leq$ x$^{2}$ at z$\sim$5, Fig.~5, a$<$b"),
        (r"\Lambda_b and 10^{19} and cm^-2", r"$\Lambda_b$ and 10$^{19}$ and cm$^{-2}$"),
        (r"$2\Msun$ in \ion{H}{2}", r"2M$\odot$ in H II"),
        (r"$\bm x$ in $\mathscr{H}$", r"$\boldsymbol{x}$ in $\mathcal{H}$"),
        (r"\input{notes}", r"\textbackslash{}input{notes}"),
    ],
)
def test_special_characters_become_text(title, written):
    assert entry(title=title).fields["title"] == f"{{{written}}}"


PIECES = [*'{}\\$^%@,"\n\0 x', "^^5c", "},", "@misc{x,", " and ", "input", r"\(", r"\)"]
PIECES += ["\\" + command for command in COMMANDS]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_no_text_closes_the_entry_or_runs_a_command(text):
    changes = {"title": text, "author_line": f"Ada {text}", "doi": text, "categories": (text,)}
    assert entry(**changes).fields["eprint"] == PAPER.id
    written = entries_for([replace(PAPER, **changes)])
    assert not set(re.findall(r"\\([a-z]+)", written)) & set(COMMANDS)
    assert "^^" not in written
    assert not re.search(r"(?<!\\)%", written)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_is_disarmed_in_text_and_in_mathematics(command):
    assert f"\\{command}" not in entries_for(
        [replace(PAPER, title=f"\\{command}{{a}} $\\{command}$")]
    )


@needs_data
@pytest.mark.slow
def test_every_real_paper_parses():
    papers = [records[-1] for records in versions().values()]
    entries = parse_string(entries_for(papers), "bibtex").entries.values()
    assert [cited.fields["eprint"] for cited in entries] == [paper.id for paper in papers]
    assert all(cited.persons["author"] for cited in entries)
