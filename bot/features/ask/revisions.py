"""`diff --explain`: two sentences on what a revision changed, from the sentences that differ."""

from collections.abc import Sequence
from dataclasses import replace

from bot.base.computing import compute
from bot.commands.context import Context
from bot.errors import Failure
from bot.features.ask.checks import answer_of
from bot.features.ask.questions import NO_MODEL, answer_lines, quotes_json, telling_if_slow, usable
from bot.features.ask.reading import QUOTING, prompt_for, text_of
from bot.features.lookup.diff import diff, versions_asked
from bot.messages import Reply, Span, Tone, line, note
from bot.papers.pages.markup import SectionText
from bot.sources.model import NAME
from bot.text.folding import words
from bot.text.sentences import sentences
from storage.records import Paper

OPENING = 5  # sentences

_TASK = (
    "It shows only what a revision added and removed. Say in two sentences of plain text what "
    f"changed in substance. {QUOTING} Copy only what was added."
)


async def explain(context: Context) -> Reply:
    reply, (old, new, _) = await diff(context), await versions_asked(context)
    if not old or reply.data is None:
        return reply
    try:
        with telling_if_slow(context):
            told = await _explanation(context, old, new)
    except Failure as error:
        told = Reply((note(str(error), tone=Tone.WARNING),), exit_status=error.exit_status)
    data = {**reply.data, "explanation": told.data}
    return Reply((*reply.cards, *told.cards), data=data, exit_status=told.exit_status)


async def _explanation(context: Context, old: Paper, new: Paper) -> Reply:
    if not context.resources.contacts(NAME):
        return Reply((note(NO_MODEL),))
    model, user = context.resources.sources[NAME](), context.request.user
    before, after = [await text_of(context.resources, each, user) for each in (old, new)]
    was, now, source = before.sections, after.sections, "the text that changed"
    if trouble := before.trouble or after.trouble:  # or all of one page would seem to be new
        was, now, source = was[:1], now[:1], "the abstracts alone"
    if not (changed := await compute(differences, was, now)):
        return Reply((note(f"There is no changed text for the model to read. {trouble}".strip()),))
    prompt, _ = await compute(prompt_for, new, changed, _TASK, "", model.room)
    async with model.turn(context.address):
        reply = await model.complete(prompt, context.address)
    answer = usable(await compute(answer_of, reply.text, now, reply.whole, 2, was), reply)
    marked = Span(f"A language model's explanation, from {source}. {trouble}".strip(), italic=True)
    data = {"answer": answer.text, "quotes": quotes_json(answer, new)}
    return Reply((note(*answer_lines(answer, new), line(marked)),), data=data)


def differences(old: Sequence[SectionText], new: Sequence[SectionText]) -> list[SectionText]:
    """Return each section's sentences that the other version lacks.

    Each section's first few come before any section's rest, so that one cannot fill the prompt.
    """
    found = []
    for label, sections, others in (("Added to", new, old), ("Removed from", old, new)):
        known = {tuple(words(each)) for other in others for each in sentences(other.text)}
        for section in sections:
            if own := [s for s in sentences(section.text) if tuple(words(s)) not in known]:
                found.append((replace(section, label=f"{label} {section.label}".strip()), own))
    found.sort(key=lambda pair: (pair[0].title != "Abstract", -sum(map(len, pair[1]))))
    parts = (slice(OPENING), slice(OPENING, None))
    return [replace(s, text=" ".join(own[part])) for part in parts for s, own in found if own[part]]
