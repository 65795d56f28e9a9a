from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.base.schedules import (
    next_poll,
    parse_period,
    parse_schedule,
    parse_zone,
    spoken,
    spoken_day,
)
from bot.errors import BadInput


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "when", "zone"),
    [
        ("daily 09:00", "daily 09:00", "Asia/Tokyo"),
        ("weekdays 8:30am Europe/Berlin", "weekdays 08:30", "Europe/Berlin"),
        ("weekly mon 09:00", "weekly mon 09:00", "Asia/Tokyo"),
        ("Instant", "instant", "Asia/Tokyo"),
        ("DAILY at 9 P.M. utc", "daily 21:00", "UTC"),
        ("every day at 12am", "daily 00:00", "Asia/Tokyo"),
        ("12pm", "daily 12:00", "Asia/Tokyo"),
        ("weekdays", "weekdays 09:00", "Asia/Tokyo"),
        ("weekly", "weekly mon 09:00", "Asia/Tokyo"),
        ("weekly on Thursday at noon in america/new york", "weekly thu 12:00", "America/New_York"),
        ("monday to friday 9am", "weekdays 09:00", "Asia/Tokyo"),
        ("daily Mon – Fri", "weekdays 09:00", "Asia/Tokyo"),
        ("from tues through thurs at 8", "weekly tue,wed,thu 08:00", "Asia/Tokyo"),
        ("sun-tue, fri", "weekly mon,tue,fri,sun 09:00", "Asia/Tokyo"),
        ("weekends 10am Etc/GMT-8", "weekly sat,sun 10:00", "Etc/GMT-8"),
        ("Fridays and Tues 17.45", "weekly tue,fri 17:45", "Asia/Tokyo"),
    ],
)
def test_it_reads_a_schedule_and_its_own_spelling_of_it(text, when, zone):
    schedule = parse_schedule(text, "Asia/Tokyo")
    assert (schedule.when, schedule.zone, schedule.instant) == (when, zone, when == "instant")
    assert parse_schedule(when, zone) == schedule


@pytest.mark.parametrize(
    "text",
    [
        *("", "hourly", "daily 24:00", "daily 9:60", "daily 13pm", "daily 0am", "daily 9:5"),
        *("daily 9am 5pm", "daily mon", "instant 9am", "weekly someday", "every 2 days x"),
        *("every other monday", "first monday", "monday evening", "daily except sunday"),
        *("every 2 weeks", "every 3 days", "every 2 week", "daily\n\x1b[31m" + "x" * 500),
    ],
)
def test_a_bad_schedule_gets_one_short_line_of_examples(text):
    with pytest.raises(BadInput, match="weekly mon 09:00") as caught:
        parse_schedule(text, "UTC")
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 200


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Europe/Berln", "mean Europe/Berlin"),
        ("tokyo", "mean Asia/Tokyo"),
        ("EST", "mean America/New_York"),
        ("GMT+2", "such as Europe/Berlin"),
        ("../../etc/passwd", "such as Europe/Berlin"),
    ],
)
def test_a_bad_zone_gets_a_suggestion(text, advice):
    with pytest.raises(BadInput, match=advice):
        parse_zone(text)
    with pytest.raises(BadInput):
        parse_schedule(f"daily 9am {text}", "UTC")


@pytest.mark.parametrize("at", ["00:00", "00:30", "01:30", "02:30", "23:30"])
@pytest.mark.parametrize(
    "zone", ["America/New_York", "Europe/Berlin", "Australia/Lord_Howe", "America/Santiago"]
)
def test_every_day_of_a_year_has_exactly_one_slot(zone, at):
    schedule, local = parse_schedule(f"daily {at}", zone), ZoneInfo(zone)
    moment = datetime(2026, 1, 1, tzinfo=local) - timedelta(seconds=1)
    slots = [(moment := schedule.next_after(moment)).astimezone(local) for _ in range(365)]
    assert [slot.timetuple().tm_yday for slot in slots] == list(range(1, 366))
    assert sum(f"{slot:%H:%M}" != at for slot in slots) <= 1


def test_a_slot_that_a_gap_pushes_past_midnight_is_kept():
    schedule = parse_schedule("daily 23:30", "America/Nuuk")
    assert schedule.next_after(utc(2026, 3, 29, 1, 10)) == utc(2026, 3, 29, 1, 30)


def test_a_late_wake_up_finds_the_next_slot_tomorrow():
    schedule = parse_schedule("daily 07:00 Europe/Lisbon", "UTC")
    assert schedule.next_after(utc(2026, 7, 1, 5)) == utc(2026, 7, 1, 6)
    assert schedule.next_after(utc(2026, 7, 1, 7, 2)) == utc(2026, 7, 2, 6)


def test_days_are_those_of_the_schedules_own_zone():
    friday_morning = utc(2026, 11, 5, 23)
    weekdays = parse_schedule("weekdays 8am", "Asia/Tokyo")
    assert weekdays.next_after(friday_morning) == utc(2026, 11, 8, 23)
    weekly = parse_schedule("weekly fri 8am", "Asia/Tokyo")
    assert weekly.next_after(friday_morning) == utc(2026, 11, 12, 23)


def test_instant_is_due_at_once():
    assert parse_schedule("instant", "UTC").next_after(utc(2026, 1, 1)) == utc(2026, 1, 1)


@pytest.mark.parametrize(("month", "first"), [(1, 5), (7, 4)])
def test_four_polls_a_day_begin_after_the_feeds_turn_over(month, first):
    moment = utc(2026, month, 6, 1, 30)
    polls = [moment := next_poll(moment) for _ in range(5)]
    assert polls == [utc(2026, month, 6, first, 30) + timedelta(hours=6 * n) for n in range(5)]


@pytest.mark.parametrize(
    ("text", "hours"), [("36h", 36), ("14d", 336), ("2W", 336), (" 14  days", 336), ("1 week", 168)]
)
def test_periods(text, hours):
    assert parse_period(text) == timedelta(hours=hours)


@pytest.mark.parametrize("text", ["", "14", "0d", "-1d", "3m", "²d", "999999w", "9" * 5000 + "d"])
def test_bad_periods(text):
    with pytest.raises(BadInput, match="period"):
        parse_period(text)


def test_times_are_spoken_in_the_readers_zone():
    moment = utc(2025, 11, 4, 8)
    assert spoken(moment, "Europe/Berlin") == "Tue 4 Nov 09:00 CET"
    assert spoken(moment, "America/Sao_Paulo") == "Tue 4 Nov 05:00 UTC-03"
    assert spoken_day(moment, "Pacific/Honolulu") == "Mon 3 Nov"


@given(st.text() | st.lists(st.sampled_from(["weekly", "sun", "9", "pm", "UTC"])).map(" ".join))
def test_any_text_is_a_schedule_or_bad_input(text):
    try:
        schedule = parse_schedule(text, "UTC")
    except BadInput as error:
        assert str(error).isprintable()
    else:
        assert parse_schedule(schedule.when, schedule.zone) == schedule


@pytest.mark.parametrize("offset", ["UTC+8", "gmt -5", "+05:30", "(UTC+0800)"])
def test_an_offset_is_refused_with_a_word_on_zones(offset):
    with pytest.raises(BadInput, match="Give the time zone by name"):
        parse_schedule(f"daily 9:00 {offset}", "UTC")


def test_an_offset_straight_after_the_time_is_one_too():
    with pytest.raises(BadInput, match="Give the time zone by name"):
        parse_schedule("daily 9:00+0800", "UTC")
