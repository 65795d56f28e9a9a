"""Every command's name, arguments and help, from which each platform builds its own form.

This module stays free of heavy imports: `byline --help` needs nothing else.
"""

from dataclasses import dataclass
from enum import Enum, auto

ACKNOWLEDGEMENT = (
    "Thank you to arXiv for use of its open access interoperability. This service was not "
    "reviewed or approved by, nor does it necessarily express or reflect the policies or "
    "opinions of, arXiv."
)
MAX_PREVIEWS = 5  # of one message's links
EXCLUDING = ("topic", "search", "unfollow")  # the commands in which -word is text


class Kind(Enum):
    TEXT = auto()
    FLAG = auto()
    NUMBER = auto()
    MANY = auto()  # may be repeated, and each value may hold several, with commas or spaces


class Right(Enum):
    """What the one who asks must be allowed to do in the destination."""

    READ = auto()
    EDIT = auto()


@dataclass(frozen=True)
class Parameter:
    name: str
    help: str
    kind: Kind = Kind.TEXT
    required: bool = False
    choices: tuple[str, ...] = ()
    suggested: bool = False  # Desk.suggest completes it
    chat_only: bool = False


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


def _flag(name: str, help: str, *, chat_only: bool = False) -> Parameter:
    return Parameter(name, help, Kind.FLAG, chat_only=chat_only)


# An adapter that sees `me` makes the user's direct messages the request's destination.
ME = _flag("me", "Use your own direct messages instead of this channel", chat_only=True)
JSON = _flag("json", "Give the result as JSON")
PAGE = Parameter("page", "Which page to show", Kind.NUMBER)
IN = Parameter("in", "Only these categories, such as cs.CL", Kind.MANY)
ANYONE = _flag("anyone", "Post every compatible name, with no identity check")
ID = Parameter("id", "An arXiv id or any link to the paper", required=True)
FOLLOWED = Parameter("name", "A name from the list", required=True, suggested=True)
UNDO = _flag("undo", "Take the answer back")

# fmt: off
COMMANDS = {command.name: command for command in (
    Command(
        "follow", "Follow a researcher", "follow Percy Liang",
        (Parameter("name", "A name, ORCID or arXiv author page; several with semicolons",
                   required=True, suggested=True),),
        (Parameter("paper", "One of their papers, to tell them from namesakes", Kind.MANY),
         IN, ANYONE,
         Parameter("as", "A label that stands for the name, to follow two namesakes"),
         _flag("reset", "Forget the papers given before, to choose another person"),
         _flag("this-is-me", "Be congratulated on this person's new papers", chat_only=True), ME),
        Right.EDIT,
    ),
    Command(
        "topic", "Follow a phrase or a category", "topic test-time scaling --in cs.CL",
        (Parameter("phrase", "Words to find in titles and abstracts; -word excludes"),),
        (IN, ME), Right.EDIT,
    ),
    Command(
        "unfollow", "Stop following a person, a topic or a group", "unfollow Percy Liang",
        (FOLLOWED,), (ME,), Right.EDIT,
    ),
    Command("list", "Show who and what is followed", "list", (), (PAGE, JSON, ME)),
    Command(
        "import", "Follow a list, spreadsheet, bibliography or profile", "import percy-liang",
        (Parameter("source", "Names with semicolons, or a starter list such as percy-liang"),),
        (ANYONE, _flag("coauthors", "Also follow the frequent authors that the file offers"),
         Parameter("group", "A label for everyone in the file, such as Our lab"),
         Parameter("name", "Whose profile it is, if the text does not say"), ME),
        Right.EDIT, takes_file=True,
    ),
    Command("export", "Give the list as CSV that import restores", "export", (), (ME,)),
    Command("paper", "Look up a paper", "paper 2501.19393", (ID,), (JSON,)),
    Command(
        "author", "Look up a researcher", "author Chelsea Finn",
        (Parameter("name", "The researcher's name", required=True, suggested=True),),
    ),
    Command(
        "search", "Search titles, abstracts and authors", "search test-time scaling",
        (Parameter("words", "What to look for; -word excludes", required=True),), (PAGE,),
    ),
    Command(
        "bibtex", "Give BibTeX entries", "bibtex 2501.19393",
        (Parameter("id", "arXiv ids or links", Kind.MANY),),
        (_flag("digest", "The papers of the last digest"), ME),
    ),
    Command(
        "diff", "Show what changed between two versions", "diff 2412.06966", (ID,),
        (Parameter("old", "The earlier version's number", Kind.NUMBER),
         Parameter("new", "The later version's number", Kind.NUMBER)),
    ),
    Command(
        "confirm", "Say that a paper is by the person followed", "confirm Wei Lan 2511.01234",
        (FOLLOWED, ID), (UNDO, ME), Right.EDIT,
    ),
    Command(
        "reject", "Say that a paper is by a namesake", "reject Wei Lan 2511.01234",
        (FOLLOWED, ID), (UNDO, ME), Right.EDIT,
    ),
    Command(
        "review", "List open questions and skipped namesakes", "review", (),
        (_flag("topics", "List the topic papers that digests only counted"), PAGE, ME),
    ),
    Command("why", "Explain why a paper was or was not posted", "why 2501.19393", (ID,), (ME,)),
    Command(
        "digest", "Send what is waiting now", "digest --since 14d", (),
        (_flag("preview", "Show it without sending"), JSON,
         Parameter("since", "Add changes of this period that never came here, such as 14d"), ME),
    ),
    Command(
        "schedule", "Show or set when digests come", "schedule weekdays 8:30am Europe/Berlin",
        (Parameter("when",
                   "daily 09:00, weekdays 8:30am Europe/Berlin, weekly mon 09:00, instant"),),
        (ME,),
    ),
    Command(
        "settings", "Show or change the settings", "settings --revisions major",
        (Parameter("change", "A setting and its value, such as: layout compact"),),
        (Parameter("revisions", "Which revisions to post", choices=("all", "major", "none")),
         Parameter("layout", "How much to show of each paper", choices=("full", "compact")),
         Parameter("topics", "Which papers a topic brings", choices=("new", "all")),
         Parameter("editors", "Who may edit the list", choices=("everyone", "admins")),
         Parameter("timezone", "The schedule's time zone, such as Europe/Berlin"), ME),
    ),
    Command("pause", "Hold digests, keeping the list", "pause", (), (ME,), Right.EDIT),
    Command(
        "resume", "Start digests again", "resume", (),
        (_flag("skip", "Drop the papers that are waiting"), ME), Right.EDIT,
    ),
    Command("status", "Show the last harvest, next digest and faults", "status", (), (JSON, ME)),
    Command(
        "forget", "Delete this list and all that is stored for it", "forget --yes", (),
        (_flag("yes", "Really delete it"), ME), Right.EDIT,
    ),
    Command(
        "help", "Show the commands, with examples", "help follow",
        (Parameter("command", "A command to explain"),),
    ),
)}
# fmt: on

# Only a button calls this one.
SHARE = Command("share", "Show a paper to the channel", "", (ID,))
