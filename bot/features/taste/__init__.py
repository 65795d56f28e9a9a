"""Taste: ranking a destination's picks by what its members like."""

from datetime import timedelta

from bot.base.declarations import (
    ID,
    ME,
    Command,
    CommandFlag,
    Feature,
    Lazy,
    Parameter,
    PeriodicTask,
    flag,
)

_SECTION, _GROUP = "Better picks", "taste"
_EVERYONE = flag("everyone", "Take back every member's, not only your own (admins)")

# fmt: off
FEATURE = Feature(
    commands=(
        Command(
            "like", "Ask for more papers like these, or fewer", "like 2501.19393",
            (Parameter("id", "arXiv ids or links", required=True, limit=None),),
            (flag("less", "Fewer like these"), flag("undo", "Take back what you said of them"),
             _EVERYONE, ME),
            handler=Lazy("bot.features.taste.liking:like"), section=_SECTION, group=_GROUP,
        ),
        Command(
            "taste", "Show what the picks here are based on", "taste", (),
            (flag("clear", "Take back all your likes and dislikes here"), _EVERYONE, ME),
            handler=Lazy("bot.features.taste.summary:taste"), section=_SECTION, group=_GROUP,
        ),
        Command(
            "similar", "Find the closest stored papers", "similar 2501.19393", (ID,), (ME,),
            handler=Lazy("bot.features.taste.similar:similar"), section=_SECTION, group=_GROUP,
        ),
    ),
    variants=(
        CommandFlag("import", flag("likes", "Like the file's papers, and follow nobody"),
                Lazy("bot.features.taste.importing:import_likes")),
    ),
    tasks=(PeriodicTask("Fetching liked papers",
    Lazy("bot.features.taste.importing:fetch_due"), timedelta(minutes=5)),),
    scores=Lazy("bot.features.taste.scoring:scores"),
    buttons=Lazy("bot.features.taste.buttons:buttons"),
)
# fmt: on
