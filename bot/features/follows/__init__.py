"""Managing a list: `follow`, `topic`, `unfollow`, `list`, `import` and `export`."""

from bot.base.declarations import (
    JSON,
    ME,
    PAGE,
    YES,
    Command,
    CommandFlag,
    Completion,
    Feature,
    Parameter,
    ParameterKind,
    Right,
    flag,
)

_SECTION = "Follow"
IN = Parameter("in", "Only these categories, such as cs.CL", ParameterKind.MANY)
ANYONE = flag("anyone", "Post every compatible name, with no identity check")
PING = Parameter("ping", "A role or user group to ping for its new papers, or none")
_THIS_IS_ME = flag("this-is-me", "Be congratulated on this person's new papers", chat_only=True)
_NOT_ME = flag("not-me", "Take this-is-me back", chat_only=True)

# fmt: off
FEATURE = Feature(
    __name__,
    commands=(
        Command(
            "follow", "Follow a researcher", "follow Percy Liang", "follow:follow",
            (Parameter("name", "A name, ORCID or arXiv author page; several with semicolons",
                       required=True, complete=Completion.ANY_AUTHOR, limit=None),),
            (Parameter("paper", "One of their papers, to tell them from namesakes",
                       ParameterKind.MANY),
             IN, ANYONE,
             Parameter("as", "A label that stands for the name, to follow two namesakes"),
             Parameter("group", "A group to put them in, such as Our lab"), PING,
             flag("reset", "Forget the papers given before, to choose another person"), ME),
            Right.EDIT, section=_SECTION,
        ),
        Command(
            "topic", "Follow a phrase or a category", "topic test-time scaling --in cs.CL",
            "topic:topic",
            (Parameter("phrase", "A phrase or a category. Takes OR, -word, au:, ti:, aff: and cat:",
                       limit=None),),
            (Parameter("about", "Or describe a subject, and get the best few papers a day"),
             IN, PING, YES, ME), Right.EDIT, section=_SECTION, excludes=True,
        ),
        Command(
            "unfollow", "Stop following a person, a topic or a group", "unfollow Percy Liang",
            "lists:unfollow",
            (Parameter("name", "A name from the list", required=True,
                       complete=Completion.FOLLOW_OR_GROUP, limit=None),),
            (ME,), Right.EDIT, section=_SECTION, excludes=True,
        ),
        Command(
            "list", "Show who and what is followed", "list", "lists:show",
            (), (PAGE, JSON, ME), section=_SECTION,
        ),
        Command(
            "import", "Follow a list, spreadsheet, bibliography or profile", "import percy-liang",
            "import_export:import_list",
            (Parameter("source", "Names with semicolons, or a starter list such as percy-liang",
                       limit=None, multiline=True),),
            (ANYONE, flag("coauthors", "Also follow the frequent authors that the file offers"),
             flag("preview", "Show what would be followed, and change nothing"),
             Parameter("group", "A label for everyone in the file, such as Our lab"),
             Parameter("name", "Whose profile it is, if the text does not say"), ME),
            Right.EDIT, takes_file=True, section="Manage",
        ),
        Command(
            "export", "Give the list as CSV that import restores", "export",
            "import_export:export_list",
            (),
            (flag("settings", "Add the schedule and settings, to carry them to another channel"),
             ME),
            section="Manage",
        ),
        Command(
            "approve", "Agree that a member is a followed person", "", "members:approve",
            (Parameter("member", "The member's id", required=True),),
            (Parameter("follow", "The follow's number", ParameterKind.NUMBER),
             Parameter("day", "When they said so")),
            Right.EDIT,
        ),
    ),
    flags=(
        CommandFlag("follow", _THIS_IS_ME, "members:this_is_me"),
        CommandFlag("follow", _NOT_ME, "members:not_me"),
    ),
)
# fmt: on
