"""Refusals that no retry mends."""

import pytest

from bot.messages import Fault, Post, SendError, note


@pytest.mark.parametrize("code", ["is_inactive", "app_access_restricted", "user_not_visible"])
async def test_a_closed_conversation_is_a_lasting_fault(slack, platform, channel, code):
    slack.fail_next(code)
    with pytest.raises(SendError, match=code) as caught:
        await platform.send(channel, Post("key", "Today", (note("Hello"),)))
    assert caught.value.fault is Fault.DESTINATION
