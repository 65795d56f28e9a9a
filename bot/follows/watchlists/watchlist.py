"""What was read from a file."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import islice
from typing import NamedTuple, TypeVar

from bot.errors import BadInput
from storage.records import Wish

T = TypeVar("T")

MAX_ENTRIES = 50_000  # whether or not they can be read
_HEADINGS = 100  # lines or rows that a file may have besides

Line = tuple[int, str]  # with its number
Refusal = tuple[int, str, str]  # the line's number, its text and the reason
Row = tuple[int, list[str]]  # the line on which a table's row starts, and its cells


def check_count(entries: int) -> None:
    if entries > MAX_ENTRIES:
        raise BadInput(f"An import has at most {MAX_ENTRIES:,} entries. Split the file.")


def limited(pieces: Iterable[T]) -> list[T]:
    """Collect a file's lines, rows or records, refusing too many before any is parsed."""
    found = list(islice(pieces, MAX_ENTRIES + _HEADINGS + 1))
    check_count(len(found) - _HEADINGS)
    return found


class ExportedSetting(NamedTuple):
    """A row of an export that is no follow."""

    kind: str  # "setting", or "ping" for the role of the follow that it names
    name: str
    value: str


class FileFormat(StrEnum):
    LIST = auto()
    TABLE = auto()
    EXPORT = auto()
    PROFILE = auto()
    BIBLIOGRAPHY = auto()


@dataclass(frozen=True, slots=True)
class Watchlist:
    """The follows that a file asks for, and what could not be read."""

    wishes: tuple[tuple[int, Wish], ...]  # each with its line; a repeated name is repeated here
    offered: tuple[Wish, ...]  # followed only on request, most frequent first
    refused: tuple[Refusal, ...]
    form: FileFormat
    choices: tuple[tuple[int, ExportedSetting], ...] = ()
