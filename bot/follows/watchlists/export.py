"""The export: CSV that restores every follow exactly. docs/formats.md defines the format.

Old exports must always import, so columns may be added but never renamed or reinterpreted.
"""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import quote, unquote

from bot.errors import BadInput
from bot.follows.keys import key_of
from bot.follows.watchlists import cells
from bot.follows.watchlists.columns import heading_key
from bot.follows.watchlists.watchlist import ExportedSetting, FileFormat, Refusal, Row, Watchlist
from bot.messages import MAX_NAME
from bot.text.dois import parse_id
from bot.text.folding import clip
from storage.paper_ids import is_arxiv
from storage.records import About, FollowKind, Wish

COLUMNS = (
    "kind", "name", "label", "categories", "anyone", "group", "orcid", "member",
    "known", "confirmed", "rejected", "publications", "coauthors", "interests",
)  # fmt: skip
_LATER_COLUMNS = (*About._fields, "openalex", "unchosen")

# Spreadsheets that split at semicolons would start a new cell, perhaps a formula, after one.
_RESERVED = re.compile(r"[%|;]|\A | \Z|[^ -~]")
_DATE_OR_TRUTH = re.compile(
    r"(?:true|false)\Z|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d",
    re.IGNORECASE,
)
_YES, _NO = ("yes", "true", "1"), ("no", "false", "0", "")


def write_export(wishes: Sequence[Wish], choices: Iterable[ExportedSetting] = ()) -> bytes:
    # A list that needs none of the later columns is written as it always was.
    needs_more = any(any(wish.about) or wish.profiles or wish.unchosen for wish in wishes)
    columns = (*COLUMNS, *_LATER_COLUMNS) if needs_more else COLUMNS
    rows = sorted(map(_write_row, wishes), key=lambda row: (row[0], row[1].casefold(), row))
    # A setting's value is in the column `label`.
    rows += [_guarded(map(_escape, setting)) + [""] * len(columns) for setting in choices]
    text = io.StringIO()
    csv.writer(text).writerows([columns, *(row[: len(columns)] for row in rows)])
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _write_row(wish: Wish) -> list[str]:
    row = (
        wish.kind.value,
        _escape(wish.name),
        _escape(wish.label),
        _join(wish.categories),
        "yes" if wish.anyone else "no",
        _escape(wish.group),
        _escape(wish.orcid),
        wish.member and f"user:{_escape(wish.member)}",  # a Discord id would be rounded as a number
        *map(_write_papers, (wish.known, wish.confirmed, wish.rejected)),
        _join(wish.publications),
        _join(f"{name} ({shared})" for name, shared in wish.coauthors),
        _join(wish.interests),
        *(_escape(said) if isinstance(said, str) else _join(said) for said in wish.about),
        _join(key if theirs else f"not {key}" for key, theirs in wish.profiles),
        _write_papers(wish.unchosen),
    )
    return _guarded(row)


def _guarded(row: Iterable[str]) -> list[str]:
    """Mark as text each cell that a spreadsheet could take for a formula, a number or a date."""
    return [f"'{c}" if c and (not c[0].isalpha() or _DATE_OR_TRUTH.match(c)) else c for c in row]


def _write_papers(ids: Sequence[str]) -> str:
    return _join(f"arXiv:{id}" if is_arxiv(id) else id for id in ids)


def _read_papers(cell: str) -> tuple[str, ...]:
    ids: list[str] = []
    for item in cell.split("|"):
        ref = parse_id(item)
        ids += [ref.id] if ref and not is_arxiv(ref.id) else cells.read_ids(item)
    return tuple(dict.fromkeys(ids))


def _escape(text: str) -> str:
    def coded(found: re.Match[str]) -> str:
        letter = found[0]
        plain = letter.isprintable() and not letter.isascii()
        return letter if plain else quote(letter, errors="surrogatepass")

    return _RESERVED.sub(coded, text)


