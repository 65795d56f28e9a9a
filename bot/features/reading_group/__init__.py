"""A reading group: its queue, its votes and its meetings."""

from bot.base.declarations import (
    JSON,
    ME,
    PAGE,
    Command,
    Exported,
    Feature,
    Lazy,
    Parameter,
    PeriodicTask,
    flag,
)

_SECTION, _GROUP = "Your lab and reading group", "lab"
_QUEUED = Parameter(
    "id",
    "An id or link, or words from a queued paper's title",
    required=True,
    limit=None,
    complete=Lazy("bot.features.reading_group.finding:complete"),
)

# fmt: off
FEATURE = Feature(
    commands=(
        Command(
            "queue", "Show the reading queue, or add papers to it", "queue 2501.19393",
            (Parameter("id", "Ids or links; leave it out to see the queue", limit=None),),
            (flag("remove", "Take them out of the queue"), PAGE, JSON, ME),
            handler=Lazy("bot.features.reading_group.queueing:queue"), section=_SECTION,
            group=_GROUP,
        ),
        Command(
            "vote", "Vote for a queued paper", "vote 2501.19393", (_QUEUED,),
            (flag("undo", "Take your vote back"), ME),
            handler=Lazy("bot.features.reading_group.voting:vote"), section=_SECTION, group=_GROUP,
        ),
        Command(
            "present", "Offer to present a queued paper", "present 2501.19393", (_QUEUED,),
            (flag("undo", "Take the offer back"), ME),
            handler=Lazy("bot.features.reading_group.voting:present"), section=_SECTION,
            group=_GROUP,
        ),
        Command(
            "meeting", "Show or set when the reading group meets", "meeting thu 15:00",
            (Parameter("when", "thu 15:00, every other fri 2pm Europe/Berlin, skip, or off"),),
            (flag("undo", "With skip: meet after all"), ME),
            handler=Lazy("bot.features.reading_group.scheduling:meeting"), section=_SECTION,
            group=_GROUP,
        ),
        Command(
            "read", "Mark a paper as discussed", "read 2501.19393", (_QUEUED,),
            (flag("undo", "It was not: put it back in the queue, with its votes"), ME),
            handler=Lazy("bot.features.reading_group.queueing:read"), section=_SECTION,
            group=_GROUP,
        ),
    ),
    tasks=(PeriodicTask("The reading group of",
    Lazy("bot.features.reading_group.meetings:work"),
    each=Lazy("bot.features.reading_group.meetings:due")),),
    exported=(Exported("meeting", Lazy("bot.features.reading_group.scheduling:exported"),
    Lazy("bot.features.reading_group.scheduling:restore")),),
    buttons=Lazy("bot.features.reading_group.views:buttons"),
    home=Lazy("bot.features.reading_group.home:home"),
)
# fmt: on
