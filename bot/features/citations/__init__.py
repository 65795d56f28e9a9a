"""Who cited us: new papers that cite a paper, a followed person or a group."""

from datetime import timedelta

from bot.base.declarations import ME, PAGE, Command, Feature, Lazy, Parameter, PeriodicTask, flag

KIND = "cites"


# fmt: off
FEATURE = Feature(
    commands=(
        Command(
            "citations", "Hear of new papers that cite a paper, a person or a group",
            "citations Ada Quill",
            (Parameter("name", "A paper's id, DOI or link, or a person or group followed here",
                       complete=Lazy("bot.commands.completions:follow_or_group"), limit=4000),),
            (flag("undo", "Stop hearing of them"), PAGE, ME),
            handler=Lazy("bot.features.citations.command:citations"),
            section="Your lab and reading group", group="lab",
        ),
    ),
    tasks=(
        PeriodicTask("Checking citations",
        Lazy("bot.features.citations.checking:check_as_task"), timedelta(minutes=30),
             may_lag=True),
    ),
    extras=((KIND, Lazy("bot.features.citations.section:section")),),
    poll=Lazy("bot.features.citations.checking:check_now"),
)
# fmt: on
