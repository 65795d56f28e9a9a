"""`ask`: a model's answer, with the passages that bear it out."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from bot.base.computing import compute
from bot.base.ratelimit.waiting import TELL_AFTER_SECONDS
from bot.commands.arguments import with_value
from bot.commands.context import Context
from bot.commands.naming import ref_named
from bot.errors import BadInput, Failure
from bot.features.ask.checks import Answer, Quote, answer_of, without_echo
from bot.features.ask.reading import QUOTING, name_of, prompt_for, text_of
from bot.messages import Line, Reply, Span, line, note
from bot.papers import cards, titles
from bot.papers.paper_cards import brief_card
from bot.sources.model import NAME
from bot.sources.model.client import NO_ROOM, ModelReply
from bot.text.dois import parse_id
from bot.text.folding import clip, first_of, one_line, words
from bot.text.tex import readable
from storage.database import Tx
from storage.records import Paper

NO_MODEL = (
    "This needs a language model, and none is set up. Byline's operator can turn one on with "
    "BYLINE_MODEL_URL and BYLINE_MODEL."
)
_TASK = (
    "A reader asks: {}\n\nAnswer that from the paper alone, in at most three sentences of plain "
    "text. You may have only parts of the paper. If the text does not tell, say that you did not "
    f"find it. {QUOTING}"
)
_MENTION = re.compile(r"<[@#][^<>]*>|(?<![\w$])(?:@|#(?!\d))\S+")
_ASKING = re.compile(r"(?i)(?:what|how|why|which|who|where|when)(?:['’]s)?\W*")
_VERB = re.compile(r"(?i)is|are|was|were|do|does|did|can")
LONGEST_TITLE = 25  # words, without quotes


async def ask(context: Context) -> Reply:
    named, question = await _apart(context)
    call = with_value(with_value(context.call, "id", named), "question", question)
    ref = await ref_named(replace(context, request=replace(context.request, call=call)))
    return await reply_to(context, await context.finder.by_id(ref), question)


async def _apart(context: Context) -> tuple[str, str]:
    """Return what names the paper, and the question.

    Without quotes, chat takes the first word for the paper, and a shell the last for the question.
    """
    named, question = context.call.text("id"), context.call.text("question")
    typed = f"{named} {question}".split()
    if parse_id(typed[0].rstrip(",:")):
        return typed[0].rstrip(",:"), " ".join(typed[1:])
    if " " in named and " " in question:
        return named, question
    ends = range(1, min(len(typed), LONGEST_TITLE + 1))
    stored, length = await context.database.read(_stored_title, typed, ends)
    later = [n for n in ends if n >= length]
    starts = [n for n in later if _ASKING.fullmatch(typed[n])]
    start = next(iter(starts or [n for n in later[::-1] if _VERB.fullmatch(typed[n])]), length)
    title = " ".join(typed[:start])
    # "Mamba in Vision" is not the stored "Mamba: …", if arXiv has a paper of that title.
    if stored and (start == length or not (await context.finder.titled(title))[0]):
        return stored, " ".join(typed[length:])
    return (title, " ".join(typed[start:])) if start else (named, question)


def _stored_title(tx: Tx, typed: list[str], ends: range) -> tuple[str, int]:
    """Return the id of the one paper whose title or name the words begin with, and its length."""
    for n in reversed(ends):
        title = " ".join(typed[:n])
        if len(found := titles.named(title, titles.stored_as(tx, title))) == 1:
            return found[0].id, n
    return "", 0


async def reply_to(context: Context, paper: Paper, question: str) -> Reply:
    if not context.resources.contacts(NAME):
        data: dict[str, Any] = {"id": paper.id, "answer": None, "quotes": []}
        return Reply((brief_card(paper), note(NO_MODEL)), data=data)
    model = context.resources.sources[NAME]()
    # Members and channels are not the model's business.
    if not words(question := one_line(_MENTION.sub("", question))):
        raise BadInput("The question is missing.")
    with telling_if_slow(context):
        sections, trouble = await text_of(context.resources, paper, context.request.user)
        if not any(section.text for section in sections):
            raise Failure(f"{paper.id} has no abstract or page for the model to read.")
        prompt, in_full = await compute(
            prompt_for, paper, sections, _TASK.format(question), question, model.room
        )
        async with model.turn(context.address):
            reply = await model.complete(prompt, context.address)
    said = await compute(without_echo, reply.text, _TASK.format(question))
    title = replace(sections[0], text=paper.title)  # whose numbers are the paper's too
    answer = usable(await compute(answer_of, said, sections, reply.whole, 3, [title]), reply)
    read = "page" if in_full else "parts"
    source = "the paper's page" if in_full else "parts of the paper"
    if len(sections) == 1:
        read, source = "abstract", "the abstract alone"
    rows = [
        line(Span(clip(question, cards.MAX_SENTENCE), bold=True)),
        *answer_lines(answer, paper),
        line(Span(f"A language model's answer, from {source}. {trouble}".strip(), italic=True)),
    ]
    data = {"id": paper.id, "answer": answer.text, "quotes": quotes_json(answer, paper)}
    data |= {"read": read, "unknown_numbers": answer.unknown_numbers}
    return Reply((cards.paper_card(paper, rows),), data=data)


@contextmanager
def telling_if_slow(context: Context) -> Iterator[None]:
    async def tell() -> None:
        await asyncio.sleep(TELL_AFTER_SECONDS)
        if context.request.waiting:
            await context.request.waiting("Reading the paper. The answer may take a minute.")

    telling = asyncio.create_task(tell())
    try:
        yield
    finally:
        telling.cancel()


def usable(answer: Answer, reply: ModelReply) -> Answer:
    """Return the answer, or raise Failure if nothing is left of it."""
    if words(answer.text) or answer.quotes:
        return answer
    if not reply.whole:
        raise Failure("The model's reply was cut short. Try again." if reply.text else NO_ROOM)
    raise Failure("The model gave no answer that could be checked against the paper.")


def answer_lines(answer: Answer, paper: Paper) -> Iterator[Line]:
    yield line(answer.text)
    for found in answer.quotes:
        where = Span(clip(name_of(found.section), cards.MAX_AUTHOR), url=_url(found, paper))
        yield cards.joined([line(Span(f"“{readable(found.text)}”", italic=True)), line(where)])
    if not answer.quotes:
        yield line("This could not be checked: no quotation for it was found in the paper.")
    if answer.unknown_numbers:
        yield line(f"Numbers not found in the paper: {first_of(answer.unknown_numbers, 5)}.")


def quotes_json(answer: Answer, paper: Paper) -> list[dict[str, str]]:
    return [
        {"text": found.text, "section": name_of(found.section), "url": _url(found, paper)}
        for found in answer.quotes
    ]


def _url(found: Quote, paper: Paper) -> str:
    if found.section.title == "Abstract" and not found.section.depth:
        return paper.url
    page = f"https://arxiv.org/html/{paper.id}v{paper.version}"
    return f"{page}#{quote(found.section.anchor)}".removesuffix("#")
