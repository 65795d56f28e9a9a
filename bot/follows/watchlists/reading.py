"""Telling what a file is from its content: pasted text has no useful name."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.authors.typed import unescaped
from bot.errors import BadInput
from bot.follows.watchlists import (
    bibliographies,
    export,
    files,
    lists,
    markdown,
    members,
    people,
    profiles,
    references,
    tables,
)
from bot.follows.watchlists.columns import heading_key
from bot.follows.watchlists.watchlist import FileFormat, Row, Watchlist, check_count
from bot.messages import File
from bot.text.folding import clip, one_line, unwrapped

MOST_FROM_PAPERS = 500  # a table of papers with more authors is a library, not a list to follow

_MARKUP = re.compile(r'\s*(?:<(?:!doctype|html|\?xml)|\{\s*"|\[\s*[{"])', re.IGNORECASE)
_CODE_FENCE = re.compile(r"^```[a-z]*$", re.MULTILINE)  # around text pasted from a chat


def read_watchlist(file: File, person: str = "") -> Watchlist:
    """Read the follows in a file of any format. `person` says whose profile page it is."""
    files.check_size(file.content)
    if file.content.startswith(files.ZIP):
        found = _read_workbook(files.read_sheets(file.content), person)
    else:
        found = _read_text(files.decode(file.content), person)
    if not (found.wishes or found.offered or found.refused or found.form is FileFormat.EXPORT):
        raise BadInput("There are no names in that file.")
    check_count(len(found.wishes) + len(found.refused))
    refused = ((at, clip(one_line(text), 100), why) for at, text, why in found.refused)
    return replace(found, refused=tuple(refused))


def _read_text(text: str, person: str) -> Watchlist:
    text = _CODE_FENCE.sub("", text)
    if not text.strip():
        raise BadInput("That file is empty.")
    if bibliography := references.read_references(text):
        return bibliographies.offer(bibliography)
    if _MARKUP.match(text):
        raise BadInput("That is HTML, XML or JSON. Give the names as plain text or CSV.")
    table = _read_rows(tables.split_table(text))
    if table and table.form is FileFormat.EXPORT:  # its text is exact, whatever it looks like
        return table
    if members.is_member_list(text):
        return members.read_members(text)
    if (plain := markdown.without_links(unescaped(text))) != text:
        table = _read_rows(tables.split_table(plain))
    if table:
        return table
    lines = files.numbered_lines(plain)
    if profiles.is_profile(lines):
        if person or not profiles.is_only_names(lines):
            return profiles.read_profile(lines, person)
        lines = profiles.without_headings(lines)
    tables.refuse_nameless_header(lines)
    return lists.read_list(lines)


def _read_rows(rows: Sequence[Row]) -> Watchlist | None:
    at = tables.find_header(rows)
    if at is None:
        return None
    read = export.read_export if export.is_export(rows[at][1]) else tables.read_table
    found = read(rows[at], rows[at + 1 :])
    if len({wish.name for _, wish in found.wishes}) > MOST_FROM_PAPERS and _is_of_papers(rows[at]):
        return bibliographies.offer(references.read_paper_table(rows[at], rows[at + 1 :]))
    above = [
        (n, row[0], "above the header") for n, row in rows[:at] if people.is_proper_name(row[0])
    ]
    return replace(found, refused=(*above, *found.refused))


def _is_of_papers(header: Row) -> bool:
    keys = set(map(heading_key, header[1]))
    return "title" in keys and bool(keys & {"author", "authors"}) and "name" not in keys


def _read_workbook(sheets: dict[str, list[Row]], person: str) -> Watchlist:
    filled = [title for title, rows in sheets.items() if rows]
    if not filled:
        raise BadInput("That workbook is empty.")
    first, *others = [title for title in filled if tables.has_heading(sheets[title])] or filled
    found = _read_rows(sheets[first]) or _read_as_text(sheets[first], person)
    unread = ((1, f"Sheet {title}", f'only the sheet "{first}" was read') for title in others)
    return replace(found, refused=(*found.refused, *unread))


def _read_as_text(rows: Sequence[Row], person: str) -> Watchlist:
    """A sheet without a header. Empty rows become one blank line, however many there are."""
    lines: dict[int, str] = {}
    for number, row in rows:
        if number > 1:
            lines.setdefault(number - 1, "")
        lines[number] = "\t".join(unwrapped(cell) for cell in row if cell)
    found = _read_text("\n".join(lines.values()), person)
    row_of = [0, *lines]
    return replace(
        found,
        wishes=tuple((row_of[line], wish) for line, wish in found.wishes),
        partial=tuple((row_of[line], wish) for line, wish in found.partial),
        refused=tuple((row_of[line], text, why) for line, text, why in found.refused),
    )
