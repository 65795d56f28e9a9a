"""A meeting's time, written with its end."""

import pytest

from bot.errors import BadInput
from bot.features.reading_group.timetable import parse_meeting


@pytest.mark.parametrize(("typed", "start"), [
    ("10:00 - 11:00", "10:00"), ("10:00–11:00 Europe/Berlin", "10:00"), ("3-4pm", "15:00"),
    ("11-1pm", "11:00"), ("11:30-12pm", "11:30"), ("12-1 pm", "12:00"), ("9am to 10am", "09:00"),
    ("from 3:30 to 4:30 pm", "15:30"), ("noon-1pm", "12:00"), ("08:00-09:00", "08:00"),
    ("14-15", "14:00"),
])  # fmt: skip
def test_a_range_gives_its_start(typed, start):
    assert f"{parse_meeting(f'thu {typed}', 'UTC')[0].at:%H:%M}" == start


@pytest.mark.parametrize(
    ("typed", "why"), [("3-4", "afternoon"), ("10:00 -05:00", "offset"), ("07:00 -08:00", "offset")]
)
def test_what_is_no_clear_range_is_refused(typed, why):
    with pytest.raises(BadInput, match=why):
        parse_meeting(f"thu {typed}", "UTC")
