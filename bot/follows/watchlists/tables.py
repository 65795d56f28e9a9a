"""A spreadsheet with a header, from CSV, TSV or a workbook."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from bot.authors.typed import ET_AL, comma_parts, unescaped
from bot.authors.vocabulary import is_full_name
from bot.errors import BadInput
from bot.follows.watchlists import cells, people
from bot.follows.watchlists.columns import (
    Column,
    find_columns,
    heading_key,
    is_detail_heading,
    is_vague,
)
from bot.follows.watchlists.watchlist import (
    FileFormat,
    Refusal,
    Row,
    Watchlist,
    check_count,
    limited,
)
from bot.messages import MAX_FILE_BYTES
from bot.text.folding import one_line, words
from bot.text.taxonomy import ARCHIVES
from storage.records import Wish

HEADER_WITHIN = 30  # filled rows

T = TypeVar("T")
Record = tuple[int, str, dict[Column, str]]  # a person's line, its text, and its values

_TOO_WIDE = "more cells than the header has: put quotes around a value with a comma"
_AND_OTHERS = re.compile(r"(?:and )?others|et\.? al\.?|\.{3}|…")

# The default of 128 kB is less than a prolific author's row in an export.
csv.field_size_limit(MAX_FILE_BYTES)


def split_table(text: str) -> list[Row]:
    """The filled rows, split at the delimiter that gives the best header; none without a header."""
    if re.fullmatch(r'(?:"(?:[^"\n]|"")*+"\n*+){2,}+', text):
        # A spreadsheet that expected another delimiter saved each row as one cell.
        text = "\n".join(line[1:-1].replace('""', '"') for line in text.split("\n"))
    ratings = {
        mark: _best_header_score(list(islice(_rows(text, mark), HEADER_WITHIN))) for mark in ",;\t|"
    }
    delimiter = max(ratings, key=ratings.__getitem__)
    return limited(_rows(text, delimiter)) if ratings[delimiter][0] else []


def split_rows(text: str, rate: Callable[[Sequence[str]], int]) -> list[Row]:
    """The filled rows, split at the delimiter that gives the best rated row near the top."""

    def best(delimiter: str) -> int:
        return max((rate(r) for _, r in islice(_rows(text, delimiter), HEADER_WITHIN)), default=0)

    return limited(_rows(text, max(",;\t", key=best)))


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    number = 1
    for row in reader:
        if any(map(str.strip, row)):
            yield number, row
        number = reader.line_num + 1


def _best_header_score(rows: Sequence[Row]) -> tuple[int, int]:
    at = find_header(rows)
    return (0, 0) if at is None else _header_score(rows[at][1])


def _header_score(row: Sequence[str]) -> tuple[int, int]:
    return len(find_columns(row)), sum(bool(cell.strip()) for cell in row)


def find_header(rows: Sequence[Row]) -> int | None:
    """The header's index. A lone heading such as "Authors" may be a title above the real one."""
    for at, (_, row) in enumerate(rows[:HEADER_WITHIN]):
        known, filled = _header_score(row)
        # "Ann Lee,Professor" and "Author: Ann Lee" have a heading's word too.
        if known > 1 or (known and filled > 1 and not _is_record(row)):
            return at
    return None


def has_heading(rows: Sequence[Row]) -> bool:
    """Whether a row near the top has a heading for names, even over a single column."""
    return any(find_columns(row) for _, row in rows[:HEADER_WITHIN])


def refuse_nameless_header(lines: Sequence[tuple[int, str]]) -> None:
    """Raise BadInput for a table with no name column, lest it be read as a list."""
    for number, line in lines[:HEADER_WITHIN]:
        headings = [cell for cell in re.split(r"\([^()]*\)|[,;\t]", line) if cell.strip()]
        if len(headings) > 1 and any(map(is_detail_heading, headings)):
            raise BadInput(
                f"The header on line {number} has no name column. Call it Name, or use First name "
                "and Last name."
            )


def _is_record(row: Sequence[str]) -> bool:
    heading = row[find_columns(row)[Column.NAME][0]]
    doubtful = heading.strip().endswith(":") or (
        heading != row[0] and (is_vague(heading) or "researcher" in words(heading))
    )
    other = next((cell for cell in row if cell.strip() and cell != heading), "")
    return doubtful and people.is_name(other)


def read_table(header: Row, rows: Sequence[Row]) -> Watchlist:
    columns = _usable_columns(header, rows)
    records: list[Record] = []
    misshapen: list[Refusal] = []
    for number, row in rows:
        text = ", ".join(filter(None, map(str.strip, row)))
        if row == header[1] or text.startswith("# ") or not text.strip("-=:, "):
            continue
        if any(cell.strip() for cell in row[len(header[1]) :]):
            misshapen.append((number, text, _TOO_WIDE))
        else:
            values = {column: row[at].strip() for column, at in columns.items() if at < len(row)}
            records.append((number, text, values))
    heading = heading_key(header[1][columns[Column.NAME]]) if Column.NAME in columns else ""
    # Google Scholar puts semicolons between "Surname, Given"; PubMed, commas between names.
    by_commas = heading == "authors" and not any(";" in r[2].get(Column.NAME, "") for r in records)
    if any(heading_key(cell) == "title" for cell in header[1]) and heading.startswith("author"):
        records = [record for record in records if record[2].get(Column.NAME)]  # a work by nobody
    found = read_records(records, by_commas)
    return replace(found, refused=tuple(sorted((*found.refused, *misshapen))))


