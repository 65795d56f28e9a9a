"""What commands and digests say, in a form that no platform owns.

Every string here is plain text. Only a Span's own fields can style, link or mention, so a
renderer that escapes all text keeps papers and users from doing any of those.
"""

import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import Enum, StrEnum, auto
from typing import Any, Protocol, Self, runtime_checkable
from urllib.parse import parse_qs, urlencode

from bot.errors import Failure

_SECOND_STOP = re.compile(r"\.(?<=[^\W\d]\.\.)(?!\S)")

MAX_ACTION = 90  # Discord's custom_id holds 100 characters, and the adapter needs a few
MAX_FILE_BYTES = 5 * 1024 * 1024
MAX_NAME = MAX_TEXT = 200  # characters of a name, phrase or label
CLOCK_SKEW = timedelta(minutes=5)  # how far before `since` a Sender looks in history
TERMINAL = "terminal"


@dataclass(frozen=True, slots=True)
class Call:
    """A command with its arguments and options by name. A flag that is set has the value "1"."""

    command: str
    values: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, command: str, /, **values: str | int | Sequence[str] | None) -> Self:
        """Build a call without empty values. `in_` names `in`, and `a_b` names `a-b`."""
        return cls(
            command,
            {
                name.rstrip("_").replace("_", "-"): _strings(value)
                for name, value in values.items()
                if value
            },
        )

    def text(self, name: str) -> str:
        return " ".join(self.all(name)).strip()

    def all(self, name: str) -> tuple[str, ...]:
        return self.values.get(name, ())

    def flag(self, name: str) -> bool:
        return name in self.values

    def encode(self) -> str:
        return f"{self.command}?{urlencode(self.values, doseq=True, safe='/')}"

    @classmethod
    def decode(cls, action: str) -> Self:
        command, _, query = action.partition("?")
        return cls(command, {name: tuple(found) for name, found in parse_qs(query).items()})


def _strings(value: str | int | Sequence[str]) -> tuple[str, ...]:
    if isinstance(value, int):
        return (str(int(value)),)
    return (value,) if isinstance(value, str) else tuple(value)


class Purpose(StrEnum):
    """Marks a span that is changed after it is stored, so that no code looks for its wording."""

    HELP = auto()  # the pointer to `help` that closes a digest
    WHOSE = auto()  # "probably your Ada Quill", until someone confirms it
    ANSWER = auto()  # "Confirmed: by your Ada Quill."
    PRESENTER = auto()  # who presents a reading group's paper


@dataclass(frozen=True, slots=True)
class Span:
    """A run of text in one style."""

    text: str
    bold: bool = False
    italic: bool = False
    strike: bool = False
    code: bool = False
    url: str = ""
    inserted: bool = False  # bold because a comparison found it new, as struck text was removed
    mention: str = ""  # a user id, pinged in place of the text
    channel: str = ""  # a channel's id, which the platform shows by name in place of the text
    role: str = ""  # the id of a role or user group, pinged in place of the text
    purpose: Purpose | None = None
    about: str = ""  # for WHOSE and ANSWER: the followed people, as they are named here


Line = tuple[Span, ...]


def line(*parts: str | Span) -> Line:
    """Join text and spans. A sentence that ends in "Jr." or an initial gets no second full stop."""
    given = filter(None, parts)
    return tuple(Span(_SECOND_STOP.sub("", it)) if isinstance(it, str) else it for it in given)


@dataclass(frozen=True, slots=True)
class Button:
    """Opens `url` or runs `call`. A call that reaches a chat adapter encodes within MAX_ACTION."""

    label: str
    call: Call | None = None
    url: str = ""
    primary: bool = False  # the expected next step; the terminal spells it out as a command


class Tone(StrEnum):
    PLAIN = auto()
    NEW = auto()
    REVISED = auto()
    WARNING = auto()
    QUESTION = auto()


