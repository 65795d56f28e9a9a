"""The watchdog fails a test in which Byline holds on, and no other."""

import asyncio
import gc
import subprocess
import sys
import time
from types import ModuleType

import pytest

from tests.support import both_engines
from tests.watchdog import ROOT, SUPPORTED, slowness

pytestmark = pytest.mark.skipif(not SUPPORTED, reason="threads have no CPU clock here")

SOURCE = """
import asyncio, time

def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass

async def on_the_loop(work, *args):
    work(*args)

async def in_a_write(database, work, *args):
    await database.write(lambda tx: work(*args))

async def in_steps(count, seconds):
    for _ in range(count):
        spin(seconds)
        await asyncio.sleep(0)
"""
# Compiled under a name that makes it count as Byline's code.
byline = ModuleType("byline")
exec(compile(SOURCE, f"{ROOT}/bot/imagined.py", "exec"), vars(byline))


@pytest.fixture
def too_long(watchdog):
    watchdog.limit = 0.05
    return 0.25 * slowness()


def spin_in_a_test(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        pass


async def test_a_long_step_of_the_loop_fails(watchdog, too_long):
    await byline.on_the_loop(byline.spin, too_long)
    with pytest.raises(pytest.fail.Exception, match=r"(?s)the event loop.*bot/imagined.py.* spin"):
        watchdog.check()


@both_engines
async def test_a_long_write_fails(watchdog, too_long, database):
    await byline.in_a_write(database, byline.spin, too_long)
    with pytest.raises(pytest.fail.Exception, match="the database's writer"):
        watchdog.check()


async def test_short_steps_and_other_threads_pass(watchdog, too_long):
    await byline.in_steps(25, too_long / 25)
    await asyncio.to_thread(byline.spin, too_long)
    watchdog.check()


async def test_waiting_passes(watchdog, too_long, database):
    await byline.on_the_loop(time.sleep, too_long)
    await byline.in_a_write(database, time.sleep, too_long)
    watchdog.check()


async def test_what_a_test_or_a_stand_in_does_passes(watchdog, too_long, database):
    byline.spin(too_long)
    await byline.on_the_loop(spin_in_a_test, too_long)
    await database.write(lambda tx: byline.spin(too_long))
    watchdog.check()


async def test_a_first_import_passes(watchdog, too_long, tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text(f"{SOURCE}\nspin({too_long})")
    monkeypatch.syspath_prepend(tmp_path)
    await byline.on_the_loop(__import__, "slow_to_import")
    del sys.modules["slow_to_import"]
    watchdog.check()


async def test_garbage_collection_passes(watchdog, too_long):
    _scanned = [[] for _ in range(500_000)]
    end = time.thread_time() + too_long
    await byline.on_the_loop(list, iter(lambda: gc.collect() < 0 or time.thread_time() > end, True))
    watchdog.check()


async def test_a_sample_taken_before_a_collection_is_booked_passes(watchdog, too_long):
    """Another library's callback, such as Hypothesis's, can let the sampler in first."""
    waits = [too_long]
    scope = {"spin": byline.spin, "waits": waits}
    gc.callbacks.insert(
        0, eval("lambda at, _: at == 'stop' and waits and spin(waits.pop())", scope)
    )
    try:
        await byline.on_the_loop(gc.collect)
    finally:
        del gc.callbacks[0]
    watchdog.check()


def test_a_test_that_asks_for_nothing_is_watched(tmp_path):
    (tmp_path / "test_stall.py").write_text(
        "import asyncio\n"
        "from tests import watchdog\n"
        "from tests.tenants.test_watchdog import byline\n"
        "watchdog.LIMIT_SECONDS = 0.05\n"
        "def test_stall():\n"
        "    asyncio.run(byline.on_the_loop(byline.spin, 0.25 * watchdog.slowness()))\n"
    )
    command = [sys.executable, "-m", "pytest", "-p", "tests.conftest", f"--rootdir={tmp_path}"]
    run = subprocess.run([*command, tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert "1 failed" in run.stdout and "Byline held the event loop" in run.stdout


COLLECTING = """
import gc, sys, threading, time
from tests import watchdog

def let_others_run(*_):
    if threading.current_thread() is not threading.main_thread():
        time.sleep(0.0001)

def deep(levels):
    return levels and deep(levels - 1)

watchdog.SAMPLE_SECONDS = 0.0001
sys.setswitchinterval(0.0001)
gc.set_threshold(1, 10**6, 10**6)
gc.callbacks.append(let_others_run)
with watchdog.Watchdog() as dog:
    dog.watch(watchdog.WRITER, lambda: any(deep(900) for _ in range(10_000)))
"""


def test_sampling_survives_frequent_garbage_collection():
    assert subprocess.run([sys.executable, "-c", COLLECTING], cwd=ROOT).returncode == 0
