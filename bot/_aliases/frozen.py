"""What left bot.digests.frozen when cards came to know their papers."""

from collections.abc import Iterable

from bot.digests.schema_0001 import ids_in
from bot.messages import Card


def paper_ids(cards: Iterable[Card]) -> list[str]:
    """The papers that these cards link to or, at their plainest, name in code."""
    return ids_in(
        text
        for card in cards
        for text in (card.url, *(s.text if s.code else s.url for row in card.lines for s in row))
    )
