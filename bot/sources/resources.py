"""The outside world, as the code that has to touch it receives it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from bot.base.clock import Clock
from bot.sources.arxiv.client import Arxiv
from storage.database import Database


@dataclass(frozen=True)
class Resources:
    database: Database
    arxiv: Arxiv
    clock: Clock
    offline: bool = False  # arXiv is not contacted
    # The other sources that are on, by name. Each makes its client when first called.
    sources: Mapping[str, Callable[[], Any]] = field(default_factory=dict)

    def contacts(self, source: str) -> bool:
        return not self.offline if source == "arxiv" else source in self.sources
