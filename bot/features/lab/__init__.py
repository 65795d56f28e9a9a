"""The lab: its own papers at the head of the digest, and publication lists."""

from bot.base.declarations import (
    ME,
    Command,
    Completion,
    Feature,
    Parameter,
    ParameterKind,
    Setting,
)

_SECTION = "Your lab"
LAB = Setting(
    "lab", "The group whose papers lead the digest and are celebrated, or none", default=""
)

# fmt: off
FEATURE = Feature(
    __name__,
    commands=(
        Command(
            "report", "List a person's or a group's publications",
            "report Ada Quill --year 2026 --format csv", "report:report",
            (Parameter("name", "A person, or a group followed here", required=True,
                       complete=Completion.PERSON_OR_GROUP),),
            (Parameter("year", "Only papers that first appeared in this year",
                       ParameterKind.NUMBER),
             Parameter("format", "Markdown, unless you choose another",
                       choices=("markdown", "csv", "bibtex")),
             ME),
            section=_SECTION,
        ),
    ),
    settings=(LAB,),
)
# fmt: on
