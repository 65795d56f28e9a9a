"""`topic --about`: following the papers that are most like a description."""

import re
from contextlib import suppress
from dataclasses import replace

from bot.commands.context import Context
from bot.errors import BadInput
from bot.features.follows.fields import named
from bot.follows.keys import comparable, description_of
from bot.messages import MAX_TEXT, Button, Call, Card, note
from bot.query import parse_query
from bot.text.folding import clip, one_line, words
from storage.database import Tx
from storage.papers import baseline
from storage.records import FollowKind, Wish

BACKGROUND = 500  # papers for word statistics: fewer than for a digest, since someone waits

# Of a sentence about oneself, the subject follows an early preposition, or else the verb.
_ABOUT_ONESELF = re.compile(
    r"(?:i|we|my|our)(?:['’]\w+)? "
    r"(?:are )?(?:(?:\S+ ){0,3}?(?:on|about|into|is|are|stud(?:y|ies)|interested) |\S+ )"
    r"(?:(?:on|in|about|with) )?(.+)",
    re.IGNORECASE,
)
_REQUEST_AFTER = re.compile(r"[,.;] (?:\w+ ){1,3}(?:me|us)\b.*")  # ", send me what is new"


def subject_in(sentence: str) -> str:
    """Return what someone says that they work on. Empty if it is no sentence about oneself."""
    found = _ABOUT_ONESELF.fullmatch(one_line(sentence))
    if not found or sentence.endswith("?"):
        return ""
    return _REQUEST_AFTER.sub("", found[1]).rstrip(".!")


def offer(context: Context, text: str) -> Card | None:
    """Answer "I work on…" with a button that follows the subject. None for any other text."""
    if not (about := clip(subject_in(text), MAX_TEXT)):
        return None
    follow = Button("Follow that", Call.of("topic", about=about), primary=True)
    where = "send you" if context.request.direct else "post"
    return note(f"I can {where} the best few papers a day about “{about}”.", buttons=[follow])


def wish_about(text: str, categories: tuple[str, ...] = ()) -> Wish:
    """Make the wish for a description. It has no phrase, so every paper in it competes."""
    from bot.features.taste.terms import spellings

    about = subject_in(text) or text
    if not any(word.isascii() for word in spellings(about).values()):
        raise BadInput("Describe the subject in English words, such as: multilingual evaluation")
    return Wish("", FollowKind.TOPIC, about, categories, interests=(comparable(about),))


def stored_categories(tx: Tx, wish: Wish) -> tuple[str, ...]:
    """Choose a description's categories by the stored papers that are most like it."""
    from bot.features.taste.background import background_of
    from bot.features.taste.descriptions import categories_of, neighbours

    return categories_of(neighbours(tx, description_of(wish), background_of(tx, BACKGROUND)))


async def with_categories(context: Context, wish: Wish) -> Wish:
    """Choose the categories. Before the first poll, arXiv's search has to supply the papers."""
    from bot.features.taste.descriptions import categories_of

    if await context.database.read(baseline.announcement_days, 1):
        if chosen := await context.database.read(stored_categories, wish):
            return replace(wish, categories=chosen)
        raise BadInput(
            f"No stored paper is about “{wish.label}”. Try other words, or say where to look: "
            f"{context.dialect.option('in', 'cs.CL')}"
        )
    with suppress(BadInput):  # too long for a search
        found = await context.finder.by_words(parse_query(" ".join(words(wish.label))))
        return replace(wish, categories=categories_of(found.papers))
    return wish


def summary(wish: Wish) -> str:
    """Say where a description's papers come from, and how to improve them."""
    return (
        f"Each digest brings the best few from {named(wish.categories) or 'all of arXiv'}. "
        "They get better as you like papers."
    )
