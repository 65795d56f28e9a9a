"""Cards as embeds, and posts and replies as messages within Discord's limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bot.chat.discord import buttons, markdown
from bot.messages import Card, File, Post, Reply, Span, Tone, paginate

MAX_CONTENT = 2000
MAX_EMBEDS = 10
MAX_EMBED_TEXT = 6000  # across a message's embeds
MAX_DESCRIPTION = 4096
MAX_TITLE = 256
# Ours. Pagination cannot divide these parts, so they must fit however many escapes they need.
LONGEST_TITLE = 700
LONGEST_HEADLINE = 300
MOST_MENTIONS = 50
KEY_ROOM = 28

COLOURS = {
    Tone.NEW: 0x2E9E5B,
    Tone.REVISED: 0x3B82C4,
    Tone.WARNING: 0xD1453B,
    Tone.QUESTION: 0xE0A030,
}

Embed = dict[str, Any]


@dataclass
class Page:
    """One message."""

    content: str = ""
    embeds: list[Embed] = field(default_factory=list)
    rows: list[buttons.Component] = field(default_factory=list)
    mentions: list[str] = field(default_factory=list)
    files: list[File] = field(default_factory=list)


def fits(cards: Sequence[Card]) -> bool:
    if len(cards) > MAX_EMBEDS:
        return False
    groups = [buttons.below(card) for card in cards]
    if sum(map(len, groups)) > buttons.MAX_BUTTONS or len(_mentions(cards)) > MOST_MENTIONS:
        return False
    embeds = _embeds(cards, buttons.prefixes(groups))
    return sum(map(_size, embeds)) + KEY_ROOM <= MAX_EMBED_TEXT and all(
        markdown.length(embed.get("description", "")) <= MAX_DESCRIPTION for embed in embeds
    )


def post_body(post: Post) -> dict[str, Any]:
    headline = Span(markdown.plain(post.headline, LONGEST_HEADLINE), bold=True)
    page = _page(post.cards, markdown.markup((headline,)), ping=True)
    # History omits nonces, so a digest's message has to hold the key itself. A notice, which has
    # no headline, is never looked for.
    if not buttons.hide_key(page.rows, post.key) and (post.headline or not page.embeds):
        page.embeds = page.embeds or [{}]
        tag = page.embeds[-1].get("footer", {}).get("text")
        page.embeds[-1]["footer"] = {"text": f"{tag} · {post.key}" if tag else post.key}
    return {
        "content": page.content,
        "embeds": page.embeds,
        "components": page.rows,
        "allowed_mentions": {"parse": [], "users": page.mentions},
        "nonce": post.key,
        "enforce_nonce": True,
    }


def carries(message: Mapping[str, Any], key: str) -> bool:
    """Whether a message from a channel's history is the post with this key."""
    footers = [(e.get("footer") or {}).get("text", "") for e in message.get("embeds") or ()]
    rows = [row.get("components", ()) for row in message.get("components") or ()]
    ids = [button.get("custom_id", "") for row in rows for button in row]
    return any(footer.rpartition(" · ")[2] == key for footer in footers[-1:]) or any(
        custom_id.split("#")[2:] == [key] for custom_id in ids
    )


def reply_pages(reply: Reply) -> list[Page]:
    pages = [_page(cards, "", ping=reply.public) for cards in paginate(reply.cards, fits)]
    files = [reply.file] if reply.file else []
    if text := reply.verbatim:
        # A fence has no escape, and a changed character would spoil the text for copying.
        if "```" in text or markdown.length(text) > MAX_CONTENT - 40:
            suffix = {"@": "bib", "{": "json"}.get(text[0], "txt")
            files.insert(0, File(f"byline.{suffix}", text.encode(errors="replace")))
        else:
            pages.append(Page("```\n" + text.removesuffix("\n") + "\n```"))
    pages = pages or [Page("" if files else "Done.")]
    pages[-1].files = files
    if len(pages) > 1:
        for number, page in enumerate(pages, 1):
            page.content = f"-# Part {number} of {len(pages)}\n{page.content}".rstrip()
    return pages


def _page(cards: Sequence[Card], headline: str, *, ping: bool) -> Page:
    groups = [buttons.below(card) for card in cards]
    mentions = _mentions(cards) if ping else []
    # A mention in an embed shows the name but notifies nobody.
    content = " ".join([headline, *(f"<@{user}>" for user in mentions)]).strip()
    return Page(content, _embeds(cards, buttons.prefixes(groups)), buttons.rows(groups), mentions)


def _mentions(cards: Sequence[Card]) -> list[str]:
    users = (span.mention for card in cards for line in card.lines for span in line if span.mention)
    return list(filter(markdown.is_id, dict.fromkeys(users)))


def _embeds(cards: Sequence[Card], prefixes: Sequence[str]) -> list[Embed]:
    embeds: list[Embed] = []
    for card, prefix in zip(cards, prefixes, strict=True):
        embeds.append(_embed(card, prefix, [embed["url"] for embed in embeds if "url" in embed]))
    return embeds


def _embed(card: Card, prefix: str, taken_urls: Sequence[str]) -> Embed:
    embed: Embed = {}
    lines = [markdown.markup(line) for line in card.lines]
    title, url = markdown.plain(card.title, LONGEST_TITLE), markdown.address(card.url)
    if not title:
        lines[:1] = [prefix + "".join(lines[:1])]
    # Titles cannot be relied on to honour escapes, and of embeds with one url only the first shows.
    elif markdown.inert(title) and url not in taken_urls and _short(prefix + title):
        embed = {"title": prefix + title, "url": url} if url else {"title": prefix + title}
    else:
        lines.insert(0, prefix + markdown.markup((Span(title, bold=True, url=url),)))
    links = [Span(b.label.strip(), url=b.url) for b in card.buttons if buttons.is_inline(b)]
    lines.append(" · ".join(markdown.markup((link,)) for link in links))
    if description := "\n".join(lines).strip():
        embed["description"] = description
    if heading := markdown.plain(card.heading, MAX_TITLE):
        embed["author"] = {"name": heading}
    if tag := markdown.plain(card.tag, MAX_TITLE):
        embed["footer"] = {"text": tag}
    embed = embed or {"description": markdown.GAP}  # an empty embed is refused
    if card.tone in COLOURS:
        embed["color"] = COLOURS[card.tone]
    return embed


def _short(title: str) -> bool:
    return markdown.length(title) <= MAX_TITLE


def _size(embed: Embed) -> int:
    small_print = embed.get("author", {}).get("name", "") + embed.get("footer", {}).get("text", "")
    return markdown.length(embed.get("title", "") + embed.get("description", "") + small_print)
