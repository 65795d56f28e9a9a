"""A list of one name a line, as typed or pasted."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.authors.typed import EMAIL, comma_parts, name_parts, speaker_and_group
from bot.authors.vocabulary import is_affiliation, is_full_name
from bot.errors import BadInput
from bot.follows.watchlists import cells, people
from bot.follows.watchlists.watchlist import FileFormat, Refusal, Watchlist, check_count, limited
from bot.text.folding import unwrapped
from storage.records import Wish

_MARKER = re.compile(
    r"^(?:[-–—*+•◦▪▫●○■‣⁃·>\uf0b7]\s*|\(?\d{1,6}(?:[.):,;]\s*|\s+)|\[[ xX]?\]\s*)+"
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
_RULE = re.compile(r"[-=_*~\s,;|]*")
_BRACKETS = re.compile(r"\([^()]*\)")
_REMARK = re.compile(r"\s[-–—]+\s.*|\bhttps?://\S+|\bet al\b\.?")
_AND = re.compile(r",?\s+(?:and|&)\s+")
_HEADER = re.compile(r"(?:full )?name(?: \(.*\))?", re.IGNORECASE)
_TWO_READINGS = 'write one person as "Given Surname", and put semicolons between people'


def read_list(lines: Sequence[tuple[int, str]]) -> Watchlist:
    entries = [
        (number, line, text)
        for number, line in lines
        if not _RULE.fullmatch(text := _COMMENT.sub("", _tidy(line)))
    ]
    texts = [_unquoted(_MARKER.sub("", text)) for _, _, text in entries]
    if len(texts) > 1 and all(re.fullmatch(r"\w+[,\t]\w+", text) for text in texts):
        raise BadInput(
            "Cannot tell which column holds the surnames. Add a header, such as "
            "First name,Last name."
        )
    if len(texts) > 1 and all(map(_is_row, texts)):
        texts = [re.sub(r"[,;](?=\S)", "\t", text) for text in texts]
    header = next((at for at, text in enumerate(texts[:5]) if _HEADER.fullmatch(text)), None)
    surname_first = header is not None or 2 * sum(map(_is_inverted, texts)) > len(texts)
    marked = [bool(_MARKER.match(text)) for _, _, text in entries]
    titles = header or int(len(entries) > 2 and all(marked[1:]) and not marked[0])

    wishes: list[tuple[int, Wish]] = []
    partial: list[tuple[int, Wish]] = []
    refused: list[Refusal] = []
    for at, ((number, line, _), text) in enumerate(zip(entries, texts, strict=True)):
        if people.is_heading(text) or at == header:
            continue
        if at < titles:
            refused.append((number, line, "looks like the list's title"))
            continue
        found = limited(_read_line(text, surname_first or text.startswith('"'), len(texts) == 1))
        check_count(len(wishes) + len(refused) + len(found))
        for piece, result in found:
            if isinstance(result, str):
                refused.append((number, piece if len(found) > 1 else line, result))
                continue
            try:
                wishes.append((number, replace(result, orcid=cells.read_orcid(result.orcid))))
            except BadInput as error:
                partial.append((number, replace(result, orcid="")))
                refused.append((number, line, f"{error} (followed without it)"))
    return Watchlist(tuple(wishes), (), tuple(refused), FileFormat.LIST, tuple(partial))


def _tidy(line: str) -> str:
    """With single spaces, and single tabs between cells."""
    return "\t".join(unwrapped(cell) for cell in line.split("\t") if cell.strip())


def _unquoted(text: str) -> str:
    """Turn a CSV row that begins with a quoted "Surname, Given" into cells between tabs."""
    if re.match(r'"[^"]*",', text):
        first, *others = next(csv.reader([text], skipinitialspace=True))
        return "\t".join([f'"{first}"', *others])
    return text


def _read_line(
    text: str, surname_first: bool, whole_list: bool
) -> Iterator[tuple[str, Wish | str]]:
    """Each piece of a line that should be a name, with its wish or the reason against it."""
    orcids = [found[0] for found in cells.ORCID.finditer(text)]
    text = _REMARK.sub("", _BRACKETS.sub(" ", EMAIL.sub("", cells.ORCID.sub("", text))))
    if re.fullmatch(r"[^\W\d]+\t[^\W\d]+\W*", text):
        yield text, "cannot tell which column is the surname: add a header"
        return
    text, *columns = text.strip(";\t| ").split("\t")
    for cell in filter(people.is_name, columns):
        yield cell, "without a header, only the first column is read"
    first, *others = [piece.strip() for piece in re.split(r"[;|]", text)]
    pieces = [first, *(piece for piece in others if piece and not _is_detail(piece))]
    if len(pieces) > 1 or whole_list:  # the semicolons part names, not a row's cells
        for piece in filter(_is_detail, others):
            yield piece, "does not look like a name"
    for piece in pieces:
        try:
            parts = speaker_and_group(people.bare(piece))
            names = parts if len(parts) > 1 else _split(parts[0], surname_first)
        except BadInput as error:
            yield piece, str(error)
            continue
        for name in names:
            try:
                alone = len(orcids) == len(pieces) == len(names) == 1
                yield name, Wish(people.read_name(name), orcid=orcids[0] if alone else "")
            except BadInput as error:
                yield name, str(error)


def _split(text: str, surname_first: bool) -> list[str]:
    """The names in a stretch without semicolons."""
    joined = _AND.split(text)
    if len(joined) > 1:
        if all(map(_is_inverted, joined)):
            return joined
        names = [name for part in joined for name in comma_parts(part)]
        if all(map(people.is_name, names)):
            return names
    parts = name_parts(text)
    parts[1:] = [
        part
        for part in parts[1:]
        if not (_is_detail(part) if is_full_name(parts[0]) else is_affiliation(part))
    ]
    if len(parts) > 2 and all(map(is_full_name, parts)):
        return [part.removeprefix("and ") for part in parts]
    if len(parts) == 2 and is_full_name(parts[0]) and people.is_name(parts[0]):
        initials = re.fullmatch(r"(?:\w\.[ -]?)+", parts[1])
        if not (surname_first or initials):
            raise BadInput(f"the comma can be read in two ways: {_TWO_READINGS}")
    return [", ".join(parts)]


def _is_detail(piece: str) -> bool:
    """Something said about the name before it: an institution, a role, an acronym or a number."""
    return is_affiliation(piece) or bool(re.fullmatch(r"[A-Z]{3,5}|[\d\W]+", piece))


def _is_row(text: str) -> bool:
    """Whether it is a full name and further cells, with no space after the delimiter."""
    cell = re.match(r"[^,;]+(?=[,;]\S)", text)
    return bool(cell and is_full_name(cell[0]))


def _is_inverted(text: str) -> bool:
    parts = comma_parts(text)
    return len(parts) > 1 and not is_full_name(parts[0])
