"""OpenAlex: authors' profiles, citation counts, and papers that are not on arXiv."""

from typing import Final

from bot.base.declarations import SourceSpec

NAME: Final = "openalex"
SOURCE = SourceSpec(NAME, "OpenAlex", address="openalex_url")
