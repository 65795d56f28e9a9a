"""Cards as Block Kit. Text goes into rich_text and plain_text, which Slack never parses.

A card with a menu uses mrkdwn instead, if none of its text could be read as markup.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Any
from urllib.parse import quote

from bot.messages import Button, Card, Span, Tone

Block = dict[str, Any]

MAX_BLOCKS = 50
MAX_SIZE = 12_000  # as sent; Slack states no total, and has refused messages near 13,200
MAX_TEXT = 3000
MAX_URL = 500
MAX_OVERFLOW = 5  # options behind a ⋯ button; more need a select menu
MAX_OPTIONS = 12  # ours, so that any one card fits a message
_HEADLINE_ROOM = 650
_CHANNEL = re.compile(r"[CGD][A-Z0-9_]+")
_GROUP = re.compile(r"S[A-Z0-9]{1,40}")
_USER = re.compile(r"[UW]\w{1,40}")

# A style's mark, an emoji's name, or what could become a mention, a channel or a link.
_ACTIVE = re.compile(r"[*_~`|\x00-\x1f]|:[\w+'-]+:|[@#]\w|://|www\.|^\s*>")
_BEFORE_MARK, _AFTER_MARK = " (", " ),.;:!?"


def fits(cards: Sequence[Card]) -> bool:
    measures = [_measure(_ByIdentity(card)) for card in cards]
    return (
        sum(count for count, _ in measures) < MAX_BLOCKS
        and sum(size for _, size in measures) <= MAX_SIZE - _HEADLINE_ROOM
    )


def within_limits(blocks: list[Block]) -> bool:
    return len(blocks) <= MAX_BLOCKS and len(json.dumps(blocks)) <= MAX_SIZE


def render(cards: Iterable[Card], headline: str = "", *, rich: bool = False) -> list[Block]:
    """Render cards. `rich` avoids mrkdwn, since an edit may not replace rich_text with it."""
    blocks = [block for card in cards for block in _card(card, rich)]
    if headline.strip():
        return [{"type": "header", "text": plain(_shorten(headline, 500, 150))}, *blocks]
    return blocks[1:] if blocks[:1] == [{"type": "divider"}] else blocks


def message(blocks: list[Block], summary: str) -> dict[str, Any]:
    """Return a message's JSON, with no parsing or unfurling. Notifications show the summary."""
    escaped = escape(summary[:500])
    quiet = {"mrkdwn": False, "parse": "none", "unfurl_links": False, "unfurl_media": False}
    return {"text": escaped, "blocks": blocks, **quiet}


def preformatted(text: str) -> Iterator[Block]:
    """Blocks that each fit a message, cut between lines where possible."""
    while text:
        piece = _head(text, MAX_SIZE - 200, MAX_TEXT)
        if len(piece) < len(text):
            piece = piece[: piece.rfind("\n") + 1] or piece
        text = text[len(piece) :]
        yield _rich("rich_text_preformatted", [{"type": "text", "text": piece}])


def preview(card: Card) -> list[Block]:
    """A card under a link, where Slack has refused rich_text."""
    rows = "\n".join("".join(span.text for span in row) for row in card.lines)
    blocks: list[Block] = [
        {"type": "section", "text": plain(_shorten(text, size))}
        for text, size in ((card.title, 1800), (rows, MAX_TEXT))
        if text.strip()
    ]
    if card.tag.strip():
        blocks.append({"type": "context", "elements": [plain(_shorten(card.tag, 400))]})
    return blocks + _actions((*card.buttons, *card.more[:MAX_OPTIONS]))


def plain(text: str) -> Block:
    return {"type": "plain_text", "text": text} | ({"emoji": False} if ":" in text else {})


@dataclass(frozen=True, eq=False)
class _ByIdentity:
    """Makes a card, which cannot be hashed, a cache key by its identity."""

    card: Card

    def __hash__(self) -> int:
        return id(self.card)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.card is self.card


@lru_cache(maxsize=256)
def _measure(key: _ByIdentity) -> tuple[int, int]:
    blocks = _card(key.card)
    return len(blocks), len(json.dumps(blocks))


def _card(card: Card, rich: bool = False) -> list[Block]:
    rows, menu = _rows(card), _menu(card.more)
    blocks: list[Block] = [{"type": "divider"}] if card.heading else []
    picture = _address(card.picture)
    image = [{"type": "image", "image_url": picture, "alt_text": "A figure"}] if picture else []
    if menu and not rich and (text := _as_mrkdwn(rows)):
        shown = {"type": "mrkdwn", "text": text, "verbatim": True}
        section = {"type": "section", "text": shown, "accessory": menu}
        return [*blocks, section, *image, *_actions(card.buttons)]
    spans = [span for row in rows for span in (Span("\n"), *row)][1:]
    if elements := [element for span in _joined(spans) for element in _elements(span)]:
        blocks.append(_rich("rich_text_section", elements))
    return blocks + image + _actions(card.buttons, menu)


