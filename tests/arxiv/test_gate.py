import asyncio
from datetime import timedelta
from itertools import pairwise

import pytest

from bot.arxiv import ledger
from bot.arxiv.gate import Gate, Turn
from bot.arxiv.listing import ArxivError, Forbidden
from storage import leases
from storage.database import StorageError
from tests.support import both_engines

pytestmark = both_engines


@pytest.fixture
async def gate(database, clock):
    gate = Gate(database, clock, 3, 60)
    yield gate
    await gate.close()


async def passes(gate, order, name, turn=Turn.LOOKUP, asker=""):
    async with gate.passage("service", turn, asker):
        order.append(name)


async def order_of(gate, *waiting):
    """Those given all arrive while a harvest page is under way."""
    order = []
    async with gate.passage("service", Turn.HARVEST):
        tasks = [asyncio.create_task(passes(gate, order, *one)) for one in waiting]
        await asyncio.sleep(0)
    await asyncio.gather(*tasks)
    return " ".join(order)


def member(clock):
    return ledger.Member(leases.new_holder(), clock, 3, timedelta(seconds=90))


async def test_look_ups_and_pages_take_turns_and_the_background_goes_last(gate):
    waiting = [("b", Turn.BACKGROUND), ("h", Turn.HARVEST), ("h", Turn.HARVEST), *[("l",)] * 4]
    assert await order_of(gate, *waiting) == "l h l h l l b"


async def test_askers_share_look_ups_round_robin(gate):
    waiting = [(name, Turn.LOOKUP, name) for name in "aaaabbc"]
    assert await order_of(gate, *waiting) == "a b c a b a a"


async def test_all_requests_of_all_processes_share_one_pace(arxiv, connect):
    clients = [connect(lookup=600), connect(lookup=600)]
    arxiv.fail(delay=0.005, times=None)
    history = [clients[n % 2].by_authors(["Ann Lee"], turn=Turn.BACKGROUND) for n in range(20)]
    await asyncio.gather(*history, *(clients[0].search("graphs") for _ in range(3)))
    assert (len(arxiv.requests), arxiv.most_at_once) == (23, 1)
    assert min(b.time - a.time for a, b in pairwise(arxiv.requests)) >= 3 - 1e-6


async def test_a_look_up_in_another_process_gets_the_turn_after_a_page(database, clock):
    service, terminal = member(clock), member(clock)
    assert await database.write(service.enter, Turn.HARVEST, "oai", {}) == 0
    await database.write(service.leave, True, {})
    assert await database.write(service.enter, Turn.HARVEST, "oai", {}) == 3
    assert await database.write(terminal.enter, Turn.LOOKUP, "api", {}) == 3
    clock.advance(seconds=3)
    assert await database.write(service.enter, Turn.HARVEST, "oai", {}) > 0
    assert await database.write(terminal.enter, Turn.LOOKUP, "api", {}) == 0


async def test_a_process_that_vanishes_loses_its_lease_and_its_place(database, clock):
    holder, waiter, survivor = member(clock), member(clock), member(clock)
    await database.write(holder.enter, Turn.HARVEST, "oai", {})
    await database.write(waiter.enter, Turn.LOOKUP, "api", {})
    clock.advance(seconds=89)
    assert await database.write(survivor.enter, Turn.BACKGROUND, "api", {}) > 0
    clock.advance(seconds=1)
    assert await database.write(survivor.enter, Turn.BACKGROUND, "api", {}) == 0


async def test_a_clock_set_back_costs_one_interval(gate, clock):
    await passes(gate, [], "")
    clock.advance(days=-1)
    start = clock.now()
    await passes(gate, [], "")
    assert clock.now() - start == timedelta(seconds=3)


@pytest.mark.parametrize("steps", [1, 2, 3, 10, 100])
async def test_cancelling_at_any_moment_leaves_the_gate_open(database, clock, gate, steps):
    async def stay():
        async with gate.passage("service", Turn.LOOKUP):
            await asyncio.Event().wait()

    tasks = [asyncio.create_task(stay()) for _ in range(3)]
    for _ in range(steps):
        await asyncio.sleep(0)
    for task in tasks * 2:
        task.cancel()
        await asyncio.sleep(0)
    await asyncio.wait(tasks)
    await gate.close()
    start, order = clock.now(), []
    await passes(Gate(database, clock, 3, 60), order, "another process", Turn.BACKGROUND)
    assert clock.now() - start <= timedelta(seconds=3)
    await passes(gate, order, "this one")
    assert len(order) == 2


async def test_waiting_at_the_gate_counts_towards_a_look_ups_time(arxiv, connect, gate):
    async with gate.passage("service", Turn.HARVEST):
        with pytest.raises(ArxivError, match="waiting for its turn"):
            await connect(lookup=0.05).search("graphs")
    assert not arxiv.requests


async def test_a_403_is_obeyed_even_if_the_database_fails_to_store_it(arxiv, client, monkeypatch):
    def fail(*args):
        raise StorageError("The disk is full.")

    monkeypatch.setattr(ledger.Member, "leave", fail)
    arxiv.fail(status=403)
    for _ in range(2):
        with pytest.raises(Forbidden):
            await client.search("graphs")
    assert len(arxiv.requests) == 1
