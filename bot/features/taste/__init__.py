"""Taste: ranking a destination's picks by what its members like."""

from bot.base.declarations import ID, ME, Command, CommandFlag, Feature, Parameter, flag
from bot.messages import Button, Call

_SECTION = "Better picks"
_EVERYONE = flag("everyone", "Take back every member's, not only your own (admins)")
_LIKES = flag("likes", "Like the file's papers, and follow nobody")

# fmt: off
FEATURE = Feature(
    __name__,
    commands=(
        Command(
            "like", "Ask for more papers like these, or fewer", "like 2501.19393", "liking:like",
            (Parameter("id", "arXiv ids or links, or a title", required=True, limit=None),),
            (flag("less", "Fewer like these"), flag("undo", "Take back what you said of them"),
             _EVERYONE, ME),
            section=_SECTION,
        ),
        Command(
            "taste", "Show what the picks here are based on", "taste", "summary:taste",
            (), (flag("clear", "Take back all your likes and dislikes here"), _EVERYONE, ME),
            section=_SECTION,
        ),
        Command(
            "similar", "Find the closest stored papers", "similar 2501.19393", "similar:similar",
            (ID,), (ME,), section=_SECTION,
        ),
    ),
    flags=(CommandFlag("import", _LIKES, "importing:import_likes"),),
    buttons=lambda id: (
        Button("More like this", Call.of("like", id=id)),
        Button("Less", Call.of("like", id=id, less=True)),
    ),
)
# fmt: on
