"""Lets a person's requests wait behind a slow one, and tells the person so."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar

from bot.logs import logged

log = logging.getLogger(__name__)

TELL_AFTER_SECONDS = 4.0  # longer than the usual pause between two requests to arXiv


class Waiter:
    """A person who would rather have a late answer than none."""

    def __init__(self, asker: str, tell: Callable[[], Awaitable[None]] | None, limit: float):
        self.asker = asker
        self.waited = 0.0  # seconds in queues so far
        self.telling: asyncio.Task[None] | None = None
        self._tell, self._limit = tell, limit

    @contextmanager
    def queueing(self, timeout: asyncio.Timeout | None) -> Iterator[None]:
        """Time spent in here is added to the time-out, until the waiter's limit is used up."""
        loop = asyncio.get_running_loop()
        start, left = loop.time(), max(self._limit - self.waited, 0.0)
        deadline = timeout.when() if timeout else None

        def extend(seconds: float) -> None:
            if timeout and deadline is not None and not timeout.expired():
                timeout.reschedule(deadline + seconds if seconds < math.inf else None)

        notice = loop.call_later(TELL_AFTER_SECONDS, self._start_telling)
        extend(left)
        try:
            yield
        finally:
            notice.cancel()
            spent = min(loop.time() - start, left)
            self.waited += spent
            extend(spent)

    def _start_telling(self) -> None:
        async def tell() -> None:
            with logged(log, "Saying that a look-up waits"):
                if self._tell:
                    await self._tell()

        self.telling = self.telling or asyncio.create_task(tell())


_current: ContextVar[Waiter | None] = ContextVar("waiter", default=None)


@asynccontextmanager
async def willing_to_wait(
    asker: str, tell: Callable[[], Awaitable[None]] | None, limit: float = math.inf
) -> AsyncIterator[None]:
    """In here, this asker's requests to any source may queue for `limit` seconds in all.

    `tell` is called at most once, and has finished when the block ends, so that its words come
    before the answer. Requests under another name, such as a digest's, keep their own time-outs.
    """
    waiter = Waiter(asker, tell, limit)
    token = _current.set(waiter)
    try:
        yield
    finally:
        _current.reset(token)
        if waiter.telling:
            await waiter.telling


def waiter_for(asker: str) -> Waiter | None:
    waiter = _current.get()
    return waiter if waiter and waiter.asker == asker else None
