"""The thread under a digest's first message, which takes its later ones."""

import logging
import re

from cachetools import LRUCache
from discord import ChannelType
from discord.http import Route

from bot.chat.discord import markdown
from bot.chat.discord.channels import Channels
from bot.chat.discord.faults import DiscordRefusal
from bot.chat.discord.rest import DiscordApi
from bot.messages import Fault, Post, SendError

log = logging.getLogger(__name__)

MAX_NAME = 100
ALREADY_STARTED = 160004
REMEMBERED = 1000

_THREADS = "/channels/{channel_id}/messages/{message_id}/threads"
_PART = re.compile(r" \(\d+ of \d+\)$")


def thread_of(post: Post) -> str:
    """Return the id of a post's thread, which is that of its first message; empty if none."""
    return post.thread if markdown.is_id(post.thread) else ""


def forum_post_of(post: Post) -> str:
    """Return the forum post that this one continues. Message ids there are THREAD/MESSAGE."""
    thread, slash, _ = post.thread.partition("/")
    return thread if slash and markdown.is_id(thread) else ""


class Threads:
    """Starts each digest's thread, and remembers how that went."""

    def __init__(self, rest: DiscordApi, channels: Channels) -> None:
        self._rest = rest
        self._channels = channels
        self._started = LRUCache[str, bool](REMEMBERED)

    async def start(self, channel: str, post: Post) -> bool:
        """Whether the post's thread exists now. Raises SendError if a later try may start it.

        There is none in direct messages, inside another thread, under a deleted message, or
        without the permission Create Public Threads.
        """
        if post.thread not in self._started:
            self._started[post.thread] = await self._ask(channel, post)
        return self._started[post.thread]

    async def _ask(self, channel: str, post: Post) -> bool:
        name = markdown.plain(_PART.sub("", post.headline), MAX_NAME) or "More papers"
        try:
            if await self._channels.kind(channel) not in (ChannelType.text, ChannelType.news):
                return False
            route = Route("POST", _THREADS, channel_id=channel, message_id=post.thread)
            await self._rest.request(route, json={"name": name})
        except SendError as error:
            if isinstance(error, DiscordRefusal) and error.closed:
                log.debug("No new thread in channel %s: error %s", channel, error.code)
                return error.code == ALREADY_STARTED
            if error.fault is Fault.UNKNOWN:  # only the thread is in doubt: the post was not sent
                raise SendError(Fault.LATER, str(error), error.retry_after) from error
            raise
        return True
