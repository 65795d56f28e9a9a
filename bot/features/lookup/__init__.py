"""Looking things up: `paper`, `author`, `search`, `bibtex` and `diff`."""

from bot.base.declarations import (
    ID,
    JSON,
    ME,
    PAGE,
    Command,
    Completion,
    Feature,
    Parameter,
    ParameterKind,
    Right,
    flag,
)

_SECTION = "Look up"

# fmt: off
FEATURE = Feature(
    __name__,
    commands=(
        Command(
            "paper", "Look up a paper", "paper 2501.19393", "paper:paper",
            (Parameter("id", "An arXiv id, a DOI, any link to the paper, or its title",
                       required=True, limit=None),),
            (JSON,), Right.LOOK_UP, section=_SECTION,
        ),
        Command(
            "author", "Look up a researcher", "author Chelsea Finn", "author:author",
            (Parameter("name", "The researcher's name", required=True,
                       complete=Completion.ANY_AUTHOR),),
            (Parameter("since", "Only papers from then on, such as 2024 or 6m"), PAGE,
             flag("more", "Show the profile that was imported here"), JSON, ME),
            section=_SECTION,
        ),
        Command(
            "search", "Search titles, abstracts and authors", "search test-time scaling",
            "paper:search",
            (Parameter("words", 'Takes "a phrase", OR, -word, au:, ti: and cat:', required=True),),
            (PAGE,), Right.LOOK_UP, section=_SECTION, excludes=True,
        ),
        Command(
            "bibtex", "Give BibTeX entries", "bibtex 2501.19393", "paper:bibtex",
            (Parameter("id", "arXiv ids, DOIs or links, or a title", ParameterKind.MANY),),
            (flag("digest", "The papers of the last digest"), ME), Right.LOOK_UP, section=_SECTION,
        ),
        Command(
            "diff", "Show what changed between two versions", "diff 2412.06966", "diff:diff",
            (ID,),
            (Parameter("old", "The earlier version's number", ParameterKind.NUMBER),
             Parameter("new", "The later version's number", ParameterKind.NUMBER), JSON),
            Right.LOOK_UP, section=_SECTION,
        ),
        Command(
            "share", "Show a paper to the channel", "", "paper:share",
            (ID,),
        ),
    ),
)
# fmt: on
