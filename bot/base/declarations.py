"""How a command, a setting, a feature, a source and a platform describe themselves to the core.

Declarations name their code and do not import it, so that `byline --help` stays quick.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, IntEnum, auto
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from bot.messages import MAX_TEXT

if TYPE_CHECKING:
    from storage.records import Destination


@dataclass(frozen=True)
class Lazy:
    """A function, given as "module:name" and imported when it is first called."""

    target: str

    def load(self) -> Any:
        module, _, name = self.target.partition(":")
        return getattr(import_module(module), name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.load()(*args, **kwargs)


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
    suggested: bool = False  # the platform should ask for completions; `complete` sets it
    chat_only: bool = False
    complete: Lazy | None = None  # (tx, typed, address) -> at most 25 completions
    limit: int | None = MAX_TEXT  # characters of a text; None where the handler limits each item
    multiline: bool = False  # pasted text, which reaches the handler as it is

    def __post_init__(self) -> None:
        if self.complete:
            object.__setattr__(self, "suggested", True)


def flag(name: str, help: str, *, chat_only: bool = False) -> Parameter:
    return Parameter(name, help, ParameterKind.FLAG, chat_only=chat_only)


# An adapter that sees `me` makes the user's direct messages the request's destination.
ME = flag("me", "Use your own list, by direct message", chat_only=True)
JSON = flag("json", "Give the result as JSON")
PAGE = Parameter("page", "Which page to show", ParameterKind.NUMBER)
ID = Parameter("id", "An arXiv id or any link to the paper", required=True, limit=None)


@dataclass(frozen=True)
class Command:
    """Of several arguments, the later ones take a word each and the first takes the rest."""

    name: str
    summary: str
    example: str
    arguments: tuple[Parameter, ...] = ()
    options: tuple[Parameter, ...] = ()
    right: Right = Right.READ
    takes_file: bool = False  # a path in the terminal, an attachment or a dialog in chat
    handler: Lazy | None = None  # async (Context) -> Reply
    section: str = ""  # its heading in `help`. Without one, only a button can call it
    group: str = ""  # Discord allows 25 subcommands, so further ones sit in groups there
    excludes: bool = False  # -word is part of its text, not an option

    @property
    def grouped_name(self) -> str:
        """Its words where there are groups: "taste like", or "taste show" for `taste` itself."""
        if not self.group:
            return self.name
        return f"{self.group} {'show' if self.name == self.group else self.name}"


@dataclass(frozen=True)
class CommandFlag:
    """A flag that a feature adds to another's command, and that hands the call to the feature."""

    command: str
    flag: Parameter
    handler: Lazy  # async (Context) -> Reply
    right: Right = Right.READ


@dataclass(frozen=True)
class Setting:
    """A choice that each destination makes with `settings --NAME VALUE`."""

    name: str
    help: str
    choices: tuple[str, ...] = ()
    default: "str | Callable[[Destination], str] | None" = None  # None: a field of Destination
    parse: Lazy | None = None  # (typed) -> the value to store. Raises BadInput
    admin_action: str = ""  # if only an admin may change it, what that is: "change who may edit"
    resolve: Lazy | None = None  # as `parse`, given what is stored: (tx, address, typed)
    names_role: bool = False  # its value is a role or user group, which the platform looks up
    remark: Lazy | None = None  # async (Context) -> a Card on what the new value means, or None

    def of(self, destination: "Destination") -> str:
        if self.default is None:
            return str(getattr(destination, self.name))
        if self.name in destination.settings:
            return destination.settings[self.name]
        return self.default if isinstance(self.default, str) else self.default(destination)


@dataclass(frozen=True)
class Exported:
    """A choice that a feature stores itself, and that `export --settings` holds as a setting."""

    name: str
    read: Lazy  # (tx, address) -> its value, or "" if there is none
    # async (Context, value, preview) -> the new value in words, or "" if it is set already
    restore: Lazy


@dataclass(frozen=True)
class PeriodicTask:
    """Recurring work. `run` does it when it is due, and `run --once` once, before its digests.

    A failure is retried with a back-off, and shows in `status`, /readyz and the metrics.
    """

    name: str  # as the subject of a sentence: "Checking citations" has failed
    work: Lazy  # async (TaskContext) -> None
    every: timedelta = timedelta()
    shared: bool = True  # `every` holds across restarts and replicas, not for each process
    # In place of `every`, one of these is asked each second, so it has to be cheap.
    due: Lazy | None = None  # async (TaskContext) -> whether to work now
    each: Lazy | None = None  # async (TaskContext) -> addresses, for each of which `work` is called
    pause: Lazy | None = None  # (TaskContext) -> the shortest wait after a failure
    vital: bool = False  # even an outage elsewhere fails /readyz and `run --once`
    records_faults: bool = False  # `work` does so itself, as a command can start it too
    may_lag: bool = False  # `run --once` gives it a few seconds, then sends the digests beside it


