"""What was read from a file."""

from dataclasses import dataclass
from enum import StrEnum, auto

from storage.records import Wish

Refusal = tuple[int, str, str]  # the line's number, its text and the reason
Row = tuple[int, list[str]]  # the line on which a table's row starts, and its cells


class Form(StrEnum):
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
    form: Form
    partial: tuple[tuple[int, Wish], ...] = ()  # followed too, but without a cell that was refused