@dataclass(frozen=True, slots=True)
class Card:
    """One unit of a message, such as a digest entry. Every part is optional."""

    title: str = ""
    url: str = ""  # where the title leads
    tag: str = ""  # small print beside the title: "2511.01234 · cs.LG"
    lines: tuple[Line, ...] = ()
    buttons: tuple[Button, ...] = ()  # at most five
    heading: str = ""  # opens a section above this card: "NEW"
    tone: Tone = Tone.PLAIN
    more: tuple[Button, ...] = ()  # further actions, which a platform folds into a menu
    papers: tuple[str, ...] = field(default=(), compare=False)  # the ids of those that it shows
    picture: str = ""  # an image's address. The card must make sense without it


def note(*lines: str | Line, buttons: Iterable[Button] = (), tone: Tone = Tone.PLAIN) -> Card:
    """Return a card of sentences only."""
    rows = tuple(line(row) if isinstance(row, str) else row for row in lines if row)
    return Card(lines=rows, buttons=tuple(buttons), tone=tone)


@dataclass(frozen=True, slots=True)
class File:
    name: str
    content: bytes


@dataclass(frozen=True, slots=True)
class Request:
    """A call, with who made it and where."""

    call: Call
    destination: str  # "terminal", "slack:C123" or "discord:456"
    user: str = ""  # the platform's id; empty for the operator at the terminal
    admin: bool = False  # Slack: admin or owner. Discord: Manage Channels
    direct: bool = False  # the destination is this user's own direct messages
    workspace: str = ""  # the Slack team or Discord server
    timezone: str = ""  # the user's, where the platform tells
    event: str = ""  # the same when the platform delivers this request again
    pressed: bool = False  # it comes from a button
    file: File | None = None
    # Standard output, for a result that has to be out before it is recorded. Raises OSError.
    write: Callable[[str], None] | None = None
    # Tells the one who asked that the answer will be late, and why.
    waiting: Callable[[str], Awaitable[None]] | None = field(default=None, compare=False)
    user_name: str = field(default="", compare=False)  # as other members know them
    # Whether the user has a role, or is in a user group, given its id. Never raises.
    has_role: Callable[[str], Awaitable[bool]] | None = field(default=None, compare=False)
    parent: str = ""  # of a thread: the destination whose list it uses, if only that has one
    announce_in: str = ""  # where a change is announced, if not in the destination
    guest: bool = False  # of the workspace, or someone whom the platform would not describe
    undescribed: bool = False  # the platform could not be asked who the user is
    outsider: bool = False  # from another organisation, in a channel that is shared with it
    read_only: bool = False  # may not write in the channel
    asked_in: str = field(default="", compare=False)  # the server, for a list that belongs to none


@dataclass(frozen=True, slots=True)
class Reply:
    """A command's answer."""

    cards: tuple[Card, ...] = ()
    verbatim: str = ""  # shown exactly and unwrapped, after the cards: BibTeX, JSON
    file: File | None = None
    public: bool = False  # for the whole channel; otherwise only for the one who asked
    exit_status: int = 0
    data: Mapping[str, Any] | None = None  # what --json prints


class Desk(Protocol):
    """All that a chat adapter may ask of Byline. No method raises."""

    async def answer(self, request: Request) -> Reply | None:
        """Run a command. Returns None for a repeated event or a double click."""

    async def suggest(self, command: str, typed: str, destination: str) -> list[str]:
        """Return at most 25 completions for a command's first argument."""

    async def preview(self, link: str) -> Card | None:
        """Return a compact card for a link, if its paper is stored."""

    async def set_installed(self, platform: str, workspace: str, installed: bool) -> None:
        """Record that the bot was removed from a workspace or server, or is in it (again)."""

    async def move(self, old: str, new: str) -> None:
        """Record that a destination's channel has a new id."""


@dataclass(frozen=True, slots=True)
class Post:
    """One message to a channel."""

    key: str  # unique; at most 25 letters and digits, so that it can be a Discord nonce
    headline: str
    cards: tuple[Card, ...]
    thread: str = ""  # on a digest's later messages: the platform's id of its first
    # For programs: a digest's first message has all its entries as JSON, and later ones have none.
    entries: tuple[Mapping[str, Any], ...] | None = field(default=None, compare=False)


