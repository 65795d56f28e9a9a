import base64
import subprocess
import sys

import pytest

from bot.chat.discord.setup import instructions


def text(token):
    return "\n".join(span.text for row in instructions(token).cards[0].lines for span in row)


@pytest.mark.parametrize("id", ["12345678901234567", "123456789012345678", "1234567890123456789"])
def test_the_invite_link_is_made_from_the_token_without_showing_it(id):
    steps = text(base64.b64encode(id.encode()).decode().rstrip("=") + ".hidden.part")
    assert f"client_id={id}&scope=bot+applications.commands&permissions=309237763072" in steps
    assert "hidden" not in steps


@pytest.mark.parametrize("token", ["", "nonsense", "é.é", "a"])
def test_without_a_usable_token_the_link_has_a_placeholder(token):
    assert "client_id=YOUR_APPLICATION_ID" in text(token)


def test_the_sdk_is_not_imported():
    code = "import sys, bot.chat.discord.setup; print('discord' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_the_operator_is_told_to_keep_the_bot_private():
    assert "Switch Public Bot off" in text("")
