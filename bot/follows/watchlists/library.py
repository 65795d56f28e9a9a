"""Reading the papers in a file, where the other readers take its authors."""

from collections.abc import Sequence
from dataclasses import replace

from bot.errors import BadInput
from bot.follows.watchlists import files, references, tables
from bot.follows.watchlists.bibliographies import Bibliography, Reference, distinct, title_of
from bot.follows.watchlists.columns import heading_key
from bot.follows.watchlists.watchlist import Row, check_count
from bot.messages import File
from bot.text.dois import find_dois
from bot.text.folding import clip, one_line
from bot.text.ids import find_refs


def read_library(file: File) -> Bibliography:
    """Each paper once, from BibTeX, RIS, CSL JSON, a table of papers, or a list of ids and links.

    Every entry has an arXiv id, a DOI or a title, and titles are plain text.
    """
    files.check_size(file.content)
    if file.content.startswith(files.ZIP):
        rows = next(filter(None, files.read_sheets(file.content).values()), [])
        found = _read_table(rows) or _read_list(_as_lines(rows))
    else:
        text = files.decode(file.content)
        found = (
            references.read_references(text)
            or _read_table(tables.split_rows(text, _known_headings))
            or _read_list(files.numbered_lines(text))
        )
    check_count(len(found.entries) + len(found.refused))
    entries = [e for e in distinct(found.entries) if e.paper or e.doi or e.title]
    if not entries:
        raise BadInput(
            "There are no papers in that file. Give BibTeX, RIS, Zotero's CSV or CSL JSON, or a "
            "list of arXiv ids, links or DOIs."
        )
    return Bibliography(tuple(replace(e, title=title_of(e)) for e in entries), found.refused)


def _known_headings(row: Sequence[str]) -> int:
    return len(references.PAPER_HEADINGS.intersection(map(heading_key, row)))


def _read_table(rows: Sequence[Row]) -> Bibliography | None:
    for at, header in enumerate(rows[: tables.HEADER_WITHIN]):
        if not _known_headings(header[1]):
            continue
        if len(header[1]) == 1 and heading_key(header[1][0]) != "title":  # a list with a heading
            return _read_list(_as_lines(rows[:at]) + _as_lines(rows[at + 1 :]))
        return references.read_paper_table(header, rows[at + 1 :])
    return None


def _as_lines(rows: Sequence[Row]) -> list[tuple[int, str]]:
    return [(number, " ".join(row)) for number, row in rows]


def _read_list(lines: Sequence[tuple[int, str]]) -> Bibliography:
    entries, refused = [], []
    for number, line in lines:
        found = [Reference("", ref.id, ()) for ref in find_refs(line)]
        found = found or [Reference("", "", (), doi) for doi in find_dois(line)]
        entries += found
        check_count(len(entries))
        if not found and line.strip() and not line.lstrip().startswith("#"):
            refused.append((number, clip(one_line(line), 100), "no arXiv id or DOI here"))
    return Bibliography(tuple(entries), tuple(refused))
