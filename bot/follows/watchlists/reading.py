"""Telling what a file is from its content: pasted text has no useful name."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.authors.typed import unescaped
from bot.authors.vocabulary import SUBJECTS
from bot.errors import BadInput
from bot.follows.watchlists import export, files, lists, members, profiles, references, tables
from bot.follows.watchlists.bibliographies import in_one_spelling, offer
from bot.follows.watchlists.columns import Column, find_columns, is_of_papers
from bot.follows.watchlists.markdown import without_links
from bot.follows.watchlists.people import is_proper_name
from bot.follows.watchlists.watchlist import FileFormat, Row, Watchlist, check_count, limited
from bot.messages import File
from bot.text.folding import clip, one_line, words

MOST_FROM_PAPERS = 500  # a table of papers with more authors is a library, not a list to follow

_MARKUP = re.compile(r'\s*(?:<(?:!doctype|html|\?xml)|\{\s*"|\[\s*[{"])', re.IGNORECASE)
_CITATION = re.compile(r"^```\w*\s*@\w+\{(?:[^`]|`(?!``))*+```", re.MULTILINE)


def read_watchlist(file: File, person: str = "") -> Watchlist:
    """Read the follows in a file of any format. `person` says whose profile page it is."""
    if file.content.startswith(files.ZIP):
        found = _read_workbook(files.read_sheets(file.content))
    else:
        found = _read_text(files.decode(file.content), person)
    if not (found.wishes or found.offered or found.refused or found.form is FileFormat.EXPORT):
        raise BadInput("There are no names in that file.")
    check_count(len(found.wishes) + len(found.refused))
    wishes = [*found.offered, *(wish for _, wish in found.wishes)]
    files.check_accents(file.content, (wish.name for wish in wishes), found.refused)
    refused = ((at, clip(one_line(text), 100), why) for at, text, why in found.refused)
    return replace(found, refused=tuple(refused))


def _read_text(text: str, person: str) -> Watchlist:
    page = _CITATION.sub(lambda block: "\n" * block[0].count("\n"), text)  # says how to cite it
    text = files.CODE_FENCE.sub("", page if "\n" in page.strip() else text)
    if not text.strip():
        raise BadInput("That file is empty.")
    if bibliography := references.read_references(text):
        return offer(bibliography)
    if _MARKUP.match(text):
        raise BadInput("That is HTML, XML or JSON. Give the names as plain text or CSV.")
    if advice := references.other_format(text):
        raise BadInput(advice)
    rows = tables.split_table(text)
    if (at := tables.find_header(rows)) is not None and export.is_export(rows[at][1]):
        return _read_table(rows, at)  # its text is exact, whatever it looks like
    if members.is_member_list(text):
        return members.read_members(text)
    if (plain := without_links(unescaped(text))) != text:
        at = tables.find_header(rows := tables.split_table(plain))
    if at is not None:
        return _read_table(rows, at)
    lines = limited(files.numbered_lines(plain))
    if profiles.is_profile(lines):
        if person or not profiles.is_only_names(lines):
            return profiles.read_profile(lines, person)
        lines = [(number, line) for number, line in lines if not profiles.section_of(line)]
    return lists.read_list(lines)


def _read_table(rows: Sequence[Row], at: int) -> Watchlist:
    header, body = rows[at], rows[at + 1 :]
    if export.is_export(header[1]):
        found = export.read_export(header, body)
    elif not is_of_papers(header[1]):
        found = tables.read_records(*tables.records(header, body), FileFormat.TABLE)
        titles = sum(not SUBJECTS.isdisjoint(words(wish.name)) for _, wish in found.wishes)
        if titles > max(1, len(found.wishes) // 3):  # Notion heads a column of titles "Name"
            raise BadInput(
                "Those names read as titles. Head the column Title, and import as likes."
            )
    else:
        papers = references.read_paper_table(header, body)
        entries = in_one_spelling(papers.entries)
        if len({name for entry in entries for name in entry.authors}) > MOST_FROM_PAPERS:
            return offer(papers)
        records, _ = tables.records(header, body)
        for (_, _, values), entry in zip(records, entries, strict=True):
            values[Column.NAME], values[Column.ORCID] = "; ".join(entry.authors), ""
            values[Column.KNOWN] = f"{entry.paper} {values.get(Column.KNOWN, '')}"
        authored = (record for record in records if record[2][Column.NAME])
        found = tables.read_records(authored, list(papers.unread), FileFormat.TABLE)
    firsts = ((number, row[0]) for number, row in rows[:at] if row[0] != "SEARCH QUERY")  # Embase's
    named = (it for it in firsts if any(map(is_proper_name, (it[1], it[1].split(",")[0]))))
    above = [(number, cell, "above the header") for number, cell in named]
    return replace(found, refused=(*above, *found.refused))


def _read_workbook(sheets: dict[str, list[Row]]) -> Watchlist:
    filled = [title for title, rows in sheets.items() if rows]
    if not filled:
        raise BadInput("That workbook is empty.")
    top = tables.HEADER_WITHIN
    headed = [title for title in filled if any(find_columns(row) for _, row in sheets[title][:top])]
    first, *others = headed or filled
    at = tables.find_header(rows := sheets[first])
    found = lists.read_list(tables.as_lines(rows)) if at is None else _read_table(rows, at)
    unread = ((1, f"Sheet {title}", f'only the sheet "{first}" was read') for title in others)
    return replace(found, refused=(*found.refused, *unread))
