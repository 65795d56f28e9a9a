"""Forum channels, which take posts: threads that open with a message.

Opening one takes no nonce. After an attempt in doubt, the forum's threads are searched instead.
"""

import re
from collections.abc import AsyncIterator
from datetime import datetime
from typing import Any

from discord.http import Route
from discord.utils import time_snowflake

from bot.chat.discord import markdown, render
from bot.chat.discord.channels import Json
from bot.chat.discord.faults import UnlessClosed
from bot.chat.discord.rest import DiscordApi
from bot.chat.discord.threads import MAX_NAME
from bot.messages import CLOCK_SKEW, Fault, Post, SendError
from bot.text.dois import parse_id

MAX_TAGS = 5
REQUIRES_TAG = 1 << 4
ARCHIVE_PAGE, ARCHIVE_PAGES = 100, 20

_THREADS = "/channels/{channel_id}/threads"
_ENDING = re.compile(r" \((\S+)\)$")


async def open_post(rest: DiscordApi, forum: Json, post: Post) -> str:
    """Open a forum post. Returns THREAD/MESSAGE, in which both are the same id."""
    message = render.post_body(post, in_forum=True)
    del message["nonce"], message["enforce_nonce"]
    body = {"name": name_of(post), "message": message, "applied_tags": _tags(forum, post)}
    thread = await rest.request(Route("POST", _THREADS, channel_id=forum["id"]), json=body)
    if not isinstance(thread, dict) or "id" not in thread:
        raise SendError(Fault.UNKNOWN, "Discord's answer could not be read.")
    return f"{thread['id']}/{thread['id']}"


def name_of(post: Post) -> str:
    """Return a forum post's name. A single paper's ends with its id, however long its title."""
    firsts = (
        card.title or "".join(s.text for row in card.lines[:1] for s in row) for card in post.cards
    )
    text = post.headline or next(filter(None, firsts), "")
    papers = [paper for card in post.cards if card.title for paper in card.papers]
    ending = f" ({markdown.plain(papers[0], MAX_NAME // 2)})" if len(papers) == 1 else ""
    return (markdown.plain(text, MAX_NAME - markdown.length(ending)) or "Byline") + ending


def _tags(forum: Json, post: Post) -> list[str]:
    """Pick the tags named like the category or section; else the first, if one is required."""
    usable = [tag for tag in forum.get("available_tags") or () if not tag.get("moderated")]
    words = {w.casefold() for card in post.cards for w in (card.heading, *card.tag.split(" · "))}
    words |= {word.partition(".")[0] for word in words}  # astro-ph takes astro-ph.GA
    chosen = [tag for tag in usable if tag["name"].casefold() in words]
    if not chosen and forum.get("flags", 0) & REQUIRES_TAG:
        chosen = usable[:1]
    return [tag["id"] for tag in chosen[:MAX_TAGS]]


async def find_post(rest: DiscordApi, forum: Json, post: Post, since: datetime) -> str | None:
    me, name, earliest = await rest.user_id(), name_of(post), since - CLOCK_SKEW
    async for thread in _threads(rest, forum, earliest):
        ours = thread.get("owner_id") == me and thread.get("parent_id") == forum["id"]
        if ours and int(thread["id"]) >= time_snowflake(earliest) and _may_be(thread, name):
            route = Route("GET", "/channels/{channel_id}/messages", channel_id=thread["id"])
            opening = await _read(rest, route, after=int(thread["id"]) - 1, limit=1)
            # Without Read Message History there is no key to see, but the name has the paper's id.
            if render.carries(opening[0], post.key) if opening else thread.get("name") == name:
                return f"{thread['id']}/{thread['id']}"
    return None


def _may_be(thread: Json, name: str) -> bool:
    """Whether a thread is worth a request: it may be renamed, but not after another paper."""
    theirs = _paper_in(thread.get("name", ""))
    return not theirs or theirs == _paper_in(name)


def _paper_in(name: str) -> str:
    ending = _ENDING.search(name)
    ref = parse_id(ending[1]) if ending else None
    return ref.id if ref else ""


async def _threads(rest: DiscordApi, forum: Json, earliest: datetime) -> AsyncIterator[Json]:
    """The server's active threads, newest first; then the forum's archived since `earliest`."""
    route = Route("GET", "/guilds/{guild_id}/threads/active", guild_id=forum["guild_id"])
    active = (await _read(rest, route) or {}).get("threads", ())
    for thread in sorted(active, key=lambda thread: -int(thread["id"])):
        yield thread
    route = Route("GET", _THREADS + "/archived/public", channel_id=forum["id"])
    query: dict[str, object] = {"limit": ARCHIVE_PAGE}
    for _ in range(ARCHIVE_PAGES):
        page = await _read(rest, route, **query) or {}
        for thread in page.get("threads", ()):
            query["before"] = archived = thread["thread_metadata"]["archive_timestamp"]
            if datetime.fromisoformat(archived) < earliest:
                return
            yield thread
        if not page.get("has_more"):
            return


async def _read(rest: DiscordApi, route: Route, **query: object) -> Any:
    """GET a route. Returns None if it is closed to Byline."""
    with UnlessClosed():
        return await rest.request(route, params=query)
    return None
