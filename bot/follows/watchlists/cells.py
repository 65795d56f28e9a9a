"""The values that can stand beside a name: an ORCID, papers and categories."""

import re
import unicodedata

from bot.errors import BadInput
from bot.text.categories import parse_category
from bot.text.folding import clip
from bot.text.ids import parse_ref

OPENALEX_AUTHOR = re.compile(
    r"(?:(?:https?://)?(?:\w+\.)?openalex\.org/(?:authors/|people/)?|openalex:)?(A\d{1,12})"
    r"(?:[/?#]\S*)?",
    re.IGNORECASE | re.ASCII,
)
ORCID = re.compile(
    r"(?:(?:https?://)?(?:www\.)?(?:orcid\.org|arxiv\.org/a)/|orcid:?\s*)?"
    r"(\d{4})[-–\s]?(\d{4})[-–\s]?(\d{4})[-–\s]?(\d{3}[\dX])(?:/|\.html)?",
    re.IGNORECASE | re.ASCII,
)
_ARXIV_AUTHOR = re.compile(r"(?:(?:https?://)?arxiv\.org/a/)?([a-z_-]+_[a-z]_\d+)(?:/|\.html)?")
_AS_NUMBER = re.compile(r"^\s*(\d)[,. ]?(\d{3})[.,](\d{4,5})\s*$")  # "2.501,19393" in a sheet
_NOTHING = frozenset({"", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "none", "null", "nan"})


def is_blank(cell: str) -> bool:
    return cell.strip().casefold() in _NOTHING


def read_orcid(cell: str) -> str:
    """An ORCID or an arXiv author identifier, bare."""
    cell = cell.strip().lstrip("'")
    if is_blank(cell) or cell == "0000-0000-0000-0000":  # CSRankings' mark for none
        return ""
    if author := _ARXIV_AUTHOR.fullmatch(cell.lower()):
        return author[1]
    if not (orcid := ORCID.fullmatch(cell)):
        raise BadInput(f'"{clip(cell, 40)}" is not an ORCID such as 0000-0002-1825-0097')
    digits = "".join(orcid.groups()).upper()
    total = 0
    for digit in digits[:-1]:
        total = (total + int(digit)) * 2
    if digits[-1] != "0123456789X"[(12 - total) % 11]:
        raise BadInput(f'the ORCID "{cell}" is mistyped: its check digit is wrong')
    return "-".join(orcid.groups()).upper()


def read_ids(cell: str) -> tuple[str, ...]:
    cell = re.sub(r"(?i)arxiv:?\s+", "arXiv:", cell)
    cell = _AS_NUMBER.sub(r"\1\2.\3", unicodedata.normalize("NFKC", cell))
    return tuple(dict.fromkeys(map(_read_id, _items(cell))))


def _read_id(item: str) -> str:
    if number := re.fullmatch(r"(\d{3,4})\.(\d+)", item):
        month, serial = number.groups()
        if len(month) < 4 or len(serial) < (4 if month < "1501" else 5):
            raise BadInput(
                f'"{clip(item, 40)}" is too short for an arXiv id; spreadsheets drop zeros, '
                "unless the id is written as arXiv:2501.10000"
            )
    if ref := parse_ref(item):
        return ref.id
    raise BadInput(f'"{clip(item, 40)}" is not an arXiv id')


def read_categories(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(parse_category, _items(cell))))


def _items(cell: str) -> list[str]:
    items = (item.strip("'\"[]") for item in re.split(r"[\s,;|]+", cell))
    return [item for item in items if not is_blank(item) and item != "and"]
