"""OpenAlex: authors' profiles, citation counts, and papers that are not on arXiv."""

from bot.base.declarations import SourceSpec

NAME = "openalex"
SOURCE = SourceSpec(NAME, "OpenAlex", address="openalex_url")
