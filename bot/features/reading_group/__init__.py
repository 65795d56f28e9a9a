"""A reading group: its queue, its votes and its meetings."""

from bot.base.declarations import JSON, ME, PAGE, Command, Completion, Feature, Parameter, flag
from bot.messages import Button, Call

_SECTION = "Reading group"
_QUEUED = Parameter(
    "id",
    "An id or link, or words from a queued paper's title",
    required=True,
    limit=None,
    complete=Completion.QUEUED_PAPER,
)

# fmt: off
FEATURE = Feature(
    __name__,
    commands=(
        Command(
            "queue", "Show the reading queue, or add papers to it", "queue 2501.19393",
            "queueing:queue",
            (Parameter("id", "Ids, a title, or any link and its title; none shows the queue",
                       limit=None),),
            (flag("remove", "Take them out of the queue"), PAGE, JSON, ME), section=_SECTION,
        ),
        Command(
            "vote", "Vote for a queued paper", "vote 2501.19393", "voting:vote",
            (_QUEUED,), (flag("undo", "Take your vote back"), ME), section=_SECTION,
        ),
        Command(
            "present", "Offer to present a queued paper", "present 2501.19393", "voting:present",
            (_QUEUED,), (flag("undo", "Take the offer back"), ME), section=_SECTION,
        ),
        Command(
            "meeting", "Show or set when the reading group meets", "meeting thu 15:00",
            "scheduling:meeting",
            (Parameter("when", "thu 15:00, every other fri 2pm Europe/Berlin, skip, or off"),),
            (flag("undo", "With skip: meet after all"), ME), section=_SECTION,
        ),
        Command(
            "read", "Mark a paper as discussed", "read 2501.19393", "queueing:read",
            (_QUEUED,), (flag("undo", "It was not: put it back in the queue, with its votes"), ME),
            section=_SECTION,
        ),
    ),
    buttons=lambda id: (Button("Queue", Call.of("queue", id=id)),),
)
# fmt: on
