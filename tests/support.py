"""What many tests need: a clock that they control, and the optional real data."""

import asyncio
import gzip
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from bot.base.clock import Clock

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the real data in ../shared is absent")
both_engines = pytest.mark.parametrize("engine", ["sqlite", "postgres"])


def corpus():
    with gzip.open(DATA / "arxiv/corpus/papers.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


class FakeClock(Clock):
    """Sleeping moves the time on at once."""

    def __init__(self, time=datetime(2026, 11, 4, 12, tzinfo=UTC)):
        self.time = time

    def now(self):
        return self.time

    def advance(self, **period):
        self.time += timedelta(**period)

    async def sleep(self, seconds):
        self.advance(seconds=seconds)
        await asyncio.sleep(0)


def raise_it(typed, error):
    """For an index of names or topics, which would otherwise pass over a bug."""
    raise error
