"""Asking whether a paper is by the person followed: `confirm`, `reject`, `review` and `why`."""

from dataclasses import replace

from bot.base.declarations import FOLLOWED, ID, ME, PAGE, Command, Feature, Parameter, Right, flag

_SECTION = "The right person"
UNDO = flag("undo", "Take the answer back")

# fmt: off
FEATURE = Feature(
    __name__,
    commands=(
        Command(
            "confirm", "Say that a paper is by the person followed", "confirm Wei Lan 2511.01234",
            "review:confirm",
            (FOLLOWED, ID), (UNDO, ME), Right.EDIT, section=_SECTION,
        ),
        Command(
            "reject", "Say that a paper is by a namesake", "reject Wei Lan 2511.01234",
            "review:reject",
            (FOLLOWED, ID), (UNDO, ME), Right.EDIT, section=_SECTION,
        ),
        Command(
            "review", "List open questions and skipped namesakes", "review", "review:review",
            (replace(FOLLOWED, required=False),),
            (flag("topics", "List the topic papers that digests left out, best first"),
             flag("names", "Choose who is meant by each name that several people share"),
             Parameter("skip", "A name to leave without a choice"), PAGE, ME),
            section=_SECTION,
        ),
        Command(
            "why", "Explain why a paper was or was not posted", "why 2501.19393", "review:why",
            (ID,), (ME,), section=_SECTION,
        ),
        Command(
            "answer", "Answer a private message's question, or list the rest", "", "review:answer",
            (Parameter("follows", "The follows' numbers", required=True),),
            (Parameter("id", "The paper"), UNDO, PAGE,
             Parameter("say", "The answer", choices=("confirm", "reject"))),
        ),
    ),
)
# fmt: on
