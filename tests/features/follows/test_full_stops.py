"""A name that ends in a full stop ends its sentence too."""

import pytest

from bot.messages import Span, line


@pytest.mark.parametrize("command", ["follow", "import"])
async def test_a_suffix_gets_no_second_full_stop(offline_lab, command):
    for typed in (command, command, "unfollow"):
        said = await offline_lab.say(f'{typed} "John Smith Jr."')
        assert "John Smith Jr." in said
        assert "Jr.." not in said


@pytest.mark.parametrize("text", ["And so on...", "1..5", "See ../notes", "cd .."])
def test_other_full_stops_stay(text):
    assert line(text) == (Span(text),)
