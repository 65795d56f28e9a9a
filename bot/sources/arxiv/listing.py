"""The contents of any of arXiv's documents, and the errors in getting one."""

from dataclasses import dataclass
from datetime import date

from bot.errors import Failure
from storage.records import Paper, Source


@dataclass(frozen=True, slots=True)
class Sighting:
    """One record: a paper as a listing showed it on some day."""

    paper: Paper
    day: date  # the OAI-PMH datestamp, or the day of the feed or query reply
    announce_type: str = ""  # feeds only: new, cross, replace or replace-cross


@dataclass(frozen=True, slots=True)
class Listing:
    """One document: a page of a harvest, a daily feed, a query reply or an author page."""

    source: Source
    day: date  # the day on which the document says that it was made
    sightings: tuple[Sighting, ...]
    name: str = ""  # a feed's categories, or the person on an author page
    token: str = ""  # asks for a harvest's next page
    total: int | None = None  # how many papers match a query, listed here or not
    unreadable: int = 0  # records that were logged and left out
    passed_over: int = 0  # deleted records and blank entries
    left_out: tuple[str, ...] = ()  # the ids of unreadable records, where they have one
    sets: tuple[str, ...] = ()  # only in the answer to ListSets

    @property
    def size(self) -> int:
        """How many records arXiv sent, of use or not."""
        return len(self.sightings) + self.unreadable + self.passed_over


class ArxivError(Failure):
    """arXiv did not give us what we asked for."""


class Forbidden(ArxivError):
    """arXiv answered 403, and counts further requests as an attack."""


class Offline(ArxivError):
    """The settings forbid contacting arXiv."""


class Unreadable(ArxivError):
    """A document cannot be used."""


class Unserved(Unreadable):
    """arXiv failed in a way that one bad record can cause. A request for other records may work."""


class TooSlow(Unserved):
    """We, or arXiv's CDN, gave up waiting for a reply."""


class TooLarge(Unserved):
    """A reply is over one of our limits, as one with many collaborations' papers can be."""


class OaiRefusal(Unreadable):
    """One of OAI-PMH's own errors, which come with HTTP 200."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(f"it is the OAI-PMH error {code}: {reason}")
        self.code = code
