"""Posts and replies as messages within Discord's limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bot.chat.discord import buttons, markdown, menus
from bot.chat.discord.embeds import MAX_DESCRIPTION, Embed, embeds, size
from bot.messages import Card, File, Post, Reply, Span, paginate

MAX_CONTENT = 2000
MAX_EMBEDS = 10
MAX_EMBED_TEXT = 6000  # across a message's embeds
# Ours. Pagination cannot divide these parts, so they must fit however many escapes they need.
LONGEST_HEADLINE = 300
MOST_MENTIONS = 50
KEY_ROOM = 28
_KEY_URL = "https://arxiv.org/"


@dataclass
class Page:
    """One message."""

    content: str = ""
    embeds: list[Embed] = field(default_factory=list)
    rows: list[buttons.Component] = field(default_factory=list)
    mentions: list[str] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)


def fits(cards: Sequence[Card]) -> bool:
    room = buttons.ROW * (buttons.MAX_ROWS - len(menus.share_out(cards)))
    pinged = len(_mentions(cards)) + len(_roles(cards))
    if sum(len(buttons.below(c)) for c in cards) > room or pinged > MOST_MENTIONS:
        return False
    made = embeds(cards, _prefixes(cards))
    return (
        len(made) <= MAX_EMBEDS
        and sum(map(size, made)) + KEY_ROOM <= MAX_EMBED_TEXT
        and all(markdown.length(embed.get("description", "")) <= MAX_DESCRIPTION for embed in made)
    )


def post_body(post: Post, in_forum: bool = False) -> dict[str, Any]:
    """Return a post's JSON. In a forum it has no headline, since that is the post's name."""
    headline = Span("" if in_forum else markdown.plain(post.headline, LONGEST_HEADLINE), bold=True)
    page = _page(post.cards, markdown.markup((headline,)), ping=True)
    # History omits nonces, so a message that may be looked for has to hold the key itself.
    hidden = buttons.hide_key(page.rows, post.key) or _hide_key_in_url(page.embeds, post.key)
    if not hidden and (post.headline or in_forum or not page.embeds):
        page.embeds = page.embeds or [{}]
        tag = page.embeds[-1].get("footer", {}).get("text")
        page.embeds[-1]["footer"] = {"text": f"{tag} · {post.key}" if tag else post.key}
    return {
        "content": page.content,
        "embeds": page.embeds,
        "components": page.rows,
        "allowed_mentions": {"parse": [], "users": page.mentions}
        | ({"roles": page.roles} if page.roles else {}),
        "nonce": post.key,
        "enforce_nonce": True,
    }


def _hide_key_in_url(made: Sequence[Embed], key: str) -> bool:
    """Add a delivery key to an embed's url, which Discord shows only as the link of a title."""
    for embed in sorted(made, key=lambda embed: "title" in embed):
        if "url" in embed or "title" not in embed:
            embed["url"] = f"{embed.get('url', _KEY_URL)}#{key}"
            return True
    return False


def edit_body(post: Post, in_forum: bool = False) -> dict[str, Any]:
    """Return the JSON for an edit, which notifies nobody again."""
    body = post_body(post, in_forum)
    return {part: body[part] for part in ("content", "embeds", "components")} | {
        "allowed_mentions": {"parse": []}
    }


def carries(message: Mapping[str, Any], key: str) -> bool:
    """Whether a message from a channel's history is the post with this key."""
    made = message.get("embeds") or ()
    footers = [(embed.get("footer") or {}).get("text", "") for embed in made]
    rows = [row.get("components", ()) for row in message.get("components") or ()]
    ids = [button.get("custom_id", "") for row in rows for button in row]
    return (
        any(custom_id.split("#")[2:] == [key] for custom_id in ids)
        or any((embed.get("url") or "").endswith(f"#{key}") for embed in made)
        or any(footer.rpartition(" · ")[2] == key for footer in footers[-1:])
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
    prefixes = _prefixes(cards)
    rows = menus.rows(cards, prefixes)
    rows += buttons.rows([buttons.below(c) for c in cards], prefixes, buttons.MAX_ROWS - len(rows))
    mentions, roles = (_mentions(cards), _roles(cards)) if ping else ([], [])
    # A mention in an embed shows the name but notifies nobody.
    pings = [*(f"<@{user}>" for user in mentions), *(f"<@&{role}>" for role in roles)]
    content = " ".join([headline, *pings]).strip()
    return Page(content, embeds(cards, prefixes), rows, mentions, roles=roles)


def _roles(cards: Sequence[Card]) -> list[str]:
    roles = (span.role for card in cards for line in card.lines for span in line if span.role)
    return list(filter(markdown.is_id, dict.fromkeys(roles)))


def _mentions(cards: Sequence[Card]) -> list[str]:
    users = (span.mention for card in cards for line in card.lines for span in line if span.mention)
    return list(filter(markdown.is_id, dict.fromkeys(users)))


def _prefixes(cards: Sequence[Card]) -> list[str]:
    """The numbers that tie buttons and menu options to their cards."""
    offers = [[*buttons.below(card), *menus.choices(card)] for card in cards]
    prefixes = buttons.prefixes(offers)
    if any(card.more for card in cards) and not (cards[-1].title or cards[-1].more):
        prefixes[-1] = ""  # a digest's closing line is no paper
    return prefixes
