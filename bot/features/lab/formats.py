"""A publication list as Markdown, CSV and BibTeX. In each, a paper's text stays text."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from bot.features.lab.publications import Publication
from bot.papers import cards
from bot.papers.bibtex.entries import bibtex
from bot.text.folding import one_line, plural
from bot.text.tex import readable
from storage.paper_ids import is_arxiv

COLUMNS = ("id", "title", "authors", "date", "venue", "citations", "url")
AUTHORS_SHOWN = 30  # a longer list is cut, but never by a member

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$@#]|&(?=\w+;)|:(?=//)|(?<=www)\.")
_FORMULA = r"[=+\-@＝＋－＠]"
# A formula, or what a spreadsheet would turn into a number or a date.
_NOT_TEXT = re.compile(rf"{_FORMULA}|[\d\W]+(?:[eE]\d+)?$")
# Spreadsheets that split at semicolons start a new cell after one.
_BEFORE_FORMULA = re.compile(rf'(?<=;)(?=[ "]*{_FORMULA})')


def as_markdown(title: str, rows: Sequence[Publication], remarks: Sequence[str]) -> str:
    parts = [f"# {_escaped(title)}"]
    for year, its in groupby(rows, lambda row: row.paper.year):
        parts += [f"## {year or 'Undated'}", "\n".join(map(_item, its))]
    return "\n\n".join([*parts, "---", *map(_escaped, remarks)]) + "\n"


def _item(row: Publication) -> str:
    paper = row.paper
    byline = cards.byline(row.authors, row.members, whole_up_to=AUTHORS_SHOWN)
    authors = "".join(f"**{_escaped(s.text)}**" if s.bold else _escaped(s.text) for s in byline)
    address = paper.url.replace("(", "%28").replace(")", "%29")
    cited = "" if row.citations is None else plural(row.citations, "citation")
    facts = (authors, _escaped(row.venue), row.date, _escaped(paper.id), cited)
    return " · ".join([f"- [{_escaped(_title(row))}]({address})", *filter(None, facts)])


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _title(row: Publication) -> str:
    return one_line(readable(row.paper.title))


def as_csv(rows: Sequence[Publication]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for row in rows:
        byline = cards.byline(row.authors, row.members, whole_up_to=AUTHORS_SHOWN)
        starred = "".join(span.text + "*" * span.bold for span in byline)
        title, authors, venue = map(_as_text, (_title(row), starred, row.venue))
        # A spreadsheet reads a bare 2701.10000 as a number, and a DOI may hold a semicolon.
        id = "arXiv:" * is_arxiv(row.paper.id) + _BEFORE_FORMULA.sub("'", row.paper.id)
        writer.writerow((id, title, authors, row.date, venue, row.citations, row.paper.url))
    return text.getvalue()


def _as_text(cell: str) -> str:
    cell = _BEFORE_FORMULA.sub("'", one_line(cell))
    return f"'{cell}" if _NOT_TEXT.match(cell) else cell


def as_bibtex(rows: Sequence[Publication], numbers: Mapping[str, int]) -> str:
    """Write the entries, with members marked by biblatex's `author+an`. Other styles ignore it."""
    more = {
        row.paper.id: {
            "author+an": "; ".join(f"{position + 1}=highlight" for position in row.members),
            "citations": "" if row.citations is None else str(row.citations),
        }
        for row in rows
    }
    cited = [replace(row.paper, journal_ref=row.paper.journal_ref or row.venue) for row in rows]
    imprints = {r.paper.id: r.figures.imprint for r in rows if r.figures and r.figures.imprint}
    return bibtex(cited, numbers, imprints, more) + "\n"
