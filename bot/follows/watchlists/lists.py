"""A list of one name a line, as typed or pasted."""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

from bot.authors.typed import EMAIL, name_parts, separated, speaker_and_group
from bot.authors.vocabulary import is_affiliation, is_full_name
from bot.errors import BadInput
from bot.follows.watchlists import cells, people, tables
from bot.follows.watchlists.columns import Column, is_detail_heading
from bot.follows.watchlists.watchlist import FileFormat, Line, Refusal, Watchlist, limited
from bot.text.dois import find_ids
from bot.text.folding import unwrapped

_MARKER = re.compile(
    r"^(?:[-–—*+•◦▪▫●○■‣⁃·>\uf0b7]\s*|\(?\d{1,6}(?:[.):,;](?!\d)\s*|\s+)|\[[ xX]?\]\s*)+"
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
_RULE = re.compile(r"[-=_*~\s,;:|]*")
_REMARK = re.compile(r"\([^()]*\)|\s[-–—]+\s.*|\bhttps?://\S+|\bet al\b\.?")
_HEADER = re.compile(r"(?:full )?name(?: \(.*\))?", re.IGNORECASE)
_DATUM = re.compile(r"[\d@/]")
_BESIDE_A_TITLE = ({"year"}, {"year", "number"}, {"name", "number"})
_TWO_READINGS = 'write one person as "Given Surname", and put semicolons between people'
_NO_NAME_COLUMN = "{} has no name column. Add a header with Name, or First name and Last name."
_NAMES_A_PAPER = "names a paper: give the person alone, or import the file as likes"


def read_list(lines: Sequence[Line]) -> Watchlist:
    entries = []
    for number, line in lines:
        text = "\t".join(filter(None, map(unwrapped, separated(line).split("\t"))))
        if not _RULE.fullmatch(text := _COMMENT.sub("", text)):
            entries.append((number, line, text))
    for number, _, text in entries[: tables.HEADER_WITHIN]:
        headings = re.split(r"[,;\t]", _REMARK.sub("", text))
        if len(headings) > 1 and any(map(is_detail_heading, headings)):
            raise BadInput(_NO_NAME_COLUMN.format(f"The header on line {number}"))
    texts, doubtful = _with_tabs([_MARKER.sub("", text) for _, _, text in entries])
    header = next((at for at, text in enumerate(texts[:5]) if _HEADER.fullmatch(text)), None)
    inverted = ["," in text and not is_full_name(text) for text in texts]
    surname_first = header is not None or people.mostly(inverted)
    marked = [bool(_MARKER.match(text)) for _, _, text in entries]
    titles = header or int(len(entries) > 2 and all(marked[1:]) and not marked[0])

    records: list[tables.Record] = []
    refused: list[Refusal] = []
    for at, ((number, line, _), text) in enumerate(zip(entries, texts, strict=True)):
        if people.is_heading(text) or at == header:
            continue
        if at < titles:
            refused.append((number, line, "looks like the list's title"))
        elif at == doubtful:
            refused.append((number, line, "may be a header: if it is a person, add one with Name"))
        elif re.search(r"(?i)arxiv:|https?:", text) and find_ids(text):
            refused.append((number, line, _NAMES_A_PAPER))
        else:
            found = limited(_read_line(text, surname_first or text[:1] == '"', len(texts) == 1))
            refused += [(number, it if len(found) > 1 else line, why) for it, why in found if why]
            names = [name for name, why in found if not why]
            orcid = " ".join({"-".join(found) for found in cells.ORCID.findall(text)})
            values = {Column.NAME: "; ".join(names), Column.ORCID: orcid * (len(names) == 1)}
            records += [(number, line, values)] if names else []
    if 2 * sum(why == _NAMES_A_PAPER for *_, why in refused) > len(records):
        raise BadInput("That is a list of papers. Import it as likes, or give the names alone.")
    return tables.read_records(records, refused, FileFormat.LIST)


def _cells(text: str) -> list[str]:
    """Split a table's row. Unlike prose, it has no space after its commas or semicolons."""
    outside = re.sub(r'"[^"]*"|\([^()]*\)', "x", text)
    mark = min(re.findall(r"[\t|]|[;,](?=\S)", outside), key="\t|;,".index, default="")
    row = next(csv.reader([text], delimiter=mark)) if mark else []
    return [f'"{cell}"' if "," in cell else cell.strip() for cell in row if cell.strip()]


def _with_tabs(texts: Sequence[str]) -> tuple[list[str], int | None]:
    """Put tabs between the cells of a table. Also return the row that may be its header."""
    split = list(map(_cells, texts))
    rows = [row for row in split if len(row) > 1]
    is_table = len(rows) > 1 and 2 * len(rows) >= len(texts)
    tabbed = [
        "\t".join(row) if row and (is_table or text[:1] == '"') else text
        for text, row in zip(texts, split, strict=True)
    ]
    return tabbed, split.index(rows[0]) if is_table and _may_have_header(rows[:100]) else None


def _may_have_header(rows: Sequence[Sequence[str]]) -> bool:
    """Judge a table with no known heading. Raises BadInput unless its first column is people."""
    top, *below = kinds = [set(map(_kind, row[1:])) for row in rows]
    named = [people.is_name(row[0]) for row in rows]
    data = zip(*(map(_DATUM.search, row) for row in rows), strict=False)
    over_data = any(all(rest) and not first for first, *rest in data)
    is_headed = not named[0] or (over_data and ("detail" not in top or len(below) > 2))
    # A title may look like a name, but has a year, or an author and a number, beside it.
    papers = [{"year", "name"} <= its or its - {"text"} in _BESIDE_A_TITLE for its in kinds]
    if not is_headed and people.mostly(named) and not people.mostly(papers):
        is_pair = len(rows[0]) == 2
        # One row below the first shows no pattern for it to break.
        if top - {"name", "text"} or (
            is_pair and (len(below) == 1 or ("name" in top and top in below))
        ):
            return False
        if is_pair and not people.mostly(["name" in its for its in below]):
            return True
    raise BadInput(_NO_NAME_COLUMN.format("That table"))


def _kind(cell: str) -> Literal["year", "detail", "number", "name", "text"]:
    if re.fullmatch(r"(?:19|20)\d\d", cell):
        return "year"
    if EMAIL.search(cell) or cells.ORCID.search(cell) or cells.is_blank(cell):
        return "detail"
    if _DATUM.search(cell):
        return "number"
    return "detail" if _is_detail(cell) else "name" if people.is_name(cell) else "text"


def _read_line(text: str, surname_first: bool, whole_list: bool) -> Iterator[tuple[str, str]]:
    """Yield each piece of a line that should be a name, with any reason against it."""
    text = _REMARK.sub(" ", EMAIL.sub("", cells.ORCID.sub("", text)))
    text, *columns = text.strip(";\t| ").split("\t")
    for cell in filter(people.is_name, columns):
        yield cell, "without a header, only the first column is read"
    first, *others = [piece.strip() for piece in re.split(r"[;|]", text)]
    pieces = [first, *(piece for piece in others if piece and not _is_detail(piece.split(",")[0]))]
    if len(pieces) > 1 or whole_list:  # the semicolons part names, not a row's cells
        yield from ((it, "does not look like a name") for it in set(others) - {"", *pieces})
    for piece in pieces:
        try:
            parts = speaker_and_group(people.bare(piece))
            names = parts if len(parts) > 1 else _split(parts[0], surname_first)
            yield from ((name, "") for name in names)
        except BadInput as error:
            yield piece, str(error)


def _split(text: str, surname_first: bool) -> list[str]:
    """The names in a stretch without semicolons."""
    first, *others = name_parts(text) or [""]
    is_detail = _is_detail if is_full_name(first) else is_affiliation
    text = ", ".join([first, *(others := [part for part in others if not is_detail(part)])])
    listed = " and " in text or " & " in text
    names = people.split_names(text, partial(people.at_commas, pairs=listed))
    if len(names) > 1 and all(people.is_name(name) or is_full_name(name) for name in names):
        return names
    two = len(others) == 1 and is_full_name(first) and people.is_name(first)
    if two and not (surname_first or re.fullmatch(r"(?:\w\.[ -]?)+", others[0])):
        raise BadInput(f"the comma can be read in two ways: {_TWO_READINGS}")
    return [text]


def _is_detail(piece: str) -> bool:
    """Something said about the name before it: an institution, a role, an acronym or a number."""
    is_code = re.fullmatch(r"[A-Z]{3,5}|[\d\W]+", piece)
    return bool(is_code) or (is_affiliation(piece) and not people.is_name(piece))
