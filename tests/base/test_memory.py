import gc
import weakref

import pytest

from bot.base import memory


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
def only_when_asked():
    gc.disable()
    yield
    gc.enable()


def test_old_garbage_is_collected_only_once_the_service_is_idle(monkeypatch, only_when_asked):
    used = 0.0
    monkeypatch.setattr(memory, "process_time", lambda: used)
    tidier, cycle = memory.Tidier(), Cycle()
    for _ in range(10):
        gc.collect(1)
    garbage = weakref.ref(cycle)
    del cycle

    used += 0.9
    tidier.tick()
    assert garbage() is not None

    used += 0.01
    tidier.tick()
    assert garbage() is None


def test_an_idle_service_does_not_look_for_garbage_on_every_tick(monkeypatch, only_when_asked):
    monkeypatch.setattr(memory, "process_time", lambda: 0.0)
    cycle = Cycle()
    gc.collect()
    garbage = weakref.ref(cycle)
    del cycle

    memory.Tidier().tick()
    assert garbage() is not None
