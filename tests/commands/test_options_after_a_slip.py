"""An option after a word that is no command."""

import pytest

from bot.commands.parsing import parse_command
from bot.errors import BadInput


@pytest.mark.parametrize(
    ("typed", "advice"),
    [("folow Ada Quill --anyone", "Did you mean follow"), ("tldr --foo", "help lists them")],
)
def test_the_word_is_named_and_not_the_hidden_command(typed, advice):
    with pytest.raises(BadInput, match=f"There is no command “{typed.split()[0]}”.*{advice}"):
        parse_command(typed)
