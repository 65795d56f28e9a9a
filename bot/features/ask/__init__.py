"""What an optional language model adds: summaries, `ask`, and answers in a digest's thread."""

from bot.base.declarations import JSON, Command, CommandFlag, Feature, Parameter, Right, flag

_PAPER = Parameter("id", "An arXiv id, a link or a title", required=True, limit=None)
_QUESTION = Parameter("question", "What you want to know", required=True, limit=500, multiline=True)

# fmt: off
FEATURE = Feature(
    __name__,
    commands=(
        Command(
            "ask", "Ask a language model about a paper", "ask 2501.19393 How many GPUs?",
            "questions:ask", (_PAPER, _QUESTION), (JSON,), Right.LOOK_UP, section="Look up",
        ),
        Command(
            "mention", "Answer a question in a thread", "", "threads:mention",
            (Parameter("question", "What was written", limit=_QUESTION.limit),
             Parameter("thread", "The message that the thread is under")),
            right=Right.POST,
        ),
    ),
    flags=(
        CommandFlag(
            "diff", flag("explain", "Have a language model explain it"), "revisions:explain",
            Right.LOOK_UP,
        ),
    ),
)
# fmt: on
