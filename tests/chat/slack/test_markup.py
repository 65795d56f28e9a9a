import pytest

from bot.chat.slack.markup import as_typed


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<https://arxiv.org/abs/2501.19393>", "https://arxiv.org/abs/2501.19393"),
        ("<https://arxiv.org/abs/2501.19393|s1: a title>", "https://arxiv.org/abs/2501.19393"),
        ("follow <https://home.example/~ann|Ann Lee>", "follow Ann Lee"),
        ("--in <http://cs.CL|cs.CL>", "--in cs.CL"),
        ("Q&amp;A &lt;think&gt; &amp;lt;", "Q&A <think> &lt;"),
        ("&lt;@U1&gt; <@U2|ann> <#C1|papers> <!here>", "<@U1> @ann #papers @here"),
        ("Percy\u00a0Liang", "Percy Liang"),
        (
            "*Percy Liang*; _Ann Lee_; *_Bo Fenn_* `2501.19393`",
            "Percy Liang; Ann Lee; Bo Fenn 2501.19393",
        ),
        (
            "A* and D* search, snake_case_name, 2 * 3 * 4",
            "A* and D* search, snake_case_name, 2 * 3 * 4",
        ),
    ],
)
def test_slacks_markup_is_undone(sent, typed):
    assert as_typed(sent) == typed
