"""Reading the papers in a file, where the other readers take its authors."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from unicodedata import normalize

from bot.authors.typed import ADDRESS
from bot.errors import BadInput
from bot.follows.watchlists import files, references, tables
from bot.follows.watchlists.bibliographies import Bibliography, Reference, distinct, title_of
from bot.follows.watchlists.people import mostly
from bot.follows.watchlists.watchlist import Row, check_count, limited
from bot.messages import File
from bot.text.dois import find_dois
from bot.text.folding import clip, one_line
from bot.text.ids import find_refs, parse_ref

_NO_PAPERS = "There are no papers in that file. Give BibTeX, RIS, CSV, or arXiv ids, links or DOIs."
# What ends an id in CSV, JSON, HTML or Markdown. Old DOIs end in ";2" or ";2-P".
_AFTER_AN_ID = re.compile(
    r'[,"]|;(?!2(?!\d))|\\[nrt](?![a-z])|</\w+>|<br|(?<=\))(?=[]*]|\[\D)|\.svg'
)
_HREF = re.compile(r"href=([^\s>]{1,2000})>?")


def read_library(file: File) -> Bibliography:
    """Return each paper once: an export's records, and every id, link and DOI outside them.

    Every entry has an arXiv id, a DOI or a title, and titles are plain text.
    """
    found, advice = _read_records(file)
    entries = [e for e in distinct(found.entries) if e.paper or e.doi or e.title]
    known = {id for entry in entries for id in (entry.paper, entry.doi)}
    without = []
    lines = (line for at, text in found.rest for line in files.numbered_lines(text, at))
    for number, line in limited(lines):
        named = limited(dict.fromkeys(_papers_in(line)))
        entries += [entry for entry in named if (entry.paper or entry.doi) not in known]
        known.update(entry.paper or entry.doi for entry in named)
        if not named and not re.match(r"\s*#+\s", line):
            without.append((number, clip(one_line(line), 100), "no arXiv id or DOI here"))
    check_count(max(len(entries), len(found.entries), len(without)) + len(found.refused))
    if not entries:
        raise BadInput(advice or _NO_PAPERS)
    if len(without) > len(entries):  # a page, and not a list of ids with a few slips
        without = [(0, f"{len(without):,} other lines", "no arXiv id or DOI there")]
    files.check_accents(file.content, (a for entry in entries for a in entry.authors), found.unread)
    titled = tuple(replace(entry, title=title_of(entry)) for entry in entries)
    return Bibliography(titled, (*found.refused, *without))


def _read_records(file: File) -> tuple[Bibliography, str]:
    """Return what the file's format marks as papers, and advice in case it has none."""
    if file.content.startswith(files.ZIP):
        sheets = [
            _read_table(rows) or Bibliography((), rest=tuple(tables.as_lines(rows)))
            for rows in files.read_sheets(file.content).values()
        ]
        entries = tuple(entry for sheet in sheets for entry in sheet.entries)
        return Bibliography(entries, rest=tuple(line for s in sheets for line in s.rest)), ""
    text = files.CODE_FENCE.sub("", files.decode(file.content))
    found, advice = references.read_references(text), references.other_format(text)
    if not (found or advice):
        found = _read_table(tables.split_table(text, references.paper_headings, ",;\t"))
    return found or Bibliography((), rest=((1, text),)), advice


def _read_table(rows: Sequence[Row]) -> Bibliography | None:
    for at, (_, header) in enumerate(rows[: tables.HEADER_WITHIN]):
        # A page's line may be "## Title" or "Paper, link, code", with no rows under it.
        lone = at == 0 and len(header) == 1 and header[0][0].isalpha()
        below = (row[1:] for _, row in rows[at + 1 :])
        if references.paper_headings(header) and (lone or (header[1:] and mostly(list(below)))):
            found = references.read_paper_table(rows[at], rows[at + 1 :])
            above = (line for line in tables.as_lines(rows[:at]) if any(_papers_in(line[1])))
            return replace(found, rest=(*above, *found.rest))
    return None


def _papers_in(line: str) -> Iterator[Reference]:
    line = normalize("NFKC", line).replace("\\/", "/").replace("](", " ")
    line = _AFTER_AN_ID.sub(" ", _HREF.sub(r" \1 ", line))
    refs = [*find_refs(line), *filter(None, map(parse_ref, ADDRESS.findall(line)))]
    yield from (Reference("", ref.id, ()) for ref in refs)
    yield from (Reference("", "", (), doi) for doi in find_dois(line))
