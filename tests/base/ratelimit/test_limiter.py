import asyncio
from datetime import timedelta

import pytest

from bot.base.ratelimit import shared
from bot.base.ratelimit.fairness import Priority
from bot.base.ratelimit.limiter import RateLimited, RateLimiter
from storage.upkeep import leases
from tests.support import FakeClock, both_engines

pytestmark = both_engines

LEASE = timedelta(seconds=90)


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
async def limiter(database, clock):
    limiter = RateLimiter(database, clock, "source", 3)
    yield limiter
    await limiter.close()


async def passes(limiter, order, name, turn=Priority.LOOKUP, asker=""):
    async with limiter.slot("service", turn, asker, seconds=60):
        order.append(name)


async def order_of(limiter, *waiting):
    """Those given all arrive while a harvest page is under way."""
    order = []
    async with limiter.slot("service", Priority.HARVEST, seconds=60):
        tasks = [asyncio.create_task(passes(limiter, order, *one)) for one in waiting]
        await asyncio.sleep(0)
    await asyncio.gather(*tasks)
    return " ".join(order)


def process(clock):
    return shared.Process("rate limit of source", leases.new_holder(), clock, 3)


async def test_look_ups_and_pages_take_turns_and_the_background_goes_last(limiter):
    waiting = [
        ("b", Priority.BACKGROUND),
        ("h", Priority.HARVEST),
        ("h", Priority.HARVEST),
        *[("l",)] * 4,
    ]
    assert await order_of(limiter, *waiting) == "l h l h l l b"


async def test_after_a_slow_page_several_look_ups_go_before_the_next(limiter, clock):
    order, waiting = [], [("h", Priority.HARVEST), *[("l",)] * 6]
    async with limiter.slot("service", Priority.HARVEST, seconds=60):
        tasks = [asyncio.create_task(passes(limiter, order, *one)) for one in waiting]
        clock.advance(seconds=35)
    await asyncio.gather(*tasks)
    assert " ".join(order) == "l l l l h l l"


async def test_a_slow_page_lets_another_process_make_several_look_ups(database, clock):
    service, terminal, went = process(clock), process(clock), []
    await database.write(service.acquire, Priority.HARVEST, "oai", {}, LEASE)
    clock.advance(seconds=15)
    await database.write(service.release, Priority.HARVEST, {})
    for _ in range(3):
        both = ((service, Priority.HARVEST), (terminal, Priority.LOOKUP))
        for one, priority in both:
            await database.write(one.acquire, priority, "oai", {}, LEASE)
        clock.advance(seconds=3)
        for one, priority in both:
            if not await database.write(one.acquire, priority, "oai", {}, LEASE):
                went.append(priority.value)
                await database.write(one.release, priority, {})
    assert went == ["lookup", "lookup", "harvest"]


async def test_askers_share_look_ups_round_robin(limiter):
    waiting = [(name, Priority.LOOKUP, name) for name in "aaaabbc"]
    assert await order_of(limiter, *waiting) == "a b c a b a a"


async def test_a_look_up_in_another_process_gets_the_turn_after_a_page(database, clock):
    service, terminal = process(clock), process(clock)
    assert await database.write(service.acquire, Priority.HARVEST, "oai", {}, LEASE) == 0
    await database.write(service.release, Priority.HARVEST, {})
    assert await database.write(service.acquire, Priority.HARVEST, "oai", {}, LEASE) == 3
    assert await database.write(terminal.acquire, Priority.LOOKUP, "api", {}, LEASE) == 3
    clock.advance(seconds=3)
    assert await database.write(service.acquire, Priority.HARVEST, "oai", {}, LEASE) > 0
    assert await database.write(terminal.acquire, Priority.LOOKUP, "api", {}, LEASE) == 0


async def test_a_process_that_vanishes_loses_its_lease_and_its_place(database, clock):
    holder, waiter, survivor = process(clock), process(clock), process(clock)
    await database.write(holder.acquire, Priority.HARVEST, "oai", {}, LEASE)
    await database.write(waiter.acquire, Priority.LOOKUP, "api", {}, LEASE)
    clock.advance(seconds=89)
    assert await database.write(survivor.acquire, Priority.BACKGROUND, "api", {}, LEASE) > 0
    clock.advance(seconds=1)
    assert await database.write(survivor.acquire, Priority.BACKGROUND, "api", {}, LEASE) == 0


async def test_a_clock_set_back_costs_one_interval(limiter, clock):
    await passes(limiter, [], "")
    clock.advance(days=-1)
    start = clock.now()
    await passes(limiter, [], "")
    assert clock.now() - start == timedelta(seconds=3)


@pytest.mark.parametrize("steps", [1, 2, 3, 10, 100])
async def test_cancelling_at_any_moment_leaves_the_limiter_free(database, clock, limiter, steps):
    async def stay():
        async with limiter.slot("service", Priority.LOOKUP, seconds=60):
            await asyncio.Event().wait()

    tasks = [asyncio.create_task(stay()) for _ in range(3)]
    for _ in range(steps):
        await asyncio.sleep(0)
    for task in tasks * 2:
        task.cancel()
        await asyncio.sleep(0)
    await asyncio.wait(tasks)
    await limiter.close()
    start, order = clock.now(), []
    await passes(
        RateLimiter(database, clock, "source", 3), order, "another process", Priority.BACKGROUND
    )
    assert clock.now() - start <= timedelta(seconds=3)
    await passes(limiter, order, "this one")
    assert len(order) == 2


async def test_a_clock_that_ran_ahead_leaves_no_hold_and_no_waiter(database, clock, limiter):
    clock.advance(days=365)
    async with limiter.slot("service", Priority.LOOKUP, seconds=60):
        limiter.hold(shared.EVERYTHING, timedelta(hours=6))
        assert await database.write(process(clock).acquire, Priority.HARVEST, "oai", {}, LEASE)
    clock.advance(days=-365)
    start = clock.now()
    assert await limiter.blocked_until() is None
    await passes(limiter, [], "", Priority.BACKGROUND)
    assert clock.now() - start == timedelta(seconds=3)


async def test_sources_do_not_share_a_pace_or_a_hold(database, clock, limiter):
    other, start = RateLimiter(database, clock, "other source", 1), clock.now()
    async with limiter.slot("service", Priority.HARVEST, seconds=60):
        until = limiter.hold("service", timedelta(hours=1))
        await passes(other, [], "")
    assert clock.now() == start
    with pytest.raises(RateLimited) as limited:
        await passes(limiter, [], "")
    assert (limited.value.until, limited.value.everything) == (until, False)