def read_records(records: Sequence[Record], by_commas: bool = False) -> Watchlist:
    """Turn records into wishes. A bad name, ORCID, id or category spoils nothing else."""
    wishes: list[tuple[int, Wish]] = []
    partial: list[tuple[int, Wish]] = []
    refused: list[Refusal] = []
    for number, text, values in records:
        pieces = _names_in(unescaped(_typed_name(values)), by_commas)
        check_count(len(wishes) + len(partial) + len(refused) + len(pieces))
        names = []
        for piece in pieces:
            try:
                names.append(_read_name(piece))
            except BadInput as error:
                refused.append((number, piece if len(pieces) > 1 else text, str(error)))
        details, faults = _read_details(values, len(pieces) > 1)
        if names:
            refused += [(number, text, f"{fault} (followed without it)") for fault in faults]
        (partial if faults else wishes).extend((number, replace(details, name=n)) for n in names)
    return Watchlist(tuple(wishes), (), tuple(refused), FileFormat.TABLE, tuple(partial))


def _usable_columns(header: Row, rows: Sequence[Row]) -> dict[Column, int]:
    number, headings = header
    usable = {}
    for column, positions in find_columns(headings).items():
        heading = headings[positions[0]]
        first, *twins = ([row[at] for _, row in rows if at < len(row)] for at in positions)
        if any(twin != first and any(twin) for twin in twins):
            raise BadInput(f'Line {number} has two columns headed "{heading}". Rename one of them.')
        if column is Column.NAME or not is_vague(heading) or any(map(_has_arxiv_value, first)):
            usable[column] = positions[0]
    return usable


def _has_arxiv_value(cell: str) -> bool:
    """Whether a column such as "Papers" or "Field" holds ids or categories, not counts or prose."""
    category = re.match(r"\s*([a-z-]+)([.-])[A-Za-z]", cell)
    return bool(
        re.search(r"\d{3}[.．]\d{4}|^\d.?\d{3},\d{4,5}$|[a-zA-Z]/\d{7}\b", cell)
        or (category and (category[1] in ARCHIVES or cell.split(",")[0].strip() in ARCHIVES))
    )


def _names_in(cell: str, by_commas: bool) -> list[str]:
    names: list[str] = []
    for piece in (piece for piece in cell.split(";") if one_line(piece).strip("*_")):
        parts = re.split(r",? and | & ", piece)
        if by_commas and "\n" not in piece:
            listed = [name for part in parts for name in comma_parts(ET_AL.sub("", part))]
            parts = listed if 2 * sum(map(is_full_name, listed)) > len(listed) else parts
        several = len(parts) > 1 and 2 * sum(map(people.is_name, parts)) > len(parts)
        names += parts if several else [piece]
    return [name.strip() for name in names if not _AND_OTHERS.fullmatch(name.strip())] or [cell]


def _read_name(typed: str) -> str:
    if "\n" in typed and ("," in typed or any(map(people.is_name, typed.split("\n")))):
        raise BadInput("the name runs over several lines: split the cell, or add a closing quote")
    return people.read_name(typed)


def _read_details(values: dict[Column, str], several: bool) -> tuple[Wish, list[str]]:
    """A wish without its name, and what was wrong with the cells that it lacks."""
    faults: list[str] = []

    def read(column: Column, reader: Callable[[str], T]) -> T:
        try:
            return reader(values.get(column, ""))
        except BadInput as error:
            faults.append(str(error).rstrip("."))
            return reader("")

    orcid = read(Column.ORCID, cells.read_orcid)
    if orcid and several:
        faults.append("one ORCID for several names")
    known = read(Column.PAPERS, cells.read_ids)
    categories = read(Column.CATEGORIES, cells.read_categories)
    return Wish("", categories=categories, orcid="" if several else orcid, known=known), faults


def _typed_name(found: dict[Column, str]) -> str:
    name, given, middle, surname = (
        found.get(column, "")
        for column in (Column.NAME, Column.GIVEN, Column.MIDDLE, Column.SURNAME)
    )
    middle = "" if cells.is_blank(middle) else middle
    # Beside only one of "First name" and "Surname", a "Name" that lacks it is the other half.
    half = "" if given and surname else given + surname
    lacking = half and not set(words(half)) & set(words(name))
    if name and lacking and (surname or not people.is_name(name)):
        return f"{given or name} {middle} {surname or name}"
    return name or f"{given} {middle} {surname}"
