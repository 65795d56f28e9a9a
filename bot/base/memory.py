"""Keeps glibc from holding on to freed memory, which would add half to the service's size."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Let each thread reuse what another has freed. Call it before any thread starts."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release_free_memory() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
