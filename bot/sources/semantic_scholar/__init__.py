"""Semantic Scholar as a source: citations by new arXiv papers, whose references OpenAlex lacks."""

from typing import Final

from bot.base.declarations import SourceSpec

NAME: Final = "semantic_scholar"
TITLE = "Semantic Scholar"
SITE = "https://www.semanticscholar.org"  # its licence asks for credit wherever its data is shown

SOURCE = SourceSpec(NAME, TITLE, address="semantic_scholar_url", key="semantic_scholar_api_key")
