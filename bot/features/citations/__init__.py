"""Who cited us: new papers that cite a paper, a followed person or a group."""

from bot.base.declarations import ME, PAGE, Command, Completion, Feature, Parameter, flag

_SECTION = "Your lab"

# fmt: off
FEATURE = Feature(
    __name__,
    commands=(
        Command(
            "citations", "Hear of new papers that cite a paper, a person or a group",
            "citations Ada Quill", "command:citations",
            (Parameter("name", "A paper's id, DOI or link, or a person or group followed here",
                       complete=Completion.FOLLOW_OR_GROUP, limit=4000),),
            (flag("undo", "Stop hearing of them"), PAGE, ME), section=_SECTION,
        ),
    ),
)
# fmt: on