def _unescape(text: str) -> str:
    try:
        return unquote(text.strip(), errors="surrogatepass")
    except UnicodeDecodeError:  # a "%" that someone typed into the file
        return text.strip()


def _join(items: Iterable[str]) -> str:
    return " | ".join(_escape(item) or "%" for item in items)


def _split(cell: str) -> tuple[str, ...]:
    items = filter(None, map(str.strip, cell.split("|")))
    return tuple("" if item == "%" else _unescape(item) for item in items)


def is_export(header: Sequence[str]) -> bool:
    keys = set(map(heading_key, header))
    return {"kind", "name"} <= keys and bool(keys & {"anyone", "known", "confirmed", "rejected"})


def read_export(header: Row, rows: Sequence[Row]) -> Watchlist:
    keys = [heading_key(cell) for cell in header[1]]
    wishes: list[tuple[int, Wish]] = []
    choices: list[tuple[int, ExportedSetting]] = []
    refused: list[Refusal] = []
    for number, row in rows:
        if row == header[1]:  # two exports joined
            continue
        found = dict.fromkeys((*COLUMNS, *_LATER_COLUMNS), "") | {
            key: cell.strip().removeprefix("'") for key, cell in zip(keys, row, strict=False)
        }
        if (kind := found["kind"].lower()) in ("setting", "ping"):
            name, value = _unescape(found["name"]), _unescape(found["label"])
            choices.append((number, ExportedSetting(kind, name, value)))
            continue
        try:
            wishes.append((number, _read_row(found)))
        except BadInput as error:
            refused.append((number, ", ".join(filter(None, row)), str(error)))
    return Watchlist(tuple(wishes), (), tuple(refused), FileFormat.EXPORT, choices=tuple(choices))


def _read_row(row: Mapping[str, str]) -> Wish:
    kind = row["kind"].lower() or FollowKind.AUTHOR
    if kind not in tuple(FollowKind):
        raise BadInput(f'the kind is "{clip(kind, 40)}", and must be author or topic')
    if row["anyone"].lower() not in _YES + _NO:
        raise BadInput(f'anyone is "{clip(row["anyone"], 40)}", and must be yes or no')
    wish = Wish(
        name=_unescape(row["name"]),
        kind=FollowKind(kind),
        label=_unescape(row["label"]),
        categories=cells.read_categories(row["categories"]),
        anyone=row["anyone"].lower() in _YES,
        group=_unescape(row["group"]),
        orcid=cells.read_orcid(row["orcid"]),
        member=_unescape(row["member"].removeprefix("user:")),
        known=_read_papers(row["known"]),
        confirmed=_read_papers(row["confirmed"]),
        rejected=_read_papers(row["rejected"]),
        publications=_split(row["publications"]),
        coauthors=tuple(map(_read_coauthor, _split(row["coauthors"]))),
        interests=_split(row["interests"]),
        about=About(
            _unescape(row["position"]),
            _unescape(row["biography"]),
            *(_split(row[column]) for column in ("grants", "education", "awards")),
        ),
        profiles=tuple(sorted(dict(map(_read_profile, _split(row["openalex"]))).items())),
        unchosen=_read_papers(row["unchosen"]),
    )
    if len(wish.name) > MAX_NAME:
        raise BadInput(f"a name has at most {MAX_NAME} characters")
    key_of(wish)  # raises BadInput unless it is a name or a topic
    return wish


def _read_profile(item: str) -> tuple[str, bool]:
    key = item.removeprefix("not ")
    if not (found := cells.OPENALEX_AUTHOR.fullmatch(key)):
        raise BadInput(f'"{clip(key, 40)}" is not an OpenAlex author id such as A5025255782')
    return found[1].upper(), key == item


def _read_coauthor(item: str) -> tuple[str, int]:
    counted = re.fullmatch(r"(.*) \(([0-9]{1,9})\)", item, re.DOTALL)
    return (counted[1], int(counted[2])) if counted else (item, 1)
