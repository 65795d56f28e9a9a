from datetime import date

import pytest

from bot.base.dates import parse_coming_day
from bot.errors import BadInput
from tests.lab import paper
from tests.support import both_engines

WEDNESDAY = date(2026, 11, 4)


@pytest.mark.parametrize(
    ("typed", "day"),
    [
        ("2027-01-05", "2027-01-05"),
        ("5 Jan", "2027-01-05"),
        ("January 5th, 2028", "2028-01-05"),
        ("20. Nov.", "2026-11-20"),
        ("sept 1", "2027-09-01"),
        ("Monday", "2026-11-09"),
        ("next wed", "2026-11-11"),
        ("tomorrow", "2026-11-05"),
        ("2 weeks", "2026-11-18"),
    ],
)
def test_a_coming_day_is_read(typed, day):
    assert parse_coming_day(typed, WEDNESDAY).isoformat() == day


@pytest.mark.parametrize(
    "typed",
    ["5/1", "31 Feb", "2026-11-04", "2025-01-05", "2062-01-05", "3h", "ma", "soon", "9999w"],
)
def test_an_unclear_past_or_far_day_is_refused(typed):
    with pytest.raises(BadInput):
        parse_coming_day(typed, WEDNESDAY)


async def days_pass(lab, days):
    for _ in range(days):
        lab.clock.advance(days=1)
        await lab.tick()
        await lab.tick()


@both_engines
async def test_a_pause_ends_by_itself_with_that_days_digest(offline_lab):
    lab = offline_lab
    await lab.ask("follow Ada Quill --anyone")
    assert "paused until Sat 7 Nov" in await lab.say("pause --until 2026-11-07")
    assert "until Sat 7 Nov" in await lab.say("status")
    await lab.feed(paper(1))
    await days_pass(lab, 2)
    assert lab.chat.ids() == []
    await days_pass(lab, 1)
    assert lab.chat.ids() == ["2611.00001"]


async def test_a_later_pause_without_a_date_does_not_end_on_the_old_one(offline_lab):
    lab = offline_lab
    for asked in ("follow Ada Quill --anyone", "pause --until tomorrow", "resume", "pause"):
        await lab.ask(asked)
    await lab.feed(paper(1))
    await days_pass(lab, 2)
    assert lab.chat.ids() == []


async def test_skipping_drops_a_digest_that_was_cut_off(offline_lab):
    lab = offline_lab
    await lab.ask("follow Ada Quill --anyone")
    await lab.feed(paper(1))
    lab.chat.forbidden.add("C1")
    await lab.ask("digest")
    lab.chat.forbidden.clear()
    assert "Skipped 1 waiting paper" in await lab.say("resume --skip")
    await days_pass(lab, 1)
    assert lab.chat.ids() == []


@both_engines
@pytest.mark.parametrize("resumed", [False, True])
async def test_a_pause_outlasts_a_clock_that_was_ahead_unless_it_is_resumed(offline_lab, resumed):
    lab = offline_lab
    await lab.ask("follow Ada Quill --anyone")
    await lab.ask("pause --until 2026-11-08")
    for days in (365, -365):
        lab.clock.advance(days=days)
        await lab.tick()
    if resumed:
        await lab.ask("resume")
    await lab.feed(paper(1))
    await days_pass(lab, 2)
    assert lab.chat.ids() == ["2611.00001"] * resumed
    await days_pass(lab, 2)
    assert lab.chat.ids() == ["2611.00001"]
