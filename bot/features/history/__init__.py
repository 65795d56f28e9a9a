"""`history`: what was posted here."""

from bot.base.declarations import JSON, ME, PAGE, Command, Feature, Parameter

# fmt: off
FEATURE = Feature(
    __name__,
    commands=(
        Command(
            "history", "Find what was posted here, or what you missed", "history --since 2w",
            "command:history",
            (Parameter("words", "What to look for; leave it out for the best papers"),),
            (Parameter("since", "How far to look back, such as 6w"), PAGE, JSON, ME),
            section="Look up", excludes=True,
        ),
    ),
)
# fmt: on
