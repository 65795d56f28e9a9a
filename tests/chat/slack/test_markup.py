import pytest

from bot.chat.slack.markup import as_typed


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<https://arxiv.org/abs/2501.19393>", "https://arxiv.org/abs/2501.19393"),
        ("<https://arxiv.org/abs/2501.19393|s1: a title>", "https://arxiv.org/abs/2501.19393"),
        ("follow <https://home.example/~ann|Ann Lee>", "follow Ann Lee"),
        ("<https://arxiv.org/search/cs?searchtype=author&amp;query=Lee,+A|Ann Lee>", "Ann Lee"),
        ("<https://arxiv.org/list/cs.CL/recent|cs.CL>", "cs.CL"),
        ("<https://lab.example/2024.1105/ann|Ann Lee>", "Ann Lee"),
        ("<https://arxiv.org/a/lee_a_1|Ann Lee>", "https://arxiv.org/a/lee_a_1"),
        ("<https://orcid.org/0000-0002-1825-0097|Ann>", "https://orcid.org/0000-0002-1825-0097"),
        ("<https://openalex.org/authors/a51|Ann>", "https://openalex.org/authors/a51"),
        ("<https://doi.org/10.1000/xyz|A title>", "https://doi.org/10.1000/xyz"),
        ("<tel:2501.19393|2501.19393> <tel:2501.19394>", "2501.19393 2501.19394"),
        ("arXiv:<tel:250119393|2501.19393>v2", "arXiv:2501.19393v2"),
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
