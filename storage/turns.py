"""Threads that destinations and people share in turns."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")


_tenants: ContextVar[frozenset[str]] = ContextVar("tenants", default=frozenset())


@contextmanager
def on_behalf_of(*tenants: str) -> Iterator[None]:
    """Count this task's transactions and computations against these destinations or people."""
    token = _tenants.set(_tenants.get().union(filter(None, tenants)))
    try:
        yield
    finally:
        _tenants.reset(token)


class SharedThreads(ThreadPoolExecutor):
    """A pool in which each tenant has one thread at a time, so that none can occupy them all."""

    def __init__(self, threads: int, name: str) -> None:
        super().__init__(threads, name)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def run(self, work: Callable[[], T]) -> T:
        async with AsyncExitStack() as turns:
            for tenant in sorted(_tenants.get()):
                await turns.enter_async_context(self._turns.setdefault(tenant, asyncio.Lock()))
            return await asyncio.get_running_loop().run_in_executor(self, work)
