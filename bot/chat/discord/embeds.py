"""Cards as embeds: one each, or a whole list of papers in one."""

from collections.abc import Sequence
from typing import Any

from bot.chat.discord import buttons, markdown
from bot.messages import Card, Span, Tone

MAX_DESCRIPTION = 4096
MAX_TITLE = 256
# Ours. Pagination cannot divide a title, so it must fit however many escapes it needs.
LONGEST_TITLE = 700

COLOURS = {
    Tone.NEW: 0x2E9E5B,
    Tone.REVISED: 0x3B82C4,
    Tone.WARNING: 0xD1453B,
    Tone.QUESTION: 0xE0A030,
}
_STANDS_APART = (Tone.WARNING, Tone.QUESTION)

Embed = dict[str, Any]


def embeds(cards: Sequence[Card], prefixes: Sequence[str]) -> list[Embed]:
    """Render cards as embeds. A list's cards share one per section, as only ten fit a message.

    A list is a message with menus, or a run of papers without buttons.
    """
    has_menus = any(card.more for card in cards)
    made: list[Embed] = []
    above: Card | None = None  # the last card, while its embed can take more
    for card, prefix in zip(cards, prefixes, strict=True):
        if not (has_menus or (card.papers and not card.buttons)):
            made.append(_alone(card, prefix, [embed["url"] for embed in made if "url" in embed]))
            above = None
            continue
        text = _listed(card, prefix)
        if above is None or not _continue(made[-1], above, card, text):
            made.append(_framed({"description": text}, card))
        above = card
    return made


def size(embed: Embed) -> int:
    small_print = embed.get("author", {}).get("name", "") + embed.get("footer", {}).get("text", "")
    return markdown.length(embed.get("title", "") + embed.get("description", "") + small_print)


def _alone(card: Card, prefix: str, taken_urls: Sequence[str]) -> Embed:
    embed: Embed = {}
    lines = [markdown.markup(line) for line in card.lines]
    title, url = markdown.plain(card.title, LONGEST_TITLE), markdown.address(card.url)
    short = markdown.length(prefix + title) <= MAX_TITLE
    if not title:
        lines[:1] = [prefix + "".join(lines[:1])]
    # Titles cannot be relied on to honour escapes, and of embeds with one url only the first shows.
    elif markdown.inert(title) and url not in taken_urls and short:
        embed = {"title": prefix + title, "url": url} if url else {"title": prefix + title}
    else:
        lines.insert(0, prefix + _title(card))
    if description := "\n".join([*lines, " · ".join(_links(card))]).strip():
        embed["description"] = description
    if tag := markdown.plain(card.tag, MAX_TITLE):
        embed["footer"] = {"text": tag}
    return _framed(embed, card)


def _listed(card: Card, prefix: str) -> str:
    """The whole card as text, with its tag and links on its first line."""
    lines = [markdown.markup(line) for line in card.lines]
    first = _title(card) or (lines.pop(0) if lines else "")
    tag = markdown.markup((Span(markdown.plain(card.tag, MAX_TITLE)),))
    first = prefix + " · ".join(filter(None, (first, tag, *_links(card))))
    return "\n".join([first, *lines]).strip() or markdown.GAP


def _continue(embed: Embed, above: Card, card: Card, text: str) -> bool:
    """Add the card's text to the embed, unless it needs its own heading, colour or room."""
    recoloured = card.tone is not above.tone and {card.tone, above.tone} & {*_STANDS_APART}
    close = all(one.papers and len(one.lines) + bool(one.title) <= 1 for one in (above, card))
    description = embed["description"] + ("\n" if close else "\n\n") + text
    if card.heading or card.picture or recoloured or markdown.length(description) > MAX_DESCRIPTION:
        return False
    embed["description"] = description
    return True


def _framed(embed: Embed, card: Card) -> Embed:
    if heading := markdown.plain(card.heading, MAX_TITLE):
        embed["author"] = {"name": heading}
    embed = embed or {"description": markdown.GAP}  # an empty embed is refused
    if picture := markdown.address(card.picture):  # Discord leaves out one that fails
        embed["image"] = {"url": picture}
    if card.tone in COLOURS:
        embed["color"] = COLOURS[card.tone]
    return embed


def _title(card: Card) -> str:
    title = markdown.plain(card.title, LONGEST_TITLE)
    return markdown.markup((Span(title, bold=True, url=markdown.address(card.url)),))


def _links(card: Card) -> list[str]:
    inline = filter(buttons.is_inline, (*card.buttons, *card.more))
    return [markdown.markup((Span(b.label.strip(), url=b.url),)) for b in inline]
