"""The outside world, as the code that has to touch it receives it."""

from dataclasses import dataclass

from bot.arxiv.client import Arxiv
from bot.clock import Clock
from storage.database import Database


@dataclass(frozen=True)
class Resources:
    database: Database
    arxiv: Arxiv
    clock: Clock
    offline: bool = False
