"""Slow answers: telling the person why, and giving up before the platform does."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from bot.errors import Failure

log = logging.getLogger(__name__)

INTERRUPTED = "Byline was interrupted before it could answer. Please try again in a moment."
SHOW_SECONDS = 5


class SlowAnswer:
    """Serves as `Request.waiting`. It shows the first reason, and never fails the command."""

    def __init__(self, show: Callable[[str], Awaitable[object]]) -> None:
        self.told = False
        self._show = show

    async def __call__(self, reason: str) -> None:
        if self.told:
            return
        self.told = True
        try:
            async with asyncio.timeout(SHOW_SECONDS):
                await self._show(reason)
        except Exception as error:
            log.warning("Could not say that an answer will be late: %s", type(error).__name__)


@asynccontextmanager
async def deadline(seconds: float) -> AsyncIterator[None]:
    """Raise a Failure after `seconds`, while the platform can still show it."""
    try:
        async with asyncio.timeout(seconds) as limit:
            yield
    except TimeoutError:
        if not limit.expired():
            raise
        minutes = round(seconds / 60)
        raise Failure(f"No answer was ready after {minutes} minutes. Try again later.") from None
