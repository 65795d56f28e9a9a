"""The cards' further buttons as select menus, which a message's cards share.

A message has five rows. A row holds five buttons, or one menu of 25 options.
"""

from collections.abc import Mapping, Sequence

from bot.chat.discord import markdown
from bot.chat.discord.buttons import ACTION_ROW, Component
from bot.messages import Call, Card

MAX_OPTIONS = 25
MAX_OPTION_TEXT = 100
MAX_PLACEHOLDER = 150
SELECT = 3


def choices(card: Card) -> list[tuple[str, Call]]:
    """Return a card's menu options. An option cannot open a link, so links go in the text."""
    return [(b.label, b.call) for b in card.more if b.call][:MAX_OPTIONS]


def share_out(cards: Sequence[Card]) -> list[list[int]]:
    """The positions of the cards in each menu: as few menus as can be, and evenly filled."""
    counts = {position: n for position, card in enumerate(cards) if (n := len(choices(card)))}
    fewest = len(_packed(counts, MAX_OPTIONS))
    packings = (_packed(counts, size) for size in range(1, MAX_OPTIONS + 1))
    return next(menus for menus in packings if len(menus) <= fewest)


def _packed(counts: Mapping[int, int], size: int) -> list[list[int]]:
    """Fill menus of `size` options in order, keeping each card's options together."""
    menus: list[list[int]] = []
    room = 0
    for position, count in counts.items():
        if count > room:
            menus.append([])
            room = size
        menus[-1].append(position)
        room -= count
    return menus


def rows(cards: Sequence[Card], prefixes: Sequence[str]) -> list[Component]:
    return [
        {"type": ACTION_ROW, "components": [_menu(row, [(cards[n], prefixes[n]) for n in held])]}
        for row, held in enumerate(share_out(cards))
    ]


def _menu(row: int, numbered: Sequence[tuple[Card, str]]) -> Component:
    options: list[Component] = []
    for card, prefix in numbered:
        about = card.title or "".join(span.text for line in card.lines[:1] for span in line)
        about = markdown.plain(about, MAX_OPTION_TEXT)
        for label, call in choices(card):
            option = {
                "label": markdown.plain(prefix + label, MAX_OPTION_TEXT) or "…",
                "value": f"{call.encode()}#{len(options)}",  # unique even when two calls are equal
            }
            options.append(option | {"description": about} if about else option)
    return {
        "type": SELECT,
        "custom_id": f"menu#{row}",
        "placeholder": _placeholder(numbered),
        "options": options,
    }


def _placeholder(numbered: Sequence[tuple[Card, str]]) -> str:
    """Return a menu's label, such as "1–5 · More like this, Less, Queue"."""
    first, last = numbered[0][1], numbered[-1][1]
    span = first if first == last else f"{first.rstrip(' ·')}–{last}"
    # What follows a colon is about one paper.
    labels = [label.partition(": ")[0] for card, _ in numbered for label, _ in choices(card)]
    return markdown.plain(span + ", ".join(dict.fromkeys(labels)), MAX_PLACEHOLDER) or "…"
