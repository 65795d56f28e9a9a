"""What a clock that leaps ahead and back does to the service."""

import asyncio
from datetime import datetime, timedelta

import pytest

from bot.delivery import notices
from bot.messages import note
from bot.service.ticking import ticking
from tests.lab import CHANNEL, text_of
from tests.service.processes import until
from tests.support import both_engines


@pytest.mark.parametrize("ahead", [timedelta(hours=1), timedelta(days=365)])
async def test_ticks_go_on_after_the_system_clock_was_ahead(offline_lab, monkeypatch, ahead):
    errors, ticks = [timedelta()], []

    class SystemClock(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + errors[-1]

    async def tick():
        ticks.append(errors[-1])

    for module in ("apscheduler.schedulers.base", "bot.service.ticking"):
        monkeypatch.setattr(f"{module}.datetime", SystemClock)
    monkeypatch.setattr("bot.service.runner.TICK_SECONDS", 0.02)
    monkeypatch.setattr(offline_lab.service, "tick", tick)
    running = asyncio.create_task(offline_lab.service.run())
    try:
        for error in (timedelta(), ahead, timedelta()):
            errors.append(error)
            ticks.clear()
            await until(lambda: ticks.count(errors[-1]) >= 2, timeout=10)
    finally:
        running.cancel()
        await asyncio.wait([running])


@pytest.mark.parametrize("turns", range(4))
async def test_stopping_just_as_a_tick_falls_due_logs_no_error(caplog, turns):
    async def tick():
        pass

    async with ticking(tick, 3600):
        for _ in range(turns):
            await asyncio.sleep(0)
    for _ in range(3):
        await asyncio.sleep(0)
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []


@both_engines
async def test_a_notice_that_a_wrong_clock_let_expire_is_posted_after_all(offline_lab):
    lab, now = offline_lab, offline_lab.clock.now()
    await lab.ask("follow Ada Quill --anyone")
    for key in ("kept", "withdrawn"):
        await lab.database.write(
            notices.queue, CHANNEL, key, [note(key)], now, expires_at=now + timedelta(days=1)
        )
    lab.clock.advance(days=365)
    await lab.tick()
    assert lab.chat.posts == []
    await lab.database.write(notices.withdraw, CHANNEL, "withdrawn")
    for minutes in (1, 20):
        lab.clock.time = now + timedelta(minutes=minutes)
        await lab.tick()
    assert text_of(lab.chat.cards()) == "kept"
