"""Taste: ranking a destination's picks by what its members like."""

from datetime import timedelta

from bot.declarations import ID, ME, Command, Duty, Feature, Lazy, Parameter, Variant, flag


def _in(target: str) -> Lazy:
    return Lazy(f"{__name__}.{target}")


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
            handler=_in("liking:like"), section=_SECTION, group=_GROUP,
        ),
        Command(
            "taste", "Show what the picks here are based on", "taste", (),
            (flag("clear", "Take back all your likes and dislikes here"), _EVERYONE, ME),
            handler=_in("summary:taste"), section=_SECTION, group=_GROUP,
        ),
        Command(
            "similar", "Find the closest stored papers", "similar 2501.19393", (ID,), (ME,),
            handler=_in("similar:similar"), section=_SECTION, group=_GROUP,
        ),
    ),
    variants=(
        Variant("import", flag("likes", "Like the file's papers, and follow nobody"),
                _in("importing:import_likes")),
    ),
    duties=(Duty("Fetching liked papers", _in("fetching:fetch_due"), timedelta(minutes=5)),),
    scores=_in("scoring:scores"),
    buttons=_in("buttons:buttons"),
)
# fmt: on
