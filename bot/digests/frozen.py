"""A digest's messages as they are stored, and what is done with one that a platform refuses."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from bot.digests.cards import joined
from bot.messages import Button, Call, Card, Post, Span, Tone, line, note
from bot.text.folding import clip
from bot.text.ids import parse_ref
from storage.records import FrozenPost

PLAINEST = 2


def freeze(digest_id: int, headline: str, pages: Sequence[Sequence[Card]]) -> list[FrozenPost]:
    return [
        FrozenPost(
            new_key(),
            digest_id,
            position,
            f"{headline} ({position + 1} of {len(pages)})" if len(pages) > 1 else headline,
            [_card_json(card) for card in page],
        )
        for position, page in enumerate(pages)
    ]


def thaw(post: FrozenPost, thread: str = "") -> Post:
    return Post(post.key, post.headline, tuple(map(_card, post.cards)), thread)


def new_key() -> str:
    return secrets.token_hex(12)


def paper_ids(cards: Iterable[Card]) -> list[str]:
    """The papers that these cards link to or, at their plainest, name in code."""
    named = (
        text
        for card in cards
        for text in (card.url, *(s.text if s.code else s.url for row in card.lines for s in row))
    )
    return list(dict.fromkeys(ref.id for text in named if text and (ref := parse_ref(text))))


def after_refusal(post: FrozenPost) -> list[FrozenPost]:
    """Halves, down to one card; then that card with less and less in it; then set aside."""
    post = replace(post, key=new_key(), attempted_at=None)
    if (half := len(post.cards) // 2) > 0:
        rest = post.cards[half:]
        return [
            replace(post, cards=post.cards[:half]),
            replace(post, key=new_key(), position=post.position + 1, cards=rest),
        ]
    if post.simplified >= PLAINEST:
        return [replace(post, set_aside=True)]
    plainer = _plainer(_card(post.cards[0]), post.simplified + 1)
    return [replace(post, cards=[_card_json(plainer)], simplified=post.simplified + 1)]


def _plainer(card: Card, level: int) -> Card:
    ids = joined((line(Span(paper_id, code=True)) for paper_id in paper_ids([card])), ", ")
    if level < PLAINEST and card.title:
        return Card(title=clip(card.title, 100), url=card.url, tag=card.tag, heading=card.heading)
    if level < PLAINEST or not ids:
        return replace(card, buttons=())
    # A filter may object to any word or link of the paper, but hardly to its id.
    return note(line(*ids, ": this channel refused the details. /papers paper shows them."))


def _card_json(card: Card) -> dict[str, Any]:
    return {
        "title": card.title,
        "url": card.url,
        "tag": card.tag,
        "heading": card.heading,
        "tone": card.tone,
        "lines": [[{k: v for k, v in asdict(s).items() if v} for s in row] for row in card.lines],
        "buttons": [
            {
                "label": b.label,
                "call": b.call and b.call.encode(),
                "url": b.url,
                "primary": b.primary,
            }
            for b in card.buttons
        ],
    }


def _card(stored: Mapping[str, Any]) -> Card:
    return Card(
        title=stored["title"],
        url=stored["url"],
        tag=stored["tag"],
        heading=stored["heading"],
        tone=Tone(stored["tone"]),
        lines=tuple(tuple(Span(**{"text": ""} | s) for s in row) for row in stored["lines"]),
        buttons=tuple(
            Button(
                b["label"], Call.decode(b["call"]) if b["call"] else None, b["url"], b["primary"]
            )
            for b in stored["buttons"]
        ),
    )
