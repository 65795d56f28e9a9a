"""A reading group: its queue, its votes and its meetings."""

from bot.declarations import JSON, ME, PAGE, Command, Duty, Exported, Feature, Lazy, Parameter, flag


def _in(target: str) -> Lazy:
    return Lazy(f"{__name__}.{target}")


_SECTION, _GROUP = "Your lab and reading group", "lab"
_QUEUED = Parameter(
    "id",
    "An id or link, or words from a queued paper's title",
    required=True,
    limit=None,
    complete=_in("finding:complete"),
)

# fmt: off
FEATURE = Feature(
    commands=(
        Command(
            "queue", "Show the reading queue, or add papers to it", "queue 2501.19393",
            (Parameter("id", "Ids or links; leave it out to see the queue", limit=None),),
            (flag("remove", "Take them out of the queue"), PAGE, JSON, ME),
            handler=_in("queueing:queue"), section=_SECTION, group=_GROUP,
        ),
        Command(
            "vote", "Vote for a queued paper", "vote 2501.19393", (_QUEUED,),
            (flag("undo", "Take your vote back"), ME),
            handler=_in("voting:vote"), section=_SECTION, group=_GROUP,
        ),
        Command(
            "present", "Offer to present a queued paper", "present 2501.19393", (_QUEUED,),
            (flag("undo", "Take the offer back"), ME),
            handler=_in("voting:present"), section=_SECTION, group=_GROUP,
        ),
        Command(
            "meeting", "Show or set when the reading group meets", "meeting thu 15:00",
            (Parameter("when", "thu 15:00, every other fri 2pm Europe/Berlin, skip, or off"),),
            (flag("undo", "With skip: meet after all"), ME),
            handler=_in("scheduling:meeting"), section=_SECTION, group=_GROUP,
        ),
        Command(
            "read", "Mark a paper as discussed", "read 2501.19393", (_QUEUED,),
            (flag("undo", "It was not: put it back in the queue, with its votes"), ME),
            handler=_in("queueing:read"), section=_SECTION, group=_GROUP,
        ),
    ),
    duties=(Duty("The reading group of", _in("meetings:work"), each=_in("meetings:due")),),
    exported=(Exported("meeting", _in("scheduling:exported"), _in("scheduling:restore")),),
    buttons=_in("views:buttons"),
    home=_in("home:home"),
)
# fmt: on
