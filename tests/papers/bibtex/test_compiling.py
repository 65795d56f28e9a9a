"""Entries go through the real bibtex and pdflatex, where those are installed."""

import os
import random
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from bot.papers.bibtex import commands
from bot.papers.citation_counts import Imprint
from storage.records import Paper
from tests.digests.real import versions
from tests.papers.bibtex.writing import entries_for
from tests.support import needs_data

pytestmark = pytest.mark.skipif(
    not (shutil.which("bibtex") and shutil.which("pdflatex")) and "REQUIRE_TEX" not in os.environ,
    reason="bibtex and pdflatex are absent: install texlive-latex-base",
)
STYLES = ["plain", "alpha", "abbrv"]
PAPER = Paper("2609.00101", 1, "Lantern Graphs", "Odile Varnick")


def compiled(papers, style, folder, imprints=None):
    """The bibliography as BibTeX writes it, once pdflatex has set it without an error."""
    papers = list(papers)
    (folder / "papers.bib").write_text(entries_for(papers, imprints), encoding="ascii")
    (folder / "main.aux").write_text(
        f"\\citation{{*}}\n\\bibstyle{{{style}}}\n\\bibdata{{papers}}\n"
    )
    (folder / "main.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath,amssymb}"
        r"\begin{document}\input{main.bbl}\end{document}"
    )
    for command in ("bibtex -terse main", "pdflatex -interaction=nonstopmode -draftmode main"):
        run = subprocess.run(command.split(), cwd=folder, capture_output=True, errors="replace")
        assert run.returncode == 0, re.findall(r"(?m)^!.*(?:\n.*){4}", run.stdout) or run.stdout
    text = " ".join((folder / "main.bbl").read_text(encoding="ascii").split())
    assert text.count(r"\bibitem") == len(papers)
    return text


def numbered(field, texts):
    """Spread over the years, since alpha runs out of letters for more than 26 equal labels."""
    return [
        replace(PAPER, id=f"{10 + n % 80}09.{n:05}", **{field: text})
        for n, text in enumerate(texts)
    ]


AUTHORS = [
    r"\'Eloi Varnick, Tam \c{C}elen",
    r"Zo\"e \v{S}\'ip",
    "Joris Van Tessel",
    "Đức Nguyễn, Þóra Wałęsa, Ștefan İz",
    "Иван Тарн, 李 明",
    "AT&T Tide Team",
    "Léman Collaboration",
    "Tom van Reed, Jr., Paul (Pu) Lan, J.-É. d'Or",
    "Plato, Al ]Fenn",
]
TITLES = [
    r"A 40 {\mu}s Shutter for 360{\deg} and 3\arcsec at \Msun",
    "The α-Lantern ≤ ℝⁿ × ½ — “Ω” → ∞ ✨ 潮",
    r"$x^a^b$, $\frac{1}$, $\left( x$, $a & b$, $\'e$, $\sqrt[3]{x}$, $x_\max$, $\text{a_b}$",
    r"\textbf, \emph{open, \k{e}, \dj, \th, $$y$$, \mathcal{O}(n), \sqrt{s_{NN}}, 50% #1 \\ \(",
]


@pytest.mark.parametrize("style", STYLES)
def test_awkward_names_and_titles_compile(style, tmp_path):
    awkward = numbered("author_line", AUTHORS) + numbered("title", [""] * 20 + TITLES)[20:]
    text = compiled([*awkward, replace(PAPER, journal_ref="A&A 9_1 (2031)")], style, tmp_path)
    assert "arXiv:1009.00000" in text and r"A\&A 9\_1 (2031)" in text
    if style == "abbrv":
        assert r"{\'E}.~Varnick" in text and "J.~Van~Tessel" in text


def test_every_allowed_command_exists(tmp_path):
    titles = [f"$\\{name} x$" for name in (*commands.MATH_SYMBOLS, *commands.MATH_WORDS)]
    titles += [f"$\\{name}{{A}}{{B}}$" for name in commands.MATH_WITH_ONE + commands.MATH_WITH_TWO]
    in_text = commands.TEXT_SYMBOLS + commands.FONTS + commands.LOGOS + commands.TEXT_WITH_ONE
    titles += [f"\\{name}{{A}}" for name in in_text]
    assert "textbackslash" not in compiled(numbered("title", titles), "plain", tmp_path)


PIECES = [*"{}{}$$$^_'~&#%\\ -,.[]xA1éα²", " and ", r"\frac", r"\sqrt", r"\alpha", r"\mathbb"]
PIECES += [r"\text", r"\emph", r"\rm", r"\'", r"\c", r"\ss", r"\left", r"\not", r"\hat", r"\,"]


def test_any_mixture_of_tex_compiles(tmp_path):
    draw = random.Random(1)
    texts = ["".join(draw.choices(PIECES, k=draw.randint(1, 9))) for _ in range(600)]
    papers = [
        replace(paper, title=f"{paper.title} ${paper.title}$", author_line=f"A {paper.title}")
        for paper in numbered("title", texts)
    ]
    compiled(papers, "alpha", tmp_path)


@needs_data
@pytest.mark.slow
@pytest.mark.parametrize("style", STYLES)
def test_a_thousand_real_papers_compile(style, tmp_path):
    papers = [records[-1] for records in versions().values()]
    compiled(random.Random(1).sample(papers, 1000), style, tmp_path)


def test_published_papers(tmp_path):
    doi = "10.1002/(sici)1<6::a_b>3.0.co;2-#"
    papers = [replace(PAPER, id=f"doi:{doi}{n}", title="50% of R&D_1 for $5") for n in range(4)]
    imprints = {
        paper.id: Imprint(kind, "Ebb & Flow #1", 2025, "1_A", "S%2", "e1}--9", doi)
        for paper, kind in zip(
            papers, ("article", "inproceedings", "incollection", "misc"), strict=True
        )
    }
    assert compiled(papers, "plain", tmp_path, imprints).count(r"Ebb \& Flow \#1") == 4
