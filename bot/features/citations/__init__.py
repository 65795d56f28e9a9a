"""Who cited us: new papers that cite a paper, a followed person or a group."""

from datetime import timedelta

from bot.declarations import ME, PAGE, Command, Duty, Feature, Lazy, Parameter, flag

KIND = "cites"


def _in(target: str) -> Lazy:
    return Lazy(f"{__name__}.{target}")


# fmt: off
FEATURE = Feature(
    commands=(
        Command(
            "citations", "Hear of new papers that cite a paper, a person or a group",
            "citations Ada Quill",
            (Parameter("name", "A paper's id, DOI or link, or a person or group followed here",
                       complete=Lazy("bot.commands.completions:follow_or_group"), limit=4000),),
            (flag("undo", "Stop hearing of them"), PAGE, ME),
            handler=_in("command:citations"), section="Your lab and reading group", group="lab",
        ),
    ),
    duties=(
        Duty("Checking citations", _in("checking:check_as_duty"), timedelta(minutes=30),
             may_lag=True),
    ),
    extras=((KIND, _in("section:section")),),
    poll=_in("checking:check_now"),
)
# fmt: on
