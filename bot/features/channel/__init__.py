"""A destination's controls: `digest`, `schedule`, `settings`, `pause`, `status` and `forget`."""

from bot.base.declarations import (
    JSON,
    ME,
    PAGE,
    YES,
    Command,
    Feature,
    Parameter,
    Right,
    Setting,
    flag,
)
from bot.base.schedules import parse_zone
from bot.digests.preferences import CROSS_LISTS, CURATORS, PICKS, QUESTIONS

_SECTION = "Manage"

# fmt: off
FEATURE = Feature(
    __name__,
    commands=(
        Command(
            "digest", "Send what is waiting now", "digest --since 14d", "controls:digest",
            (),
            (flag("preview", "Show it without sending"), JSON,
             Parameter("since",
                       "Add changes that never came here, since a day or for a period: 14d"),
             ME),
            section="Follow",
        ),
        Command(
            "schedule", "Show or set when digests come", "schedule weekdays 8:30am Europe/Berlin",
            "controls:schedule",
            (Parameter("when",
                       "daily 09:00, weekdays 8:30am Europe/Berlin, weekly mon 09:00, instant"),),
            (ME,), section=_SECTION,
        ),
        Command(
            "settings", "Show or change the settings", "settings --revisions major",
            "settings:settings",
            (Parameter("change", "A setting and its value, such as: layout compact"),),
            (ME,), section=_SECTION,
        ),
        Command(
            "pause", "Hold digests, keeping the list", "pause --until 5 Jan", "pausing:pause",
            (),
            (Parameter("until", "The day on which they start again: 2027-01-05, 5 Jan or 2w"), YES,
             ME),
            Right.EDIT, section=_SECTION,
        ),
        Command(
            "resume", "Start digests again", "resume", "pausing:resume",
            (), (flag("skip", "Drop the papers that are waiting"), YES, ME), Right.EDIT,
            section=_SECTION,
        ),
        Command(
            "status", "Show the last harvest, next digest and faults", "status", "status:status",
            (), (JSON, ME), section=_SECTION,
        ),
        Command(
            "forget", "Delete this list and all that is stored for it", "forget --yes",
            "controls:forget",
            (), (flag("yes", "Really delete it"), ME), Right.EDIT, section=_SECTION,
        ),
        Command(
            "help", "Show the commands, with examples", "help follow", "help:explain",
            (Parameter("command", "A command to explain, or all"),), right=Right.LOOK_UP,
            section="Look up",
        ),
        Command(
            "guess", "Find the likely thing for text that is no command", "", "guess:guess",
            (Parameter("text", "A name, a title, a subject, or words around an id", required=True,
                       limit=4000),),
            (PAGE, JSON, ME), Right.LOOK_UP, excludes=True,
        ),
        Command("welcome", "Greet a channel that Byline has joined", "", "help:welcome"),
    ),
    settings=(
        Setting("revisions", "Which revisions to post", ("all", "major", "none")),
        Setting("layout", "How much to show of each paper", ("full", "compact")),
        Setting("topics", "Which papers a topic brings", ("new", "all")),
        PICKS, CROSS_LISTS, QUESTIONS,
        Setting("editors", "Who may edit the list", ("everyone", "admins"),
                admin_action="change who may edit"),
        CURATORS,
        Setting("timezone", "The schedule's time zone, such as Europe/Berlin", parse=parse_zone),
    ),
)
# fmt: on
