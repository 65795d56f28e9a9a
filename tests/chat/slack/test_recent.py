import asyncio
import itertools

from bot.chat.slack.recent import Recent
from tests.support import FakeClock


async def test_an_answer_is_fetched_again_once_it_is_old():
    clock, numbers = FakeClock(), itertools.count()
    recent = Recent(60, clock)

    async def fetch():
        return next(numbers)

    seen = []
    for _ in range(3):
        seen.append(await recent.get("ann", fetch))
        clock.advance(seconds=40)
    assert seen == [0, 0, 1]


async def test_one_who_gives_up_waiting_cancels_no_other():
    recent, answered = Recent(60), asyncio.Event()
    first, second = (asyncio.create_task(recent.get("all", answered.wait)) for _ in range(2))
    await asyncio.sleep(0)
    first.cancel()
    await asyncio.wait([first])
    answered.set()
    await asyncio.wait([second])
    assert not second.cancelled()
    assert second.result() is True
