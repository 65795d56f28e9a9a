"""What was read from a file."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from storage.records import Wish

Refusal = tuple[int, str, str]  # the line's number, its text and the reason
Row = tuple[int, list[str]]  # the line on which a table's row starts, and its cells


class Choice(NamedTuple):
    """A row of an export that is no follow."""

    kind: str  # "setting", or "ping" for the role of the follow that it names
    name: str
    value: str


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
    choices: tuple[tuple[int, Choice], ...] = ()
