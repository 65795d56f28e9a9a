"""Plain records: what the rest of Byline gives to storage and gets back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum


class Source(IntEnum):
    """Where metadata came from, poorest first."""

    FEED = 1
    API = 2
    OAI = 3


@dataclass(frozen=True, slots=True)
class Paper:
    """One version of a paper, in arXiv's own text: TeX kept, whitespace collapsed."""

    id: str
    version: int
    title: str
    author_line: str
    abstract: str = ""
    categories: tuple[str, ...] = ()  # primary first
    comments: str = ""  # always empty from Source.FEED, where empty means unknown
    journal_ref: str = ""
    doi: str = ""
    withdrawn: bool = False
    submitted: Mapping[int, datetime] = field(default_factory=dict)  # by version, where known
    source: Source = Source.OAI
