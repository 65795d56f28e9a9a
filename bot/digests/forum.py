"""A digest for a forum, where each paper has a post of its own."""

from collections.abc import Sequence
from dataclasses import replace

from bot.delivery import frozen
from bot.digests import entry_cards
from bot.digests.entries import Entry
from bot.digests.extras import Extra
from bot.digests.layout import Layout
from bot.digests.pings import ping_lines
from bot.digests.selection import Digest
from bot.messages import Card
from storage.database import Tx
from storage.outbox import digests, forum_posts
from storage.records import Destination, FrozenPost


def arrange(digest: Digest, destination: Destination) -> Layout:
    extras = digest.extras
    shown: list[Entry | Extra] = [*digest.entries, *extras.own]
    cards = [_card(entry, digest, destination) for entry in digest.entries]
    cards += [replace(x.card, heading=extras.sections[x.paper.id].heading) for x in extras.own]
    return Layout(cards, [], shown)


def _card(entry: Entry, digest: Digest, destination: Destination) -> Card:
    if entry in digest.questions:
        card = entry_cards.as_question(entry)
    else:
        heading = "PICK" if entry in digest.by_topics else entry.section or str(entry.kind).upper()
        card = replace(entry_cards.in_full(entry, destination.layout == "compact"), heading=heading)
    joined = digest.extras.joined.get(entry.paper.id)
    remarks = [joined.remark] if joined else []
    return replace(card, lines=(*card.lines, *remarks, *ping_lines([entry], digest.pings)))


def freeze(tx: Tx, address: str, digest_id: int, cards: Sequence[Card]) -> None:
    """A message for each card, under its paper's title."""
    posts = [
        FrozenPost(frozen.new_key(), digest_id, position, card.title, frozen.stored([card]))
        for position, card in enumerate(cards)
    ]
    digests.add_posts(tx, posts)
    forum_posts.expect(tx, address, (card.papers[0] for card in cards))
