"""OpenAlex as a source: authors' profiles, citation counts, and papers that are not on arXiv."""

from bot.declarations import Lazy, SourceSpec

NAME = "openalex"
_HERE = "bot.sources.openalex"

SOURCE = SourceSpec(
    NAME,
    "OpenAlex",
    poll=Lazy(f"{_HERE}.polling:poll_now"),
    status=Lazy(f"{_HERE}.state:status"),
    check=Lazy(f"{_HERE}.state:check"),
    connect=Lazy(f"{_HERE}.client:connect"),
    look_up=Lazy(f"{_HERE}.look_ups:look_up"),
    figures=Lazy(f"{_HERE}.look_ups:figures"),
    address="openalex_url",
)
