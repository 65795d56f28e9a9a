"""`history`: what was posted here."""

from bot.base.declarations import JSON, ME, PAGE, Command, Feature, Lazy, Parameter

FEATURE = Feature(
    commands=(
        Command(
            "history",
            "Find what was posted here, or the best of it",
            "history --since 2w",
            (Parameter("words", "What to look for; leave it out for the best papers"),),
            (Parameter("since", "How far to look back, such as 6w"), PAGE, JSON, ME),
            handler=Lazy("bot.features.history.command:history"),
            section="Look up",
            group="taste",
            excludes=True,
        ),
    ),
)
