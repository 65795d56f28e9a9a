"""A question that is put by mentioning Byline in a thread, and which paper it is about."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pydantic import TypeAdapter

from bot.commands.context import Context
from bot.errors import BadInput
from bot.features.ask.questions import NO_MODEL, reply_to
from bot.features.taste.terms import tokens, word_key
from bot.messages import Reply, note
from bot.papers import cards
from bot.papers.cache import LAZILY, Cache
from bot.sources.model import NAME
from bot.text.dois import find_ids
from bot.text.tex import readable
from storage.database import Tx
from storage.outbox import digests
from storage.papers import papers
from storage.records import Paper

CLEAR = 2  # words of a title; a capitalised word counts for both

_LAST_PAPER = Cache("paper of a thread", TypeAdapter(str, config=LAZILY))


async def mention(context: Context) -> Reply:
    question, thread = context.call.text("question"), context.call.text("thread")
    if not context.resources.contacts(NAME):
        return Reply((note(NO_MODEL, f"{context.spelt('help')} lists what I can do."),))
    if not thread:
        how = (
            f"To ask about a paper, mention me in a digest's thread, or use {context.spelt('ask')}."
        )
        return Reply((note(how),))
    key, database = f"{context.address} {thread}", context.database
    if refs := find_ids(question):
        paper = await context.finder.by_id(refs[0])
        question = " ".join(word for word in question.split() if not find_ids(word))
    else:
        last = (await database.read(_LAST_PAPER.get, [key], context.now)).get(key, "")
        shown = await database.read(_papers_under, context.address, thread, last)
        if not (found := paper_meant(question, shown, last)):
            ways = "its id, or a few words of its title" if shown else "its id or link"
            raise BadInput(f"Which paper do you mean? Ask again with {ways}.")
        paper = found
    await database.write(_LAST_PAPER.put, {key: paper.id}, context.now)
    return replace(await reply_to(context, paper, question), public=True)


def _papers_under(tx: Tx, address: str, message: str, last: str) -> list[Paper]:
    return list(papers.latest(tx, [*digests.papers_under(tx, address, message), last]).values())


def paper_meant(question: str, shown: Sequence[Paper], last: str) -> Paper | None:
    """Return the only paper, the one that the question names, or else the one last asked about."""
    own = [_keys(f"{readable(p.title)} {cards.surnames(cards.names_on(p))}") for p in shown]
    spread = Counter(word for its in own for word in its)
    weights = {
        word: 1 if typed.islower() else CLEAR for typed in question.split() for word in _keys(typed)
    }
    scores = [sum(weights.get(word, 0) for word in its if spread[word] == 1) for its in own]
    best = max(scores, default=0)
    if scores.count(best) == 1 and (best >= CLEAR or len(shown) == 1):
        return shown[scores.index(best)]
    return next((paper for paper in shown if paper.id == last and best < CLEAR), None)


def _keys(text: str) -> set[int]:
    return set(filter(None, map(word_key, tokens(text))))
