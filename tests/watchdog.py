"""Fails any test in which Byline holds the database's writer or the event loop for too long.

A thread samples the stack of each write and of each step of the loop. The CPU time used since the
last sample counts if Byline's own code is running. So waiting, garbage collection, imports, the
stand-ins and a test's own set-up do not count, and neither does the machine's load.

A test can lower `watchdog.limit`, to show the same with a smaller input.
"""

import asyncio
import gc
import inspect
import sys
import threading
import time
import traceback
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import pytest

from storage.database import Database

ROOT = Path(__file__).resolve().parents[1]
PRODUCT = (f"{ROOT}/bot/", f"{ROOT}/storage/")
TESTS = f"{ROOT}/tests/"
WRITER, LOOP = "the database's writer", "the event loop"

LIMIT_SECONDS = 1.0
SAMPLE_SECONDS = 0.02
REFERENCE_SECONDS = 0.02  # what the sum in `slowness` takes on the machine that the limit suits
SUPPORTED = hasattr(time, "pthread_getcpuclockid")


@cache
def slowness():
    """How many times slower this machine is than the one that the limit suits; at least 1."""
    start = time.thread_time()
    sum(len(str(number)) for number in range(200_000))
    return max(1.0, (time.thread_time() - start) / REFERENCE_SECONDS)


@dataclass(eq=False)
class Hold:
    """One write, or one step of the loop."""

    what: str
    clock: int
    sampled_at: float
    seconds: float = 0.0
    stacks: Counter = field(default_factory=Counter)

    def __str__(self):
        [(stack, _)] = self.stacks.most_common(1)
        return f"Byline held {self.what} for {self.seconds:.2f} CPU seconds, mostly in:\n{stack}"


class Watchdog:
    def __init__(self):
        self.limit = LIMIT_SECONDS
        self.holds = set()
        self._running = {}
        self._collecting = Counter()
        self._collection_began = None  # while one is under way
        self._stopped = threading.Event()
        self._sampler = threading.Thread(target=self._sample, daemon=True)

    def __enter__(self):
        gc.callbacks.append(self._time_collection)
        self._sampler.start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self._sampler.join()
        gc.callbacks.remove(self._time_collection)

    def check(self):
        """Fail if anything was held for too long since the last check."""
        holds, self.holds = self.holds, set()
        worst = max(list(holds), key=lambda hold: hold.seconds, default=None)
        if worst and worst.seconds > self.limit * slowness():
            pytest.fail(str(worst), pytrace=False)

    def watch(self, what, work, /, *args, **kwargs):
        if sys.getprofile():  # the test counts calls itself, which slows every one
            return work(*args, **kwargs)
        thread = threading.get_ident()
        now = time.thread_time() - self._collecting[thread]
        self._running[thread] = Hold(what, time.pthread_getcpuclockid(thread), now)
        try:
            return work(*args, **kwargs)
        finally:
            self._running.pop(thread, None)

    def _time_collection(self, phase, _):
        if phase == "start":
            self._collection_began = time.thread_time()
        elif self._collection_began is not None:
            self._collecting[threading.get_ident()] += time.thread_time() - self._collection_began
            self._collection_began = None

    def _sample(self):
        while not self._stopped.wait(SAMPLE_SECONDS):
            for thread, hold in self._running.copy().items():
                try:
                    used = time.clock_gettime(hold.clock)
                except OSError:  # the thread has just ended
                    continue
                if self._collection_began is not None:  # its time is not booked yet
                    continue
                now = used - self._collecting[thread]
                with _without_collection():
                    stack = _own_stack(sys._current_frames().get(thread), hold.what)
                spent, hold.sampled_at = now - hold.sampled_at, now
                if stack and spent > 0 and self._running.get(thread) is hold:
                    hold.seconds += spent
                    hold.stacks[stack] += spent
                    self.holds.add(hold)


@contextmanager
def _without_collection():
    """Python 3.11 can crash or hang if it collects while it reads another thread's frame."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _own_stack(frame, what):
    """Byline's part of the stack as text, or nothing if the time is not Byline's."""
    ours, awaited = [], False
    for caller, line in traceback.walk_stack(frame) if frame else ():
        code = caller.f_code
        if code is Watchdog.watch.__code__:
            break
        if code.co_filename.startswith("<frozen importlib"):
            return ""
        if code.co_filename.startswith(TESTS) and not ours:
            return ""
        if code.co_filename.startswith(PRODUCT):
            ours.append(f"  {code.co_filename.removeprefix(f'{ROOT}/')}:{line} {code.co_name}")
            awaited |= bool(code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR))
    # A plain function that a test calls runs on the loop by the test's choice.
    return "\n".join(reversed(ours)) if awaited or what == WRITER else ""


@pytest.fixture(autouse=True)
def watchdog():
    step, write = asyncio.Handle._run, Database.write

    def watched_write(database, change, /, *args, **kwargs):
        if sys._getframe(1).f_code.co_filename.startswith(TESTS):  # the test's own set-up
            return write(database, change, *args, **kwargs)
        return write(database, lambda tx: dog.watch(WRITER, change, tx, *args, **kwargs))

    with Watchdog() as dog, pytest.MonkeyPatch.context() as patch:
        if SUPPORTED:
            patch.setattr(asyncio.Handle, "_run", lambda handle: dog.watch(LOOP, step, handle))
            patch.setattr(Database, "write", watched_write)
        yield dog


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    item.funcargs["watchdog"].check()
    return result
