"""A digest for a forum, where each paper has a post of its own."""

from collections.abc import Sequence
from dataclasses import replace

from bot.digests import entry_cards, frozen
from bot.digests.layout import Layout
from bot.digests.pings import ping_lines
from bot.digests.selection import Digest
from bot.messages import Card
from storage import digests, forum_posts
from storage.database import Tx
from storage.records import Destination, FrozenPost


def arrange(digest: Digest, destination: Destination) -> Layout:
    asked = {entry.paper.id for entry in digest.questions}
    cards = []
    for entry in digest.entries:
        if entry.paper.id in asked:
            card = entry_cards.as_question(entry)
        else:
            heading = (entry.section or str(entry.kind).upper()) if entry.people else "PICK"
            card = replace(
                entry_cards.in_full(entry, destination.layout == "compact"), heading=heading
            )
        cards.append(replace(card, lines=(*card.lines, *ping_lines([entry], digest.pings))))
    return Layout(cards, [], digest.entries, {entry.paper.id for entry in digest.entries})


def freeze(tx: Tx, address: str, digest_id: int, cards: Sequence[Card]) -> None:
    """A message for each card, under its paper's title."""
    posts = [
        FrozenPost(frozen.new_key(), digest_id, position, card.title, frozen.stored([card]))
        for position, card in enumerate(cards)
    ]
    digests.add_posts(tx, posts)
    forum_posts.expect(tx, address, (card.papers[0] for card in cards))
