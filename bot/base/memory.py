"""Keeps the service small, without stopping it for long to look for garbage."""

import ctypes
import gc
import platform
from time import process_time

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8

# Partial collections after which a full one is due, and after which it comes even if busy.
_DUE, _OVERDUE = 10, 100
_IDLE_SECONDS = 0.1  # of CPU time since the last tick


def prepare_for_service() -> None:
    """Call it before any thread starts."""
    if _GLIBC:  # each thread reuses what another has freed
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
    gc.set_threshold(20_000, 2, _OVERDUE)


class Tidier:
    """Gives memory back on each tick. What glibc holds on to would add half to the service."""

    def __init__(self) -> None:
        self._used = process_time()

    def tick(self) -> None:
        # A full collection stops every thread, for 0.3 s if a large job's objects are alive.
        if process_time() - self._used < _IDLE_SECONDS and gc.get_count()[2] >= _DUE:
            gc.collect()
        if _GLIBC:
            _GLIBC.malloc_trim(0)
        self._used = process_time()
