"""Messages as they are stored ("frozen"), and what is done with one that a platform refuses."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from bot.delivery.schema_0001 import from_0001
from bot.messages import Card, Post, Span, line
from bot.papers.cards import joined
from bot.text.folding import clip
from storage.records import FrozenPost

PLAINEST = 2  # how often a refused card is simplified before it is set aside


def freeze(digest_id: int, headline: str, pages: Sequence[Sequence[Card]]) -> list[FrozenPost]:
    return [
        FrozenPost(
            new_key(),
            digest_id,
            position,
            f"{headline} ({position + 1} of {len(pages)})" if position else headline,
            stored(page),
        )
        for position, page in enumerate(pages)
    ]


def thaw(post: FrozenPost, thread: str = "") -> Post:
    return Post(post.key, post.headline, cards_of(post.cards), thread)


def new_key() -> str:
    return secrets.token_hex(12)


def stored(cards: Iterable[Card]) -> list[dict[str, Any]]:
    """Return the cards as JSON. Each has "papers", which no card of schema 0001 has."""
    dumped = _codec().dump_python(tuple(cards), mode="json", exclude_defaults=True)
    return [{"papers": [], **card} for card in dumped]


def cards_of(stored: Iterable[Mapping[str, Any]]) -> tuple[Card, ...]:
    return _codec().validate_python([c if "papers" in c else from_0001(c) for c in stored])


@cache
def _codec() -> TypeAdapter[tuple[Card, ...]]:
    """Build the cards' JSON codec on first use, since most commands never need it."""
    return TypeAdapter(tuple[Card, ...])


def after_refusal(post: FrozenPost) -> list[FrozenPost]:
    """Return what to try next: two halves, else a plainer card, else the message set aside."""
    post = replace(post, key=new_key(), attempted_at=None)
    if (half := len(post.cards) // 2) > 0:
        rest = post.cards[half:]
        return [
            replace(post, cards=post.cards[:half]),
            replace(post, key=new_key(), position=post.position + 1, cards=rest),
        ]
    if post.simplified >= PLAINEST:
        return [replace(post, set_aside=True)]
    plainer = _plainer(cards_of(post.cards)[0], post.simplified + 1)
    return [replace(post, cards=stored([plainer]), simplified=post.simplified + 1)]


def _plainer(card: Card, level: int) -> Card:
    if level < PLAINEST and card.title:
        title = clip(card.title, 100)
        return Card(title, card.url, card.tag, heading=card.heading, papers=card.papers)
    if level < PLAINEST or not card.papers:
        return replace(card, buttons=(), more=())
    # A filter may object to any word or link of the paper, but hardly to its id.
    ids = joined((line(Span(paper_id, code=True)) for paper_id in card.papers), ", ")
    text = line(*ids, ": this channel refused the details. /papers paper shows them.")
    return Card(lines=(text,), papers=card.papers)
