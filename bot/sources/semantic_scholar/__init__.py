"""Semantic Scholar as a source: citations by new arXiv papers, whose references OpenAlex lacks."""

from bot.base.declarations import Lazy, SourceSpec

NAME = "semantic_scholar"
TITLE = "Semantic Scholar"
SITE = "https://www.semanticscholar.org"  # its licence asks for credit wherever its data is shown

SOURCE = SourceSpec(
    NAME,
    TITLE,
    poll=None,
    status=Lazy("bot.features.citations.semantic_scholar_status:status"),
    check=Lazy("bot.features.citations.semantic_scholar_status:check"),
    connect=Lazy("bot.sources.semantic_scholar.client:connect"),
    address="semantic_scholar_url",
    key="semantic_scholar_api_key",
)
