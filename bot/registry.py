"""The features, sources and platforms: one line each. They are named, not imported, by the core."""

from functools import cache
from importlib import import_module

from bot.base.declarations import Feature, PlatformSpec, SourceSpec

FEATURES = [
    "bot.features.taste",
    "bot.features.history",
    "bot.features.reading_group",
    "bot.features.lab",
    "bot.features.citations",
]

SOURCES = [
    "bot.sources.arxiv",
    "bot.sources.openalex",
    "bot.sources.semantic_scholar",
]

PLATFORMS = (
    "bot.chat.terminal",
    "bot.chat.slack",
    "bot.chat.discord",
    "bot.chat.webhook",
)


@cache
def features() -> list[Feature]:
    of_sources = (source.feature for source in sources() if source.feature)
    return [*(import_module(name).FEATURE for name in FEATURES), *of_sources]


@cache
def sources() -> list[SourceSpec]:
    return [import_module(name).SOURCE for name in SOURCES]


@cache
def platforms() -> dict[str, PlatformSpec]:
    """By prefix."""
    declared = (import_module(name).PLATFORM for name in PLATFORMS)
    return {platform.prefix: platform for platform in declared}
