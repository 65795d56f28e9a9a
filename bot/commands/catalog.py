"""Every command and setting, from which each platform builds its own form of them.

This module stays free of heavy imports: `byline --help` needs nothing else.
"""

from dataclasses import replace

from bot.base.declarations import (
    ID,
    JSON,
    ME,
    PAGE,
    Command,
    CommandFlag,
    Lazy,
    Parameter,
    ParameterKind,
    Right,
    Setting,
    flag,
)
from bot.digests.preferences import CROSS_LISTS, PICKS, QUESTIONS
from bot.registry import features

ACKNOWLEDGEMENT = (
    "Thank you to arXiv for use of its open access interoperability. This service was not "
    "reviewed or approved by, nor does it necessarily express or reflect the policies or "
    "opinions of, arXiv."
)
MAX_PREVIEWS = 5  # of one message's links


_ANY_AUTHOR = Lazy("bot.commands.completions:any_author")
IN = Parameter("in", "Only these categories, such as cs.CL", ParameterKind.MANY)
ANYONE = flag("anyone", "Post every compatible name, with no identity check")
FOLLOWED = Parameter(
    "name",
    "A name from the list",
    required=True,
    complete=Lazy("bot.commands.completions:followed_person"),
)
UNDO = flag("undo", "Take the answer back")

PING = Parameter("ping", "A role or user group to ping for its new papers, or none")
YES = flag("yes", "Go ahead, though others share the list", chat_only=True)
CURATORS = Setting(
    "curators",
    "A role or user group that may edit, or none",
    default="",
    admin_action="choose the curators",
    names_role=True,
)

# fmt: off
SETTINGS = {setting.name: setting for setting in (
    Setting("revisions", "Which revisions to post", ("all", "major", "none")),
    Setting("layout", "How much to show of each paper", ("full", "compact")),
    Setting("topics", "Which papers a topic brings", ("new", "all")),
    PICKS, CROSS_LISTS, QUESTIONS,
    Setting("editors", "Who may edit the list", ("everyone", "admins"),
            admin_action="change who may edit"),
    CURATORS,
    Setting("timezone", "The schedule's time zone, such as Europe/Berlin",
            parse=Lazy("bot.base.schedules:parse_zone")),
    *(setting for feature in features() for setting in feature.settings),
)}

_FOLLOW, _LOOK_UP, _IDENTITY, _DIGESTS = "Follow", "Look up", "The right person", "Digests"

