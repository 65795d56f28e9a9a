"""How a command, a setting, a feature, a source and a platform describe themselves to the core.

Declarations import no heavy code, so that `byline --help` stays quick.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from bot.messages import MAX_TEXT, Button, Card, Reply, Sender

if TYPE_CHECKING:
    from pydantic import SecretStr

    from bot.base.abilities import Host
    from bot.base.clock import Clock
    from bot.settings import Settings
    from storage.database import Database
    from storage.records import Destination


class Completion(Enum):
    """What a platform offers while an argument is being typed."""

    ANY_AUTHOR = auto()
    FOLLOWED_PERSON = auto()
    PERSON_OR_GROUP = auto()
    FOLLOW_OR_GROUP = auto()
    QUEUED_PAPER = auto()


class ParameterKind(Enum):
    TEXT = auto()
    FLAG = auto()
    NUMBER = auto()
    MANY = auto()  # may be repeated, and each value may hold several, with commas or spaces


class Right(IntEnum):
    """What someone may do in a destination. Each right includes those before it."""

    LOOK_UP = auto()  # look papers up, which tells nothing of the destination
    READ = auto()  # see its list, like and vote
    POST = auto()  # have Byline say something in the channel
    EDIT = auto()
    CURATE = auto()  # change any follow, whoever added it
    ADMIN = auto()


@dataclass(frozen=True)
class Parameter:
    """A command's argument or option."""

    name: str
    help: str
    kind: ParameterKind = ParameterKind.TEXT
    required: bool = False
    choices: tuple[str, ...] = ()
    chat_only: bool = False
    complete: Completion | None = None
    limit: int | None = MAX_TEXT  # characters of a text; None where the handler limits each item
    multiline: bool = False  # pasted text, which reaches the handler as it is


def flag(name: str, help: str, *, chat_only: bool = False) -> Parameter:
    return Parameter(name, help, ParameterKind.FLAG, chat_only=chat_only)


# An adapter that sees `me` makes the user's direct messages the request's destination.
ME = flag("me", "Use your own list, by direct message", chat_only=True)
JSON = flag("json", "Give the result as JSON")
PAGE = Parameter("page", "Which page to show", ParameterKind.NUMBER)
ID = Parameter("id", "An arXiv id, any link to the paper, or its title", required=True, limit=None)
FOLLOWED = Parameter(
    "name", "A name from the list", required=True, complete=Completion.FOLLOWED_PERSON
)
YES = flag("yes", "Go ahead, though others share the list", chat_only=True)


@dataclass(frozen=True)
class Command:
    """Of several arguments, the later ones take a word each and the first takes the rest."""

    name: str
    summary: str
    example: str
    handler: str  # "module:function" in its feature's folder, imported on first use
    arguments: tuple[Parameter, ...] = ()
    options: tuple[Parameter, ...] = ()
    right: Right = Right.READ
    takes_file: bool = False  # a path in the terminal, an attachment or a dialog in chat
    section: str = ""  # one of the catalog's SECTIONS. Without one, only a button can call it
    excludes: bool = False  # -word is part of its text, not an option


@dataclass(frozen=True)
class CommandFlag:
    """A flag that a feature adds to another's command, and that hands the call to the feature."""

    command: str
    flag: Parameter
    handler: str  # as a command's
    right: Right = Right.READ


@dataclass(frozen=True)
class Setting:
    """A choice that each destination makes with `settings --NAME VALUE`."""

    name: str
    help: str
    choices: tuple[str, ...] = ()
    default: "str | Callable[[Destination], str] | None" = None  # None: a field of Destination
    parse: Callable[[str], str] = str  # gives the value to store, or raises BadInput
    admin_action: str = ""  # if only an admin may change it, what that is: "change who may edit"
    names_role: bool = False  # its value is a role or user group, which the platform looks up

    def of(self, destination: "Destination") -> str:
        if self.default is None:
            return str(getattr(destination, self.name))
        if self.name in destination.settings:
            return destination.settings[self.name]
        return self.default if isinstance(self.default, str) else self.default(destination)


class Score(NamedTuple):
    """How well a topic's or a category's paper suits a destination."""

    value: float  # higher comes first
    reason: str = ""  # shown beside the paper: "close to “Sparse Probes”"
    strong: bool = True  # a weak pick goes to the thread
    disliked: bool = False  # nearer to a dislike than to any like


@dataclass(frozen=True)
class Feature:
    """What a folder under bot/features adds. Its `__init__.py` holds one, called FEATURE."""

    package: str  # which holds its handlers
    commands: tuple[Command, ...] = ()
    flags: tuple[CommandFlag, ...] = ()
    settings: tuple[Setting, ...] = ()
    # For the menu of a paper that is shown in full, given its id.
    buttons: Callable[[str], Sequence[Button]] = lambda _: ()


@dataclass(frozen=True)
class SourceSpec:
    """What turns a source on or off. Its folder's `__init__.py` holds one, called SOURCE."""

    name: str  # as BYLINE_SOURCES lists it
    title: str
    address: str = ""  # the setting that replaces its host: "openalex_url"
    key: str = ""  # the setting without which it is off


@dataclass(frozen=True)
class PlatformVariables:
    """A platform's own settings, whose names the operator may complete.

    They are read like tokens: from the environment, .env or NAME_FILE, and kept out of the log.
    """

    prefix: str
    check: "Callable[[Mapping[str, SecretStr]], object]"  # raises BadInput
    not_secret: tuple[str, ...] = ()  # endings of the names whose values may be logged


class Guide(NamedTuple):
    """What `byline setup` shows for a platform."""

    steps: Reply  # all at once, where nothing can be asked
    tokens: Mapping[str, Card]  # the variables to ask for, each with where to get its value
    closing: Card  # what to do once they are set


@dataclass(frozen=True)
class PlatformSpec:
    """What a folder under bot/chat adds. Its `__init__.py` holds one, called PLATFORM."""

    prefix: str  # of its destinations: "slack" in slack:C0123ABCD
    connect: "Callable[[Settings], Sender]"  # gives a Platform if it has a token
    channel_pattern: str = ""  # what follows the colon. Empty if the prefix is the whole address
    channel_help: str = ""  # the same for people: "CHANNEL_ID (a number)"
    token: str = ""  # the variable that turns it on. Without one it is always on
    hosts: "Callable[[Settings], bool]" = lambda _: False  # whether workspaces can install Byline
    host: "Callable[[Settings, Database, Clock], Host] | None" = None  # then in place of `connect`
    set_up: "Callable[[Settings], Guide] | None" = None
    prompt: str = ""  # what a command starts with: "/papers". Empty where none can be typed
    has_threads: "Callable[[Destination], bool]" = lambda _: False
    named_options: bool = False  # commands are typed as `command option:value`, not flags
    editors: str = "everyone"  # who may edit a new destination's list
    admins: str = "admins"  # what it calls those who may always edit
    is_direct: "Callable[[Destination], bool]" = lambda _: False  # read by one person alone
    direct_in_workspace: bool = True  # direct messages belong to the workspace that they began in
    listener_lease: str = ""  # set if every connection gets every event, so only one may listen
    variables: PlatformVariables | None = None
    role_noun: str = ""  # what it calls a named set of members: "role". Empty if it has none
    role_pattern: str = ""  # finds such a set's id in a mention
    words_per_card: int = 0  # that it adds to a card with buttons: a number, links, menu labels
