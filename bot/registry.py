"""The features, sources and platforms, and the few calls that go up from the core to a feature.

This is the only module that may import upwards. It does so on first use, and mypy checks each
feature's module against the protocol that it is returned as.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from datetime import datetime

    from bot.base.declarations import Feature, PlatformSpec, Score, SourceSpec
    from bot.digests.entries import Entry
    from bot.messages import Card, Request
    from bot.sources.resources import Resources
    from storage.database import Tx
    from storage.records import Destination, Follow, Paper


@cache
def features() -> list[Feature]:
    """In the order of their commands in `help`."""
    from bot.features import (
        ask,
        channel,
        citations,
        follows,
        history,
        journals,
        lab,
        lookup,
        questions,
        reading_group,
        setup,
        taste,
    )

    return [
        setup.FEATURE,
        follows.FEATURE,
        lookup.FEATURE,
        ask.FEATURE,
        questions.FEATURE,
        channel.FEATURE,
        taste.FEATURE,
        history.FEATURE,
        reading_group.FEATURE,
        lab.FEATURE,
        citations.FEATURE,
        journals.FEATURE,
    ]


@cache
def sources() -> list[SourceSpec]:
    from bot.sources import arxiv, openalex, semantic_scholar

    return [arxiv.SOURCE, openalex.SOURCE, semantic_scholar.SOURCE]


@cache
def platforms() -> dict[str, PlatformSpec]:
    """By prefix."""
    from bot.chat import discord, slack, terminal, webhook

    declared = (terminal.PLATFORM, slack.PLATFORM, discord.PLATFORM, webhook.PLATFORM)
    return {platform.prefix: platform for platform in declared}


class TasteHooks(Protocol):
    def scores(self, tx: Tx, to: Destination, papers: Sequence[Paper], /) -> dict[str, Score]:
        """Score any of these papers for the destination, by id."""


def taste() -> TasteHooks:
    from bot.features.taste import scoring

    return scoring


class LabHooks(Protocol):
    def celebrated(self, to: Destination, entry: Entry, /) -> Sequence[Follow]:
        """Return the people to congratulate. Such an entry is never muted or small."""


def lab() -> LabHooks:
    from bot.features.lab import our_papers

    return our_papers


class CitationHooks(Protocol):
    def entries(self, tx: Tx, to: Destination, ids: Sequence[str], /) -> list[Entry]:
        """Return entries, best first, for those papers that cite something still watched."""


def citations() -> CitationHooks:
    from bot.features.citations import section

    return section


class SummaryHooks(Protocol):
    async def write(
        self, resources: Resources, to: str, papers: Sequence[Paper], wait: float, insist: bool, /
    ) -> None:
        """Store the model's summaries of these papers, within so many seconds."""


def summaries() -> SummaryHooks:
    from bot.features.ask import summaries

    return summaries


class QueueHooks(Protocol):
    def complete(self, tx: Tx, typed: str, address: str, /) -> list[str]:
        """Complete the title of a paper in the reading queue."""


def reading_queue() -> QueueHooks:
    from bot.features.reading_group import finding

    return finding


class HomeHooks(Protocol):
    def page(
        self, tx: Tx, request: Request, channels: Sequence[str], now: datetime, /
    ) -> Sequence[tuple[str, Sequence[Card]]]:
        """Return a member's own page, in parts that each belong to a destination."""


def home() -> HomeHooks:
    from bot.features.channel import home

    return home