class Score(NamedTuple):
    """How well a topic's or a category's paper suits a destination."""

    value: float  # higher comes first
    reason: str = ""  # shown beside the paper: "close to “Sparse Probes”"
    strong: bool = True  # a weak pick goes to the thread
    disliked: bool = False  # nearer to a dislike than to any like


@dataclass(frozen=True)
class Feature:
    """What a folder under bot/features adds. Its `__init__.py` holds one, called FEATURE."""

    commands: tuple[Command, ...] = ()
    settings: tuple[Setting, ...] = ()
    exported: tuple[Exported, ...] = ()
    tasks: tuple[PeriodicTask, ...] = ()
    scores: Lazy | None = None  # (tx, Destination, papers) -> a Score for any of them, by id
    buttons: Lazy | None = None  # (Paper) -> Buttons for a paper that is shown in full
    # (Destination, Entry) -> the heading of a section that leads the digest, or "" to leave it be
    section: Lazy | None = None
    # (Destination, Entry) -> the Follows to congratulate. Such an entry is never muted or small
    celebrates: Lazy | None = None
    variants: tuple[CommandFlag, ...] = ()
    # Kinds of entry that it queues for digests, each with (tx, Destination, ids) -> a Section
    extras: tuple[tuple[str, Lazy], ...] = ()
    poll: Lazy | None = None  # async (Resources) -> a line for `byline poll`, after the sources'
    home: Lazy | None = None  # (tx, Destination, user) -> a few Cards for that member's own page


@dataclass(frozen=True)
class SourceSpec:
    """What a folder under bot/sources adds. Its `__init__.py` holds one, called SOURCE."""

    name: str  # as BYLINE_SOURCES lists it
    title: str
    poll: (
        Lazy | None
    )  # async (Resources, DigestSender, progress) -> a line for `byline poll` to print
    status: Lazy  # async (Context) -> its lines in `status`, and its fields in `status --json`
    check: Lazy  # async (Resources, Settings) -> for `doctor`: whether all is well, and a line
    tasks: tuple[PeriodicTask, ...] = ()
    connect: Lazy | None = None  # (Settings, Database, Clock) -> a client with an async close()
    look_up: Lazy | None = None  # async (Resources, id, asker) -> its Record of that paper, or None
    address: str = ""  # the setting that replaces its host: "openalex_url"
    key: str = ""  # the setting without which it is off
    feature: Feature | None = None  # its own commands and settings
    # async (Resources, typed, asker) -> a Wish, if that is an address or an ORCID known there
    person: Lazy | None = None
    # async (Resources, papers, asker, seconds for each request or None) -> Figures or None, by id
    figures: Lazy | None = None
    career: Lazy | None = None  # async (Resources, Subject, asker) -> a Career, for an author card


@dataclass(frozen=True)
class PlatformVariables:
    """A platform's own settings, whose names the operator may complete.

    They are read like tokens: from the environment, .env or NAME_FILE, and kept out of the log.
    """

    prefix: str
    check: Lazy  # (Settings.platform_variables), if any has the prefix. Raises BadInput
    not_secret: tuple[str, ...] = ()  # endings of the names whose values may be logged


@dataclass(frozen=True)
class PlatformSpec:
    """What a folder under bot/chat adds. Its `__init__.py` holds one, called PLATFORM."""

    prefix: str  # of its destinations: "slack" in slack:C0123ABCD
    connect: Callable[[Any], Any]  # (Settings) -> a Sender; a Platform if it has a token
    channel_pattern: str = ""  # what follows the colon. Empty if the prefix is the whole address
    channel_help: str = ""  # the same for people: "CHANNEL_ID (a number)"
    token: str = ""  # the variable that turns it on. Without one it is always on
    set_up: Callable[[], Any] | None = None  # gives the Reply that `byline setup` prints
    prompt: str = ""  # what a command starts with: "/papers". Empty where none can be typed
    has_threads: "Callable[[Destination], bool]" = lambda _: False
    named_options: bool = False  # commands are typed as `group command option:value`, not flags
    editors: str = "everyone"  # who may edit a new destination's list
    admins: str = "admins"  # what it calls those who may always edit
    is_direct: "Callable[[Destination], bool]" = lambda _: False  # read by one person alone
    direct_in_workspace: bool = True  # direct messages belong to the workspace that they began in
    listener_lease: str = ""  # set if every connection gets every event, so only one may listen
    variables: PlatformVariables | None = None
    role_noun: str = ""  # what it calls a named set of members: "role". Empty if it has none
    role_pattern: str = ""  # finds such a set's id in a mention
    words_per_card: int = 0  # that it adds to a card with buttons: a number, links, menu labels
