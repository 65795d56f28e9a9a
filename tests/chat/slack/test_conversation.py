"""What a direct message is taken to ask."""

import pytest

from bot.chat.slack.markup import call_in
from bot.messages import Call


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("What can you do?", Call("help")),
        ("help me!", Call("help")),
        ("help vote", Call.of("help", command="vote")),
        ("what can transformers do", Call.of("guess", text="what can transformers do")),
    ],
)
def test_a_newcomer_s_question_gets_help_and_other_words_a_guess(text, call):
    assert call_in({"text": text}, "U0") == call