class Fault(Enum):
    """Why a message was not posted."""

    DESTINATION = auto()  # gone or forbidden until someone acts
    INSTALLATION = auto()  # the token or its scopes
    PAYLOAD = auto()  # this message will never be accepted
    LATER = auto()  # certainly not posted; worth another try
    UNKNOWN = auto()  # may have been posted


class SendError(Failure):
    def __init__(self, fault: Fault, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.fault = fault
        self.retry_after = retry_after


class Sender(Protocol):
    """Posts on one platform. `channel` is a destination without its "slack:" or "discord:"."""

    @property
    def pace(self) -> float:
        """Seconds between messages to one channel."""

    def fits(self, cards: Sequence[Card]) -> bool:
        """Whether one message holds these cards whole, beside a headline and a delivery key."""

    async def send(self, channel: str, post: Post) -> str:
        """Try once, for at most a minute. Returns the message's id, or raises SendError."""

    async def find(self, channel: str, post: Post, since: datetime) -> str | None:
        """Find the message with this post's key. None if absent, or if history is closed.

        Raises SendError if a later look might succeed.
        """

    async def obstacle(self, channel: str) -> str | None:
        """Say why posting there must fail, and the fix. Raises SendError if it cannot tell."""

    async def direct_channel(self, user: str) -> str:
        """Return the channel of a user's direct messages. Raises SendError."""


@runtime_checkable
class Editor(Protocol):
    """A Sender that can also change what it has posted."""

    async def edit(self, channel: str, message_id: str, post: Post) -> None:
        """Try once to replace the message's content. Raises SendError."""


class Platform(Sender, Protocol):
    """A chat platform. Sending works without `listen`, and logs in when first needed."""

    @property
    def connected(self) -> bool: ...

    async def verify(self) -> list[str]:
        """Check the tokens, and return lesser problems (a missing scope), each with its fix.

        Raises SendError: Fault.INSTALLATION naming a bad token's setting, or Fault.LATER.
        """

    async def listen(self, desk: Desk) -> None:
        """Answer commands, reconnecting as needed, until cancelled. Can be called again."""

    async def close(self) -> None: ...


def without_help(cards: Sequence[Card]) -> tuple[Card, ...]:
    """Remove the pointer to `help`, for a channel where no command would be answered."""
    kept = []
    for card in cards:
        rows = (tuple(s for s in row if s.purpose is not Purpose.HELP) for row in card.lines)
        kept.append(replace(card, lines=tuple(filter(None, rows))))
    return tuple(card for card in kept if card != Card()) or tuple(cards)


def paginate(
    cards: Iterable[Card], fits: Callable[[Sequence[Card]], bool]
) -> list[tuple[Card, ...]]:
    """Fill each message before starting the next. A card too big for any is continued."""
    every = tuple(cards)
    if len(every) > 1 and fits(every):  # the usual case, and each question costs a rendering
        return [every]
    pages: list[tuple[Card, ...]] = []
    for card in every:
        if pages and fits((*pages[-1], card)):
            pages[-1] += (card,)
        else:
            pages.extend((piece,) for piece in _pieces(card, fits))
    return pages


def _pieces(card: Card, fits: Callable[[Sequence[Card]], bool]) -> Iterator[Card]:
    halves = None if fits((card,)) else _halve(card.lines)
    if halves is None:
        yield card
        return
    first = replace(card, lines=halves[0], buttons=(), more=())
    yield from _pieces(first, fits)
    rest = Card(lines=halves[1], buttons=card.buttons, tone=card.tone, more=card.more)
    yield from _pieces(rest, fits)


def _halve(lines: tuple[Line, ...]) -> tuple[tuple[Line, ...], tuple[Line, ...]] | None:
    if len(lines) > 1:
        return lines[: len(lines) // 2], lines[len(lines) // 2 :]
    spans = lines[0] if lines else ()
    if len(spans) > 1:
        return (spans[: len(spans) // 2],), (spans[len(spans) // 2 :],)
    if not spans or len(text := spans[0].text) < 200:
        return None
    cut = text.rfind(" ", len(text) // 4, len(text) // 2) + 1 or len(text) // 2
    return ((replace(spans[0], text=text[:cut]),),), ((replace(spans[0], text=text[cut:]),),)
