"""A short brief on a reading group's paper, with three questions to discuss."""

import logging
from collections.abc import Sequence

from bot.base.computing import compute
from bot.errors import Failure
from bot.features.ask.checks import answer_of, lines_of
from bot.features.ask.reading import prompt_for, text_of
from bot.messages import Line, Span, line
from bot.papers.pages.markup import SectionText
from bot.sources.model import NAME
from bot.sources.resources import Resources
from storage.records import Paper

log = logging.getLogger(__name__)

QUESTIONS = 3
SECONDS = 60.0  # that the winner's announcement waits for the model

_TASK = (
    "A reading group will discuss it. In plain text, say in three sentences what it does, what it "
    "found and where it is weakest. Then give three questions to discuss, each on a line of its "
    "own. Use no number that it lacks."
)
_WANTED = "introduction results discussion limitations conclusion"


async def brief(resources: Resources, address: str, paper: Paper) -> list[Line]:
    """Return the brief's lines, or none if the model fails or its reply does not pass."""
    model = resources.sources[NAME]()
    if model.resting:
        return []
    sections, _ = await text_of(resources, paper, address)
    if not any(section.text for section in sections):
        return []
    prompt, _ = await compute(prompt_for, paper, sections, _TASK, _WANTED, model.room)
    try:
        reply = await model.complete(prompt, address, SECONDS)
    except Failure as error:
        log.warning("The reading group of %s gets no brief. %s", address, error)
        return []
    return await compute(brief_of, reply.text, sections) if reply.whole else []


def brief_of(reply: str, sections: Sequence[SectionText]) -> list[Line]:
    rows = [row for row in dict.fromkeys(lines_of(reply)) if not row.endswith(":")]
    asked = [row for row in rows if row.endswith("?")][:QUESTIONS]
    told = "\n".join(row for row in rows if not row.endswith("?"))
    about, *questions = parts = [answer_of(text, sections, True) for text in (told, *asked)]
    if len(asked) < QUESTIONS or any(part.unknown_numbers or not part.text for part in parts):
        return []
    source = "the paper" if len(sections) > 1 else "the abstract"
    return [
        line(about.text),
        *(line(f"{n}. {question.text}") for n, question in enumerate(questions, 1)),
        line(Span(f"A language model's brief and questions, from {source}.", italic=True)),
    ]
