"""The lab: its own papers at the head of the digest, and publication lists."""

from bot.base.declarations import ME, Command, Feature, Lazy, Parameter, ParameterKind, Setting

LAB = Setting(
    "lab",
    "The group whose papers lead the digest and are celebrated, or none",
    default="",
    resolve=Lazy("bot.features.lab.our_papers:lab_named"),
)

# fmt: off
FEATURE = Feature(
    commands=(
        Command(
            "report", "List a person's or a group's publications",
            "report Ada Quill --year 2026 --format csv",
            (Parameter("name", "A person, or a group followed here", required=True,
                       complete=Lazy("bot.features.lab.report:complete")),),
            (Parameter("year", "Only papers that first appeared in this year",
            ParameterKind.NUMBER),
             Parameter("format", "Markdown, unless you choose another",
                       choices=("markdown", "csv", "bibtex")), ME),
            handler=Lazy("bot.features.lab.report:report"),
            section="Your lab and reading group", group="lab",
        ),
    ),
    settings=(LAB,),
    section=Lazy("bot.features.lab.our_papers:section"),
    celebrates=Lazy("bot.features.lab.our_papers:celebrated"),
)
# fmt: on
