"""Plain records: what the rest of Byline gives to storage and gets back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import IntEnum, StrEnum, auto
from typing import Any, NamedTuple

from storage import paper_ids
from storage.addresses import channel_of


class Source(IntEnum):
    """Where metadata came from, poorest first."""

    OPENALEX = 0  # never for an arXiv id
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
    retracted: bool = False  # by its journal

    @property
    def url(self) -> str:
        return paper_ids.url(self.id)

    @property
    def pdf_url(self) -> str:
        """The PDF's address, or empty where there is none, as for a withdrawn version."""
        has_pdf = paper_ids.is_arxiv(self.id) and not self.withdrawn
        return paper_ids.pdf_url(self.id, self.version) if has_pdf else ""

    @property
    def order(self) -> tuple[int, int, int]:
        """A key that sorts papers from oldest to newest. It starts with the year and month."""
        if paper_ids.is_arxiv(self.id):
            return paper_ids.id_order(self.id)
        first = self.submitted.get(1)
        return (first.year, first.month, first.day) if first else (0, 0, 0)

    @property
    def year(self) -> int:
        """The year of the first version, or 0 where unknown."""
        return self.submitted[1].year if 1 in self.submitted else self.order[0]


class IndexedPaper(NamedTuple):
    """A paper with the names and words to index it by, which storage cannot work out."""

    paper: Paper
    names: Mapping[str, str]  # each author's name key, with the printed name
    words: str  # folded words that the raw text would not be found by


class Baseline(NamedTuple):
    """What the last listing said of a paper."""

    version: int
    withdrawn: bool
    published: bool
    fingerprint: int  # of its metadata, so that an unchanged record costs nothing


class ChangeKind(StrEnum):
    """What happened to a paper. Of several changes that wait, the earliest here is shown."""

    WITHDRAWN = auto()
    NEW = auto()
    REVISED = auto()
    PUBLISHED = auto()


class Change(NamedTuple):
    paper_id: str
    version: int
    kind: ChangeKind
    from_version: int | None
    day: date  # of the listing that showed it


class FollowKind(StrEnum):
    AUTHOR = auto()
    TOPIC = auto()


class About(NamedTuple):
    """What an imported profile says of a person, for their card."""

    position: str = ""
    biography: str = ""
    grants: tuple[str, ...] = ()
    education: tuple[str, ...] = ()
    awards: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Wish:
    """A person or topic to follow, with its options."""

    name: str  # as typed; a topic's phrase may be empty when it has categories
    kind: FollowKind = FollowKind.AUTHOR
    label: str = ""
    categories: tuple[str, ...] = ()
    anyone: bool = False
    group: str = ""
    orcid: str = ""  # or an arXiv author identifier
    member: str = ""  # the user who said "this is me"
    known: tuple[str, ...] = ()
    confirmed: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()
    publications: tuple[str, ...] = ()  # titles
    coauthors: tuple[tuple[str, int], ...] = ()  # with the number of shared papers
    interests: tuple[str, ...] = ()
    about: About = field(default=About(), compare=False)  # only shown: it decides nothing
    profiles: tuple[tuple[str, bool], ...] = ()  # OpenAlex author ids, and whether each is theirs
    unchosen: tuple[str, ...] = ()  # papers of the people who were offered, and not chosen
    choice_skipped: bool = False  # so nobody is reminded to say who is meant


class HistoryDue(IntEnum):
    """How a follow's earlier papers are still to be fetched."""

    NO = 0
    IN_BATCH = 1
    ALONE = 2  # its batch had more results than one reply holds


@dataclass(frozen=True, slots=True)
class Follow:
    """A wish as it is stored in one destination's list."""

    id: int
    destination: str
    key: str  # equal for two wishes that mean the same follow
    wish: Wish  # without known, confirmed and rejected, which are Evidence
    added_by: str
    history_due: HistoryDue
    history_total: int | None
    history_people: int | None

    @property
    def title(self) -> str:
        """What the destination calls it."""
        wish = self.wish
        return wish.label or wish.name or ", ".join(wish.categories)


class Evidence(StrEnum):
    """What is believed of a paper's author being the person followed, weakest first."""

    PRESUMED = auto()  # judged sure for a digest
    HISTORY = auto()  # found by a search for the name
    KNOWN = auto()
    CONFIRMED = auto()
    REJECTED = auto()


class Outcome(StrEnum):
    """What has become of a match."""

    UNREAD = auto()  # only the paper's page can tell whether it matches
    WAITING = auto()
    POSTED = auto()
    ASKED = auto()  # posted as a question
    UNASKED = auto()  # unsure, and beyond a digest's questions
    SKIPPED = auto()  # a namesake
    COUNTED = auto()  # beyond a digest's topic papers
    MUTED = auto()  # by the destination's settings
    DROPPED = auto()  # by `resume --skip`
    HELD = auto()  # after a restore, as it may have been posted since the backup


@dataclass(frozen=True, slots=True)
class Match:
    """A change queued for a follow."""

    follow_id: int
    change: Change
    outcome: Outcome = Outcome.WAITING
    reason: str = ""
    digest_id: int | None = None  # the digest that showed or counted it
    place: int | None = None  # its rank among that digest's topic papers, from 1


@dataclass(frozen=True, slots=True)
class Destination:
    """A channel, a person's direct messages or the terminal: where one list's digests go."""

    address: str
    timezone: str
    next_due: datetime
    editors: str
    schedule: str = "daily 09:00"
    revisions: str = "all"
    layout: str = "full"
    topics: str = "new"
    paused: bool = False
    workspace: str = ""
    owner: str = ""  # who set it up, and hears if it is suspended
    failures: int = 0  # of its digests, in a row
    retry_at: datetime | None = None
    suspended: bool = False
    removed_at: datetime | None = None
    settings: Mapping[str, str] = field(default_factory=dict, hash=False)  # those without a field

    @property
    def platform(self) -> str:
        return self.address.partition(":")[0]

    @property
    def channel(self) -> str:
        return channel_of(self.address)


@dataclass(frozen=True, slots=True)
class FrozenPost:
    """One of a digest's messages, fixed before the first was sent."""

    key: str
    digest_id: int
    position: int
    headline: str
    cards: list[dict[str, Any]]
    simplified: int = 0  # how often a refusal has made it plainer
    set_aside: bool = False  # refused even at its plainest; tried again with each digest
    attempted_at: datetime | None = None  # set while an attempt's outcome is unknown