_CORE = (
    Command(
        "follow", "Follow a researcher", "follow Percy Liang",
        (Parameter("name", "A name, ORCID or arXiv author page; several with semicolons",
                   required=True, complete=_ANY_AUTHOR, limit=None),),
        (Parameter("paper", "One of their papers, to tell them from namesakes", ParameterKind.MANY),
         IN, ANYONE,
         Parameter("as", "A label that stands for the name, to follow two namesakes"),
         Parameter("group", "A group to put them in, such as Our lab"), PING,
         flag("reset", "Forget the papers given before, to choose another person"), ME),
        Right.EDIT, handler=Lazy("bot.features.follows.follow:follow"), section=_FOLLOW,
    ),
    Command(
        "topic", "Follow a phrase or a category", "topic test-time scaling --in cs.CL",
        (Parameter("phrase", "A phrase or a category. Takes OR, -word, au:, ti: and cat:",
                   limit=None),),
        (IN, PING, YES, ME), Right.EDIT,
        handler=Lazy("bot.features.follows.topic:topic"), section=_FOLLOW, excludes=True,
    ),
    Command(
        "unfollow", "Stop following a person, a topic or a group", "unfollow Percy Liang",
        (Parameter("name", "A name from the list", required=True,
                   complete=Lazy("bot.commands.completions:follow_or_group"), limit=None),),
        (ME,), Right.EDIT, handler=Lazy("bot.features.follows.lists:unfollow"),
        section=_FOLLOW, excludes=True,
    ),
    Command(
        "list", "Show who and what is followed", "list", (), (PAGE, JSON, ME),
        handler=Lazy("bot.features.follows.lists:show"), section=_FOLLOW,
    ),
    Command(
        "import", "Follow a list, spreadsheet, bibliography or profile", "import percy-liang",
        (Parameter("source", "Names with semicolons, or a starter list such as percy-liang",
                   limit=None, multiline=True),),
        (ANYONE, flag("coauthors", "Also follow the frequent authors that the file offers"),
         flag("preview", "Show what would be followed, and change nothing"),
         Parameter("group", "A label for everyone in the file, such as Our lab"),
         Parameter("name", "Whose profile it is, if the text does not say"), ME),
        Right.EDIT, takes_file=True,
        handler=Lazy("bot.features.follows.import_export:import_list"), section=_FOLLOW,
    ),
    Command(
        "export", "Give the list as CSV that import restores", "export", (),
        (flag("settings", "Add the schedule and settings, to carry them to another channel"), ME),
        handler=Lazy("bot.features.follows.import_export:export_list"), section=_FOLLOW,
    ),
    Command(
        "paper", "Look up a paper", "paper 2501.19393",
        (Parameter("id", "An arXiv id, a DOI, any link to the paper, or its title", required=True,
                   limit=None),), (JSON,),
        Right.LOOK_UP, handler=Lazy("bot.features.lookup.paper:paper"), section=_LOOK_UP,
    ),
    Command(
        "author", "Look up a researcher", "author Chelsea Finn",
        (Parameter("name", "The researcher's name", required=True, complete=_ANY_AUTHOR),),
        (Parameter("since", "Only papers from then on, such as 2024 or 6m"), PAGE,
         flag("more", "Show the profile that was imported here"), JSON, ME),
        handler=Lazy("bot.features.lookup.author:author"), section=_LOOK_UP,
    ),
    Command(
        "search", "Search titles, abstracts and authors", "search test-time scaling",
        (Parameter("words", 'Takes "a phrase", OR, -word, au:, ti: and cat:', required=True),),
        (PAGE,),
        Right.LOOK_UP, handler=Lazy("bot.features.lookup.paper:search"), section=_LOOK_UP,
        excludes=True,
    ),
    Command(
        "bibtex", "Give BibTeX entries", "bibtex 2501.19393",
        (Parameter("id", "arXiv ids, DOIs or links", ParameterKind.MANY),),
        (flag("digest", "The papers of the last digest"), ME),
        Right.LOOK_UP, handler=Lazy("bot.features.lookup.paper:bibtex"), section=_LOOK_UP,
    ),
    Command(
        "diff", "Show what changed between two versions", "diff 2412.06966", (ID,),
        (Parameter("old", "The earlier version's number", ParameterKind.NUMBER),
         Parameter("new", "The later version's number", ParameterKind.NUMBER)),
        Right.LOOK_UP, handler=Lazy("bot.features.lookup.diff:diff"), section=_LOOK_UP,
    ),
    Command(
        "confirm", "Say that a paper is by the person followed", "confirm Wei Lan 2511.01234",
        (FOLLOWED, ID), (UNDO, ME), Right.EDIT,
        handler=Lazy("bot.features.questions.review:confirm"), section=_IDENTITY,
    ),
    Command(
        "reject", "Say that a paper is by a namesake", "reject Wei Lan 2511.01234",
        (FOLLOWED, ID), (UNDO, ME), Right.EDIT,
        handler=Lazy("bot.features.questions.review:reject"), section=_IDENTITY,
    ),
    Command(
        "review", "List open questions and skipped namesakes", "review", (),
        (flag("topics", "List the topic papers that digests left out, best first"),
         flag("names", "Choose who is meant by each name that several people share"), PAGE, ME),
        handler=Lazy("bot.features.questions.review:review"), section=_IDENTITY,
    ),
    Command(
        "why", "Explain why a paper was or was not posted", "why 2501.19393", (ID,), (ME,),
        handler=Lazy("bot.features.questions.review:why"), section=_IDENTITY,
    ),
    Command(
        "digest", "Send what is waiting now", "digest --since 14d", (),
        (flag("preview", "Show it without sending"), JSON,
         Parameter("since", "Add changes that never came here, since a day or for a period: 14d"),
         ME),
        handler=Lazy("bot.features.channel.controls:digest"), section=_DIGESTS,
    ),
    Command(
        "schedule", "Show or set when digests come", "schedule weekdays 8:30am Europe/Berlin",
        (Parameter("when",
                   "daily 09:00, weekdays 8:30am Europe/Berlin, weekly mon 09:00, instant"),),
        (ME,), handler=Lazy("bot.features.channel.controls:schedule"), section=_DIGESTS,
    ),
    Command(
        "settings", "Show or change the settings", "settings --revisions major",
        (Parameter("change", "A setting and its value, such as: layout compact"),),
        (*(Parameter(s.name, s.help, choices=s.choices) for s in SETTINGS.values()), ME),
        handler=Lazy("bot.features.channel.settings:settings"), section=_DIGESTS,
    ),
    Command(
        "pause", "Hold digests, keeping the list", "pause --until 5 Jan", (),
        (Parameter("until", "The day on which they start again: 2027-01-05, 5 Jan or 2w"), YES,
         ME),
        Right.EDIT, handler=Lazy("bot.features.channel.pausing:pause"), section=_DIGESTS,
    ),
    Command(
        "resume", "Start digests again", "resume", (),
        (flag("skip", "Drop the papers that are waiting"), YES, ME), Right.EDIT,
        handler=Lazy("bot.features.channel.pausing:resume"), section=_DIGESTS,
    ),
    Command(
        "status", "Show the last harvest, next digest and faults", "status", (), (JSON, ME),
        handler=Lazy("bot.features.channel.status:status"), section=_DIGESTS,
    ),
    Command(
        "forget", "Delete this list and all that is stored for it", "forget --yes", (),
        (flag("yes", "Really delete it"), ME), Right.EDIT,
        handler=Lazy("bot.features.channel.controls:forget"), section=_DIGESTS,
    ),
    Command(
        "help", "Show the commands, with examples", "help follow",
        (Parameter("command", "A command to explain, or all"),),
        handler=Lazy("bot.features.channel.help:explain"), section=_DIGESTS,
    ),
    Command(
        "answer", "Answer a private message's question, or list the rest", "",
        (Parameter("follows", "The follows' numbers", required=True),),
        (Parameter("id", "The paper"), UNDO, PAGE,
         Parameter("say", "The answer", choices=("confirm", "reject"))),
        handler=Lazy("bot.features.questions.review:answer"),
    ),
    Command(
        "approve", "Agree that a member is a followed person", "",
        (Parameter("member", "The member's id", required=True),),
        (Parameter("follow", "The follow's number", ParameterKind.NUMBER),
         Parameter("day", "When they said so")),
        Right.EDIT, handler=Lazy("bot.features.follows.members:approve"),
    ),
    Command("welcome", "Greet a channel that Byline has joined", "",
    handler=Lazy("bot.features.channel.help:welcome")),
    Command(
        "share", "Show a paper to the channel", "", (ID,),
        handler=Lazy("bot.features.lookup.paper:share"),
    ),
)
# fmt: on

_THIS_IS_ME = flag("this-is-me", "Be congratulated on this person's new papers", chat_only=True)
_NOT_ME = flag("not-me", "Take this-is-me back", chat_only=True)
VARIANTS = [
    CommandFlag("follow", _THIS_IS_ME, Lazy("bot.features.follows.members:this_is_me")),
    CommandFlag("follow", _NOT_ME, Lazy("bot.features.follows.members:not_me")),
    *(variant for feature in features() for variant in feature.variants),
]


def _with_variants(command: Command) -> Command:
    flags = [variant.flag for variant in VARIANTS if variant.command == command.name]
    return replace(command, options=(*command.options, *flags))


# All that a call may name, and of those the ones that can be typed.
_ALL = (*_CORE, *(command for feature in features() for command in feature.commands))
CALLABLE = {command.name: _with_variants(command) for command in _ALL}
COMMANDS = {name: command for name, command in CALLABLE.items() if command.section}
