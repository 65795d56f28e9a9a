"""Lets a person's requests wait behind a slow one, and tells the person so."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar

from bot.base.logs import logged

log = logging.getLogger(__name__)

TELL_AFTER_SECONDS = 4.0  # longer than the usual pause between two requests to arXiv


Tell = Callable[[str], Awaitable[None]]


class Waiter:
    """A person whose requests queue without a time limit, and how long they have waited."""

    def __init__(self, asker: str, tell: Tell | None, person: str = "") -> None:
        self.asker = asker
        self.person = person or asker  # whose turn is taken: two workspaces can share an id
        self.waited = 0.0  # seconds in queues so far
        self.telling: asyncio.Task[None] | None = None
        self._tell = tell

    @contextmanager
    def queueing(self, source: str, timeout: asyncio.Timeout | None) -> Iterator[None]:
        """Pause `timeout` while the block runs, and tell the person if that takes long."""
        loop = asyncio.get_running_loop()
        start, deadline = loop.time(), timeout.when() if timeout else None
        if timeout and not timeout.expired():
            timeout.reschedule(None)
        notice = loop.call_later(TELL_AFTER_SECONDS, self._start_telling, source)
        try:
            yield
        finally:
            notice.cancel()
            spent = loop.time() - start
            self.waited += spent
            if timeout and deadline is not None and not timeout.expired():
                timeout.reschedule(deadline + spent)

    def _start_telling(self, source: str) -> None:
        async def tell() -> None:
            with logged(log, "Saying that a look-up waits"):
                if self._tell:
                    await self._tell(
                        f"Waiting for {source}, which is busy with an earlier request. "
                        "The answer may take a few minutes."
                    )

        self.telling = self.telling or asyncio.create_task(tell())


_current: ContextVar[Waiter | None] = ContextVar("waiter", default=None)


@asynccontextmanager
async def willing_to_wait(asker: str, tell: Tell | None, person: str = "") -> AsyncIterator[None]:
    """Let this asker's requests to any source queue for as long as it takes.

    `tell` is called at most once, and has finished when the block ends, so that its words come
    before the answer. Requests under another name, such as a digest's, keep their own time-outs.
    """
    waiter = Waiter(asker, tell, person)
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
