"""The database, the clock and the sources' clients, for code that does I/O."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, TypedDict

from bot.base.clock import Clock
from bot.settings import Settings
from bot.sources import arxiv as arxiv_source
from bot.sources import openalex, semantic_scholar
from bot.sources.arxiv.client import Arxiv
from bot.sources.arxiv.limits import Timeouts
from bot.sources.arxiv.pages import PageClient
from storage.database import Database

if TYPE_CHECKING:
    from bot.sources.json_api import JsonApi
    from bot.sources.model.client import LanguageModel
    from bot.sources.openalex.client import OpenAlex
    from bot.sources.semantic_scholar.client import SemanticScholar


class SourceClients(TypedDict, total=False):
    """The sources other than arXiv that are on. Each imports and makes its client on first use."""

    openalex: Callable[[], "OpenAlex"]
    semantic_scholar: Callable[[], "SemanticScholar"]
    model: Callable[[], "LanguageModel"]


@dataclass(frozen=True)
class Resources:
    database: Database
    arxiv: Arxiv
    clock: Clock
    offline: bool = False  # arXiv is not contacted
    sources: SourceClients = field(default_factory=SourceClients)
    _opened: list["JsonApi | LanguageModel"] = field(default_factory=list)
    pages: PageClient | None = None  # None if papers' pages are not read

    def contacts(self, source: str) -> bool:
        return not self.offline if source == "arxiv" else source in self.sources

    async def close(self) -> None:
        """Close the clients that have been made. The database stays open."""
        for client in self._opened:
            await client.close()
        if self.pages:
            await self.pages.close()
        await self.arxiv.close()


def connect(settings: Settings, database: Database) -> Resources:
    """Set up the sources that the settings turn on."""
    clock, why_offline = Clock(), settings.why_off(arxiv_source.SOURCE)
    arxiv = Arxiv(
        database,
        clock,
        base_url=settings.arxiv_url,
        interval=settings.arxiv_interval,
        offline=bool(why_offline),
        timeouts=Timeouts.allowing(settings.arxiv_timeout),
        why_offline=why_offline,
    )
    opened: list[JsonApi | LanguageModel] = []

    @cache
    def to_openalex() -> "OpenAlex":
        from bot.sources.openalex.client import OpenAlex

        key = settings.secret("OPENALEX_API_KEY")
        opened.append(client := OpenAlex(database, clock, settings.openalex_url, key))
        return client

    @cache
    def to_semantic_scholar() -> "SemanticScholar":
        from bot.sources.semantic_scholar.client import SemanticScholar

        url, key = settings.semantic_scholar_url, settings.secret("SEMANTIC_SCHOLAR_API_KEY")
        opened.append(client := SemanticScholar(database, clock, url, key))
        return client

    @cache
    def to_model() -> "LanguageModel":
        from bot.sources.model.client import LanguageModel

        server = settings.model_url or "", settings.model or "", settings.secret("BYLINE_MODEL_KEY")
        limits = settings.model_tokens_per_day, settings.model_context
        opened.append(client := LanguageModel(database, clock, *server, *limits))
        return client

    sources = SourceClients()
    if settings.model_url and settings.model and settings.model_tokens_per_day:
        sources["model"] = to_model
    if not settings.why_off(openalex.SOURCE):
        sources["openalex"] = to_openalex
    if not settings.why_off(semantic_scholar.SOURCE):
        sources["semantic_scholar"] = to_semantic_scholar
    pages = None
    if settings.pages_per_day and not why_offline:
        pace = settings.arxiv_interval, settings.pages_per_day, settings.arxiv_timeout
        pages = PageClient(database, clock, settings.arxiv_url, *pace)
    return Resources(database, arxiv, clock, bool(why_offline), sources, opened, pages)
