"""The lab: its own papers at the head of the digest, and publication lists."""

from bot.declarations import ME, Command, Feature, Kind, Lazy, Parameter, Setting


def _in(target: str) -> Lazy:
    return Lazy(f"{__name__}.{target}")


LAB = Setting(
    "lab",
    "The group whose papers lead the digest and are celebrated, or none",
    default="",
    resolve=_in("our_papers:lab_named"),
)

# fmt: off
FEATURE = Feature(
    commands=(
        Command(
            "report", "List a person's or a group's publications",
            "report Ada Quill --year 2026 --format csv",
            (Parameter("name", "A person, or a group followed here", required=True,
                       complete=_in("report:complete")),),
            (Parameter("year", "Only papers that first appeared in this year", Kind.NUMBER),
             Parameter("format", "Markdown, unless you choose another",
                       choices=("markdown", "csv", "bibtex")), ME),
            handler=_in("report:report"), section="Your lab and reading group", group="lab",
        ),
    ),
    settings=(LAB,),
    section=_in("our_papers:section"),
    celebrates=_in("our_papers:celebrated"),
)
# fmt: on
