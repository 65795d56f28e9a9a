"""Answers that are worth keeping for a short while."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import Generic, TypeVar

from bot.base.clock import Clock

T = TypeVar("T")


class Recent(Generic[T]):
    """Those who ask at the same time share one fetch. A failure is not kept."""

    def __init__(self, seconds: float, clock: Clock | None = None) -> None:
        self._life = timedelta(seconds=seconds)
        self._clock = clock or Clock()
        self._kept: dict[str, tuple[datetime, asyncio.Future[T]]] = {}  # oldest first

    def forget(self, key: str) -> None:
        self._kept.pop(key, None)

    async def get(self, key: str, fetch: Callable[[], Awaitable[T]]) -> T:
        now = self._clock.now()
        while self._kept and self._kept[oldest := next(iter(self._kept))][0] <= now:
            del self._kept[oldest]
        if key not in self._kept:
            self._kept[key] = (now + self._life, asyncio.ensure_future(fetch()))
        try:
            return await asyncio.shield(self._kept[key][1])  # others may be waiting for it
        except Exception:
            self.forget(key)
            raise
