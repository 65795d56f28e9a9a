"""Runs a tenant's computation off the event loop and outside any transaction."""

from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

from storage.turns import SharedThreads

P = ParamSpec("P")
T = TypeVar("T")

THREADS = 4

_threads = SharedThreads(THREADS, "compute")


async def compute(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Return `work(*args, **kwargs)`, run in the turn of whoever `on_behalf_of` has named.

    These threads are not asyncio's own, which stay free to parse the harvest and resolve hosts.
    """
    return await _threads.run(partial(work, *args, **kwargs))
