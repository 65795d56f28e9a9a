"""A command that takes only options understands the first of them without its hyphens."""

import pytest

from bot.commands.parsing import parse_command
from bot.errors import BadInput


def test_an_option_with_a_value_needs_no_hyphens():
    assert parse_command("pause until monday") == parse_command("pause --until monday")


def test_a_bare_word_confirms_nothing():
    with pytest.raises(BadInput):
        parse_command("forget yes")
