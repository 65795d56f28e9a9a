"""A spreadsheet with a header, from CSV, TSV or a workbook."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from bot.errors import BadInput
from bot.follows.watchlists import cells, people, watchlist
from bot.follows.watchlists.columns import Column, find_columns, is_vague
from bot.follows.watchlists.watchlist import FileFormat, Refusal, Row, Watchlist, limited
from bot.messages import MAX_FILE_BYTES
from bot.text.folding import unwrapped, words
from bot.text.taxonomy import ARCHIVES
from storage.records import Wish

HEADER_WITHIN = 30  # filled rows

Record = tuple[int, str, dict[Column, str]]  # a person's line, its text, and its values

_DETAILS: dict[Column, Callable[[str], object]] = {
    Column.ORCID: cells.read_orcid,
    Column.KNOWN: cells.read_ids,
    Column.CATEGORIES: cells.read_categories,
}
_TOO_WIDE = "more cells than the header has: put quotes around a value with a comma"

# The default of 128 kB is less than a prolific author's row in an export.
csv.field_size_limit(MAX_FILE_BYTES)


def _name_headings(row: Sequence[str]) -> int:
    """Count a header's known columns. A lone "Authors" may be a title above the real one."""
    columns, filled = find_columns(row), [cell.strip() for cell in row if cell.strip()]
    if len(columns) != 1 or len(filled) == 1:
        return len(columns) * (len(filled) > 1)
    # "Ann Lee,Professor" and "Author: Ann Lee" have a heading's word too.
    heading = row[columns[Column.NAME][0]].strip()
    role = heading != row[0].strip() and (is_vague(heading) or "researcher" in words(heading))
    other = next((cell for cell in filled if cell != heading), "")
    return int(not ((role or heading.endswith(":")) and people.is_name(other)))


def split_table(
    text: str, rate: Callable[[Sequence[str]], int] = _name_headings, marks: str = ",;\t|"
) -> list[Row]:
    """The filled rows, split at the delimiter that gives the best header; none without a header."""
    if re.fullmatch(r'(?:"(?:[^"\n]|"")*+"\n*+){2,}+', text):
        # A spreadsheet that expected another delimiter saved each row as one cell.
        text = "\n".join(line[1:-1].replace('""', '"') for line in text.split("\n"))
    if text.startswith("PT\t"):  # Web of Science leaves a title's quotes as they are
        text = re.sub(r'(?<=\t)"(?=[^"\t]*\t)', "“", text)

    def rating(mark: str) -> tuple[int, int]:
        rated = ((rate(row), len(row)) for _, row in islice(_rows(text, mark), HEADER_WITHIN))
        return max(rated, default=(0, 0))

    delimiter = max(marks, key=rating)
    return limited(_rows(text, delimiter)) if rating(delimiter)[0] else []


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    number = 1
    for row in reader:
        if any(map(str.strip, row)):
            yield number, row
        number = reader.line_num + 1


def find_header(rows: Sequence[Row]) -> int | None:
    return next((at for at, (_, r) in enumerate(rows[:HEADER_WITHIN]) if _name_headings(r)), None)


def as_lines(rows: Sequence[Row]) -> list[watchlist.Line]:
    return [(number, "\t".join(map(unwrapped, row))) for number, row in rows]


def body(header: Row, rows: Sequence[Row]) -> tuple[list[Row], list[Refusal]]:
    """Return the rows that hold values, and a refusal for each that does not fit the header."""
    fitting, refused = [], []
    for number, row in rows:
        if row == header[1] or (text := _shown(row)).startswith("# ") or not text.strip("-=:, "):
            continue
        if any(cell.strip() for cell in row[len(header[1]) :]):
            refused.append((number, text, _TOO_WIDE))
        else:
            fitting.append((number, row))
    return fitting, refused


def _shown(row: Sequence[str]) -> str:
    return ", ".join(filter(None, map(str.strip, row)))


def records(header: Row, rows: Sequence[Row]) -> tuple[list[Record], list[Refusal]]:
    columns = _usable_columns(header, rows)
    rows, refused = body(header, rows)
    found = [
        (number, _shown(row), {it: row[at].strip() for it, at in columns.items() if at < len(row)})
        for number, row in rows
    ]
    return found, refused


def read_records(records: Iterable[Record], refused: list[Refusal], form: FileFormat) -> Watchlist:
    """Turn records into wishes. A bad name, ORCID, id or category spoils nothing else."""
    wishes: list[tuple[int, Wish]] = []
    for number, text, values in records:
        pieces = people.split_names(_typed_name(values)) or [""]
        watchlist.check_count(len(wishes) + len(refused) + len(pieces))
        read = [(piece, *people.name_or_reason(piece)) for piece in pieces]
        refused += [(number, it if len(read) > 1 else text, why) for it, _, why in read if why]
        if names := [name for _, name, why in read if not why]:
            details, faults = _read_details(values, len(pieces) > 1)
            refused += [(number, text, f"{fault} (followed without it)") for fault in faults]
            wishes += [(number, Wish(name, **details)) for name in names]
    refused.sort(key=lambda refusal: refusal[0])
    return Watchlist(tuple(wishes), (), tuple(refused), form)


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


def _read_details(values: dict[Column, str], several: bool) -> tuple[dict[str, Any], list[str]]:
    """Return a wish's options, and what was wrong with the cells that they lack."""
    details, faults = {}, []
    for column in filter(values.get, _DETAILS):
        try:
            details[column.name.lower()] = _DETAILS[column](values[column])
        except BadInput as error:
            faults.append(str(error).rstrip("."))
    if several and details.pop("orcid", ""):
        faults.append("one ORCID for several names")
    return details, faults


def _typed_name(found: dict[Column, str]) -> str:
    name, given, middle, surname = (found.get(column, "") for column in list(Column)[:4])
    middle = "" if cells.is_blank(middle) else middle
    # Beside only one of "First name" and "Surname", a "Name" that lacks it is the other half.
    half = "" if given and surname else given + surname
    lacking = half and not set(words(half)) & set(words(name))
    if name and lacking and (surname or not people.is_name(name)):
        return f"{given or name} {middle} {surname or name}"
    return name or f"{given} {middle} {surname}"