def _rows(card: Card) -> list[list[Span]]:
    # Pagination can split only lines, so the other parts are bounded to fit one message together.
    heading = Span(_shorten(card.heading, 400), bold=True)
    title = Span(_shorten(card.title, 1800), bold=True, url=card.url)
    tag = Span(("  " if card.title and card.tag else "") + _shorten(card.tag, 400))
    shown = (list(filter(_shows, row)) for row in ((heading,), (title, tag), *card.lines))
    rows = list(filter(None, shown))
    first = 1 if card.heading and len(rows) > 1 else 0
    if rows and card.tone is Tone.WARNING:
        rows[first].insert(0, Span("⚠ "))
    # A link takes less room in the text than in the menu, which holds only five.
    for link in [b for b in card.more if not b.call and _address(b.url)][:MAX_OVERFLOW]:
        label = Span(_shorten(link.label, 100), url=link.url)
        rows[first : first + 1] = [[*rows[first], Span(" · "), label] if rows else [label]]
    return rows


def _as_mrkdwn(rows: list[list[Span]]) -> str:
    """Return the rows as mrkdwn, or an empty text if one section cannot show them exactly."""
    lines = [written([_well_formed(span) for span in row]) for row in rows]
    text = "" if None in lines else "\n".join(filter(None, lines))
    return text if text.strip() and len(text) <= MAX_TEXT else ""


def _well_formed(span: Span) -> Span:
    mention = span.mention if _USER.fullmatch(span.mention) else ""
    return replace(span, url=span.url and _address(span.url), mention=mention)


def _menu(more: Sequence[Button]) -> Block | None:
    options = {
        call: {"text": plain(_shorten(button.label, 80, 75)), "value": call}
        for button in more[:MAX_OPTIONS]
        if button.call and button.label.strip() and (call := button.call.encode())
    }
    if not options:
        return None
    if 1 < len(options) <= MAX_OVERFLOW:
        return {"type": "overflow", "options": list(options.values())}
    return {"type": "static_select", "placeholder": plain("More"), "options": [*options.values()]}


def _shows(span: Span) -> bool:
    return bool(span.text or span.mention or span.role)


def _joined(spans: list[Span]) -> Iterator[Span]:
    """Merge neighbouring spans of the same style, which saves room."""
    for look, run in groupby(spans, key=lambda span: replace(span, text="")):
        if look.mention or look.role or look.channel or look.url:
            yield from run
        else:
            yield replace(look, text="".join(span.text for span in run))


def _elements(span: Span) -> Iterator[Block]:
    if _USER.fullmatch(span.mention):
        yield {"type": "user", "user_id": span.mention}
        return
    if _GROUP.fullmatch(span.role):
        yield {"type": "usergroup", "usergroup_id": span.role}
        return
    if _CHANNEL.fullmatch(span.channel):
        yield {"type": "channel", "channel_id": span.channel}
        return
    url = _address(span.url)
    kind: Block = {"type": "link", "url": url} if url else {"type": "text"}
    if style := {
        name: True for name in ("bold", "italic", "strike", "code") if getattr(span, name)
    }:
        kind["style"] = style
    for start in range(0, len(span.text), MAX_TEXT):
        yield kind | {"text": span.text[start : start + MAX_TEXT]}


def _actions(buttons: Sequence[Button], menu: Block | None = None) -> list[Block]:
    elements = []
    for number, button in enumerate(buttons):
        target = {"value": button.call.encode()} if button.call else {"url": _address(button.url)}
        if button.label.strip() and all(target.values()):
            label = plain(_shorten(button.label, 200, 75))
            style = {"style": "primary"} if button.primary else {}
            elements.append(
                {"type": "button", "text": label, "action_id": f"b{number}", **target, **style}
            )
    elements += [menu] if menu else []
    return [{"type": "actions", "elements": elements}] if elements else []


def _rich(kind: str, elements: list[Block]) -> Block:
    return {"type": "rich_text", "elements": [{"type": kind, "elements": elements}]}


def _address(url: str) -> str:
    """Percent-encode an address. Returns an empty text if Slack would refuse the message."""
    url = quote(url, safe="%/:?#[]@!$&'()*+,;=", errors="replace")
    return url if re.match(r"https?://\w", url) and len(url) <= MAX_URL else ""


def _shorten(text: str, size: int, length: int = MAX_TEXT) -> str:
    return text if _head(text, size, length) == text else _head(text, size - 6, length - 1) + "…"


def _head(text: str, size: int, length: int) -> str:
    """Cut a text to at most `length` characters and at most `size` as JSON."""
    head = text[:length]
    while (taken := len(json.dumps(head))) > size:
        head = head[: len(head) * size // taken]
    return head


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def written(spans: Sequence[Span]) -> str | None:
    """Write a line whose links and mentions are well formed. None if mrkdwn cannot show it."""
    texts = ["@" if span.mention else span.text for span in spans]
    if _ACTIVE.search("".join(texts)) or any(span.channel or span.role for span in spans):
        return None
    pieces = []
    for number, span in enumerate(spans):
        marks = "*" * span.bold + "_" * span.italic + "~" * span.strike + "`" * span.code
        if span.mention:
            pieces.append(f"<@{span.mention}>")
        elif core := span.text.strip():
            before, _, after = span.text.partition(core)
            left = "".join([" ", *texts[:number], before])[-1]
            right = "".join([after, *texts[number + 1 :], " "])[0]
            # A mark inside a word is shown as it is.
            if marks and (left not in _BEFORE_MARK or right not in _AFTER_MARK):
                return None
            shown = f"<{escape(span.url)}|{escape(core)}>" if span.url else escape(core)
            pieces.append(f"{before}{marks}{shown}{marks[::-1]}{after}")
        else:
            pieces.append(span.text)
    return "".join(pieces)
